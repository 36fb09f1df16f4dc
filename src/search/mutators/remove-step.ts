import { type Mutator, rebuild } from './mutator.js';

export const removeStep: Mutator = (studio, steps) => {
  const at = studio.random.below(steps.length);
  return rebuild(studio, steps, at, at + studio.random.pick([1, 1, 2, 4]), () => {});
};
