import { type Mutator, rebuild } from './mutator.js';

/** Inserts one to three calls, with whatever makes their arguments. */
export const insertCall: Mutator = (context, steps) => {
  const { random } = context;
  const at = random.chance(0.5) ? steps.length : random.between(1, steps.length);
  return rebuild(context, steps, at, at, (builder) => {
    for (let count = random.pick([1, 1, 1, 2, 3]); count > 0; count--) {
      const next = context.nextFunction(builder);
      if (next) builder.call(next.callable, next.onto);
    }
  });
};
