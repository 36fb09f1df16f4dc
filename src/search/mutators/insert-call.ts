import { type Mutator, rebuild } from './mutator.js';

export const insertCall: Mutator = (studio, steps) => {
  const { random } = studio;
  const at = random.chance(0.5) ? steps.length : random.between(1, steps.length);
  return rebuild(studio, steps, at, at, (builder) => {
    for (let count = random.pick([1, 1, 1, 2, 3]); count > 0; count--) {
      const next = studio.nextFunction(builder);
      if (next) builder.call(next.callable, next.onto);
    }
  });
};
