// summary.json of `holdfast gym build`.
import type { StoredProject } from '../adapters/adapter.js';
import { bucketOf, type ExecutionContexts } from '../build/contexts.js';
import type { AttemptLog } from '../build/attempt-log.js';
import type { InjectionCandidate } from '../build/plan.js';
import type { CaseRecord, StoredCase } from '../cases/case.js';
import { byEachGrouping, counted, type Grouping, patchesByDepth, rounded } from './groups.js';

export interface GymBuildSummary {
  readonly format: 1;
  readonly gym: 'build';
  readonly project: string;
  readonly asked: number;
  readonly cases: number;
  /** Why there are fewer than were asked for. */
  readonly shortfall?: string;
  /** These four are of all builds on this project in the output folder. */
  readonly injections: number;
  readonly acceptanceRate: number;
  readonly casesPerCpuHour: number;
  readonly undone: number;
  readonly refused: Readonly<Record<string, number>>;
  /** For each type, how many places a test reaches. */
  readonly sites: Readonly<Record<string, number>>;
  /** How many tests have each length of context. */
  readonly contexts: Readonly<Record<string, number>>;
  readonly leftOut: readonly { readonly test: string; readonly reason: string }[];
  readonly by: Readonly<Record<Grouping | 'operator', Record<string, number>>>;
  readonly patches: ReturnType<typeof patchesByDepth>;
}

interface BuildOutcome extends Pick<GymBuildSummary, 'asked' | 'shortfall'> {
  readonly project: StoredProject;
  readonly contexts: ExecutionContexts;
  readonly log: AttemptLog;
  readonly candidates: ReadonlyMap<string, readonly InjectionCandidate[]>;
  readonly made: readonly CaseRecord[];
  readonly all: readonly StoredCase[];
}

export function buildSummary({
  project,
  contexts,
  log,
  candidates,
  made,
  all,
  asked,
  shortfall,
}: BuildOutcome): GymBuildSummary {
  const tried = [...log.tried.values()];
  const reasons = tried.flatMap(({ reason }) => reason ?? []);
  const accepted = tried.length - reasons.length;
  const hasSites = [...candidates.values()].some(({ length }) => length > 0);
  return {
    ...{ format: 1, gym: 'build', project: project.id, asked, cases: made.length },
    shortfall: hasSites ? shortfall : 'the tests reach no site for these bug types',
    injections: tried.length,
    acceptanceRate: rounded(accepted / Math.max(1, tried.length)),
    casesPerCpuHour: Math.round((3600 * accepted) / Math.max(1, log.coreSeconds)),
    undone: tried.reduce((sum, { undone = 0 }) => sum + undone, 0),
    refused: counted(reasons),
    sites: Object.fromEntries([...candidates].map(([type, { length }]) => [type, length])),
    contexts: counted(contexts.all.flatMap(({ functions: { length } }) => (length > 0 ? bucketOf(length) : []))),
    leftOut: contexts.traces.leftOut.map(({ id, reason }) => ({ test: id, reason })),
    by: {
      ...byEachGrouping(made, ({ length }) => length),
      operator: counted(made.flatMap((each) => each.transform_ids)),
    },
    patches: patchesByDepth(all.filter(({ record }) => made.some((each) => each.case_id === record.case_id))),
  };
}
