// The meanings that take rows from somewhere (an item, an array, a range or another collection) and combine them with
// those of the object.
import {
  type Atom,
  atomOf,
  type Bounds,
  countOf,
  identityOf,
  inOrder,
  isIn,
  isOnLine,
  type Layout,
  MOST_ROWS,
  type Operand,
  type Row,
  type Rows,
  rowsOf,
  upTo,
  wholeOf,
} from './contents.js';
import type { Upshot, RowMeaning, Slot } from './meaning.js';
import { type KeyRange, KEY_RANGES } from './runs.js';
import { edgeOfSpan } from './selections.js';

interface Supply extends Pick<RowMeaning, 'name' | 'slots' | 'forRow'> {
  take(
    args: readonly Operand[],
    bounds: Bounds,
  ): ({ readonly items: Rows } & Pick<Upshot, 'edge' | 'peer'>) | undefined;
}

interface Combination extends Pick<RowMeaning, 'name' | 'slots' | 'isPlain'> {
  /** To do so with an item or a range is a selection. */
  readonly isOfLists?: boolean;
  combine(rows: Rows, items: Rows, args: readonly Operand[], bounds: Bounds): Upshot | undefined;
}

const ITEM = 'an item';

const given = (items: Rows) => ({ items, edge: items.length > 0 ? undefined : 'nothing' });

const LISTS: readonly Supply[] = [
  { name: 'the given items', slots: ['items'], take: ([items]) => given(rowsOf(items)) },
  {
    name: 'the items that it takes out of another',
    slots: ['peer'],
    take: ([peer]) => ({ ...given(rowsOf(peer)), peer: [] }),
  },
  {
    name: 'a number of the first items, which it takes out of another',
    slots: ['peer', 'count'],
    take([peer, count]) {
      const [rows, end] = [rowsOf(peer), countOf(count)];
      return { items: rows.slice(0, end), peer: rows.slice(end), edge: edgeOfSpan(rows.length, 0, end) };
    },
  },
];

/** Each key of the range gets the same further `values`. */
const range = ({ name, second, lengthOf, forKey }: KeyRange, values: readonly number[]): Supply => ({
  name: values.length > 0 ? `one value for ${name}` : name,
  slots: [0, second, ...values],
  forRow: ([key, ...rest]) => [wholeOf(key), forKey(wholeOf(key)), ...rest],
  take([first, other, ...rest], { most, universe }) {
    const [from, row] = [wholeOf(first), rest.map(atomOf)];
    const length = lengthOf(from, wholeOf(other));
    if (length > MOST_ROWS || (universe === undefined && from + length - 1n > most)) return undefined;
    const items = upTo(Math.max(0, Number(length))).map((step) => [from + BigInt(step), ...row]);
    return length < 0n ? { items, edge: 'reversed' } : given(items);
  },
});

function suppliesOf(layout: Layout): Supply[] {
  const { columns, keys } = layout;
  const item = upTo(columns.length);
  const hasRanges = isOnLine(layout) || (columns.length === 1 && columns[0]?.sort === 'number');
  const copies: Supply = {
    name: 'copies of an item',
    slots: [...item, 'count'],
    take: (args) =>
      countOf(args.at(-1)) > MOST_ROWS
        ? undefined
        : {
            items: upTo(countOf(args.at(-1))).map(() => args.slice(0, -1).map(atomOf)),
            edge: args.at(-1) === 0n ? 'nothing' : undefined,
          },
  };
  return [
    { name: ITEM, slots: item, take: (args) => ({ items: [args.map(atomOf)] }) },
    ...LISTS,
    ...(keys === 0 ? [copies] : hasRanges ? KEY_RANGES.map((each) => range(each, item.slice(1))) : []),
  ];
}

/** `span` gives the start and the end of the rows that the items replace. */
function spliced(
  name: string,
  slots: Slot[],
  span: (size: number, args: readonly number[], count: number) => readonly [number, number],
): Combination {
  return {
    name,
    slots,
    combine(rows, items, args) {
      const [start, end] = span(rows.length, args.map(countOf), items.length);
      const edge = edgeOfSpan(rows.length, start, end);
      const at = Math.min(start, rows.length);
      const after = [...rows.slice(0, at), ...items, ...rows.slice(Math.max(at, end))];
      return { tag: 'new', edge: edge?.startsWith('empty') ? undefined : edge, rows: after, picked: items, at };
    },
  };
}

const IN_PLACE: readonly Combination[] = [
  { ...spliced('appends %', [], (size) => [size, size]), isPlain: true },
  { ...spliced('inserts % at a position', ['place'], (_, [at = 0]) => [at, at]), isPlain: true },
  spliced('prepends %', [], () => [0, 0]),
  spliced('inserts % after a position', ['place'], (_, [at = 0]) => [at + 1, at + 1]),
  spliced('takes % as its contents', [], (size) => [0, size]),
  spliced('writes % over those at a position', ['place'], (_, [at = 0], count) => [at, at + count]),
  spliced('puts % in place of a number of items', ['place', 'count'], (_, [at = 0, count = 0]) => [at, at + count]),
  spliced('puts % in place of those between two positions', ['place', 'place'], (_, [from = 0, to = 0]) => [from, to]),
];

