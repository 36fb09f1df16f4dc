import { isRepeatable } from '../../program/loops.js';
import { nextId } from '../../program/sequence.js';
import { type Mutator, rebuild } from './mutator.js';

/** Makes a call a few more times, perhaps with new objects, or again and again while it gives one result. */
export const repeatStep: Mutator = (context, steps) => {
  const { random, catalogue } = context;
  const at = random.below(steps.length);
  const step = steps[at];
  if (step && isRepeatable(catalogue.spec.get(step.op)) && random.chance(0.4)) {
    const repeat = { while: random.pick([0, 0, 1]), limit: random.pick([3, 20, 100]) };
    return rebuild(context, steps, at, at + 1, (builder) => builder.keepOrMend({ ...step, repeat }));
  }
  const after = random.between(at + 1, steps.length);
  if (step && random.chance(0.5))
    return rebuild(context, steps, after, after, (builder) => {
      for (let count = random.pick([1, 1, 2, 4]); count > 0; count--) builder.again(step);
    });
  const id = nextId(steps);
  return rebuild(context, steps, after, after, (builder) => step && builder.keepOrMend({ ...step, id }), id + 1);
};
