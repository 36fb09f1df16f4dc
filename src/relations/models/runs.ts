// The meanings of a collection whose keys lie on a line of integers, such as a bitset, a set of ranges or an interval map.
import { type Bounds, type Layout, MOST_ROWS, type Row, type Rows, upTo, wholeOf } from './contents.js';
import type { RowMeaning, Slot, Upshot } from './meaning.js';
import { asking, becomes, changing } from './wholes.js';

/** A way to give a range of keys by its first and one more number. */
export interface KeyRange {
  readonly name: string;
  readonly second: Slot;
  readonly lengthOf: (from: bigint, other: bigint) => bigint;
  /** The second number for a range of one key. */
  readonly forKey: (key: bigint) => bigint;
}

export const KEY_RANGES: readonly KeyRange[] = [
  {
    name: 'the values from one through another',
    second: 0,
    lengthOf: (from, to) => to - from + 1n,
    forKey: (key) => key,
  },
  {
    name: 'the values from one to before another',
    second: 0,
    lengthOf: (from, to) => to - from,
    forKey: (key) => key + 1n,
  },
  { name: 'a number of values from one', second: 'count', lengthOf: (_, count) => count, forKey: () => 1n },
];

const keysOf = (rows: Rows): bigint[] => rows.map(([key]) => wholeOf(key));
const keysFrom = (from: bigint, length: bigint): bigint[] => upTo(Number(length)).map((step) => from + BigInt(step));
const lacking = (rows: Rows, keys: readonly bigint[]): Rows => {
  const members = new Set(keysOf(rows));
  return keys.filter((key) => !members.has(key)).map((key) => [key]);
};

/** The first stretch of `length` members, or of values that are none, among the values from `from` through `most`. */
function stretch(keys: readonly bigint[], isOfMembers: boolean, from: bigint, most: bigint, length: bigint): Upshot {
  if (length === 0n) return { tag: 'none', edge: 'empty' };
  let [start, next] = [from, from];
  for (const key of keys) {
    if (key < from) continue;
    if (isOfMembers ? next - start >= length : key >= start + length) break;
    if (!isOfMembers) start = key + 1n;
    else if (key !== next) start = key;
    next = key + 1n;
  }
  const isFound = start + length - 1n <= most && (!isOfMembers || next - start >= length);
  return isFound ? { tag: 'some', results: [start] } : { tag: 'none' };
}

function searches(isOfMembers: boolean): RowMeaning[] {
  const what = isOfMembers ? 'run of members' : 'gap';
  return [
    asking(`finds the first ${what} of a length`, ['count'], (rows, [length], { least, most }) =>
      stretch(keysOf(rows), isOfMembers, least, most, wholeOf(length)),
    ),
    asking(`finds the next ${what} of a length`, [0, 'count'], (rows, [from, length], { most }) =>
      stretch(keysOf(rows), isOfMembers, wholeOf(from), most, wholeOf(length)),
    ),
    ...KEY_RANGES.map(({ name, second, lengthOf }) =>
      asking(`finds a ${what} of a length among ${name}`, [0, second, 'count'], (rows, args) => {
        const [from = 0n, other = 0n, length = 0n] = args.map(wholeOf);
        const width = lengthOf(from, other);
        return width < 0n ? undefined : stretch(keysOf(rows), isOfMembers, from, from + width - 1n, length);
      }),
    ),
  ];
}

/** A search downwards is one upwards among the negated keys. */
function gapAtOrBelow(rows: Rows, from: bigint, { least, most }: Bounds): Upshot {
  const negated = keysOf(rows).map((key) => -key);
  const { tag, results } = stretch(negated.reverse(), false, from < most ? -from : -most, -least, 1n);
  return { tag, results: results?.map((key) => -wholeOf(key)) };
}

/** Gives each row the key that `move` says, or drops it. */
function moved(before: Rows, { least, most }: Bounds, move: (key: bigint) => bigint | undefined): Upshot {
  const all = before.flatMap((row): Row[] => {
    const key = move(wholeOf(row[0]));
    return key === undefined ? [] : [row.with(0, key)];
  });
  const rows = all.filter(([key]) => wholeOf(key) >= least && wholeOf(key) <= most);
  return becomes(
    rows.sort(([a], [b]) => Number(wholeOf(a) - wholeOf(b))),
    rows.length < all.length ? 'overflow' : undefined,
  );
}

const moves = (verb: string, sign: bigint): RowMeaning[] => [
  changing(`${verb} every member`, ['shift'], (rows, [by], bounds) =>
    moved(rows, bounds, (key) => key + sign * wholeOf(by)),
  ),
  changing(`${verb} every member, and wraps round at its limit`, ['shift'], (rows, [by], bounds) => {
    const { universe: size } = bounds;
    return size ? moved(rows, bounds, (key) => (((key + sign * wholeOf(by)) % size) + size) % size) : undefined;
  }),
];

