// The part of a slice that compares two versions.
import { divergence, labelOf } from '../program/divergence.js';
import { isComplete, settle, type Trace } from '../program/observation.js';
import { type Sequence, weightOf } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import { type Aim, regionsOf } from './aim/aim.js';
import type { OracleSet } from './oracles/oracle-set.js';
import { irregularity } from './oracles/irregular.js';
import type { ViolationLog } from './oracles/violation-log.js';
import type { Generator } from './generator.js';
import type { VersionPair } from './version-pair.js';

/** A change may act from outside the targets, as one to a type or a flag does. */
const OFF_TARGET = 0.15;
/** Of one batch, since each costs a process. */
const MOST = { troubles: 6, confirmed: 12 };

/** In its tally, `held` counts the sequences that the older version ran to their end, and so could be compared. */
export const COMPARED = 'compared';

/**
 * In its tally, `broken` counts the compared sequences through this target that differed, and `held` the others.
 * `excused` counts those of the others that leak in both versions, which the corpus does not keep.
 */
export const regionKey = (region: number): string => `target ${region}`;

export class DifferentialRun {
  /** By function and label: the weight of the lightest sequence that was looked into. */
  private readonly lightest = new Map<string, number>();

  constructor(
    private readonly versions: VersionPair,
    private readonly oracles: OracleSet,
    private readonly generator: Generator,
    private readonly aim: Aim,
    private readonly violationLog: ViolationLog,
  ) {}

  /** Whether a sequence is worth running on both. */
  wants({ steps }: Sequence): boolean {
    const { entries } = this.aim;
    return (
      entries.length === 0 || steps.some(({ op }) => entries.includes(op)) || this.generator.random.chance(OFF_TARGET)
    );
  }

  /**
   * `troubled` were cut short in the newer version, and `clean` were not before their looks. Gives those that then
   * were.
   */
  async compare(
    clean: readonly Sequence[],
    troubled: readonly Sequence[],
  ): Promise<{ sequence: Sequence; trace: Trace }[]> {
    const { spec, base, head } = this.versions;
    const { random } = this.generator;
    const proposed = [...clean, ...troubled.filter(() => random.chance(MOST.troubles / troubled.length))];
    const traced = await head.traceEach(
      spec,
      proposed.map(({ steps, cleanup }) => ({ sequence: { steps, cleanup } })),
    );
    const failed = traced.slice(0, clean.length).filter(({ trace }) => !isComplete(trace));
    const wanted = traced
      .filter((each) => !failed.includes(each) || random.chance(MOST.troubles / failed.length))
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
    await this.accuse('difference', this.versions, differing);
    await this.accuse('mending', this.versions.reversed, mended);
    return failed;
  }

  /** A few that are no lighter are let through too, since the lightest may prove to be noise. */
  private isLighter(key: string, sequence: Sequence, trace: Trace): boolean {
    const weight = weightOf(sequence) + 10 * trace.thrown.length;
    const known = this.lightest.get(key) ?? Number.POSITIVE_INFINITY;
    this.lightest.set(key, Math.min(known, weight));
    return weight < known || this.generator.random.chance(0.02);
  }

  private async accuse(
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
