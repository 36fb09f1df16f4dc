// One change shows in many calls. Each difference is put down to the changed function that best explains it.
import { groupBy } from '../../program/lists.js';
import type { AimTarget } from '../../search/aim/changes.js';
import { type Aim, regionsOf } from '../../search/aim/aim.js';
import type { ViolationLog } from '../../search/oracles/violation-log.js';
import { regionKey } from '../../search/differential.js';
import { byPlainness, type ShrunkDifference } from './shrink.js';

export interface CauseGroup {
  /** The index of a target. Undefined where the sequences reach none. */
  readonly cause: number | undefined;
  /** The plainest first. */
  readonly members: readonly ShrunkDifference[];
}

/** The weight of a function that only uses a type or a macro that changed. */
const INDIRECT = 0.2;

/** Ochiai's score, less the factor that all targets share. It is high for a target that only differing sequences run. */
function suspicion(violationLog: ViolationLog, targets: readonly AimTarget[], region: number): number {
  const { held, broken } = violationLog.tally(regionKey(region));
  return ((targets[region - 1]?.lines.length ? 1 : INDIRECT) * broken) / Math.sqrt(held + broken || 1);
}

export function groupByCause(
  differences: readonly ShrunkDifference[],
  aim: Aim,
  violationLog: ViolationLog,
  targets: readonly AimTarget[],
): CauseGroup[] {
  const causeOf = ({ head: { features } }: ShrunkDifference): number | undefined => {
    const [region] = regionsOf(aim, features).sort(
      (a, b) => suspicion(violationLog, targets, b) - suspicion(violationLog, targets, a) || a - b,
    );
    // A process that a signal ends leaves no edges.
    return region !== undefined ? region - 1 : features.length === 0 && targets.length === 1 ? 0 : undefined;
  };
  const groups = groupBy(differences.toSorted(byPlainness), (each) => causeOf(each) ?? each.divergence.step.op);
  return [...groups.values()].map((members) => ({ cause: causeOf(members[0]), members }));
}
