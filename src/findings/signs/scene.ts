// A crash, hang or leak as the sources of signs see it, with a way to try it with something changed.
import type { ApiSpec, Callable } from '../../program/api-spec.js';
import type { CodeFacts } from '../../program/code-facts.js';
import { withCleanup } from '../../program/lifetimes.js';
import type { Ending, Trace } from '../../program/observation.js';
import type { Step } from '../../program/sequence.js';
import type { Reproducer, TriageContext } from '../reduce.js';

export interface Scene extends Reproducer {
  readonly context: TriageContext;
  readonly spec: ApiSpec;
  readonly trace: Trace;
  /** How the calls of the focus's function ended in the search. Only the crashes at this place are counted. */
  readonly counts: Partial<Record<Ending, number>>;
}

export const codeOf = ({ operation }: Callable): CodeFacts | undefined =>
  operation.kind === 'call' ? operation.source.code : undefined;

/** Whether the fault goes when `changed` stands for the step with its id. Undefined if that run shows nothing. */
export async function survives({ context, spec, sequence, focus }: Scene, changed: Step): Promise<boolean | undefined> {
  const steps = sequence.steps.map((step) => (step.id === changed.id ? changed : step));
  const { ending, skipped, at } = await context.trace(withCleanup(spec, steps));
  const place = steps.findIndex(({ id }) => id === focus.id);
  if (steps.some(({ id }, index) => skipped.includes(index) && (index === place || id === changed.id)))
    return undefined;
  return ending === 'clean' ? true : at >= place || steps[at] === changed ? false : undefined;
}
