import type { Hints } from '../../contracts/usage.js';
import type { Callable } from '../../program/api-spec.js';
import { nextId, type Step } from '../../program/sequence.js';
import { Builder, type BuilderContext } from '../builder.js';

export interface MutatorContext extends BuilderContext {
  readonly hints: Hints;
  /** A function to call after those in `builder`. */
  nextFunction(builder: Builder): { callable: Callable; onto?: ReturnType<Builder['subject']> } | undefined;
  /** The steps of another sequence of the corpus. */
  other(): readonly Step[];
}

export type Mutator = (context: MutatorContext, steps: readonly Step[]) => Builder;

/** Keeps the steps before `from`, lets `change` add its own, and goes on with the steps from `to`, mending those that need it. */
export function rebuild(
  context: BuilderContext,
  steps: readonly Step[],
  from: number,
  to: number,
  change: (builder: Builder) => void,
  firstId = nextId(steps),
): Builder {
  const builder = new Builder(context, firstId);
  for (const step of steps.slice(0, from)) builder.keep(step);
  change(builder);
  for (const step of steps.slice(to)) builder.keepOrMend(step);
  return builder;
}
