// Runs sequences with different contents in fresh memory. AddressSanitizer does not see a read of what was never set.
import { dependenceIn, FILL_BYTES } from '../../program/fresh-memory.js';
import { withCleanup } from '../../program/lifetimes.js';
import type { Trace } from '../../program/observation.js';
import { allSteps, MAX_STEPS, type Step } from '../../program/sequence.js';
import { withObserverCalls } from '../observer-calls.js';
import type { SweepContext } from './sweep.js';

const BATCH = 250;
/** Even a short search has time for these. */
const LEAST_SEQUENCES = 60;

/** The corpus with queries appended, and then mutations of it, since a small library keeps only a handful of sequences. */
export async function sweepRefills({
  isOver,
  oracles,
  corpus,
  generator,
  runner,
  checker,
  runs,
}: SweepContext): Promise<void> {
  const [{ spec, traits }, kept] = [oracles, generator.random.shuffled(corpus)];
  const count = corpus.length === 0 ? 0 : Math.max(LEAST_SEQUENCES, Math.floor(runs));
  const stepsAt = (index: number): readonly Step[] => {
    const steps = kept[index]?.sequence.steps ?? generator.mutation(generator.other()).steps;
    return withObserverCalls(generator, traits, steps).steps;
  };
  for (let start = 0; start < count && !isOver(); start += BATCH) {
    const batch = Array.from({ length: Math.min(BATCH, count - start) }, (_, index) => stepsAt(start + index));
    const sequences = batch
      .map((steps) => withCleanup(spec, steps))
      .filter((each) => allSteps(each).length <= MAX_STEPS);
    // Each fill has a batch of its own, and so the same addresses and global state as the others.
    const traces: Trace[][] = [];
    for (const byte of FILL_BYTES) {
      const fill = { byte, of: 'both' } as const;
      traces.push(
        await runner.trace(
          spec,
          sequences.map((sequence) => ({ ...sequence, fill })),
        ),
      );
    }
    for (const [index, { steps }] of sequences.entries()) {
      const found = dependenceIn(
        spec,
        steps,
        traces.flatMap((each) => each[index] ?? []),
      );
      if (found) checker.logDependence(steps, found);
    }
  }
}
