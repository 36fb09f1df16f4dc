// Differential testing within a slice: runs sequences on two versions, and logs where they differ.
import { divergence, labelOf } from '../program/divergence.js';
import { isComplete, type Outcome, settle, type Trace } from '../program/observation.js';
import { type Sequence, weightOf } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import { type Aim, regionsOf } from './aim/aim.js';
import type { OracleSet } from './oracles/oracle-set.js';
import { irregularity } from './oracles/irregular.js';
import type { ViolationLog } from './oracles/violation-log.js';
import type { Generator } from './generator.js';
import { withObserverCalls } from './observer-calls.js';
import type { VersionPair } from './version-pair.js';

/**
 * The share of sequences that are compared though they miss every target, since a changed type or flag acts from afar.
 */
const OFF_TARGET = 0.15;
/** How many of a batch are traced though they were cut short, and how many are confirmed. Each costs a process. */
const MOST = { cutShort: 6, confirmed: 12 };

/** In its tally, `held` counts the sequences that the older version ran to their end, and so could be compared. */
export const COMPARED = 'compared';

/**
 * In its tally, `broken` counts the compared sequences through this target that differed, and `held` the others.
 * `excused` counts those of the others that leak in both versions, which the corpus does not keep.
 */
export const regionKey = (region: number): string => `target ${region}`;

interface BatchRun {
  readonly sequence: Sequence;
  readonly outcome: Outcome | undefined;
}

export class DifferentialRun {
  /** By function and label: the weight of the lightest differing sequence so far. */
  private readonly lightest = new Map<string, number>();

  constructor(
    private readonly versions: VersionPair,
    private readonly oracles: OracleSet,
    private readonly generator: Generator,
    private readonly aim: Aim,
    private readonly violationLog: ViolationLog,
  ) {}

  /** Whether a clean sequence is worth running on both versions. */
  private wants({ steps }: Sequence): boolean {
    const { entries } = this.aim;
    return (
      entries.length === 0 || steps.some(({ op }) => entries.includes(op)) || this.generator.random.chance(OFF_TARGET)
    );
  }

  /**
   * Compares the versions on a batch that has run on the newer one. The ordinary sequences first get observer calls,
   * other than the `avoided`. Gives the sequences that were complete in the batch, and were cut short here.
   */
  compareBatch(
    ordinary: readonly BatchRun[],
    relationTests: readonly BatchRun[],
    avoided: ReadonlySet<string>,
  ): Promise<{ sequence: Sequence; trace: Trace }[]> {
    const wanted = (runs: readonly BatchRun[]): Sequence[] =>
      runs.flatMap(({ sequence, outcome }) =>
        outcome?.ending === 'leak' || (outcome?.ending === 'clean' && this.wants(sequence)) ? [sequence] : [],
      );
    const observed = wanted(ordinary).map(({ steps }) =>
      withObserverCalls(this.generator, this.oracles.traits, steps, { avoided, hashesFile: true }),
    );
    const cutShort = [...ordinary, ...relationTests].filter(({ outcome }) => !outcome || !isComplete(outcome));
    return this.compare(
      [...observed, ...wanted(relationTests)],
      cutShort.map(({ sequence }) => sequence),
    );
  }

  private async compare(
    clean: readonly Sequence[],
    cutShort: readonly Sequence[],
  ): Promise<{ sequence: Sequence; trace: Trace }[]> {
    const { spec, base, head } = this.versions;
    const { random } = this.generator;
    const proposed = [...clean, ...cutShort.filter(() => random.chance(MOST.cutShort / cutShort.length))];
    const traced = await head.traceEach(
      spec,
      proposed.map(({ steps, cleanup }) => ({ sequence: { steps, cleanup } })),
    );
    const failed = traced.slice(0, clean.length).filter(({ trace }) => !isComplete(trace));
    const wanted = traced
      .filter((each) => !failed.includes(each) || random.chance(MOST.cutShort / failed.length))
      .map(({ sequence, trace }) => ({ sequence, newer: trace, regions: regionsOf(this.aim, trace.features) }))
      .filter(
        ({ newer, regions }) =>
          regions.length > 0 ||
          newer.ending !== 'clean' ||
          this.aim.favourites.length === 0 ||
          random.chance(OFF_TARGET),
      );
    const [differing, mended]: [Sequence[], Sequence[]] = [[], []];
    for (const { sequence, newer, regions, trace } of await base.traceEach(spec, wanted)) {
      const found = divergence(spec, sequence, trace, newer);
      const fixed = found ? undefined : divergence(spec, sequence, newer, trace);
      if (isComplete(trace)) this.violationLog.tally(COMPARED).held++;
      for (const region of isComplete(trace) ? regions : []) {
        const tally = this.violationLog.tally(regionKey(region));
        tally[found ? 'broken' : 'held']++;
        if (!found && newer.ending === 'leak') tally.excused++;
      }
      if (found && this.isLighter(`${found.step.op} ${labelOf(found)}`, sequence, trace))
        differing.push(settle(sequence, trace));
      if (fixed?.kind === 'ending' && this.isLighter(`mended ${fixed.step.op}`, sequence, newer))
        mended.push(settle(sequence, newer));
    }
    await this.logConfirmed('difference', this.versions, differing);
    await this.logConfirmed('mending', this.versions.reversed, mended);
    return failed;
  }

  /** A few heavier ones are let through too, since the lightest may prove to be noise. */
  private isLighter(key: string, sequence: Sequence, trace: Trace): boolean {
    const weight = weightOf(sequence) + 10 * trace.thrown.length;
    const known = this.lightest.get(key) ?? Number.POSITIVE_INFINITY;
    this.lightest.set(key, Math.min(known, weight));
    return weight < known || this.generator.random.chance(0.02);
  }

  private async logConfirmed(
    kind: 'difference' | 'mending',
    versions: VersionPair,
    found: readonly Sequence[],
  ): Promise<void> {
    const { spec, intended } = this.oracles;
    const sequences = found.filter(({ steps }) => !firstMisuse(intended, steps)).slice(-MOST.confirmed);
    for (const [index, difference] of (await versions.confirm(sequences)).entries()) {
      const { steps = [] } = sequences[index] ?? {};
      if (!difference) continue;
      const { step } = difference.divergence;
      const isRegular = irregularity(spec, steps) === undefined;
      this.violationLog.add({
        kind,
        key: step.op,
        label: labelOf(difference.divergence),
        steps,
        anchor: step.id,
        salt: 0,
        isRegular,
      });
    }
  }
}
