// The meanings that pick some rows, by position or by value, and then look at them, remove them or change them.
import {
  atomOf,
  carriesOn,
  compareAtoms,
  countOf,
  identityOf,
  inOrder,
  isOnLine,
  type Layout,
  type Operand,
  type Row,
  type Rows,
  startsAlike,
  upTo,
  wholeOf,
} from './contents.js';
import type { Upshot, RowMeaning, Slot } from './meaning.js';

interface Picks {
  readonly indexes: readonly number[];
  readonly edge?: string;
}

interface Selection extends Pick<RowMeaning, 'name' | 'slots' | 'reads'> {
  /** It picks at most one row. */
  readonly isOne: boolean;
  pick(rows: Rows, args: readonly Operand[]): Picks | undefined;
}

/** A count above this is how callers say "to the end". */
const ENDLESS = 2 ** 30;

const many = (name: string, slots: Slot[], pick: Selection['pick'], reads?: RowMeaning['reads']): Selection => ({
  name,
  slots,
  pick,
  reads,
  isOne: false,
});

/** `find` gives an index, and `edge` names the case in which that is no row's. */
function one(
  name: string,
  slots: Slot[],
  find: (rows: Rows, args: readonly Operand[]) => number,
  { edge, reads }: Pick<Picks, 'edge'> & Pick<RowMeaning, 'reads'> = {},
): Selection {
  const pick: Selection['pick'] = (rows, args) => {
    const index = find(rows, args);
    return index >= 0 && index < rows.length ? { indexes: [index] } : { indexes: [], edge };
  };
  return { name, slots, pick, reads, isOne: true };
}

/** Designs differ on a span that does not lie within the rows, and on an empty one. */
export function edgeOfSpan(size: number, start: number, end: number): string | undefined {
  if (start > size) return 'beyond';
  if (end < start) return 'reversed';
  if (end > size) return end > ENDLESS ? 'endless' : start === size ? 'at the end' : 'overhang';
  return end > start ? undefined : start === size ? 'empty at the end' : 'empty';
}

function span({ length }: Rows, start: number, end: number): Picks {
  const indexes = upTo(Math.max(0, Math.min(end, length) - start)).map((index) => start + index);
  return { indexes, edge: edgeOfSpan(length, start, end) };
}

function where(rows: Rows, test: (row: Row, index: number) => boolean, edge?: string): Picks {
  const indexes: number[] = [];
  for (const [index, row] of rows.entries()) if (test(row, index)) indexes.push(index);
  return { indexes, edge };
}

const BY_POSITION: readonly Selection[] = [
  many('all items', [], ({ length }) => ({ indexes: upTo(length) }), 'all'),
  one('the first item', [], () => 0, { edge: 'empty', reads: 'end' }),
  one('the last item', [], ({ length }) => length - 1, { edge: 'empty', reads: 'end' }),
  one('the item at a position', ['place'], (_, [at]) => countOf(at), { edge: 'beyond', reads: 'place' }),
  one('the item at a position from the end', ['place'], ({ length }, [at]) => length - 1 - countOf(at), {
    edge: 'beyond',
  }),
  many('a number of the first items', ['count'], (rows, [count]) => span(rows, 0, countOf(count)), 'span'),
  many('a number of the last items', ['count'], (rows, [count]) => ({
    ...span(rows, Math.max(0, rows.length - countOf(count)), rows.length),
    edge: edgeOfSpan(rows.length, 0, countOf(count)),
  })),
  many('the items from a position on', ['place'], (rows, [at]) => span(rows, countOf(at), rows.length)),
  many(
    'a number of items from a position',
    ['place', 'count'],
    (rows, [at, count]) => span(rows, countOf(at), countOf(at) + countOf(count)),
    'span',
  ),
  many('the items from one position to before another', ['place', 'place'], (rows, [from, to]) =>
    span(rows, countOf(from), countOf(to)),
  ),
  many('the items from one position through another', ['place', 'place'], (rows, [from, to]) =>
    span(rows, countOf(from), countOf(to) + 1),
  ),
];

const BY_HANDLE = one('the item with a given handle', ['handle'], (_, [at]) => countOf(at), {
  edge: 'stale',
  reads: 'handle',
});

