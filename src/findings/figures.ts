// Asks an object for a figure, such as its size, part of the way through a sequence.
import { withCleanup } from '../program/lifetimes.js';
import { resultOf } from '../program/observation.js';
import { type Arg, allSteps, MAX_STEPS, nextId, type Step } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import type { TriageContext } from './reduce.js';

/** What the query `op` says of the object after these steps. NaN if it cannot be asked, so that it is neither more nor less. */
export async function figureAfter(
  context: TriageContext,
  steps: readonly Step[],
  op: string,
  object: Arg | undefined,
): Promise<number> {
  const spec = context.oracles.intended;
  if (!object) return Number.NaN;
  const asked = [...steps, { id: nextId(steps), op, args: [object] }];
  const sequence = firstMisuse(spec, asked) ? undefined : withCleanup(spec, asked);
  const trace = sequence && allSteps(sequence).length <= MAX_STEPS ? await context.trace(sequence) : undefined;
  const answer = trace && resultOf(trace, nextId(steps));
  return answer?.kind === 'int' ? Number(answer.value) : Number.NaN;
}
