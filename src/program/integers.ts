// Integers of 64 bits in sequences and expressions, which are stored as JSON and so hold no bigint.
import { type IntType, rangeOf } from './api.js';
import type { Numeral } from './numeral.js';

export function exactly(whole: bigint): Numeral {
  const value = Number(whole);
  return Number.isSafeInteger(value) ? { kind: 'number', value } : { kind: 'number', value, exact: String(whole) };
}

/** A fraction is cut off. Infinities and NaN give 0. */
export const integerOf = ({ value, exact }: Pick<Numeral, 'value' | 'exact'>): bigint =>
  BigInt(exact ?? (Number.isFinite(value) ? Math.trunc(value) : 0));

/** Whether an expression counts it as an integer. Any other number is a real. */
export const isInteger = ({ value, exact }: Pick<Numeral, 'value' | 'exact'>): boolean =>
  exact !== undefined || (Number.isInteger(value) && Math.abs(value) <= 2 ** 53);

/** The least and the most that a type holds, where `rangeOf` stops at 2^53. */
export function endsOf(type: IntType): readonly [bigint, bigint] {
  if (type.bytes >= 8) return type.signed ? [-(2n ** 63n), 2n ** 63n - 1n] : [0n, 2n ** 64n - 1n];
  const [least, most] = rangeOf(type);
  return [BigInt(least), BigInt(most)];
}
