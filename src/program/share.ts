// How a share is printed, and when it is too small to be worth much.
import { sumOf } from './lists.js';

export interface Fraction {
  readonly covered: number;
  readonly total: number;
}

export interface Coverage {
  readonly lines: Fraction;
  readonly branches: Fraction;
}

export function totalCoverage(parts: readonly Coverage[]): Coverage {
  const sum = (key: keyof Coverage): Fraction => ({
    covered: sumOf(parts, (each) => each[key].covered),
    total: sumOf(parts, (each) => each[key].total),
  });
  return { lines: sum('lines'), branches: sum('branches') };
}

/** Undefined for 0 of 0. Rounding never turns a part into all or nothing. */
export function percentOf({ covered, total }: Fraction): string | undefined {
  if (total === 0) return undefined;
  const exact = (100 * covered) / total;
  return `${(covered > 0 && covered < total ? Math.min(99.9, Math.max(0.1, exact)) : exact).toFixed(1)}%`;
}

/** A confidence from 0 to 1 as a whole percentage. It is an estimate, so it is never shown as certain either way. */
export const percentSure = (confidence: number): number => Math.min(99, Math.max(1, Math.round(100 * confidence)));

const LEAST_SHARE = 0.2;

/** Lines and branches are counted together, so that a library with very few branches is not judged by those alone. */
export function isAlmostNothing({ lines, branches }: Coverage): boolean {
  return lines.covered + branches.covered < LEAST_SHARE * (lines.total + branches.total);
}

/** Such as `15.5% of lines and 3.6% of branches`. */
export function coverageInWords({ lines, branches }: Coverage, whose = ''): string {
  if (lines.total === 0) return 'no lines, since there are none to measure';
  const ofBranches =
    branches.total === 0 ? '(there are no branches)' : `and ${percentOf(branches)} of ${whose && 'their '}branches`;
  return `${percentOf(lines)} of ${whose}lines ${ofBranches}`;
}
