import { type Mutator, rebuild } from './mutator.js';

export const removeStep: Mutator = (context, steps) => {
  const at = context.random.below(steps.length);
  return rebuild(context, steps, at, at + context.random.pick([1, 1, 2, 4]), () => {});
};
