// A meaning says what one function does to the rows of a collection, and which figures it may answer with.
import {
  type Atom,
  type Bounds,
  carriesOn,
  compareAtoms,
  isOnLine,
  type Layout,
  type Operand,
  type Row,
  type Rows,
  textOf,
  wholeOf,
} from './contents.js';

/**
 * What an argument stands for. A number is a value of that column.
 * - place, count: a position among the rows, and a number of rows
 * - handle: what the call that added a row gave for it. A meaning gets the row's position, or -1 if it is gone.
 * - limit: a new capacity, or a new end for the keys
 * - word: bits
 * - shift: a distance between values
 * - weight: a part of the sum of the last column
 * - prefix: the start of a key
 * - items: rows from an array, a text or another collection
 * - peer: another collection, which the call may change
 */
export type Slot =
  number | 'place' | 'count' | 'handle' | 'limit' | 'word' | 'shift' | 'weight' | 'prefix' | 'items' | 'peer';

export interface Upshot {
  /** Which way the call went, such as `some` or `none`. Each way may have its own status. */
  readonly tag: string;
  /** Names a case on which designs differ, such as a position past the end. Experiment decides whether it is judged. */
  readonly edge?: string;
  /** The rows afterwards, of the object and of its peer, if the call changes them. */
  readonly rows?: Rows;
  readonly peer?: Rows;
  /** The object's capacity or universe afterwards, if the call sets it. */
  readonly limit?: number;
  /** The rows that had to go to make room. */
  readonly lost?: Rows;
  /** The rows that the call is about. An object that it makes holds these. */
  readonly picked?: Rows;
  readonly at?: number;
  /** Whatever else it works out. */
  readonly results?: readonly Atom[];
}

export interface RowMeaning {
  /** Unique, and fit to follow the function's name in a sentence. */
  readonly name: string;
  readonly slots: readonly Slot[];
  readonly changes: boolean;
  /** How it helps to read the contents, if it does. */
  readonly reads?: 'all' | 'place' | 'key' | 'end' | 'span' | 'handle' | 'limit' | 'room';
  /** It is a plain way to fill a collection, from which a model can start. */
  readonly isPlain?: boolean;
  /** For one that takes a range of keys: the operands with which it takes a single row. */
  readonly forRow?: (row: Row) => Row;
  /** It gives a changed copy of the rows. */
  readonly isOnCopy?: boolean;
  /** The same for many items at once, by which a loop is followed quickly. */
  readonly inBulk?: (rows: Rows, items: Rows, bounds: Bounds) => Upshot | undefined;
  /** Undefined where the meaning has nothing to say. */
  apply(rows: Rows, args: readonly Operand[], bounds: Bounds): Upshot | undefined;
}

export const verdict = (holds: boolean, edge?: string): Upshot => ({ tag: holds ? 'yes' : 'no', edge });

type Readout = (effect: Upshot, size: number) => Atom | undefined;

const ofPicked =
  (figure: (picked: Rows) => Atom | number | undefined): Readout =>
  ({ picked }) => {
    const value = picked && figure(picked);
    return typeof value === 'number' ? BigInt(value) : value;
  };

function columnFigures(column: number, isNumber: boolean): [string, Readout][] {
  const extreme = (sign: number): Readout =>
    ofPicked((picked) =>
      picked.reduce<Atom | undefined>(
        (best, { [column]: atom }) => (best === undefined || sign * compareAtoms(atom, best) > 0 ? atom : best),
        undefined,
      ),
    );
  const sum = ofPicked((picked) => picked.reduce((total, row) => total + wholeOf(row[column]), 0n));
  const length = ofPicked((picked) => picked.reduce((total, row) => total + String(row[column]).length, 0));
  return [
    [`first ${column}`, ofPicked((picked) => picked[0]?.[column])],
    [`last ${column}`, ofPicked((picked) => picked.at(-1)?.[column])],
    [`least ${column}`, extreme(-1)],
    [`greatest ${column}`, extreme(1)],
    isNumber ? [`sum ${column}`, sum] : [`length ${column}`, length],
  ];
}

/** A number as it lies in memory. */
export const inMemory = (value: bigint, width: number): string =>
  String.fromCharCode(...Array.from({ length: width }, (_, byte) => Number((value >> BigInt(8 * byte)) & 0xffn)));

const packed = (width: number): Readout =>
  ofPicked((picked) => picked.map(([atom]) => inMemory(wholeOf(atom), width)).join(''));

/** The figures about runs of consecutive keys. An end is the last key of a run, or the one after it. */
function runFigures(): [string, Readout][] {
  const isFirst = (row: Row, at: number, rows: Rows): boolean => !carriesOn(rows[at - 1], row);
  const isLast = (row: Row, at: number, rows: Rows): boolean => !carriesOn(row, rows[at + 1]);
  const after = (row: Row | undefined): Atom | undefined => row && wholeOf(row[0]) + 1n;
  return [
    ['runs', ofPicked((picked) => picked.filter(isFirst).length)],
    ['end', ofPicked((picked) => after(picked.at(-1)))],
    ['end of the first run', ofPicked((picked) => after(picked.find(isLast)))],
    ['last of the first run', ofPicked((picked) => picked.find(isLast)?.[0])],
    ['start of the last run', ofPicked((picked) => picked.findLast(isFirst)?.[0])],
  ];
}

/** By name, all that a call may answer with. `size` is the number of rows after the call. */
export function figuresOf(layout: Layout): ReadonlyMap<string, Readout> {
  const { columns, isBytes } = layout;
  const isPacked = columns.length === 1 && columns[0]?.sort === 'number';
  const hasTexts = columns.length > 1 && columns.every(({ sort }) => sort === 'text');
  return new Map<string, Readout>([
    ['count', ofPicked(({ length }) => length)],
    ['at', ({ at }) => (at === undefined ? undefined : BigInt(at))],
    ['size', (_, size) => BigInt(size)],
    ['result 0', ({ results }) => results?.[0]],
    ['result 1', ({ results }) => results?.[1]],
    ...columns.flatMap(({ sort }, column) => columnFigures(column, sort === 'number')),
    ['distinct', ofPicked((picked) => new Set(picked.map(([first]) => first)).size)],
    ['lost', ({ lost }) => lost && BigInt(lost.length)],
    ...columns.map((_, column): [string, Readout] => [`lost ${column}`, ({ lost }) => lost?.[0]?.[column]]),
    ...(isOnLine(layout) ? runFigures() : []),
    ...(hasTexts ? [['length', ofPicked((picked) => picked.flat().join('').length)] as const] : []),
    ...(isPacked ? [['bytes 1', ofPicked(textOf)] as const] : []),
    ...(isPacked && !isBytes ? [2, 4, 8].map((width) => [`bytes ${width}`, packed(width)] as const) : []),
  ]);
}
