// Daikon's templates, and its rule: an invariant is reported only if chance would explain it less than once in a hundred.
import type { Constant } from '../../program/api.js';
import { anyOf, binary, builtin, type Expression, literal, NIL, type Operator } from '../../program/expression.js';

/** One quantity over all the samples of a call. A pointer is 0 or 1. */
export interface Column {
  readonly expression: Expression;
  readonly kind: 'integer' | 'real' | 'pointer' | 'text';
  /** Whether the call can have affected it. */
  readonly isAfter: boolean;
  /**
   * What it measures, like a unit: 'count' for any size or length, 'text' for any string, and otherwise the name of its
   * parameter, observer or result type. Only quantities of one measure are ordered against each other.
   */
  readonly measure: string;
  /** It may appear in an inequality, but its exact value is unspecified, as a capacity's is. */
  readonly isLoose?: boolean;
  readonly isUnsigned?: boolean;
  readonly names?: readonly Constant[];
  readonly values: readonly (number | string)[];
}

export interface Mined {
  /**
   * LISA's four kinds, as they are assigned here:
   * - structural: a pointer is not NULL, or two observer calls are in order after the call
   * - range: one integer has a bound, or one of a few values
   * - relational: a quantity is unchanged, or follows from others by arithmetic, or is in any other order with one
   * - semantic: two different quantities are equal, or one text contains another
   */
  readonly kind: 'structural' | 'range' | 'relational' | 'semantic';
  readonly holds: Expression;
}

const MOST_CHANCE = 0.01;
/** The longest list in an invariant of the form "is one of". */
const MOST_VALUES = 3;
/** With more quantities than this, sums of two are not tried. */
const MOST_FOR_TRIPLES = 14;
/** How often a value must be seen to count as a bound, or as one of a few. */
const LEAST_HITS = 5;
/** Distinct values of x that justify y = x + b within one measure, and any other line. Any two points lie on a line. */
const LEAST_POINTS = { shift: 4, line: 9 };
const COMPARISONS: readonly (readonly [Operator, (a: number, b: number) => boolean])[] = [
  ['<', (a, b) => a < b],
  ['>', (a, b) => a > b],
  ['<=', (a, b) => a <= b],
  ['>=', (a, b) => a >= b],
  ['!=', (a, b) => a !== b],
];

const numbers = ({ values }: Column): readonly number[] => values as readonly number[];
const distinct = (...columns: readonly Column[]): number =>
  new Set(columns[0]?.values.map((_, row) => JSON.stringify(columns.map(({ values }) => values[row])))).size;
/** Each distinct sample could have refuted it, with an even chance. */
const isJustified = (samples: number): boolean => 0.5 ** samples < MOST_CHANCE;
const everyRow = (column: Column, test: (row: number) => boolean): boolean =>
  column.values.every((_, row) => test(row));
const kindOf = (...columns: readonly Column[]): Mined['kind'] =>
  columns.every(({ isAfter, expression }) => isAfter && expression.kind === 'call') ? 'structural' : 'relational';

/** A bound counts if the values pile up against it, far more than an even spread would. */
function bounds(column: Column): Mined[] {
  const values = numbers(column);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const isWall = (end: number): boolean => {
    const hits = values.filter((value) => value === end).length;
    return hits >= LEAST_HITS && hits > (2 * values.length) / (most - least + 1) && Math.abs(end) < 2 ** 15;
  };
  // An upper bound is mostly the limit of what was tried, unless it is the end of a type or a range of bits.
  const isNatural = most > 2 && Number.isInteger(Math.log2(most + 1));
  return [
    ...(isWall(least) && column.measure !== 'count' && !column.isUnsigned && Math.abs(least) <= 1
      ? [binary(column.expression, '>=', literal(least))]
      : []),
    ...(isWall(least) && column.measure === 'count' && least === 1
      ? [binary(column.expression, '>=', literal(1))]
      : []),
    ...(isWall(most) && isNatural ? [binary(column.expression, '<=', literal(most))] : []),
  ].map((holds) => ({ kind: 'range', holds }));
}

function unary(column: Column, samples: number): Mined[] {
  const { expression, kind, values } = column;
  const seen = [...new Set(values)];
  if (!column.isAfter || !isJustified(samples)) return [];
  if (kind === 'pointer')
    return seen.join() === '1' ? [{ kind: 'structural', holds: binary(expression, '!=', NIL) }] : [];
  // A variable that is still zero may simply not have been written.
  if (kind !== 'integer' || column.isLoose || (expression.kind === 'content' && seen.join() === '0')) return [];
  const isFew =
    seen.length <= MOST_VALUES && seen.every((value) => values.filter((each) => each === value).length >= LEAST_HITS);
  if (!isFew) return bounds(column);
  const options = seen.map(Number).sort((a, b) => a - b);
  return [
    {
      kind: 'range',
      holds: anyOf(
        ...options.map((value) =>
          binary(expression, '==', { kind: 'number', value, ...column.names?.find((each) => each.value === value) }),
        ),
      ),
    },
  ];
}