function onRange({ name, second, lengthOf }: KeyRange): RowMeaning[] {
  const taking =
    (apply: (rows: Rows, from: bigint, length: bigint, bounds: Bounds) => Upshot | undefined): RowMeaning['apply'] =>
    (rows, [from, other], bounds) => {
      const length = lengthOf(wholeOf(from), wholeOf(other));
      const effect = length < 0n || length > MOST_ROWS ? undefined : apply(rows, wholeOf(from), length, bounds);
      return effect && length === 0n ? { ...effect, edge: 'empty' } : effect;
    };
  return [
    asking(
      `tells of the gaps among ${name}`,
      [0, second],
      taking((rows, from, length) => {
        const picked = lacking(rows, keysFrom(from, length));
        return { tag: picked.length > 0 ? 'some' : 'none', picked };
      }),
    ),
    changing(
      `removes ${name}, and closes the gap`,
      [0, second],
      taking((rows, from, length, bounds) =>
        moved(rows, bounds, (key) => (key < from ? key : key < from + length ? undefined : key - length)),
      ),
    ),
    changing(
      `opens a gap at ${name}`,
      [0, second],
      taking((rows, from, length, bounds) => moved(rows, bounds, (key) => (key < from ? key : key + length))),
    ),
  ];
}

const everyValue = (name: string, keeps: (rows: Rows) => Rows): RowMeaning =>
  changing(name, [], (rows, _, { least, most }) =>
    most - least > MOST_ROWS ? undefined : becomes(lacking(keeps(rows), keysFrom(least, most - least + 1n))),
  );

/** Designs differ on the widest field. */
const edgeOfField = (from: bigint, width: bigint, { most }: Bounds): string | undefined =>
  from + width - 1n > most ? 'overhang' : width === 0n ? 'empty' : width > 32n ? 'wide' : undefined;

/** Those of a set, whose rows are made of their keys alone. */
const OF_BITS: readonly RowMeaning[] = [
  everyValue('adds every value', () => []),
  everyValue('toggles every value', (rows) => rows),
  changing('mirrors the members', [], (rows, _, bounds) =>
    bounds.universe ? moved(rows, bounds, (key) => bounds.most - key) : undefined,
  ),
  ...[false, true].map((isMember) =>
    changing(`takes in one more value, as ${isMember ? 'a' : 'no'} member`, [], (rows, _, { universe }) =>
      universe === undefined
        ? undefined
        : { ...becomes(isMember ? [...rows, [universe]] : rows), limit: Number(universe) + 1 },
    ),
  ),
  asking('reads a number of values from one as bits', [0, 'count'], (rows, args, bounds) => {
    const [from = 0n, width = 0n] = args.map(wholeOf);
    const inside = keysOf(rows).filter((key) => key >= from && key < from + width);
    if (width > 64n) return undefined;
    const word = inside.reduce((bits, key) => bits | (1n << (key - from)), 0n);
    return { tag: 'some', edge: edgeOfField(from, width, bounds), results: [word] };
  }),
  changing('writes a number of values from one as bits', [0, 'count', 'word'], (rows, args, bounds) => {
    const [from = 0n, width = 0n, word = 0n] = args.map(wholeOf);
    if (width > 64n) return undefined;
    const set = keysFrom(from, width).filter((key) => (word >> (key - from)) & 1n);
    const keys = keysOf(rows);
    const after = [...keys.filter((key) => key < from), ...set, ...keys.filter((key) => key >= from + width)];
    return becomes(
      after.map((key) => [key]),
      edgeOfField(from, width, bounds) ?? (word >> width ? 'spare bits' : undefined),
    );
  }),
];

export const lineMeaningsOf = ({ columns }: Layout): RowMeaning[] => [
  asking('finds the first value that is no member', [], (rows, _, { least, most }) =>
    stretch(keysOf(rows), false, least, most, 1n),
  ),
  asking('finds the next value that is no member', [0], (rows, [from], { most }) =>
    stretch(keysOf(rows), false, wholeOf(from), most, 1n),
  ),
  asking('finds the nearest value at or below one that is no member', [0], (rows, [from], bounds) =>
    gapAtOrBelow(rows, wholeOf(from), bounds),
  ),
  ...searches(false),
  ...searches(true),
  ...moves('adds a number to', 1n),
  ...moves('subtracts a number from', -1n),
  ...KEY_RANGES.flatMap(onRange),
  ...(columns.length === 1 ? OF_BITS : []),
];
