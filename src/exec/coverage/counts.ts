// What `llvm-cov export` says ran, as plain data.
import type { Point } from '../../program/body.js';

/** The parts of the JSON export that are read. The first file of a function is its own, and the others are macros. */
export interface Exported {
  data: {
    functions: { name: string; count: number; filenames: string[]; regions: number[][]; branches?: number[][] }[];
  }[];
}
export type Functions = Exported['data'][number]['functions'];
/** A region's eighth number. */
export const RegionKind = { code: 0, expansion: 1, skipped: 2, gap: 3 };

export interface Condition {
  /** Of one inside a macro, where the macro is used. */
  readonly at: Point;
  /** How often it was true, and how often false. Undefined for a way that it cannot go. */
  readonly counts: readonly (number | undefined)[];
}

/** One compilation of a function. A template has one for each instance, and a static function of a header one for each file that includes it. */
export interface Instance {
  /** As the linker knows it. */
  readonly symbol: string;
  readonly count: number;
  readonly from: Point;
  readonly lastLine: number;
  /** Where each stretch of its code starts, and how often that ran. */
  readonly regions: readonly { readonly at: Point; readonly count: number }[];
  /** By a key that is the same in every instance. */
  readonly conditions: ReadonlyMap<string, Condition>;
}

export interface FileCounts {
  /** How often each line ran, in all instances together. */
  readonly lines: Map<number, number>;
  readonly instances: Instance[];
}

/** By each file's path from the library's root. */
export type Counts = ReadonlyMap<string, FileCounts>;

/** A line, a column, and 0 for the true way or 1 for the false. */
type Folded = ReadonlySet<string>;

/**
 * From LLVM 20 on, a `case` and a constant condition have one way each, and the other is folded away. Both exports
 * list it as never taken, and only the text of `llvm-cov show` tells it apart. `files` are those that it was asked for.
 */
export function readFolded(shown: string, files: readonly string[]): Map<string, Folded> {
  const folded = new Map(files.map((file) => [file, new Set<string>()]));
  // A single file has no heading.
  let current = folded.get(files[0] ?? '');
  for (const text of shown.split('\n')) {
    if (text.startsWith('/')) current = folded.get(text.slice(0, -1));
    const [, line, column, ways] = /^[ |]*Branch \((\d+):(\d+)\): \[(.*)\]$/.exec(text) ?? [];
    for (const [index, way] of (ways?.split(', ') ?? []).entries())
      if (way === 'Folded') current?.add([line, column, index].join());
  }
  return folded;
}

function conditionsOf(
  { regions, branches = [] }: Functions[number],
  folded: Folded | undefined,
): Map<string, Condition> {
  const expansions = new Map(regions.filter((each) => each[7] === RegionKind.expansion).map((each) => [each[6], each]));
  const conditions = new Map<string, Condition>();
  for (const branch of branches) {
    const uses = [branch];
    for (let use = expansions.get(branch[6]); use; use = expansions.get(use[5])) uses.unshift(use);
    let key = uses.map((each) => each.slice(0, 4).join()).join(' ');
    // All the conditions of a system's macro have one place.
    while (conditions.has(key)) key += '+';
    const [line = 0, column = 0] = uses[0] ?? [];
    const counts = branch
      .slice(4, 6)
      .map((count, way) => (count === 0 && folded?.has([branch[0], branch[1], way].join()) ? undefined : count));
    conditions.set(key, { at: [line, column], counts });
  }
  return conditions;
}

function instanceOf(exported: Functions[number], folded: Folded | undefined): Instance {
  const own = exported.regions.filter(
    ([, , , , , file, , kind]) => file === 0 && (kind === RegionKind.code || kind === RegionKind.expansion),
  );
  const regions = own.map(([line = 0, column = 0, , , count = 0]) => ({ at: [line, column] as const, count }));
  return {
    // A static function's name opens with that of its file.
    symbol: exported.name.replace(/.*[:;]/, ''),
    count: exported.count,
    from: regions[0]?.at ?? [0, 0],
    lastLine: own.reduce((last, [, , line = 0]) => Math.max(last, line), 0),
    regions,
    conditions: conditionsOf(exported, folded),
  };
}

/** Joins the two exports: only lcov's has the lines, and only the JSON tells one condition from another. */
export function readCounts(
  records: readonly (readonly [string, string])[],
  functions: Functions,
  folded: ReadonlyMap<string, Folded>,
  pathOf: (file: string) => string | undefined,
): Counts {
  const counts = new Map<string, FileCounts>();
  for (const [path, record] of records) {
    const file = counts.get(path) ?? { lines: new Map<number, number>(), instances: [] };
    counts.set(path, file);
    for (const [, line, count] of record.matchAll(/^DA:(\d+),(\d+)/gm))
      file.lines.set(Number(line), (file.lines.get(Number(line)) ?? 0) + Number(count));
  }
  for (const each of functions) {
    const [file = ''] = each.filenames;
    counts.get(pathOf(file) ?? '')?.instances.push(instanceOf(each, folded.get(file)));
  }
  return counts;
}
