// Runs many sequences in the other builds, and logs those that show something which the sanitized build does not.
import type { Tracer } from '../../exec/harness/batcher.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { labelOf } from '../../program/divergence.js';
import { dependenceIn, FILL_BYTES } from '../../program/fresh-memory.js';
import { inGroups } from '../../program/lists.js';
import { isComplete, type Trace } from '../../program/observation.js';
import type { Sequence, Step } from '../../program/sequence.js';
import { irregularity } from '../../search/oracles/irregular.js';
import type { OracleSet } from '../../search/oracles/oracle-set.js';
import { OutcomeChecker } from '../../search/oracles/outcome-checker.js';
import { ViolationLog } from '../../search/oracles/violation-log.js';
import { disagreementIn } from './compare.js';
import { givesDeadText } from './reports.js';
import { type ComparedBuilds, compared, isSound, MOST_COST } from './tracers.js';

const BATCH = 250;
/** A run that ends badly costs a process, or the whole of its timer. So a function that does so is soon left out. */
const SMALL_BATCH = 50;
const MOST_BAD_ENDINGS = 12;
/** At -O0 frames are larger, and a number that no integer can hold is stopped only so that it is not compared. */
const NO_NEWS = ['exhaustion', 'arithmetic', 'other'];

/** A sequence that the sanitized build finds no fault with, or only undefined arithmetic. */
export interface SoundRun {
  readonly sequence: Sequence;
  readonly usual: Trace;
}

/** One that the unoptimised build also completes, whatever fresh memory holds. */
export interface SteadyRun extends SoundRun {
  readonly unoptimized: Trace;
}

export class BuildSweep {
  /** The sequences in which some build showed something. */
  readonly suspect = new Set<Sequence>();
  /** With no promises, since their observer calls would hide the sequence's own faults. */
  private readonly spec: ApiSpec;

  constructor(private readonly oracles: OracleSet) {
    this.spec = oracles.intended.map(({ contract }) => ({ ...contract, ensures: [] }));
  }

  private async traced<Run extends { readonly sequence: Sequence }>(
    runs: readonly Run[],
    size: number,
    trace: (batch: readonly Run[]) => Promise<readonly Trace[]>,
  ): Promise<{ run: Run; trace: Trace }[]> {
    const [results, failures] = [[] as { run: Run; trace: Trace }[], new Map<string | undefined, number>()];
    const isSpent = ({ op }: Step): boolean => (failures.get(op) ?? 0) >= MOST_BAD_ENDINGS;
    for (const group of inGroups(runs, size)) {
      const batch = group.filter(({ sequence }) => !sequence.steps.some(isSpent));
      for (const [index, each] of (batch.length > 0 ? await trace(batch) : []).entries()) {
        const run = batch[index];
        const op = run?.sequence.steps[each.at]?.op;
        if (run) results.push({ run, trace: each });
        if (!isSound(each)) failures.set(op, (failures.get(op) ?? 0) + 1);
      }
    }
    return results;
  }

  private plainly(tracer: Tracer): (batch: readonly Pick<SoundRun, 'sequence'>[]) => Promise<Trace[]> {
    return (batch) =>
      tracer.trace(
        this.spec,
        batch.map(({ sequence }) => sequence),
      );
  }

  private add(log: ViolationLog, sequence: Sequence, { id, op }: Step, label: string): void {
    const { steps } = sequence;
    const isRegular = irregularity(this.oracles.spec, steps) === undefined;
    log.add({ kind: 'contract', key: op, label, steps, anchor: id, salt: 0, isRegular });
    this.suspect.add(sequence);
  }

  async sound(sanitized: Tracer, sequences: readonly Sequence[]): Promise<SoundRun[]> {
    const runs: SoundRun[] = [];
    for (const batch of inGroups(sequences, BATCH))
      for (const [index, usual] of (await sanitized.trace(this.spec, batch)).entries()) {
        const sequence = batch[index];
        if (sequence && isSound(usual) && usual.cost < MOST_COST) runs.push({ sequence, usual });
      }
    return runs;
  }

  /** The crashes in a build with another sanitizer, and the calls that give a string which is gone. */
  async crashes(tracer: Tracer, runs: readonly SoundRun[]): Promise<Record<'crashes' | 'deadTexts', ViolationLog>> {
    const [checker, deadTexts] = [new OutcomeChecker(this.oracles), new ViolationLog()];
    const complete = runs.filter(({ usual }) => isComplete(usual));
    for (const { run, trace } of await this.traced(complete, BATCH, this.plainly(tracer))) {
      const step = run.sequence.steps[trace.at];
      if (step && givesDeadText(trace)) this.add(deadTexts, run.sequence, step, '');
      if (!trace.fault || NO_NEWS.includes(trace.fault.kind)) continue;
      checker.checkEnding(run.sequence, trace);
      this.suspect.add(run.sequence);
    }
    return { crashes: checker.violationLog, deadTexts };
  }

  /** At -O0 an unset variable holds what the stack held. An optimiser would give it the value that suits it. */
  async refills(tracer: Tracer, runs: readonly SoundRun[]): Promise<{ log: ViolationLog; steady: SteadyRun[] }> {
    const [checker, steady] = [new OutcomeChecker(this.oracles), [] as SteadyRun[]];
    for (const batch of inGroups(runs, BATCH)) {
      const traces: Trace[][] = [];
      for (const byte of FILL_BYTES) {
        const filled = batch.map(({ sequence }): Sequence => ({ ...sequence, fill: { byte, of: 'both' } }));
        traces.push(await tracer.trace(this.spec, filled));
      }
      for (const [index, run] of batch.entries()) {
        const own = traces.flatMap((each) => each[index] ?? []);
        const [found, [unoptimized]] = [dependenceIn(this.spec, run.sequence.steps, own), own];
        if (found) {
          checker.logDependence(run.sequence.steps, found);
          this.suspect.add(run.sequence);
        }
        if (unoptimized && own.every(isComplete)) steady.push({ ...run, unoptimized });
      }
    }
    return { log: checker.violationLog, steady };
  }

  async disagreements(comparing: ComparedBuilds, runs: readonly SteadyRun[]): Promise<ViolationLog> {
    const log = new ViolationLog();
    await this.traced(runs, SMALL_BATCH, async (batch) => {
      const sequences = batch.map(({ sequence }) => sequence);
      const traces = await compared(comparing, this.spec, sequences);
      return traces.map((trace, index) => {
        const [found, sequence] = [trace.disagreement, sequences[index]];
        if (found && sequence) this.add(log, sequence, found.step, labelOf(found));
        return found?.kind === 'ending' ? trace : { ...trace, ending: 'clean' };
      });
    });
    return log;
  }

  /** Whether the sanitized build, which clang optimises a little, hints that clang's optimiser would disagree. */
  hintsAtClang({ sequence, usual, unoptimized }: SteadyRun, neverPin: ReadonlySet<string>): boolean {
    // Undefined behaviour about a block is a misaligned access, of which optimisers make nothing.
    const isHint = isComplete(usual)
      ? disagreementIn(this.spec, sequence, [unoptimized, usual], neverPin)
      : !usual.fault?.memory;
    return Boolean(isHint) && irregularity(this.oracles.spec, sequence.steps) === undefined;
  }
}
