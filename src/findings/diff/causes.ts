// One change shows in many calls. Each difference is put down to the changed function that best explains it.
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
  const groups = new Map<string, { cause: number | undefined; members: ShrunkDifference[] }>();
  for (const each of differences.toSorted(byPlainness)) {
    // A process that a signal ends leaves no edges.
    const hasNoEdges = each.head.features.length === 0;
    const [region = hasNoEdges && targets.length === 1 ? 1 : undefined] = regionsOf(aim, each.head.features).sort(
      (a, b) => suspicion(violationLog, targets, b) - suspicion(violationLog, targets, a) || a - b,
    );
    const key = String(region ?? each.divergence.step.op);
    const group = groups.get(key) ?? { cause: region === undefined ? undefined : region - 1, members: [] };
    group.members.push(each);
    groups.set(key, group);
  }
  return [...groups.values()];
}
