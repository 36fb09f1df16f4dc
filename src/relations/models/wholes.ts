// The meanings that rearrange a whole collection, or compare it with another.
import {
  areSameRows,
  atomOf,
  compareAtoms,
  countOf,
  hasTie,
  identityOf,
  type Layout,
  MOST_ROWS,
  type Operand,
  type Rows,
  rowsOf,
  startsAlike,
  upTo,
} from './contents.js';
import { type Upshot, type RowMeaning, type Slot, verdict } from './meaning.js';

export const asking = (name: string, slots: Slot[], apply: RowMeaning['apply']): RowMeaning => ({
  name,
  slots,
  apply,
  changes: false,
});
export const changing = (name: string, slots: Slot[], apply: RowMeaning['apply']): RowMeaning => ({
  name,
  slots,
  apply,
  changes: true,
});
export const becomes = (rows: Rows, edge?: string): Upshot => ({ tag: 'done', rows, edge });

/** Only docs can tell whether a sort is meant to be stable. */
const sorting = (order: 'rising' | 'falling', column: number): RowMeaning =>
  changing(`sorts the items in ${order} order${column > 0 ? ` of value ${column + 1}` : ''}`, [], (rows) =>
    hasTie(rows.map((row) => [row[column] ?? '', ...row]))
      ? undefined
      : becomes(rows.toSorted((a, b) => (order === 'rising' ? 1 : -1) * compareAtoms(a[column], b[column]))),
  );

const reorderings = ({ columns }: Layout): RowMeaning[] => [
  changing('reverses the items', [], (rows) => becomes(rows.toReversed())),
  ...columns.flatMap((_, column) => [sorting('rising', column), sorting('falling', column)]),
];

/** No experiment makes an object with more keys. */
const MOST_UNIVERSE = 4096;

/** A limit is the capacity of an object, or the end of its keys. */
const LIMITS: readonly RowMeaning[] = [
  {
    ...asking('tells its limit', [], (_, __, { capacity, universe }) => {
      const limit = universe ?? capacity;
      return limit === undefined ? undefined : { tag: 'some', results: [BigInt(limit)] };
    }),
    reads: 'limit',
  },
  {
    ...asking('tells how much room is left', [], ({ length }, _, { capacity }) =>
      capacity === undefined
        ? undefined
        : { tag: length < capacity ? 'some' : 'none', results: [BigInt(capacity - length)] },
    ),
    reads: 'room',
  },
  changing('sets its limit', ['limit'], (before, [wanted], { capacity, universe }) => {
    const [limit, old] = [countOf(wanted), universe ?? capacity];
    if (old === undefined || limit > (universe === undefined ? MOST_ROWS : MOST_UNIVERSE)) return undefined;
    const rows = universe === undefined ? before : before.filter(([key]) => countOf(key) < limit);
    return { tag: limit < old ? 'lower' : 'done', rows, limit, edge: limit === 0 ? 'empty' : undefined };
  }),
];

function rearrangements({ columns }: Layout): RowMeaning[] {
  const item = upTo(columns.length);
  const rotation = (name: string, sign: number): RowMeaning =>
    changing(name, ['count'], (rows, [count]) => {
      const by = (sign * countOf(count)) % (rows.length || 1);
      const edge = countOf(count) < rows.length ? undefined : rows.length > 0 ? 'overhang' : 'empty';
      return countOf(count) > MOST_ROWS ? undefined : becomes([...rows.slice(by), ...rows.slice(0, by)], edge);
    });
  const resized = (rows: Rows, [size, ...filler]: readonly Operand[]): Upshot | undefined => {
    const row = filler.length > 0 ? filler.map(atomOf) : columns.map(({ sort }) => (sort === 'number' ? 0n : ''));
    if (countOf(size) > MOST_ROWS) return undefined;
    const edge = countOf(size) > rows.length && filler.length === 0 ? 'overhang' : size === 0n ? 'empty' : undefined;
    return becomes(
      upTo(countOf(size)).map((index) => rows[index] ?? row),
      edge,
    );
  };
  return [
    rotation('rotates the items towards the start', 1),
    rotation('rotates the items towards the end', -1),
    changing('exchanges the items at two positions', ['place', 'place'], (rows, places) => {
      const [a = 0, b = 0] = places.map(countOf);
      const [first, second] = [rows[a], rows[b]];
      return first && second ? becomes(rows.with(a, second).with(b, first)) : { tag: 'none', edge: 'beyond' };
    }),
    changing('sets the size, and fills up with zeros', ['count'], resized),
    changing('sets the size, and fills up with an item', ['count', ...item], resized),
    changing('sets every item', item, (rows, values) => becomes(rows.map(() => values.map(atomOf)))),
  ];
}

function comparisons(layout: Layout): RowMeaning[] {
  const isWithin = (a: Rows, b: Rows): boolean => {
    const byKey = new Map(b.map((row) => [identityOf(layout, row), row]));
    return a.every((row) => startsAlike(row, byKey.get(identityOf(layout, row)) ?? [], row.length));
  };
  const testing = (name: string, test: (rows: Rows, other: Rows) => boolean): RowMeaning =>
    asking(`tells whether ${name}`, ['items'], (rows, [other]) =>
      verdict(test(rows, rowsOf(other)), rows.length > 0 && rowsOf(other).length > 0 ? undefined : 'empty'),
    );
  const compare = (rows: Rows, [other]: readonly Operand[]): Upshot => {
    const [own, given] = [rows.flat(), rowsOf(other).flat()];
    const at = own.findIndex((atom, index) => atom !== given[index]);
    const order = at < 0 || at >= given.length ? own.length - given.length : compareAtoms(own[at], given[at]);
    // Whether a byte past 127 is negative is a matter of design.
    const isHigh = layout.isBytes && at >= 0 && Math.max(countOf(own[at]), countOf(given[at])) > 127;
    return { tag: order < 0 ? 'less' : order > 0 ? 'more' : 'same', edge: isHigh ? 'high byte' : undefined };
  };
  return [
    testing('it holds the given items in their order', areSameRows),
    asking('compares it with the given items', ['items'], compare),
    ...(layout.keys > 0
      ? [
          testing('it holds just the given items', (a, b) => isWithin(a, b) && isWithin(b, a)),
          testing('its items are among the given ones', isWithin),
          testing('it holds all of the given items', (a, b) => isWithin(b, a)),
          testing('it holds any of the given items', (a, b) => b.some((row) => isWithin([row], a))),
        ]
      : [
          testing('it starts with the given items', (a, b) => areSameRows(a.slice(0, b.length), b)),
          testing('it ends with the given items', (a, b) => areSameRows(a.slice(Math.max(0, a.length - b.length)), b)),
        ]),
  ];
}

export function wholeMeanings(layout: Layout): RowMeaning[] {
  return [
    ...(layout.order === 'given' ? reorderings(layout) : []),
    ...(layout.order === 'given' && layout.keys === 0 ? rearrangements(layout) : []),
    ...comparisons(layout),
    changing('exchanges its items with those of another', ['peer'], (rows, [other]) => ({
      ...becomes(rowsOf(other)),
      peer: rows,
    })),
    ...LIMITS,
  ];
}