/** `find` gives the index of any row of the run. */
const run = (name: string, slots: Slot[], find: (rows: Rows, operand: bigint) => number, edge?: string): Selection =>
  many(name, slots, (rows, [operand]) => {
    let start = find(rows, wholeOf(operand));
    let end = start + 1;
    if (start < 0) return { indexes: [], edge };
    while (carriesOn(rows[start - 1], rows[start])) start--;
    while (carriesOn(rows[end - 1], rows[end])) end++;
    return { indexes: span(rows, start, end).indexes };
  });

const BY_RUN: readonly Selection[] = [
  run(
    'the run of consecutive items at a position',
    ['place'],
    (rows, place) => where(rows, (row, at) => !carriesOn(rows[at - 1], row)).indexes[Number(place)] ?? -1,
    'beyond',
  ),
  run('the run of consecutive items that holds a value', [0], (rows, value) =>
    rows.findIndex(([key]) => key === value),
  ),
  run('the first run of consecutive items that reaches a value', [0], (rows, value) =>
    rows.findIndex(([key]) => wholeOf(key) >= value),
  ),
];

/** The row with the least or the greatest value in a column, among those that pass a test. */
function extreme(rows: Rows, column: number, sign: number, test: (row: Row) => boolean, edge?: string): Picks {
  let best: Row | undefined;
  for (const row of rows) if (test(row) && (!best || sign * compareAtoms(row[column], best[column]) > 0)) best = row;
  if (!best) return { indexes: [], edge };
  const { indexes } = where(rows, (row) => row[column] === best[column]);
  return { indexes: indexes.slice(0, 1), edge: indexes.length > 1 ? 'tie' : undefined };
}

const COMPARISONS = [
  ['below', (order: number) => order < 0, 1],
  ['at or below', (order: number) => order <= 0, 1],
  ['at or above', (order: number) => order >= 0, -1],
  ['above', (order: number) => order > 0, -1],
] as const;

function byOrder({ order, columns }: Layout): Selection[] {
  const isSorted = (rows: Rows): boolean =>
    rows.every(([key], at) => at === 0 || compareAtoms(rows[at - 1]?.[0], key) <= 0);
  const between = (name: string, isClosed: boolean): Selection =>
    many(name, [0, 0], (rows, [low, high]) => {
      const [from, to] = [atomOf(low), atomOf(high)];
      const edge = from > to ? 'reversed' : from === to && !isClosed ? 'empty' : undefined;
      return where(rows, ([key = '']) => key >= from && (isClosed ? key <= to : key < to), edge);
    });
  return [
    ...COMPARISONS.flatMap(([words, test, sign]): Selection[] => {
      const passes =
        ([bound]: readonly Operand[]) =>
        (row: Row) =>
          test(compareAtoms(row[0], atomOf(bound)));
      const bisected = many(`the items ${words} a value, where they are sorted`, [0], (rows, args) =>
        isSorted(rows) ? where(rows, passes(args)) : undefined,
      );
      return [
        many(`the items ${words} a value`, [0], (rows, args) => where(rows, passes(args))),
        {
          ...many(`the nearest item ${words} a value`, [0], (rows, args) => extreme(rows, 0, sign, passes(args))),
          isOne: true,
        },
        ...(order === 'given' && sign > 0 ? [bisected] : []),
      ];
    }),
    between('the items from one value through another', true),
    between('the items from one value to before another', false),
    ...columns.flatMap((_, column) =>
      [-1, 1].map((sign) => ({
        ...many(`the item with the ${sign < 0 ? 'least' : 'greatest'} value ${column + 1}`, [], (rows) =>
          extreme(rows, column, sign, () => true, 'empty'),
        ),
        isOne: true,
      })),
    ),
  ];
}

