// Changes a valid text in ways that are likely to keep it valid.
import type { Random } from '../../../program/random.js';

/** A run of digits with letters up to f in it may be one number, so it is not always taken apart. */
const TOKENS = { fine: /\d+|[A-Za-z]+|[^]/g, coarse: /[\dA-Za-z]+|[^]/g };

function otherNumeral(random: Random, digits: string, radix: number, constants: readonly number[]): string {
  const [old, base] = [BigInt(radix === 16 ? `0x${digits}` : digits), BigInt(radix)];
  const full = base ** BigInt(digits.length + random.pick([0, 0, 1]));
  const value = random.pick([
    old + 1n,
    old - 1n,
    old ^ (1n << BigInt(random.below(old.toString(2).length + 1))),
    0n,
    full - 1n,
    BigInt(random.below(13)),
    BigInt(random.below(Math.min(2 ** 30, Number(full)))),
    BigInt(random.pick(constants) ?? 255) + random.pick([-1n, 0n, 0n, 1n]),
    2n ** random.pick([7n, 8n, 8n, 16n, 16n, 31n, 32n, 63n, 64n]) - random.pick([0n, 1n]),
  ]);
  const width = random.chance(0.12) ? digits.length + random.between(1, 2) : random.pick([0, digits.length]);
  return (value < 0n ? 9n : value).toString(radix).padStart(width, '0');
}

/**
 * Changes one number of the text, two, or all from some place on. Where those become alike, as zeros do, a step from the
 * value carries across its fields.
 */
function withOtherNumerals(random: Random, text: string, constants: readonly number[]): string | undefined {
  const isHex = random.chance(/\b(?=[a-f]*\d)\d*[a-f][\da-f]*\b|\b[a-f]{4}\b/i.test(text) ? 0.8 : 0.1);
  const pattern = isHex ? /\b[\da-f]+\b/gi : /\d+/g;
  const numerals = text.match(pattern) ?? [];
  const [first, second] = [random.below(numerals.length), random.below(numerals.length)];
  const other = (digits: string): string => otherNumeral(random, digits, isHex ? 16 : 10, constants);
  const chosen = numerals[first];
  if (chosen === undefined) return undefined;
  const [changed, way] = [other(chosen), random.pick(['one', 'one', 'one', 'two', 'alike', 'zeros', 'all'] as const)];
  let at = -1;
  return text.replace(pattern, (digits) => {
    if (++at === first) return changed;
    if (way === 'all' || (way === 'two' && at === second)) return other(digits);
    return at < first ? digits : way === 'alike' ? changed : way === 'zeros' ? '0' : digits;
  });
}

export interface EditMaterial {
  /** A short text to put in. */
  piece(): string;
  /** Another valid text, to take a part of. */
  readonly donor: string;
  /** The numbers in the library's code. */
  readonly constants: readonly number[];
}

export function editedText(random: Random, start: string, material: EditMaterial): string {
  const renumbered = random.chance(0.45) ? withOtherNumerals(random, start, material.constants) : undefined;
  if (renumbered !== undefined) return renumbered;
  const pattern = random.chance(0.5) ? TOKENS.fine : TOKENS.coarse;
  const [own, other]: [string[], string[]] = [start.match(pattern) ?? [], material.donor.match(pattern) ?? []];
  const [at, from] = [random.below(own.length + 1), random.below(other.length)];
  const put = (replaced: number, ...pieces: string[]): string => own.toSpliced(at, replaced, ...pieces).join('');
  return random.pick([
    () => put(random.between(1, 2)),
    () => put(0, material.piece()),
    () => put(0, material.piece()),
    () => put(1, material.piece()),
    () => start + material.piece() + material.piece(),
    () =>
      put(
        0,
        own
          .slice(at, at + 2)
          .join('')
          .repeat(random.pick([1, 1, 2, 4])),
      ),
    () => put(1, own[at]?.toUpperCase().replace(/[^ -~]/g, 'A') ?? ''),
    () => put(own.length),
    () => own.slice(random.below(3), own.length - random.below(3)).join(''),
    () => put(random.below(2), ...other.slice(from, from + random.between(1, 3))),
    () => put(own.length, ...other.slice(random.chance(0.5) ? at : from)),
  ])();
}
