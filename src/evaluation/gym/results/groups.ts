// The ways in which cases are grouped, and what is counted in each group.
import { intervalOf } from '../../../program/statistics.js';
import { sumOf } from '../../../program/lists.js';
import type { CaseRecord, StoredCase } from '../cases/case.js';
import { type PatchSize, sizeOf } from '../cases/patch.js';

const GROUPINGS = {
  type: (record: CaseRecord): string => record.pattern_id,
  category: (record: CaseRecord): string => record.pattern_category,
  length: (record: CaseRecord): string => record.trace_bucket,
  depth: (record: CaseRecord): string => String(record.transform_depth),
  project: (record: CaseRecord): string => record.repo_id,
};
export type Grouping = keyof typeof GROUPINGS;

export interface ValidationRate {
  readonly cases: number;
  readonly validated: number;
  readonly rate: number;
  /** Wilson's, at 95%. */
  readonly interval: readonly number[];
}

export const rounded = (value: number, digits = 3): number => Number(value.toFixed(digits));

/** Groups the items, and gives a value for each group. Keys that hold numbers are sorted by them. */
function tally<T, V>(items: readonly T[], keyOf: (item: T) => string, valueOf: (group: T[]) => V): Record<string, V> {
  const keys = [...new Set(items.map(keyOf))].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return Object.fromEntries(keys.map((key) => [key, valueOf(items.filter((each) => keyOf(each) === key))]));
}

export const counted = (names: readonly string[]): Record<string, number> =>
  tally(names, String, ({ length }) => length);

export function byEachGrouping<V>(
  records: readonly CaseRecord[],
  valueOf: (group: CaseRecord[]) => V,
): Record<Grouping, Record<string, V>> {
  const by = (grouping: Grouping): Record<string, V> => tally(records, GROUPINGS[grouping], valueOf);
  return {
    type: by('type'),
    category: by('category'),
    length: by('length'),
    depth: by('depth'),
    project: by('project'),
  };
}

/** The cases of each group, and the uses of each operator. */
export const caseCounts = (records: readonly CaseRecord[]): Record<Grouping | 'operator', Record<string, number>> => ({
  ...byEachGrouping(records, ({ length }) => length),
  operator: counted(records.flatMap((each) => each.transform_ids)),
});

export function scoreOf(verdicts: readonly boolean[]): ValidationRate {
  const [trials, successes] = [verdicts.length, verdicts.filter(Boolean).length];
  const interval = intervalOf({ successes, trials }).map((each) => rounded(each));
  return { cases: trials, validated: successes, rate: rounded(successes / Math.max(1, trials)), interval };
}

/** The mean patch at each depth. */
export function patchesByDepth(cases: readonly StoredCase[]): Record<string, PatchSize & { readonly cases: number }> {
  return tally(
    cases,
    ({ record }) => GROUPINGS.depth(record),
    (group) => {
      const sizes = group.map(({ patch }) => sizeOf(patch));
      const mean = (key: keyof PatchSize): number => rounded(sumOf(sizes, (each) => each[key]) / sizes.length, 1);
      return {
        cases: sizes.length,
        files: mean('files'),
        hunks: mean('hunks'),
        added: mean('added'),
        removed: mean('removed'),
      };
    },
  );
}
