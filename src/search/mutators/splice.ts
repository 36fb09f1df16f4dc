import { nextId, renumber } from '../../program/sequence.js';
import { type Mutator, rebuild } from './mutator.js';

/** Crossover. Appends the end of another sequence, on this one's objects, or all of it, fed with this one's outputs. */
export const splice: Mutator = (context, steps) => {
  const { random, catalogue } = context;
  const other = renumber({ steps: context.other(), cleanup: [] }, nextId(steps)).steps;
  const isWhole = random.chance(0.4);
  const at = isWhole ? steps.length : random.between(1, steps.length);
  const append = (builder: ReturnType<Mutator>): void => {
    // A file is complete only once its writer is closed.
    if (isWhole && random.chance(0.5))
      for (const step of builder.lifetimes.cleanup(nextId(other)))
        builder.complete(catalogue.spec.get(step.op), step.args);
    for (const step of other.slice(isWhole ? 0 : random.below(other.length))) {
      const callable = catalogue.spec.get(step.op);
      const { roles } = callable.contract;
      const isFed =
        isWhole && random.chance(0.5) && roles.some((role) => role.kind === 'bytes' && role.style === 'data');
      const given = step.args.map((arg, index) =>
        roles[index]?.kind === 'bytes' || roles[index]?.kind === 'length' ? undefined : arg,
      );
      if (!isFed || !builder.complete(callable, given, 0, step.id)) builder.keepOrMend(step);
    }
  };
  return rebuild(context, steps, at, steps.length, append, nextId([...steps, ...other]));
};
