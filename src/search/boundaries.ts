// The integers and characters at which code tends to change its ways.
import type { IntType } from '../program/api.js';
import { PLAIN } from '../program/c-types.js';
import { endsOf, exactly } from '../program/integers.js';
import type { Numeral } from '../program/numeral.js';
import type { Random } from '../program/random.js';

/** Where one more byte, or one more group of seven bits, is needed. */
const WIDTHS = [7, 8, 14, 15, 16, 21, 24, 28, 31, 32, 35, 40, 42, 48, 49, 53, 56, 62, 63] as const;

/**
 * A value of the type, at or beside one of its ends, a power of two or of ten, or one of `constants`: the numbers in the
 * library's code, which are `Hints.numbers`.
 */
export function boundaryInteger(random: Random, type: IntType, constants: readonly number[]): bigint {
  const [least, most] = endsOf(type);
  const bits = most.toString(2).length;
  const known = (): bigint | undefined => {
    const constant = random.pick(constants);
    return constant !== undefined && Number.isInteger(constant) && constant <= most ? BigInt(constant) : undefined;
  };
  const roll = random.fraction();
  const beside = BigInt(random.pick([-1, 0, 0, 1]));
  if (roll < 0.18) return random.chance(least < 0n ? 0.5 : 0.85) ? most - beside * beside : least + beside * beside;
  const size =
    (roll < 0.45 ? known() : undefined) ??
    (roll < 0.7
      ? 1n << BigInt(random.pick(WIDTHS.filter((width) => width <= bits)) ?? 0)
      : roll < 0.87
        ? 1n << BigInt(random.below(bits + 1))
        : 10n ** BigInt(random.below(String(most).length)));
  const value = (least < 0n && random.chance(0.35) ? -size : size) + beside;
  return value < least ? least : value > most ? most : value;
}

/** The nearest value that the type holds. */
export function clamped(type: IntType, value: bigint): Numeral {
  const [least, most] = endsOf(type);
  return exactly(value < least ? least : value > most ? most : value);
}

/** The text with other digits for one of its numbers: a boundary, one just past 64 bits, or one near the old. */
export function withOtherNumber(random: Random, text: string, constants: readonly number[]): string {
  const found = random.pick([...text.matchAll(/\d+/g)]);
  if (!found) return text;
  const [[digits], at] = [found, found.index];
  const old = BigInt(digits);
  const type = { ...PLAIN, kind: 'int', spelling: '', base: '', bytes: random.pick([4, 8, 8]), signed: false } as const;
  const boundary = (): bigint => boundaryInteger(random, type, constants);
  const value = random.pick([
    boundary,
    () => boundary() + BigInt(random.below(4)),
    // A number that is multiplied by a unit overflows far below the end of its type.
    () =>
      2n ** random.pick([31n, 32n, 63n, 64n]) / BigInt(Math.trunc(random.pick(constants) ?? 10) || 1) +
      BigInt(random.below(2)),
    () => old + random.pick([-1n, 1n]),
    () => old + (random.pick([-1n, 1n]) << BigInt(random.below(old.toString(2).length + 1))),
    () => old * 10n ** BigInt(random.between(1, 20)),
    () => BigInt(random.below(random.pick([3, 13, 100]))),
  ] as const)();
  const written = String(value < 0n ? 0n : value).padStart(
    random.chance(0.7) && old < 10_000n ? digits.length : 1,
    '0',
  );
  return text.slice(0, at) + written + text.slice(at + digits.length);
}

/** The first and the last of the digits, the letters, the blanks and the printable bytes, and those beside them. */
const CLASS_ENDS = '/09:@AZ[`az{\0\x01\x08\t\n\x0b\x0c\r\x0e\x1f !~\x7f\x80\xbf\xc0\xe9\xfe\xff';
/** The first and the last character of each length in UTF-8, those around the surrogates, and ordinary ones. */
const UTF8 = [0x80, 0xe9, 0x7ff, 0x800, 0x20ac, 0xd7ff, 0xe000, 0xfeff, 0xffff, 0x1_0000, 0x1_f600, 0x10_ffff].map(
  (point) => Buffer.from(String.fromCodePoint(point)).toString('latin1'),
);
/** Overlong, a surrogate, past the last character, and cut short. */
const NOT_UTF8 = ['\xc1\xbf', '\xe0\x9f\xbf', '\xf0\x8f\xbf\xbf', '\xed\xa0\x80', '\xf4\x90\x80\x80', '\xe2\x82'];

/** The bytes of one character at the boundary of a class of characters, or of UTF-8. */
export function boundaryCharacter(random: Random): string {
  const several = random.chance(0.4) ? random.pick(random.chance(0.75) ? UTF8 : NOT_UTF8) : undefined;
  return several ?? CLASS_ENDS.charAt(random.below(CLASS_ENDS.length));
}
