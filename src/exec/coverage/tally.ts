// Coverage of a library's whole text. llvm-cov knows only what the compiler made code of: it has nothing of a template
// with no instance, and no branch of an inline function that nothing uses. Those are counted here from their text.
import { basename } from 'node:path';
import { partOf } from '../../build/classify.js';
import type { Library } from '../../build/library.js';
import { ownPaths } from '../../build/own-files.js';
import { type Block, type Body, holds } from '../../program/body.js';
import type { Coverage, Fraction } from '../../program/share.js';
import { type BranchCounts, type Counts, type FileCounts, type FunctionCounts, isOwnCode } from './counts.js';

/** Each line and each condition once, however many instances there are. */
interface CodeCounts {
  readonly lines: Map<number, number>;
  readonly conditions: Map<string, BranchCounts>;
}

export interface FileTally extends CodeCounts {
  /** By their symbols. */
  readonly functions: Map<string, { readonly line: number; readonly count: number }>;
}

export interface BodyTally {
  readonly body: Body;
  /** Its file, from the library's root. */
  readonly path: string;
  readonly coverage: Coverage;
  readonly isCompiled: boolean;
  readonly hasRun: boolean;
}

export interface FileCoverage extends Coverage {
  /** The lines, from 1 and in order, that hold code which never ran. */
  readonly uncovered: readonly number[];
}

export interface CoverageTally {
  /** Those with code, by their paths from the library's root. */
  readonly files: ReadonlyMap<string, FileTally>;
  readonly bodies: readonly BodyTally[];
}

export const fractionOf = (counts: readonly number[]): Fraction => ({
  covered: counts.filter((count) => count > 0).length,
  total: counts.length,
});

export const coverageOf = ({ lines, conditions }: CodeCounts): Coverage => ({
  lines: fractionOf([...lines.values()]),
  branches: fractionOf([...conditions.values()].flatMap(({ counts }) => counts.filter((count) => count !== undefined))),
});

/** Adds up the instances. Only their lines are kept: a macro's definition has counts too, but lies in no function. */
function merged(instances: readonly FunctionCounts[], counted: FileCounts['lines'] | undefined): CodeCounts {
  const code: CodeCounts = { lines: new Map(), conditions: new Map() };
  for (const { from, lastLine, conditions } of instances) {
    for (let line = from[0]; line <= lastLine; line++) {
      const count = counted?.get(line);
      if (count !== undefined) code.lines.set(line, count);
    }
    for (const [key, { at, counts }] of conditions) {
      const earlier = code.conditions.get(key)?.counts ?? [];
      const summed = counts.map((count, way) => (count === undefined ? earlier[way] : count + (earlier[way] ?? 0)));
      code.conditions.set(key, { at, counts: summed });
    }
  }
  return code;
}

/** The compiler gives a function that it made no code of one region at most, which never runs. */
function isMeasured(block: Block, instances: readonly FunctionCounts[]): boolean {
  return instances.some(({ regions }) => {
    const within = regions.filter((region) => isOwnCode(region) && holds(block, region.from));
    return within.length > 1 || within.some(({ count }) => count > 0);
  });
}

/** Enters the blocks that llvm-cov did not measure, as never run. */
function addUnmeasured(
  { lines, conditions }: CodeCounts,
  { blocks }: Body,
  instances: readonly FunctionCounts[],
): void {
  for (const block of blocks.filter((each) => !isMeasured(each, instances))) {
    const [[first], [last]] = [block.from, block.to];
    // Its first and last lines may hold other code too. Those between have its comments, or the counts of the code around it.
    for (let line = first + 1; line < last; line++) if (!block.lines.includes(line)) lines.delete(line);
    for (const line of block.lines) if (!lines.has(line) || (first < line && line < last)) lines.set(line, 0);
    for (const [index, line] of block.conditions.entries())
      conditions.set(`${block.from.join()} #${index}`, { at: [line, 0], counts: [0, 0] });
  }
}

/** A C symbol is the name, and a C++ one holds it after its length. An operator's holds no name to look for. */
function mayBe({ ownName }: Body, { symbol }: FunctionCounts): boolean {
  if (!/^\w+$/.test(ownName)) return symbol.startsWith('_Z');
  return symbol === ownName || (symbol.startsWith('_Z') && symbol.includes(`${ownName.length}${ownName}`));
}

