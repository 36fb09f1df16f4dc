// A suite's coverage for other tools, in the formats of lcov and Cobertura.
import { dirname } from 'node:path';
import { coverageOf, type FileTally, fractionOf } from '../../exec/coverage/tally.js';
import { type Coverage, type Fraction, totalCoverage } from '../../program/share.js';
import { addTo } from '../../program/lists.js';
import { type XmlElement, xmlOf } from './xml.js';

/** Each with its path from the library's folder. */
export type TalliedFiles = readonly (readonly [string, FileTally])[];

const sortedLines = ({ lines }: FileTally): [number, bigint][] =>
  [...lines].sort(([a], [b]) => a - b).map(([line, count]) => [line, BigInt(count)]);

/** Its totals are those of the lines, branches and functions that it lists. */
function lcovRecord([path, file]: TalliedFiles[number]): string[] {
  const { lines, branches } = coverageOf(file);
  const functions = [...file.functions].sort(([, a], [, b]) => a.line - b.line);
  const conditions = [...file.conditions.values()].sort((a, b) => a.at[0] - b.at[0] || a.at[1] - b.at[1]);
  let block = 0;
  return [
    `SF:${path}`,
    ...functions.map(([symbol, { line }]) => `FN:${line},${symbol}`),
    ...functions.map(([symbol, { count }]) => `FNDA:${count},${symbol}`),
    `FNF:${functions.length}`,
    `FNH:${functions.filter(([, { count }]) => count > 0).length}`,
    ...sortedLines(file).map(([line, count]) => `DA:${line},${count}`),
    ...conditions.flatMap(({ at: [line], counts }, index) => {
      block = conditions[index - 1]?.at[0] === line ? block + 1 : 0;
      const isReached = counts.some(Boolean);
      return counts.flatMap((count, way) =>
        count === undefined ? [] : `BRDA:${line},${block},${2 * block + way},${isReached ? count : '-'}`,
      );
    }),
    ...[`BRF:${branches.total}`, `BRH:${branches.covered}`, `LF:${lines.total}`, `LH:${lines.covered}`],
    'end_of_record',
  ];
}

export const lcovReport = (files: TalliedFiles): string => ['TN:Holdfast', ...files.flatMap(lcovRecord), ''].join('\n');

/** The format demands a number even for 0 of 0. It is rounded down, so that only the whole is 1. */
const rate = ({ covered, total }: Fraction): string =>
  (total === 0 ? 0 : Math.floor((1e4 * covered) / total) / 1e4).toFixed(4);
const rates = ({ lines, branches }: Coverage): XmlElement => ({
  '@line-rate': rate(lines),
  '@branch-rate': rate(branches),
  '@complexity': 0,
});
const totalOf = (files: TalliedFiles): Coverage => totalCoverage(files.map(([, file]) => coverageOf(file)));

function linesOf(file: FileTally): XmlElement[] {
  const ways = new Map<number, number[]>();
  for (const {
    at: [line],
    counts,
  } of file.conditions.values())
    for (const count of counts) if (count !== undefined) addTo(ways, line, count);
  return sortedLines(file).map(([line, hits]) => {
    const counts = ways.get(line);
    const own = counts && fractionOf(counts);
    const conditions = own && `${Math.floor((100 * own.covered) / own.total)}% (${own.covered}/${own.total})`;
    return {
      '@number': line,
      '@hits': String(hits),
      '@branch': String(own !== undefined),
      ...(own && { '@condition-coverage': conditions }),
    };
  });
}

/** A folder is a package, and a file a class. */
export function coberturaReport(files: TalliedFiles, folder: string, version: string): Promise<string> {
  const total = totalOf(files);
  const packages = [...new Set(files.map(([path]) => dirname(path)))].map((name) => {
    const own = files.filter(([path]) => dirname(path) === name);
    const classes = own.map(([path, file]) => ({
      ...{ '@name': path, '@filename': path, ...rates(coverageOf(file)) },
      ...{ methods: '', lines: { line: linesOf(file) } },
    }));
    return { '@name': name, ...rates(totalOf(own)), classes: { class: classes } };
  });
  return xmlOf({
    coverage: {
      ...{ ...rates(total), '@version': version, '@timestamp': Date.now() },
      ...{ '@lines-covered': total.lines.covered, '@lines-valid': total.lines.total },
      ...{ '@branches-covered': total.branches.covered, '@branches-valid': total.branches.total },
      ...{ sources: { source: folder }, packages: { package: packages } },
    },
  });
}
