// The one reader of coverage: from the JSON of `llvm-cov export` to plain data.
import type { Point } from '../../program/body.js';

/** A place in a file from which a count applies, until the next segment. */
type Segment = readonly [
  line: number,
  column: number,
  count: number,
  hasCount: boolean,
  opensRegion: boolean,
  isGap: boolean,
];
/** Its first four numbers are the line and column of its start and of its end. */
type ExportedRange<Rest extends readonly number[]> = readonly [number, number, number, number, ...Rest];
type ExportedRegion = ExportedRange<[count: number, file: number, expandsTo: number, kind: number]>;
type ExportedBranch = ExportedRange<[whenTrue: number, whenFalse: number, file: number]>;

interface ExportedFunction {
  readonly name: string;
  readonly count: number;
  /** The first is its own file, and the others are the macros that it uses. Regions and branches refer to them by index. */
  readonly filenames: readonly string[];
  readonly regions: readonly ExportedRegion[];
  readonly branches?: readonly ExportedBranch[];
}

/** The parts of the export that are read. */
export interface LlvmExport {
  readonly files: readonly { readonly filename: string; readonly segments: readonly Segment[] }[];
  readonly functions: readonly ExportedFunction[];
}

/** In the order of LLVM's numbers. An expansion is the use of a macro, and a gap is the space between two statements. */
const REGION_KINDS = ['code', 'expansion', 'skipped', 'gap'] as const;

export interface Region {
  readonly kind: (typeof REGION_KINDS)[number] | undefined;
  readonly from: Point;
  readonly to: Point;
  readonly count: number;
  /** 0 in the function's own text, and otherwise the number of the macro's use whose definition holds it. */
  readonly macro: number;
}

export interface BranchCounts {
  /** Of a condition inside a macro, where the macro is used. */
  readonly at: Point;
  /** How often it was true, and how often false. Undefined for a way that it cannot go. */
  readonly counts: readonly (number | undefined)[];
}

/** One compilation of a function. A template has one for each instance, and a static function of a header one for each file that includes it. */
export interface FunctionCounts {
  /** As the linker knows it. */
  readonly symbol: string;
  readonly isStatic: boolean;
  readonly count: number;
  readonly regions: readonly Region[];
  /** By a key that is the same in every instance. */
  readonly conditions: ReadonlyMap<string, BranchCounts>;
  readonly from: Point;
  readonly lastLine: number;
}

export interface FileCounts {
  /** How often each line of code ran, in all instances together. */
  readonly lines: Map<number, number>;
  readonly instances: FunctionCounts[];
}

/** By each file's path from the library's root. */
export type Counts = ReadonlyMap<string, FileCounts>;

/** For each file, the ways that cannot be taken: a line, a column, and 0 for the true way or 1 for the false. */
type Folded = ReadonlyMap<string, ReadonlySet<string>>;

/**
 * From LLVM 20 on, a `case` and a constant condition have one way each, and the other is folded away. The export
 * lists it as never taken, and only the text of `llvm-cov show` tells it apart. `files` are those that it was asked for.
 */
export function readFolded(shown: string, files: readonly string[]): Folded {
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

/** The first LLVM that counts a line which opens with skipped text, such as an untaken `if constexpr`, and goes on with code. */
const COUNTS_AFTER_SKIPPED = 18;

/** The count that llvm-cov of that major version shows beside each line: the highest of the regions that enter it or open in it. */
function lineCounts(segments: readonly Segment[], major: number): Map<number, number> {
  const lines = new Map<number, number>();
  for (let [at, line] = [0, segments[0]?.[0] ?? 0]; at < segments.length; line++) {
    const [first, entering] = [at, segments[at - 1]];
    while (segments[at]?.[0] === line) at++;
    const opened = segments.slice(first, at).filter(([, , , , opensRegion]) => opensRegion);
    const counted = opened.filter(([, , , hasCount]) => hasCount);
    const ofCode = counted.filter(([, , , , , isGap]) => !isGap).map(([, , count]) => count);
    const isSkipped = opened[0] !== undefined && opened[0] === segments[first] && opened[0] !== counted[0];
    const isCode =
      (!isSkipped && (entering?.[3] === true || ofCode.length > 0)) ||
      (major >= COUNTS_AFTER_SKIPPED && counted.length > 0);
    if (isCode) lines.set(line, Math.max(entering?.[2] ?? 0, ...ofCode));
  }
  return lines;
}

function conditionsOf(
  { regions, branches = [] }: ExportedFunction,
  folded: ReadonlySet<string> | undefined,
): Map<string, BranchCounts> {
  const uses = new Map(regions.filter((each) => REGION_KINDS[each[7]] === 'expansion').map((each) => [each[6], each]));
  const conditions = new Map<string, BranchCounts>();
  for (const branch of branches) {
    const chain: (ExportedBranch | ExportedRegion)[] = [branch];
    for (let use = uses.get(branch[6]); use; use = uses.get(use[5])) chain.unshift(use);
    let key = chain.map((each) => each.slice(0, 4).join()).join(' ');
    // All the conditions of a system's macro have one place.
    while (conditions.has(key)) key += '+';
    const [line, column] = chain[0] ?? branch;
    const counts = [branch[4], branch[5]].map((count, way) =>
      count === 0 && folded?.has([branch[0], branch[1], way].join()) ? undefined : count,
    );
    conditions.set(key, { at: [line, column], counts });
  }
  return conditions;
}

/** Whether it is a stretch of the function's own text that can run. */
export const isOwnCode = ({ kind, macro }: Region): boolean => macro === 0 && (kind === 'code' || kind === 'expansion');

function instanceOf(exported: ExportedFunction, folded: ReadonlySet<string> | undefined): FunctionCounts {
  const regions = exported.regions.map(
    ([line, column, endLine, endColumn, count, macro, , kind]): Region => ({
      kind: REGION_KINDS[kind],
      from: [line, column],
      to: [endLine, endColumn],
      count,
      macro,
    }),
  );
  const own = regions.filter(isOwnCode);
  // A static function's name opens with that of its file.
  const symbol = exported.name.replace(/.*[:;]/, '');
  return {
    symbol,
    isStatic: symbol !== exported.name,
    count: exported.count,
    regions,
    conditions: conditionsOf(exported, folded),
    from: own[0]?.from ?? [0, 0],
    lastLine: own.reduce((last, { to: [line] }) => Math.max(last, line), 0),
  };
}

/** Keeps the files that `pathOf` gives a path. Copies of one file share theirs, and their counts are added. */
export function readCounts(
  { files, functions }: LlvmExport,
  major: number,
  pathOf: (file: string) => string | undefined,
  folded?: Folded,
): Counts {
  const counts = new Map<string, FileCounts>();
  const countsOf = (file: string): FileCounts | undefined => {
    const path = pathOf(file);
    if (path !== undefined && !counts.has(path)) counts.set(path, { lines: new Map(), instances: [] });
    return path === undefined ? undefined : counts.get(path);
  };
  for (const { filename, segments } of files) {
    const lines = countsOf(filename)?.lines;
    if (lines) for (const [line, count] of lineCounts(segments, major)) lines.set(line, count + (lines.get(line) ?? 0));
  }
  for (const each of functions) {
    const [file = ''] = each.filenames;
    countsOf(file)?.instances.push(instanceOf(each, folded?.get(file)));
  }
  return counts;
}
