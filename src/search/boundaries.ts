// The integers at which code tends to change its ways.
import type { IntType } from '../program/api.js';
import { endsOf } from '../program/integers.js';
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
