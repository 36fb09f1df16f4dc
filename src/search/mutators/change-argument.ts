import { replaceArg } from '../../program/edit.js';
import { runningTotals } from '../../program/random.js';
import type { Arg } from '../../program/sequence.js';
import { type Mutator, rebuild } from './mutator.js';

/** How often to pick an argument. Text has far more ways to differ than anything else. */
const weigh = (arg: Arg): number =>
  arg.kind === 'text' ? 2 + Math.min(arg.text.length, 40) / 8 : arg.kind === 'ref' || arg.kind === 'cell' ? 0.3 : 1;

/** Gives one argument a new value, or another object. */
export const changeArgument: Mutator = (context, steps) => {
  const { random, catalogue } = context;
  const places = steps.flatMap((step, at) => step.args.map((arg, index) => ({ step, at, arg, index })));
  const place = places[random.weighted(runningTotals(places.map(({ arg }) => weigh(arg))))];
  if (!place) return rebuild(context, steps, 0, 0, () => {});
  const { step, at, arg, index } = place;
  const callable = catalogue.spec.get(step.op);
  return rebuild(context, steps, at, at + 1, (builder) => {
    const { roles } = callable.contract;
    const kind = roles[index]?.kind;
    const value = kind === 'object' || kind === 'length' ? undefined : builder.values.make(callable, index, arg);
    if (value && value.kind !== 'ref' && builder.keep(replaceArg(catalogue.spec, step, index, value, steps))) return;
    const given = step.args.map((each, position) => {
      const role = roles[position];
      return position === index ? value : role?.kind === 'length' && role.of === index ? undefined : each;
    });
    if (!builder.complete(callable, given, 0, step.id)) builder.keepOrMend(step);
  });
};
