// One change shows in many calls. Each difference is put down to the changed function that best explains it.
import { groupBy } from '../../program/lists.js';
import { weightOf } from '../../program/sequence.js';
import type { AimTarget } from '../../search/aim/changes.js';
import { type Aim, regionsOf } from '../../search/aim/aim.js';
import type { ViolationLog } from '../../search/oracles/violation-log.js';
import { regionKey } from '../../search/differential.js';
import type { ShrunkDifference } from './shrink.js';

/** The weight of a function that only uses a type or a macro that changed. */
const INDIRECT = 0.2;

const byPlainness = (a: ShrunkDifference, b: ShrunkDifference): number =>
  b.confidence - a.confidence ||
  weightOf(a.sequence) - weightOf(b.sequence) ||
  (a.divergence.step.op < b.divergence.step.op ? -1 : Number(a.divergence.step.op > b.divergence.step.op));

/** The differences of each target, or else of each function, the plainest first. */
export function groupByCause(
  differences: readonly ShrunkDifference[],
  aim: Aim,
  violationLog: ViolationLog,
  targets: readonly AimTarget[],
): Map<AimTarget | string, ShrunkDifference[]> {
  // Ochiai's score, less the factor that all targets share. It is high for a target that only differing sequences run.
  const suspicion = (region: number): number => {
    const { held, broken } = violationLog.tally(regionKey(region));
    return ((targets[region - 1]?.lines.length ? 1 : INDIRECT) * broken) / Math.sqrt(held + broken || 1);
  };
  return groupBy(differences.toSorted(byPlainness), ({ head: { features }, divergence }) => {
    const [region = 0] = regionsOf(aim, features).sort((a, b) => suspicion(b) - suspicion(a) || a - b);
    // A process that a signal ends leaves no edges.
    return targets[features.length === 0 && targets.length === 1 ? 0 : region - 1] ?? divergence.step.op;
  });
}
