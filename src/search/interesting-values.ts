// Boundary values at which results tend to go wrong, like AFL's interesting values. They need not read well, since they
// serve to find bugs rather than to write tests.
import type { Hints } from '../contracts/usage.js';
import type { CType } from '../program/api.js';
import { LONGEST_LITERAL } from '../program/c-text.js';
import type { BytesRole, NumberRole } from '../program/contract.js';
import { endsOf, exactly, integerOf } from '../program/integers.js';
import type { Numeral } from '../program/numeral.js';
import type { Random } from '../program/random.js';
import { type Bytes, text } from '../program/sequence.js';
import { boundaryCharacter, boundaryInteger, withOtherNumber } from './boundaries.js';

const DOUBLES = [
  1e-5,
  1e-7,
  5e-324,
  2.2250738585072014e-308,
  1e15,
  1e17,
  1e21,
  1.7976931348623157e308,
  0.1 + 0.7,
  2 ** 31 - 0.5,
  2 ** 63,
];
const RUNS = [1, 2, 3, 4, 127, 128, 129, 130, 255, 256, 257];
const DELIMITERS = [
  ...',;:="\'\\/%+-_.#&|[]{}<> \t\r\n'.split(''),
  '\r\n',
  '""',
  '..',
  '\x7f',
  '\x80',
  '\xff',
  '\xc3\xa9',
  '\xe2\x82\xac',
  '\xf0\x9f\x98\x80',
  '0',
  '00',
  '9',
];

/** At or beside a power of two, or a number that the library's own code holds. */
function boundary(random: Random, { numbers }: Hints, bits: number): number {
  const known = random.chance(0.5) ? random.pick(numbers.filter((each) => each < 2 ** bits)) : undefined;
  return (known ?? 2 ** random.below(bits + 1)) + random.pick([-1, 0, 0, 1]);
}

export function interestingNumber(
  random: Random,
  hints: Hints,
  { style }: NumberRole,
  type: CType,
  earlier: readonly Numeral[],
): Numeral | undefined {
  const sign = random.chance(0.3) ? -1 : 1;
  if (type.kind === 'float') {
    const value =
      sign * (random.chance(0.5) ? (random.pick(DOUBLES) ?? 0) : random.fraction() * 10 ** random.between(-8, 12));
    const held = type.bytes > 4 ? value : Math.fround(value);
    return Number.isFinite(held) ? { kind: 'number', value: held } : undefined;
  }
  if (type.kind !== 'int' || type.group || style === 'truth' || style === 'descriptor') return undefined;
  const [least, most] = endsOf(type);
  const near = random.chance(0.4) ? random.pick(earlier) : undefined;
  const within = (value: number | bigint): Numeral =>
    exactly(value < least ? least : value > most ? most : BigInt(value));
  if (near !== undefined) return within(integerOf(near) + random.pick([-1n, 0n, 0n, 0n, 1n]));
  if (style === 'character') return within(random.below(256));
  // A size of -1 is the largest that there is.
  if (style !== 'any')
    return !type.signed && type.bytes === 8 && random.chance(0.1)
      ? exactly(-1n)
      : within(random.chance(0.6) ? random.below(18) : boundary(random, hints, 10));
  return within(
    random.chance(0.75)
      ? boundaryInteger(random, type, hints.numbers)
      : sign * random.below(2 ** random.between(4, 31)),
  );
}

export function interestingBytes(
  random: Random,
  hints: Hints,
  { style, samples }: BytesRole,
  earlier: readonly string[],
  outputs: readonly string[],
): Bytes {
  const word = (): string => random.pick(['a', 'b', 'ab', 'x', 'A', '1', '10']) ?? '';
  const delimiter = (): string =>
    (random.chance(0.4) ? random.pick(hints.tokens) : undefined) ?? random.pick(DELIMITERS) ?? '';
  const byte = (): string =>
    String.fromCharCode(random.chance(0.5) ? random.between(97, 122) : random.between(style === 'data' ? 0 : 1, 255));
  const several = (most: number, piece: () => string): string =>
    Array.from({ length: random.between(1, most) }, piece).join('');
  const old = random.pick(earlier) ?? random.pick(hints.texts) ?? word();
  const shown = (): string => random.pick(random.pick([samples, outputs, hints.texts])) ?? old;
  const plain = (most: number): string => ''.padEnd(random.below(most), random.pick(['a', 'abcdefgh', 'a b']));
  const choices = [
    () => withOtherNumber(random, shown(), hints.numbers),
    // Code that takes a word at a time treats each place in the word apart.
    () => plain(20) + several(2, () => boundaryCharacter(random)) + (random.chance(0.3) ? '' : plain(20)),
    () => several(4, () => (random.chance(0.5) ? boundaryCharacter(random) : word())),
    () => old.slice(0, random.below(old.length)),
    () => old + (random.chance(0.5) ? word() : delimiter() + word()),
    () => (old === old.toUpperCase() ? old.toLowerCase() : old.toUpperCase()).replace(/[^\0-\xff]/g, 'x'),
    () => old,
    () => several(5, () => (random.chance(0.5) ? delimiter() : word())),
    () => several(3, () => String.fromCharCode(random.between(97, 122))),
    () => several(style === 'data' ? 24 : 6, byte),
    () =>
      ''.padEnd(
        random.chance(0.5) ? random.below(70) : boundary(random, hints, 8),
        random.chance(0.5) ? word() : 'abcdefghijklmnopqrstuvwxyz',
      ),
    () =>
      several(3, () =>
        random.chance(0.6)
          ? byte().repeat(random.pick(RUNS) ?? 1)
          : Array.from({ length: random.pick(RUNS) ?? 1 }, byte).join(''),
      ),
  ];
  if (random.chance(0.06)) {
    const size = random.chance(0.12) ? 2 ** 16 + random.pick([0, 1, 5000]) : Math.max(1, boundary(random, hints, 16));
    return random.chance(0.5)
      ? { kind: 'noise', size, symbols: 256 }
      : { kind: 'repeat', text: random.pick(['a', '\xff', delimiter()]) ?? 'a', size };
  }
  return text((random.pick(choices)?.() ?? '').slice(0, LONGEST_LITERAL));
}
