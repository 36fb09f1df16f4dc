// Paths, shares and tables as the commands print them.
import { isAbsolute, relative } from 'node:path';
import { type Fraction, percentOf } from '../../program/share.js';
import { printable } from '../../program/words.js';

export const percent = (fraction: Fraction): string => percentOf(fraction) ?? 'none';

/** Of a rate from 0 to 1. */
export const wholePercent = (rate: number): string => `${Math.round(100 * rate)}%`;

/** Every column but the last is aligned to the right. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = rows[0]?.map((_, column) => widthOf(column)) ?? [];
  return rows.map((row) =>
    row
      .map((cell, column) => (column === row.length - 1 ? printable(cell) : cell.padStart(widths[column] ?? 0)))
      .join('  '),
  );
}

/** A path as the user would type it from the current folder. */
export function shown(path: string): string {
  const near = relative(process.cwd(), path);
  return isAbsolute(path) && near.startsWith('..') ? path : near || '.';
}
