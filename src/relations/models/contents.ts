// What a reference model knows of an object. Every collection is a list of rows: a stack has one column, a map has a key
// and a value, and a byte string has a row for each byte.

export type Atom = bigint | string;
export type Row = readonly Atom[];
export type Rows = readonly Row[];
/** An argument of a call: an atom, or the rows of an array or of another collection. */
export type Operand = Atom | Rows;

/** The values that a column was seen to take. A model says nothing of any other. */
export type Domain =
  | { readonly sort: 'number'; readonly least: bigint; readonly most: bigint }
  | { readonly sort: 'text'; readonly alphabet: string; readonly shortest: number; readonly longest: number };

export interface Layout {
  readonly columns: readonly Domain[];
  /** Each row is a byte, and a text stands for several rows. */
  readonly isBytes: boolean;
  /** As the rows were added, or by their first column. */
  readonly order: 'given' | 'rising' | 'falling';
  /** How many of the first columns make a key that no two rows share. With 0, rows may repeat. */
  readonly keys: number;
  /** The adder gives something that may be a handle for its row. */
  readonly hasHandles?: boolean;
}

/** What bounds one object. `least` and `most` are those of a first column of numbers. */
export interface Bounds {
  readonly capacity?: number;
  /** Its keys are below this. */
  readonly universe?: bigint;
  /** Of its last column. */
  readonly values?: Domain;
  readonly least: bigint;
  readonly most: bigint;
}

/** A model gives up on an object with more rows. */
export const MOST_ROWS = 1100;

export const compareAtoms = (a: Atom = '', b: Atom = ''): number => (a < b ? -1 : a > b ? 1 : 0);
export const wholeOf = (operand: Operand | undefined): bigint => (typeof operand === 'bigint' ? operand : 0n);
export const countOf = (operand: Operand | undefined): number => Number(wholeOf(operand));
export const atomOf = (operand: Operand | undefined): Atom => (typeof operand === 'object' ? '' : (operand ?? ''));
export const rowsOf = (operand: Operand | undefined): Rows => (typeof operand === 'object' ? operand : []);
export const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

const BYTES: Rows = upTo(256).map((byte) => [BigInt(byte)]);

export const bytesOf = (text: string): Rows => Array.from(text, (each) => BYTES[each.charCodeAt(0)] ?? []);
export const textOf = (rows: Rows): string => String.fromCharCode(...rows.map(([byte]) => countOf(byte) & 0xff));

/** Whether its keys are integers in rising order, as in a bitset, a set of ranges or an interval map. */
export const isOnLine = ({ columns, keys, order }: Layout): boolean =>
  columns[0]?.sort === 'number' && keys === 1 && order === 'rising';

/** Whether a row carries on the run of the one before: it has the next key, and the same values. */
export const carriesOn = (before: Row | undefined, row: Row | undefined): boolean =>
  before !== undefined &&
  row?.every((atom, column) => atom === (column > 0 ? before[column] : wholeOf(before[0]) + 1n)) === true;

export const startsAlike = (a: Row, b: Row, columns: number): boolean =>
  a.every((atom, column) => column >= columns || atom === b[column]);

export const areSameRows = (a: Rows, b: Rows): boolean =>
  a === b || (a.length === b.length && a.every((row, index) => startsAlike(row, b[index] ?? [], row.length)));

/** Tells rows apart by their keys, or by all that they hold where they have none. */
export const identityOf = ({ keys }: Layout, row: Row): Atom =>
  keys === 1 || row.length === 1 ? (row[0] ?? '') : row.slice(0, keys || undefined).join('\0');

/** Rows with equal first columns keep their order. */
export const inOrder = ({ order }: Pick<Layout, 'order'>, rows: Rows): Rows =>
  order === 'given' ? rows : rows.toSorted(([a], [b]) => (order === 'rising' ? 1 : -1) * compareAtoms(a, b));

/** Whether two different rows share their first column, so that sorting could put either first. */
export function hasTie(rows: Rows): boolean {
  const first = new Map(rows.map((row) => [row[0], row]));
  return first.size < rows.length && rows.some((row) => !startsAlike(row, first.get(row[0]) ?? [], row.length));
}

export function isIn(domain: Domain | undefined, atom: Operand | undefined): boolean {
  if (domain?.sort === 'number') return typeof atom === 'bigint' && atom >= domain.least && atom <= domain.most;
  if (!domain || typeof atom !== 'string' || atom.length < domain.shortest || atom.length > domain.longest)
    return false;
  return Array.from(atom).every((each) => domain.alphabet.includes(each));
}