function byValue(layout: Layout): Selection[] {
  const { columns, keys } = layout;
  const widths = [...new Set([keys || 1, 1, columns.length])];
  const matches = (args: readonly Operand[], width: number) => (row: Row) => startsAlike(row, args.map(atomOf), width);
  const repeats = (name: string, isRepeat: (rows: Rows, index: number) => boolean): Selection =>
    many(name, [], (rows) => where(rows, (_, index) => isRepeat(rows, index)));
  const keyed = widths.flatMap((width): Selection[] => {
    const [slots, key] = [
      upTo(width),
      keys > 0 && width === keys ? 'a given key' : width === 1 ? 'a given value' : `${width} given values`,
    ];
    const reads = width === (keys || 1) ? 'key' : undefined;
    const first = one(
      `the ${keys > 0 && width >= keys ? '' : 'first '}item with ${key}`,
      slots,
      (rows, args) => rows.findIndex(matches(args, width)),
      {
        reads,
      },
    );
    if (keys > 0 && width >= keys) return [first];
    return [
      many(`the items with ${key}`, slots, (rows, args) => where(rows, matches(args, width)), reads),
      first,
      one(`the last item with ${key}`, slots, (rows, args) => rows.findLastIndex(matches(args, width))),
    ];
  });
  return [
    ...keyed,
    ...upTo(columns.length)
      .slice(1)
      .map((column) =>
        many(`the items with a given value ${column + 1}`, [column], (rows, [value]) =>
          where(rows, (row) => row[column] === value),
        ),
      ),
    one(
      'the item at a position among those with a value',
      [0, 'place'],
      (rows, [key, at]) => where(rows, ([first]) => first === key).indexes[countOf(at)] ?? -1,
      { edge: 'beyond' },
    ),
    ...(keys > 0
      ? []
      : [
          many('the next item with a value from a position', [0, 'place'], (rows, [key, from]) => ({
            indexes: where(rows, ([first], at) => first === key && at >= countOf(from)).indexes.slice(0, 1),
            edge: edgeOfSpan(rows.length, countOf(from), rows.length),
          })),
          repeats('the items that repeat the one before', (rows, at) => rows[at]?.[0] === rows[at - 1]?.[0]),
          repeats(
            'the items that repeat an earlier one',
            (rows, at) => rows.findIndex(([key]) => key === rows[at]?.[0]) < at,
          ),
        ]),
  ];
}

function bySort({ columns }: Layout): Selection[] {
  if (columns[0]?.sort === 'text')
    return [
      many('the items whose keys have a prefix', ['prefix'], (rows, [prefix]) =>
        where(rows, ([key]) => String(key).startsWith(String(prefix)), prefix === '' ? 'empty' : undefined),
      ),
    ];
  const nearest = (name: string, side: number): Selection => ({
    isOne: true,
    name,
    slots: [0],
    pick(rows, [value]) {
      const ranks = rows.map(([key]): Row => {
        const gap = wholeOf(key) - wholeOf(value);
        return [2n * (gap < 0n ? -gap : gap) - BigInt(side * compareAtoms(gap, 0n) > 0)];
      });
      return { indexes: extreme(ranks, 0, -1, () => true).indexes, edge: rows.length > 0 ? undefined : 'empty' };
    },
  });
  const weighted = (rows: Rows, [offset]: readonly Operand[]): number => {
    let sum = 0n;
    return rows.findIndex((row) => (sum += wholeOf(row.at(-1))) > wholeOf(offset));
  };
  return [
    many('the items in a number of values from one', [0, 'count'], (rows, [from, count]) =>
      where(
        rows,
        ([key]) => wholeOf(key) >= wholeOf(from) && wholeOf(key) < wholeOf(from) + wholeOf(count),
        count === 0n ? 'empty' : countOf(count) > ENDLESS ? 'endless' : undefined,
      ),
    ),
    nearest('the item nearest to a value, or the lower of two', -1),
    nearest('the item nearest to a value, or the higher of two', 1),
    one('the item at which the running sum passes a number', ['weight'], weighted, { edge: 'beyond' }),
  ];
}

/** Gives the rows afterwards, and where the changed row then stands if it may have moved. */
type Action = (rows: Rows, indexes: readonly number[], values: Row) => Pick<Upshot, 'rows' | 'at' | 'edge'> | undefined;

const REMOVES = 'removes %';
const RENEWS = 'makes % the newest';

