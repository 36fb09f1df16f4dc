// Exact numbers: the ways of rounding them, and the way to and from floating point.
import { Fraction } from 'fraction.js';

export type Exact = Fraction;

export const ratio = (top: bigint | number, bottom: bigint | number = 1n): Exact =>
  new Fraction(BigInt(top), BigInt(bottom));
/** Reads what `toFraction` wrote. */
export const stored = (text: string): Exact => new Fraction(text);
export const ZERO = ratio(0);
export const ONE = ratio(1);
export const HALF = ratio(1, 2);

export const numeratorOf = ({ s, n }: Exact): bigint => s * n;
export const isWhole = ({ d }: Exact): boolean => d === 1n;
export const isZero = ({ n }: Exact): boolean => n === 0n;
export const isNegative = ({ s, n }: Exact): boolean => s < 0n && n > 0n;
export const bitLength = (whole: bigint): number =>
  whole === 0n ? 0 : (whole < 0n ? -whole : whole).toString(2).length;
/** The bits that the longer of its numerator and denominator takes. */
export const bitsOf = ({ n, d }: Exact): number => bitLength(n > d ? n : d);
export const isPowerOfTwo = ({ n, d }: Exact): boolean => d === 1n && n > 0n && (n & (n - 1n)) === 0n;

export const power = (base: number, exponent: number): Exact =>
  exponent < 0 ? ratio(1n, BigInt(base) ** BigInt(-exponent)) : ratio(BigInt(base) ** BigInt(exponent));

export function floorOf(value: Exact): bigint {
  const cut = numeratorOf(value) / value.d;
  return isNegative(value) && !isWhole(value) ? cut - 1n : cut;
}

export const ROUNDINGS = [
  'toward zero',
  'down',
  'up',
  'away from zero',
  'half away from zero',
  'half to even',
  'half up',
  'half down',
  'half toward zero',
] as const;
export type Rounding = (typeof ROUNDINGS)[number];

/** The multiple of `step` that this way of rounding picks. */
export function roundTo(value: Exact, step: Exact, rounding: Rounding): Exact {
  const steps = value.div(step);
  if (isWhole(steps)) return value;
  const below = floorOf(steps);
  const side = rounding.startsWith('half') ? steps.sub(below).compare(HALF) : 0;
  const goesUp = {
    'toward zero': isNegative(steps),
    'away from zero': !isNegative(steps),
    down: false,
    up: true,
    'to even': below % 2n !== 0n,
  }[rounding.replace('half ', '')];
  return step.mul((side === 0 ? goesUp : side > 0) ? below + 1n : below);
}

/** The value of a double, to its last bit. Undefined for an infinity or NaN. */
export function fromReal(real: number): Exact | undefined {
  if (!Number.isFinite(real)) return undefined;
  let [scaled, shift] = [real, 0n];
  for (; !Number.isInteger(scaled); shift++) scaled *= 2;
  return ratio(BigInt(scaled), 1n << shift);
}

/** The distance between the floating-point numbers of this many bytes that lie around a value. */
function lastPlace(value: Exact, bytes: number): Exact {
  const guess = bitLength(value.n) - bitLength(value.d);
  const exponent = value.abs().lt(power(2, guess)) ? guess - 1 : guess;
  return power(2, exponent - (bytes > 4 ? 52 : 23));
}

export const nearestReal = (value: Exact, bytes = 8): Exact => roundTo(value, lastPlace(value, bytes), 'half to even');

const ROOT_BITS = 160n;

/** Exact if the root is rational, and otherwise so near that it rounds as the true root does. */
export function squareRoot({ n, d }: Exact): Exact {
  const square = (n * d) << (2n * ROOT_BITS);
  if (square === 0n) return ZERO;
  let root = 1n << BigInt(Math.ceil(bitLength(square) / 2));
  for (let next = (root + square / root) >> 1n; next < root; next = (root + square / root) >> 1n) root = next;
  return ratio(2n * root + (root * root === square ? 0n : 1n), d << (ROOT_BITS + 1n));
}
