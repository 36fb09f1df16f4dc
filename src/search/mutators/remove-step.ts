import { type Mutator, rebuild } from './mutator.js';

/** Removes a few neighbouring steps, and mends those that used their values. */
export const removeStep: Mutator = (context, steps) => {
  const at = context.random.below(steps.length);
  return rebuild(context, steps, at, at + context.random.pick([1, 1, 2, 4]), () => {});
};
