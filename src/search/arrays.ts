// Makes and mutates the items of arrays.
import type { IntType } from '../program/api.js';
import { exactly, integerOf } from '../program/integers.js';
import type { Random } from '../program/random.js';
import type { Arg } from '../program/sequence.js';
import { boundaryInteger, clamped } from './boundaries.js';

const MOST_ITEMS = 300;

/** Some dozens, or about as many as a number in the library's code, where a fast path or a new block may begin. */
export function manyItems(random: Random, constants: readonly number[], most = MOST_ITEMS): number {
  const power = (): number => 2 ** random.between(3, Math.floor(Math.log2(most)));
  const known = random.chance(0.6)
    ? ((random.chance(0.7) ? random.pick(constants.filter((each) => each < most)) : undefined) ?? power())
    : undefined;
  const count =
    known === undefined ? random.between(5, random.pick([12, 40, 40, most])) : known * random.pick([1, 1, 2]);
  return Math.min(most, count + random.pick([-1, 0, 1, 1, 2, 5]));
}

/** Items in no order, from a pool that may be small enough for them to repeat. */
export function drawnItems(random: Random, count: number, item: () => Arg): Arg[] {
  const pool = Array.from({ length: Math.ceil(count * random.pick([0.2, 0.6, 1, 1])) }, item);
  return pool.length === count ? pool : Array.from({ length: count }, () => random.pick(pool) ?? item());
}

/** Integers from all over their type, or a walk up or down with a few gaps of other sizes. */
export function spreadIntegers(random: Random, count: number, type: IntType, constants: readonly number[]): Arg[] {
  const boundary = (): bigint => boundaryInteger(random, type, constants);
  if (random.chance(0.4)) return drawnItems(random, count, () => exactly(boundary()));
  const stride = random.pick([1n, 1n, 2n, 3n, 10n, -1n, -2n]);
  const gap = (): bigint => (random.chance(0.5) ? boundaryInteger(random, { ...type, bytes: 1 }, constants) : 0n);
  let at = random.chance(0.7) ? (stride < 0n ? -stride * BigInt(count) : 0n) : boundary();
  return Array.from({ length: count }, () => {
    const item = clamped(type, at);
    at = integerOf(item) + (random.chance(0.12) ? gap() : stride);
    return item;
  });
}

/** Replaces, repeats, moves or drops one item. With `isFixed` their count stays. */
export function changedItems(random: Random, items: readonly Arg[], item: () => Arg, isFixed: boolean): Arg[] {
  const [at, other] = [random.below(items.length), random.pick(items) ?? item()];
  const put = random.chance(0.6) ? item() : other;
  if (isFixed || items.length >= MOST_ITEMS || random.chance(0.4)) return items.with(at, put);
  return items.length > 1 && random.chance(0.3)
    ? items.toSpliced(at, 1)
    : items.toSpliced(random.below(items.length + 1), 0, put);
}