/** What becomes of a key that is there already. Undefined removes it. */
type Clash = (old: Row, item: Row) => Row | undefined;

function merged(layout: Layout, name: string, clash: Clash, { renews = false, adds = true } = {}): Combination {
  return {
    name,
    slots: [],
    combine(before, items, _, { values }) {
      const byKey = new Map(before.map((row) => [identityOf(layout, row), row]));
      const [met, added]: [Row[], Row[]] = [[], []];
      let last: Row | undefined;
      for (const item of items) {
        const key = identityOf(layout, item);
        const old = byKey.get(key);
        last = old ? clash(old, item) : adds ? item : undefined;
        // Designs differ on a sum that leaves its type.
        if (old && last && !isIn(values, last.at(-1))) return undefined;
        (old ? met : added).push(old ?? item);
        if (renews || !last) byKey.delete(key);
        if (last) byKey.set(key, last);
      }
      const rows = inOrder(layout, [...byKey.values()]);
      const results = [last?.at(-1) ?? '', BigInt(Math.abs(rows.length - before.length))];
      const isOld = met.length > 0 && added.length === 0;
      const tag = isOld ? 'old' : met.length > 0 ? 'mixed' : 'new';
      return { tag, rows, picked: isOld ? met : added, at: last && rows.indexOf(last), results };
    },
  };
}

const plus = (a: Atom = '', b: Atom = ''): Atom => (typeof a === 'bigint' ? a + wholeOf(b) : a + String(b));

function byKey(layout: Layout): Combination[] {
  const { columns, keys, order } = layout;
  const clashes: [string, Clash][] = [
    ['adds % without replacing any', (old) => old],
    ['stores % by key', (_, item) => item],
    ['adds % to what it holds by key', (old, item) => old.with(-1, plus(old.at(-1), item.at(-1)))],
  ];
  const variants = clashes.slice(0, columns.length > keys ? undefined : 1).flatMap(([name, clash], index) =>
    [false, ...(order === 'given' ? [true] : [])].flatMap((renews) =>
      [true, ...(index > 0 ? [false] : [])].map((adds) => ({
        ...merged(layout, `${name}${adds ? '' : ', where the key is there'}${renews ? ', as the newest' : ''}`, clash, {
          renews,
          adds,
        }),
        isPlain: adds && !renews,
      })),
    ),
  );
  const stores = merged(layout, '', (_, item) => item);
  return [
    ...variants,
    merged(layout, 'toggles %', () => undefined),
    {
      name: 'takes % as its contents',
      slots: [],
      combine: (_, items, args, bounds) => stores.combine([], items, args, bounds),
    },
  ];
}

function combinationsOf(layout: Layout): Combination[] {
  const sifted = (name: string, keeps: boolean): Combination => ({
    name,
    slots: [],
    isOfLists: true,
    combine(before, items) {
      const named = new Set(items.map((item) => identityOf(layout, item)));
      const having = (isGiven: boolean): Rows => before.filter((row) => named.has(identityOf(layout, row)) === isGiven);
      return { tag: 'done', rows: having(keeps), picked: having(!keeps) };
    },
  });
  const sorted = (name: string, isKept: boolean): Combination => ({
    name,
    slots: [],
    combine(before, items) {
      const rows = inOrder(layout, [...(isKept ? before : []), ...items]);
      return { tag: 'new', rows, picked: items, at: rows.lastIndexOf(items[0] ?? []) };
    },
  });
  const adding =
    layout.keys > 0
      ? byKey(layout)
      : layout.order === 'given'
        ? IN_PLACE
        : [
            { ...sorted('adds % in order, after any equal ones', true), isPlain: true },
            sorted('takes % as its contents', false),
          ];
  return [
    ...adding,
    sifted('removes those that are among %', false),
    sifted('keeps only those that are among %', true),
  ];
}

export function additionMeanings(layout: Layout): RowMeaning[] {
  return combinationsOf(layout).flatMap((combination) =>
    suppliesOf(layout)
      .filter(({ slots }) => !combination.isOfLists || typeof slots[0] !== 'number')
      .map((supply): RowMeaning => {
        const own = combination.slots.length;
        return {
          name: combination.name.replace('%', supply.name),
          slots: [...combination.slots, ...supply.slots],
          changes: true,
          isPlain:
            combination.isPlain &&
            (layout.isBytes ? supply.slots[0] === 'items' : supply.name === ITEM || supply.forRow !== undefined),
          forRow: supply.forRow,
          inBulk:
            own === 0 && supply.name === ITEM
              ? (rows, items, bounds) => combination.combine(rows, items, [], bounds)
              : undefined,
          apply(rows, args, bounds) {
            const taken = supply.take(args.slice(own), bounds);
            const effect = taken && combination.combine(rows, taken.items, args.slice(0, own), bounds);
            if (!effect) return undefined;
            if (taken.edge === undefined && !taken.peer) return effect;
            const edge = [effect.edge, taken.edge].filter(Boolean).join(' and ') || undefined;
            return { ...effect, edge, peer: taken.peer };
          },
        };
      }),
  );
}
