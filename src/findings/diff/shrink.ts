// Shrinks the differences that a search found, each to the least that still shows it.
import { type Divergence, divergence } from '../../program/divergence.js';
import { withCleanup } from '../../program/lifetimes.js';
import { ENDINGS, settle } from '../../program/observation.js';
import { allSteps, MAX_STEPS, type Sequence, type Step, weightOf } from '../../program/sequence.js';
import { type Keeps, shrink } from '../../program/shrink.js';
import { Batcher } from '../../exec/harness/batcher.js';
import { irregularity } from '../../search/oracles/irregular.js';
import type { Violation } from '../../search/oracles/violation-log.js';
import type { Difference, VersionPair } from '../../search/version-pair.js';

export interface ShrunkDifference extends Difference {
  readonly sequence: Sequence;
  /** Why a maintainer might object to the sequence. */
  readonly irregularity: string | undefined;
}

export const byPlainness = (a: ShrunkDifference, b: ShrunkDifference): number =>
  Number(a.irregularity !== undefined) - Number(b.irregularity !== undefined) ||
  weightOf(a.sequence) - weightOf(b.sequence) ||
  (a.divergence.step.op < b.divergence.step.op ? -1 : Number(a.divergence.step.op > b.divergence.step.op));

/** Whether the steps after the differing one can go. Not for a buffer, which a later call may fill, nor for a leak. */
const endsAt = (found: Divergence): boolean =>
  found.kind === 'ending'
    ? found.ending !== 'leak' && found.ending !== 'misuse'
    : typeof found.place !== 'string' && found.expected.kind !== 'slice';

/**
 * Each is shrunk for as long as the same function differs, in a value or in how it ends. `effort` is the runs for each.
 * The `badEndings` of the search join them if the older version is spared. Those are first cut down to what their ending
 * needs, since a comparison stops at the first value that differs and may never get that far.
 */
export async function shrinkDifferences(
  versions: VersionPair,
  differences: readonly Violation[],
  badEndings: readonly Violation[],
  effort: number,
): Promise<ShrunkDifference[]> {
  const { spec } = versions;
  const [base, head] = [new Batcher(versions.base, spec), new Batcher(versions.head, spec)];
  const effortFor = (ending: string): number => (ending === 'hang' || ending === 'excess' ? effort / 6 : effort);
  const isolated = async (violation: Violation): Promise<Violation[]> => {
    const { kind } = violation;
    const keeps: Keeps = async (steps) => {
      const sequence = withCleanup(spec, steps);
      if (allSteps(sequence).length > MAX_STEPS || irregularity(spec, steps) !== undefined) return undefined;
      const { ending } = await base.trace(sequence);
      const isSpared = ending === 'clean' || (ending === 'leak' && kind !== 'leak');
      return isSpared && (await head.trace(sequence)).ending === kind ? steps : undefined;
    };
    if (!(await keeps(violation.steps))) return [];
    return [{ ...violation, label: kind, steps: await shrink(spec, violation.steps, keeps, effortFor(kind), true) }];
  };
  const shrinkOne = async (violation: Violation): Promise<readonly Step[]> => {
    const isEnding = ENDINGS.some((each) => each === violation.label);
    const keeps: Keeps = async (steps) => {
      const sequence = withCleanup(spec, steps);
      if (allSteps(sequence).length > MAX_STEPS) return undefined;
      const older = await base.trace(sequence);
      const found = divergence(spec, sequence, older, await head.trace(sequence));
      const isSame = found?.kind === 'ending' ? found.ending === violation.label : !isEnding;
      if (!found || !isSame || (found.step.op !== violation.key && endsAt(found))) return undefined;
      const ran = settle(sequence, older).steps;
      const kept = endsAt(found) && ran.includes(found.step) ? ran.slice(0, ran.indexOf(found.step) + 1) : ran;
      return violation.isRegular && irregularity(spec, kept) !== undefined ? undefined : kept;
    };
    return shrink(spec, (await keeps(violation.steps)) ?? violation.steps, keeps, effortFor(violation.label), true);
  };
  const violations = [...differences, ...(await Promise.all(badEndings.map(isolated))).flat()];
  // Shrinking runs many sequences in one process, where they can disturb each other. So the original is the fallback.
  const shrunk = await Promise.all(violations.map(shrinkOne));
  const proposed = [...shrunk, ...violations.map(({ steps }) => steps)].map((steps) => withCleanup(spec, steps));
  const confirmed = await versions.confirm(proposed);
  return violations.flatMap((_, index): ShrunkDifference[] => {
    const at = confirmed[index] ? index : violations.length + index;
    const [difference, sequence] = [confirmed[at], proposed[at]];
    if (!difference || !sequence) return [];
    return [
      { ...difference, sequence: settle(sequence, difference.base), irregularity: irregularity(spec, sequence.steps) },
    ];
  });
}
