// Runs sequences in the other builds, and gives what those show in the form of an ordinary trace, which triage knows.
import type { Tracer } from '../../exec/harness/batcher.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { Divergence } from '../../program/divergence.js';
import { isComplete, settle, type Trace } from '../../program/observation.js';
import { allSteps, type Sequence } from '../../program/sequence.js';
import { disagreementIn } from './compare.js';

/** In executed edges. An optimised build counts none, and must finish such a sequence long before its timer ends it. */
export const MOST_COST = 300_000;

/** Whether its calls keep to their memory in the sanitized build, as far as that ran. */
export const isSound = (trace: Trace): boolean => isComplete(trace) || trace.fault?.kind === 'arithmetic';

/** Fresh memory holds zeros in both builds, so that a read of it is left to the fills. */
export const zeroed = (sequence: Sequence): Sequence => ({ ...sequence, fill: { byte: 0, of: 'both' } });

/** Traces only the sequences that are there, and keeps their places. */
async function traceSome(
  tracer: Tracer,
  spec: ApiSpec,
  sequences: readonly (Sequence | undefined)[],
): Promise<(Trace | undefined)[]> {
  const present = sequences.filter((each) => each !== undefined);
  const traces = present.length > 0 ? await tracer.trace(spec, present) : [];
  return sequences.map((each) => each && traces.shift());
}

/**
 * The sanitized build's traces, each of which ends in a crash where MemorySanitizer reports one. That sanitizer does not
 * know which steps to skip, so it gets only those that ran.
 */
export function underMemorySanitizer(sanitized: Tracer, memory: Tracer): Tracer {
  return {
    async trace(spec, sequences) {
      const usual = await sanitized.trace(spec, sequences);
      const settled = sequences.map((sequence, index) => {
        const trace = usual[index];
        return trace && isComplete(trace) ? { ...settle(sequence, trace), fill: sequence.fill } : undefined;
      });
      const checked = await traceSome(memory, spec, settled);
      return usual.map((trace, index): Trace => {
        const [whole, ran, seen] = [sequences[index], settled[index], checked[index]];
        const step = seen?.fault?.kind === 'unset' && !seen.whileReading && ran && allSteps(ran)[seen.at];
        // A fault that the sanitized build shows is the search's to report.
        if (!ran) return { ...trace, ending: 'misuse', fault: undefined };
        // What the harness itself reads of the library's values is no use of them.
        if (!whole || !step || seen.fault?.site === 0) return trace;
        return { ...trace, ending: 'crash', at: allSteps(whole).indexOf(step), fault: seen.fault };
      });
    },
  };
}

export interface ComparedTrace extends Trace {
  readonly disagreement?: Divergence;
}

export interface ComparedBuilds {
  readonly unoptimized: Tracer;
  readonly optimized: Tracer;
  readonly neverPin: ReadonlySet<string>;
}

/** The unoptimised traces, each of which ends as if in a crash at the step where the optimised build disagrees. */
export async function compared(
  { unoptimized, optimized, neverPin }: ComparedBuilds,
  spec: ApiSpec,
  sequences: readonly Sequence[],
): Promise<ComparedTrace[]> {
  const firsts = await unoptimized.trace(spec, sequences.map(zeroed));
  const fit = sequences.map((sequence, index) => {
    const first = firsts[index];
    return first && isComplete(first) && first.cost < MOST_COST ? zeroed(sequence) : undefined;
  });
  const seconds = await traceSome(optimized, spec, fit);
  return firsts.map((first, index): ComparedTrace => {
    const [sequence, second] = [fit[index], seconds[index]];
    if (!sequence || !second) return first;
    const disagreement = disagreementIn(spec, sequence, [first, second], neverPin);
    if (!disagreement) return { ...first, ending: 'clean' };
    return { ...first, ending: 'crash', at: allSteps(sequence).indexOf(disagreement.step), disagreement };
  });
}