/** `bodies` are the library's own, each with the path of its file. */
export function tally(counts: Counts, bodies: readonly (readonly [path: string, body: Body])[]): CoverageTally {
  const files = new Map<string, FileTally>();
  const fileAt = (path: string): FileTally => {
    const { instances = [], lines } = counts.get(path) ?? {};
    const file = files.get(path) ?? { ...merged(instances, lines), functions: new Map() };
    if (!files.has(path))
      for (const { symbol, from, count } of instances)
        file.functions.set(symbol, { line: from[0], count: count + (file.functions.get(symbol)?.count ?? 0) });
    files.set(path, file);
    return file;
  };
  for (const path of counts.keys()) fileAt(path);

  const tallied = (path: string, body: Body, instances: readonly FunctionCounts[]): BodyTally => {
    const code = merged(instances, counts.get(path)?.lines);
    for (const each of [code, fileAt(path)]) addUnmeasured(each, body, instances);
    if (instances.length === 0)
      fileAt(path).functions.set(`${body.name}:${body.line}`.replaceAll(',', ';'), { line: body.line, count: 0 });
    return { body, path, ...outcomeOf(code, instances) };
  };

  const placed = new Set<FunctionCounts>();
  const written = bodies
    .filter(([, body]) => !body.isFromMacro)
    .map(([path, body]) => {
      const instances = counts.get(path)?.instances.filter(({ from }) => holds(body.blocks[0], from)) ?? [];
      for (const each of instances) placed.add(each);
      return tallied(path, body, instances);
    });
  const unplaced = [...counts.values()].map(({ lines, instances }) => ({
    lines,
    instances: instances.filter((each) => !placed.has(each)),
  }));
  const expanded = bodies
    .filter(([, body]) => body.isFromMacro)
    .flatMap(([path, body]) => {
      const home = unplaced.find(({ instances }) => instances.some((each) => mayBe(body, each)));
      const instances = home?.instances.filter((each) => mayBe(body, each)) ?? [];
      if (home) return { body, path, ...outcomeOf(merged(instances, home.lines), instances) };
      // llvm-cov lists every other function of the library's, so the macro is the system's or vendored.
      return body.isTemplate ? tallied(path, body, []) : [];
    });
  return {
    files: new Map([...files].filter(([, { lines }]) => lines.size > 0).sort(([a], [b]) => (a < b ? -1 : 1))),
    bodies: [...written, ...expanded],
  };
}

function outcomeOf(code: CodeCounts, instances: readonly FunctionCounts[]): Omit<BodyTally, 'body' | 'path'> {
  const hasRun = instances.some(({ count }) => count > 0);
  const { lines, branches } = coverageOf(code);
  // It may share a line with a function that ran.
  return {
    coverage: { lines: hasRun ? lines : { ...lines, covered: 0 }, branches },
    isCompiled: instances.length > 0,
    hasRun,
  };
}

/** The coverage of the library's whole text. Those of the `bodies` that are not its own are left out. */
export function tallyFor(library: Library, counts: Counts, bodies: readonly Body[]): CoverageTally {
  const pathOf = ownPaths(library);
  // A header and the build's copy of it hold the same bodies.
  const own = new Map<string, [string, Body]>();
  for (const body of bodies) {
    const path = pathOf(body.file);
    if (path !== undefined) own.set(path + body.key.slice(body.file.length), [path, body]);
  }
  // A test that the user added to the suite may include a helper of the project's own tests.
  const defining = new Set([...own.values()].map(([path]) => path));
  const counted = [...counts].filter(([path]) => defining.has(path) || partOf(basename(path)) !== 'usage');
  return tally(new Map(counted), [...own.values()]);
}

export function coverageByFile({ files }: CoverageTally): Record<string, FileCoverage> {
  const uncoveredIn = ({ lines }: FileTally): number[] =>
    [...lines].flatMap(([line, count]) => (count === 0 ? line : [])).sort((a, b) => a - b);
  return Object.fromEntries(
    [...files].map(([path, file]) => [path, { ...coverageOf(file), uncovered: uncoveredIn(file) }]),
  );
}
