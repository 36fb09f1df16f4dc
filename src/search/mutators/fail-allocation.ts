import { FAIL_ALLOCATION, givesAllocator } from '../../program/helpers.js';
import { nextId, number } from '../../program/sequence.js';
import { insertCall } from './insert-call.js';
import { type Mutator, rebuild } from './mutator.js';

/** Makes one of a call's allocations fail. A library that takes its hooks once, for all its objects, is given them first. */
export const failAllocation: Mutator = (context, steps) => {
  const { random, catalogue } = context;
  const setter = steps.some(givesAllocator) ? undefined : random.pick(catalogue.hookSetters);
  if (!catalogue.spec.find(FAIL_ALLOCATION) || (!setter && !steps.some(givesAllocator)))
    return insertCall(context, steps);
  const rest = steps.filter(({ op }) => op !== FAIL_ALLOCATION);
  const at = random.chance(0.6) ? rest.length - 1 : random.below(rest.length);
  const id = nextId(steps);
  return rebuild(
    context,
    rest,
    0,
    at,
    (builder) => {
      if (setter) builder.call(setter);
      for (const step of rest.slice(0, at)) builder.keepOrMend(step);
      builder.keep({ id, op: FAIL_ALLOCATION, args: [number(random.pick([1, 1, 2, 2, 3, 4, random.between(1, 12)]))] });
    },
    id + 1,
  );
};
