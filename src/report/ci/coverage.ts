// A suite's coverage for other tools. Each record is lcov's for one file, by its path from the library's folder.
import { dirname } from 'node:path';
import { type Coverage, type Fraction, readRecord, totalCoverage } from '../../exec/coverage/measure.js';
import { type Element, xmlOf } from './xml.js';

type Records = readonly (readonly [string, string])[];

export function lcovReport(records: Records): string {
  const bodies = records.map(
    ([file, record]) => `SF:${file}\n${record.replace(/^[^]*?^SF:.*\n/m, '').trim()}\nend_of_record\n`,
  );
  return `TN:Holdfast\n${bodies.join('')}`;
}

/** The format demands a number even for 0 of 0. It is rounded down, so that only the whole is 1. */
const rate = ({ covered, total }: Fraction): string =>
  (total === 0 ? 0 : Math.floor((1e4 * covered) / total) / 1e4).toFixed(4);
const rates = ({ lines, branches }: Coverage): Element => ({
  '@line-rate': rate(lines),
  '@branch-rate': rate(branches),
  '@complexity': 0,
});
const totalOf = (records: Records): Coverage => totalCoverage(records.map(([, record]) => readRecord(record)));

function linesOf(record: string): Element[] {
  const branches = new Map<string | undefined, Fraction>();
  for (const [, line, taken] of record.matchAll(/^BRDA:(\d+),\d+,\d+,(\S+)$/gm)) {
    const { covered = 0, total = 0 } = branches.get(line) ?? {};
    branches.set(line, { covered: covered + Number(Number(taken) > 0), total: total + 1 });
  }
  return [...record.matchAll(/^DA:(\d+),(\d+)/gm)].map(([, line, hits]) => {
    const own = branches.get(line);
    const conditions = own && `${Math.floor((100 * own.covered) / own.total)}% (${own.covered}/${own.total})`;
    return {
      '@number': line,
      '@hits': hits,
      '@branch': String(own !== undefined),
      ...(own && { '@condition-coverage': conditions }),
    };
  });
}

/** A folder is a package, and a file a class. */
export function coberturaReport(records: Records, folder: string, version: string): Promise<string> {
  const total = totalOf(records);
  const packages = [...new Set(records.map(([file]) => dirname(file)))].map((name) => {
    const own = records.filter(([file]) => dirname(file) === name);
    const classes = own.map(([file, record]) => ({
      ...{ '@name': file, '@filename': file, ...rates(readRecord(record)) },
      ...{ methods: '', lines: { line: linesOf(record) } },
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
