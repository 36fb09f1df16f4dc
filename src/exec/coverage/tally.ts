// Coverage of a library's whole text. llvm-cov knows only what the compiler made code of: it has nothing of a template
// with no instance, and no branch of an inline function that nothing uses. Those are counted here from their text.
import { type Block, type Body, holds } from '../../program/body.js';
import type { Coverage, Fraction } from '../../program/share.js';
import type { Condition, Counts, FileCounts, Instance } from './counts.js';

/** Each line and each condition once, however many instances there are. */
interface Sheet {
  readonly lines: Map<number, number>;
  readonly conditions: Map<string, Condition>;
}

export interface FileTally extends Sheet {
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

export interface Tally {
  /** Those with code, by their paths from the library's root. */
  readonly files: ReadonlyMap<string, FileTally>;
  readonly bodies: readonly BodyTally[];
}

const fractionOf = (counts: readonly number[]): Fraction => ({
  covered: counts.filter((count) => count > 0).length,
  total: counts.length,
});

export const coverageOf = ({ lines, conditions }: Sheet): Coverage => ({
  lines: fractionOf([...lines.values()]),
  branches: fractionOf([...conditions.values()].flatMap(({ counts }) => counts.filter((count) => count !== undefined))),
});

/** A macro's definition has counts too, but lies in no function. */
function sheetOf(instances: readonly Instance[], counted: FileCounts['lines'] | undefined): Sheet {
  const sheet: Sheet = { lines: new Map(), conditions: new Map() };
  for (const { from, lastLine, conditions } of instances) {
    for (let line = from[0]; line <= lastLine; line++) {
      const count = counted?.get(line);
      if (count !== undefined) sheet.lines.set(line, count);
    }
    for (const [key, { at, counts }] of conditions) {
      const earlier = sheet.conditions.get(key)?.counts ?? [];
      const summed = counts.map((count, way) => (count === undefined ? earlier[way] : count + (earlier[way] ?? 0)));
      sheet.conditions.set(key, { at, counts: summed });
    }
  }
  return sheet;
}

/** The compiler gives a function that it made no code of one region at most, which never runs. */
function isMeasured(block: Block, instances: readonly Instance[]): boolean {
  return instances.some(({ regions }) => {
    const within = regions.filter(({ at }) => holds(block, at));
    return within.length > 1 || within.some(({ count }) => count > 0);
  });
}

/** Enters the blocks that llvm-cov did not measure, as never run. */
function addUnmeasured({ lines, conditions }: Sheet, { blocks }: Body, instances: readonly Instance[]): void {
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
function mayBe({ ownName }: Body, { symbol }: Instance): boolean {
  if (!/^\w+$/.test(ownName)) return symbol.startsWith('_Z');
  return symbol === ownName || (symbol.startsWith('_Z') && symbol.includes(`${ownName.length}${ownName}`));
}

/** `bodies` are the library's own, each with the path of its file. */
export function tally(counts: Counts, bodies: readonly (readonly [path: string, body: Body])[]): Tally {
  const files = new Map<string, FileTally>();
  const fileAt = (path: string): FileTally => {
    const { instances = [], lines } = counts.get(path) ?? {};
    const file = files.get(path) ?? { ...sheetOf(instances, lines), functions: new Map() };
    if (!files.has(path))
      for (const { symbol, from, count } of instances)
        file.functions.set(symbol, { line: from[0], count: count + (file.functions.get(symbol)?.count ?? 0) });
    files.set(path, file);
    return file;
  };
  for (const path of counts.keys()) fileAt(path);

  const tallied = (path: string, body: Body, instances: readonly Instance[]): BodyTally => {
    const sheet = sheetOf(instances, counts.get(path)?.lines);
    for (const each of [sheet, fileAt(path)]) addUnmeasured(each, body, instances);
    if (instances.length === 0)
      fileAt(path).functions.set(`${body.name}:${body.line}`.replaceAll(',', ';'), { line: body.line, count: 0 });
    return { body, path, ...outcomeOf(sheet, instances) };
  };

  const placed = new Set<Instance>();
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
      if (home) return { body, path, ...outcomeOf(sheetOf(instances, home.lines), instances) };
      // llvm-cov lists every other function of the library's, so the macro is the system's or vendored.
      return body.isTemplate ? tallied(path, body, []) : [];
    });
  return {
    files: new Map([...files].filter(([, { lines }]) => lines.size > 0).sort(([a], [b]) => (a < b ? -1 : 1))),
    bodies: [...written, ...expanded],
  };
}

function outcomeOf(sheet: Sheet, instances: readonly Instance[]): Omit<BodyTally, 'body' | 'path'> {
  const hasRun = instances.some(({ count }) => count > 0);
  const { lines, branches } = coverageOf(sheet);
  // It may share a line with a function that ran.
  return {
    coverage: { lines: hasRun ? lines : { ...lines, covered: 0 }, branches },
    isCompiled: instances.length > 0,
    hasRun,
  };
}

/** Each file's record in lcov's format. Its totals are those of the lines, branches and functions that it lists. */
export function lcovRecordsOf({ files }: Tally): [string, string][] {
  return [...files].map(([path, file]) => {
    const { lines, branches } = coverageOf(file);
    const functions = [...file.functions].sort(([, a], [, b]) => a.line - b.line);
    const conditions = [...file.conditions.values()].sort((a, b) => a.at[0] - b.at[0] || a.at[1] - b.at[1]);
    let block = 0;
    const record = [
      `SF:${path}`,
      ...functions.map(([symbol, { line }]) => `FN:${line},${symbol}`),
      ...functions.map(([symbol, { count }]) => `FNDA:${count},${symbol}`),
      `FNF:${functions.length}`,
      `FNH:${functions.filter(([, { count }]) => count > 0).length}`,
      ...[...file.lines].sort(([a], [b]) => a - b).map(([line, count]) => `DA:${line},${BigInt(count)}`),
      ...conditions.flatMap(({ at: [line], counts }, index) => {
        block = conditions[index - 1]?.at[0] === line ? block + 1 : 0;
        const isReached = counts.some(Boolean);
        return counts.flatMap((count, way) =>
          count === undefined ? [] : `BRDA:${line},${block},${2 * block + way},${isReached ? count : '-'}`,
        );
      }),
      ...[`BRF:${branches.total}`, `BRH:${branches.covered}`, `LF:${lines.total}`, `LH:${lines.covered}`],
    ];
    return [path, `${record.join('\n')}\n`];
  });
}
