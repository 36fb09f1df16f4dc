// Prints a benchmark's results as Markdown.
import type { Fraction } from '../../program/share.js';

/** By heading: how to fill that cell of a row. */
export type Columns<Row> = Readonly<Record<string, (row: Row) => string | number>>;

export const whole = (value: number): string => Math.round(value).toLocaleString('en-US');

export const outOf = (part: number, total: number): string => `${whole(part)} of ${whole(total)}`;

export function medianOf(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? Number.NaN) + (sorted[sorted.length >> 1] ?? Number.NaN)) / 2;
}

/** The median share, with the range if there are several: `60.0% (50.0 to 90.0) of 200`. */
export function shareOf(...fractions: readonly Fraction[]): string {
  const total = fractions[0]?.total ?? 0;
  if (total === 0) return 'none to cover';
  const shares = fractions.map((each) => (100 * each.covered) / each.total);
  const range = shares.length > 1 ? ` (${Math.min(...shares).toFixed(1)} to ${Math.max(...shares).toFixed(1)})` : '';
  return `${medianOf(shares).toFixed(1)}%${range} of ${whole(total)}`;
}

export function markdownTable<Row>(rows: readonly Row[], columns: Columns<Row>): string {
  const shown = (cell: string | number): string =>
    typeof cell === 'number' ? whole(cell) : cell.replaceAll('|', '\\|');
  const printed = Object.entries(columns).map(([heading, cellOf]) => {
    const cells = rows.map((row) => shown(cellOf(row)));
    const width = Math.max(heading.length, ...cells.map((cell) => cell.length));
    return [heading, '-'.repeat(width), ...cells].map((cell) => cell.padEnd(width));
  });
  return Array.from(
    { length: rows.length + 2 },
    (_, line) => `| ${printed.map((cells) => cells[line]).join(' | ')} |`,
  ).join('\n');
}
