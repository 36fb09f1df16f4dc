// summary.json of `holdfast gym build`.
import { bucketOf } from '../build/contexts.js';
import type { CaseBatch } from '../build/scheduler.js';
import type { StoredCase } from '../cases/case.js';
import { caseCounts, counted, type Grouping, patchesByDepth, rounded } from './groups.js';
import { sumOf } from '../../../program/lists.js';

export interface GymBuildSummary {
  readonly format: 1;
  readonly gym: 'build';
  readonly project: string;
  readonly asked: number;
  readonly cases: number;
  /** Why there are fewer than were asked for. */
  readonly shortfall?: string;
  /** These four count all builds on this project in the output folder. */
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

/** `all` are the cases of the output folder. */
export function buildSummary(
  { setup: { opened, contexts }, request, log, candidates, made }: CaseBatch,
  all: readonly StoredCase[],
  shortfall: string | undefined,
): GymBuildSummary {
  const tried = [...log.tried.values()];
  const reasons = tried.flatMap(({ reason }) => reason ?? []);
  const accepted = tried.length - reasons.length;
  const hasSites = [...candidates.values()].some(({ length }) => length > 0);
  return {
    ...{ format: 1, gym: 'build', project: opened.project.id, asked: request.count, cases: made.length },
    shortfall: hasSites ? shortfall : 'the tests reach no site for these bug types',
    injections: tried.length,
    acceptanceRate: rounded(accepted / Math.max(1, tried.length)),
    casesPerCpuHour: Math.round((3600 * accepted) / Math.max(1, log.coreSeconds)),
    undone: sumOf(tried, ({ undone = 0 }) => undone),
    refused: counted(reasons),
    sites: Object.fromEntries([...candidates].map(([type, { length }]) => [type, length])),
    contexts: counted(contexts.all.flatMap(({ functions: { length } }) => (length > 0 ? bucketOf(length) : []))),
    leftOut: contexts.traces.leftOut.map(({ id, reason }) => ({ test: id, reason })),
    by: caseCounts(made),
    patches: patchesByDepth(all.filter(({ record }) => made.some((each) => each.case_id === record.case_id))),
  };
}