function equal(a: Column, b: Column): Mined | undefined {
  const isSame = a.kind === b.kind && a.kind !== 'pointer' && everyRow(a, (row) => a.values[row] === b.values[row]);
  const holds =
    a.kind === 'text' ? builtin('same_text', a.expression, b.expression) : binary(a.expression, '==', b.expression);
  // Two constants say nothing of each other, unless they are one thing before and after.
  const hasEnoughEvidence =
    isJustified(distinct(a)) ||
    (a.measure === b.measure && a.measure !== 'count' && distinct(a) > 1) ||
    (a.measure === b.measure && distinct(a) > 3);
  const isUnchanged =
    b.expression.kind === 'old' && JSON.stringify(b.expression.operand) === JSON.stringify(a.expression);
  return isSame && hasEnoughEvidence ? { kind: isUnchanged ? 'relational' : 'semantic', holds } : undefined;
}

/** y = ax + b, in integers. */
function linear(y: Column, x: Column): Mined | undefined {
  const [xs, ys] = [numbers(x), numbers(y)];
  const other = xs.findIndex((value) => value !== xs[0]);
  const slope = ((ys[other] ?? 0) - (ys[0] ?? 0)) / ((xs[other] ?? 0) - (xs[0] ?? 0));
  const offset = (ys[0] ?? 0) - slope * (xs[0] ?? 0);
  const hasEnoughEvidence =
    Number.isSafeInteger(slope) &&
    slope !== 0 &&
    distinct(x) >= (slope === 1 && x.measure === y.measure ? LEAST_POINTS.shift : LEAST_POINTS.line);
  if (
    !hasEnoughEvidence ||
    y.isLoose ||
    x.isLoose ||
    !everyRow(y, (row) => ys[row] === slope * (xs[row] ?? 0) + offset)
  )
    return undefined;
  const scaled = slope === 1 ? x.expression : binary(literal(slope), '*', x.expression);
  return {
    kind: 'relational',
    holds: binary(
      y.expression,
      '==',
      offset === 0 ? scaled : binary(scaled, offset > 0 ? '+' : '-', literal(Math.abs(offset))),
    ),
  };
}

/** z = x + y or z = x - y: what one quantity gains, another gave. */
function conserved(z: Column, x: Column, y: Column): Mined | undefined {
  const [zs, xs, ys] = [numbers(z), numbers(x), numbers(y)];
  const sign = [1, -1].find((each) => everyRow(z, (row) => zs[row] === (xs[row] ?? 0) + each * (ys[row] ?? 0)));
  return sign && isJustified(distinct(x, y) - 2) && ![x, y, z].some(({ isLoose }) => isLoose)
    ? {
        kind: 'relational',
        holds: binary(z.expression, '==', binary(x.expression, sign > 0 ? '+' : '-', y.expression)),
      }
    : undefined;
}

/** Only the strongest comparison, and for one that allows equality, only if that was seen. */
function ordered(a: Column, b: Column): Mined | undefined {
  // An observer call is not ordered against the value that some other quantity had before the call.
  const isAgainstAnothersPast =
    a.expression.kind === 'call' &&
    b.expression.kind === 'old' &&
    JSON.stringify(b.expression.operand) !== JSON.stringify(a.expression);
  if (isAgainstAnothersPast || a.measure !== b.measure || !isJustified(distinct(a, b))) return undefined;
  if (a.kind === 'text')
    return everyRow(a, (row) => String(a.values[row]).includes(String(b.values[row]))) && isJustified(distinct(b))
      ? { kind: 'semantic', holds: builtin('contains', a.expression, b.expression) }
      : undefined;
  const [as, bs] = [numbers(a), numbers(b)];
  const [operator] = COMPARISONS.find(([, test]) => everyRow(a, (row) => test(as[row] ?? 0, bs[row] ?? 0))) ?? [];
  const closest = Math.min(...as.map((value, row) => Math.abs(value - (bs[row] ?? 0))));
  // Quantities that never come near each other are merely of different sizes.
  const isTight =
    closest <= 1 &&
    (operator !== '!=' || (1 - 1 / (Math.max(...as) - Math.min(...as) + 1)) ** distinct(a, b) < MOST_CHANCE);
  return operator && isTight ? { kind: kindOf(a, b), holds: binary(a.expression, operator, b.expression) } : undefined;
}

/** All that the samples justify, without what follows from the rest. Columns from before the call come first. */
export function mine(columns: readonly Column[]): Mined[] {
  const samples = distinct(...columns);
  const found: Mined[] = [];
  // A quantity that others determine takes no further part, so that no invariant which follows from others is reported.
  const free: Column[] = [];
  for (const column of columns) {
    const peers = free.filter(({ kind }) => kind === column.kind);
    const sums =
      column.kind === 'integer' && peers.length <= MOST_FOR_TRIPLES
        ? peers.flatMap((x) => peers.filter((y) => y !== x).map((y) => [x, y] as const))
        : [];
    const attempts = [
      ...peers.map((peer) => () => equal(column, peer)),
      ...(column.kind === 'integer' ? peers.map((peer) => () => linear(column, peer)) : []),
      ...sums.map(
        ([x, y]) =>
          () =>
            conserved(column, x, y),
      ),
    ];
    const definition =
      distinct(column) > 1
        ? attempts.reduce<Mined | undefined>((first, attempt) => first ?? attempt(), undefined)
        : undefined;
    if (definition && column.isAfter && !column.isLoose) found.push(definition);
    if (definition) continue;
    found.push(...unary(column, samples));
    if (distinct(column) === 1 || column.kind === 'pointer') continue;
    if (column.isAfter) found.push(...peers.flatMap((peer) => ordered(column, peer) ?? []));
    free.push(column);
  }
  return found;
}