function act(selection: Selection, verb: string, action?: Action, further: readonly Slot[] = []): RowMeaning {
  const { name, slots, reads } = selection;
  const isTaking = verb === REMOVES && (reads === 'end' || slots[0] === 'count');
  return {
    name: verb.replace('%', name),
    slots: [...slots, ...further],
    changes: action !== undefined,
    reads: !action || isTaking || (verb === RENEWS && reads === 'key') ? reads : undefined,
    apply(rows, args) {
      const picks = selection.pick(rows, args);
      if (!picks) return undefined;
      const { indexes, edge } = picks;
      const picked = indexes.length === rows.length ? rows : indexes.map((index) => rows[index] ?? []);
      // To give back a position that it was passed shows nothing.
      const at = BY_POSITION.includes(selection) || selection === BY_HANDLE ? undefined : indexes[0];
      const change = action ? action(rows, indexes, args.slice(slots.length).map(atomOf)) : {};
      return change && { tag: indexes.length > 0 ? 'some' : 'none', edge, picked, at, ...change };
    },
  };
}

const filtered =
  (keeps: boolean): Action =>
  (rows, indexes) => {
    const picked = new Set(indexes);
    return { rows: rows.filter((_, index) => picked.has(index) === keeps) };
  };

/** A row whose first column changes goes where a new one would. */
const rewritten =
  (layout: Layout, change: (row: Row, values: Row) => Row, moves: boolean): Action =>
  (before, [at], values) => {
    if (at === undefined) return {};
    const row = change(before[at] ?? [], values);
    const all = moves ? inOrder(layout, [...before.toSpliced(at, 1), row]) : before.with(at, row);
    const key = identityOf(layout, row);
    const rows = layout.keys > 0 ? all.filter((each) => each === row || identityOf(layout, each) !== key) : all;
    return { rows, at: rows.indexOf(row), ...(rows.length < all.length && { edge: 'taken' }) };
  };

function changesOfOne(layout: Layout, selection: Selection): RowMeaning[] {
  const { columns, order, keys } = layout;
  const all = upTo(columns.length);
  const isSorted = order !== 'given';
  const setters = all.map((column) =>
    act(
      selection,
      columns.length > 1 ? `sets value ${column + 1} of %` : 'replaces %',
      rewritten(layout, (row, [value = '']) => row.with(column, value), isSorted && column === 0),
      [column],
    ),
  );
  const renews = act(
    selection,
    RENEWS,
    rewritten(layout, (row) => [...row], true),
  );
  return [
    ...setters,
    ...(columns.length > 1
      ? [
          act(
            selection,
            'replaces %',
            rewritten(layout, (_, values) => values, isSorted),
            all,
          ),
        ]
      : []),
    ...(isSorted || (keys === 0 && selection.slots.length === 0) ? [] : [renews]),
  ];
}

/** Sets the last column of all the rows, where that moves none of them. */
function changesOfMany({ columns, keys, order }: Layout, selection: Selection): RowMeaning[] {
  const last = columns.length - 1;
  const set: Action = (rows, indexes, [value = '']) => {
    const picked = new Set(indexes);
    return { rows: rows.map((row, index) => (picked.has(index) ? row.with(last, value) : row)) };
  };
  return [
    act(selection, 'keeps only %', filtered(true)),
    ...(last >= keys && (last > 0 || order === 'given') ? [act(selection, 'gives one value to %', set, [last])] : []),
  ];
}

export function selectionMeanings(layout: Layout): RowMeaning[] {
  const valued = layout.isBytes ? byValue(layout) : [...byValue(layout), ...byOrder(layout), ...bySort(layout)];
  const selections = [
    ...BY_POSITION,
    ...valued,
    ...(isOnLine(layout) ? BY_RUN : []),
    ...(layout.hasHandles ? [BY_HANDLE] : []),
  ];
  return [
    ...selections.map((selection) => act(selection, 'tells of %')),
    ...selections.map((selection) => act(selection, REMOVES, filtered(false))),
    ...selections.flatMap((selection) =>
      selection.isOne
        ? changesOfOne(layout, selection)
        : selection.reads === 'all'
          ? []
          : changesOfMany(layout, selection),
    ),
  ];
}
