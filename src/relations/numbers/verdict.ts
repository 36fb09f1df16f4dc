// Works out what a formula expects of one call, and compares that with what the call gave.
import type { CType } from '../../program/api.js';
import type { ApiSpec, Callable } from '../../program/api-spec.js';
import { endsOf } from '../../program/integers.js';
import { civilOf } from './calendar.js';
import { partTypes } from './calls.js';
import { CALENDAR, VALIDITY } from './date-meanings.js';
import {
  bitsOf,
  type Exact,
  floorOf,
  isNegative,
  isPowerOfTwo,
  isWhole,
  isZero,
  nearestReal,
  ONE,
  power,
  type Rounding,
  ratio,
  roundTo,
  stored,
  ZERO,
} from './exact.js';
import type { NumberFormula } from './formula.js';
import { ARITHMETIC, type Meaning } from './meanings.js';
import { isDated, isImproper, isInCalendar, type NumberReading } from './notations.js';
import { STATISTICS } from './statistics.js';

export const MEANINGS: readonly Meaning[] = [...ARITHMETIC, ...CALENDAR, ...STATISTICS];
const BY_NAME = new Map(MEANINGS.map((meaning) => [meaning.name, meaning]));

export type Equation = Pick<NumberFormula, 'meaning' | 'inputs' | 'source' | 'output' | 'factor' | 'offset' | 'grid'>;

/** What is expected of one call, before it is rounded. */
export interface Expectation {
  readonly exact: Exact;
  /** What the result is a multiple of, if it is rounded. */
  readonly step?: Exact;
  readonly operands: readonly NumberReading[];
}

export const EITHER_WAY: readonly Rounding[] = ['down', 'up'];
const MOST_PLACES = 18;
/** In bits. Code tends to change its ways where a number outgrows a type. */
export const SIZES = [7, 15, 31, 52, 64, 128, 256, Number.POSITIVE_INFINITY];
const ERAS = [1583, 1901, 1970, 2038, 2100, Number.POSITIVE_INFINITY];
const SHORT_LIST = 4;
/** With larger numbers in a list, ordinary ways of summing lose more than the tolerance. */
const LARGEST_ITEM = { float: 128, other: 10_000 };
/** The share by which a result in floating point may be off: that of one operation, and that of many. */
const TOLERANCE = { double: power(10, -12), many: power(10, -7), float: power(10, -4) };

const signOf = (value: Exact): Exact => ratio(value.compare(ZERO));
const widthOf = (type: CType | undefined): number => (type?.kind === 'int' ? 8 * type.bytes : 0);

/** An equation, with the types that it is about. */
export class Arithmetic {
  readonly inputTypes: readonly (readonly CType[])[];
  readonly outputTypes: readonly CType[];
  /** The least and the most that the output holds, if it is one integer. */
  readonly ends: readonly [Exact, Exact] | undefined;
  private readonly factor: Exact;
  private readonly offset: Exact;
  private readonly step: Exact | undefined;

  private constructor(
    spec: ApiSpec,
    callable: Callable,
    readonly equation: Equation,
    readonly meaning: Meaning,
  ) {
    const { inputs, output, source, grid } = equation;
    this.inputTypes = inputs.map((input) => partTypes(spec, source ? spec.get(source) : callable, input));
    this.outputTypes = partTypes(spec, callable, output);
    const [type] = this.outputTypes;
    const [least, most] = output.notation.kind === 'plain' && type?.kind === 'int' ? endsOf(type) : [];
    this.ends = least === undefined || most === undefined ? undefined : [ratio(least), ratio(most)];
    [this.factor, this.offset] = [stored(equation.factor), stored(equation.offset)];
    this.step = /^\d/.test(grid) ? stored(grid) : undefined;
  }

  /** Undefined if it names a meaning or an operation that there is not. */
  static of(spec: ApiSpec, callable: Callable, equation: Equation): Arithmetic | undefined {
    const { inputs, output, source } = equation;
    const ops = [...inputs, output].flatMap(({ readers = [], makers = [], unwrap }) => [
      unwrap,
      ...[...readers, ...makers].map(({ op }) => op),
    ]);
    const meaning = BY_NAME.get(equation.meaning);
    return meaning && [source, ...ops].every((op) => op === undefined || spec.find(op))
      ? new Arithmetic(spec, callable, equation, meaning)
      : undefined;
  }

  /** Whether only the sign or the truth of the result counts. */
  get isAnswer(): boolean {
    return this.meaning.gives === 'sign' || this.meaning.gives === 'truth';
  }

  get isAboutDates(): boolean {
    return CALENDAR.includes(this.meaning);
  }

  get takesReals(): boolean {
    return this.inputTypes.flat().some(({ kind }) => kind === 'float');
  }

  /** Whether the operands are so large that what the code works out from them may outgrow its integers. */
  isExtreme({ operands, exact }: Expectation): boolean {
    const widths = [...this.inputTypes.flat(), ...this.outputTypes].map(widthOf).filter(Boolean);
    const bits = operands.reduce((sum, { value }) => sum + bitsOf(value), 0);
    const isCounted = !this.isAboutDates && this.meaning.operands[0] !== 'list';
    const isLongSpan = this.meaning.operands[1] === 'span' && bitsOf(operands[1]?.value ?? ZERO) > 24;
    return (
      isLongSpan ||
      (isCounted &&
        Math.max(bits, bitsOf(this.ends ? exact.floor() : exact)) >= Math.max(...widths, 16) - 2 &&
        widths.length > 0)
    );
  }

  /** Undefined where the meaning has no value. */
  expect(operands: readonly NumberReading[], shown?: Exact): Expectation | undefined {
    const { grid, inputs } = this.equation;
    if (this.meaning === VALIDITY)
      return { exact: isImproper(operands[0]) ? ZERO : ONE, operands: operands.map(({ value }) => ({ value })) };
    const values = operands.map(({ value }) => value);
    const last = grid === 'step' || grid === 'places' ? values.pop() : undefined;
    if (last && (grid === 'step' ? last.lte(ZERO) : !isWhole(last) || isNegative(last) || last.gt(MOST_PLACES)))
      return undefined;
    const largest =
      LARGEST_ITEM[this.inputTypes[0]?.[0]?.kind === 'float' && this.inputTypes[0][0].bytes === 4 ? 'float' : 'other'];
    if (this.meaning.operands[0] === 'list' && values.some((value) => value.abs().gt(largest))) return undefined;
    const isPlain = inputs[0]?.notation.kind === 'plain' && !inputs[0].readers;
    const meant = this.meaning.of(values, isPlain ? widthOf(this.inputTypes[0]?.[0]) : 0);
    if (!meant || (this.meaning.gives === 'date' && !isInCalendar(meant))) return undefined;
    const exact = this.meaning.gives === 'sign' ? signOf(meant) : meant.mul(this.factor).add(this.offset);
    const step = grid === 'places' ? power(10, -Number(last)) : grid === 'shown' ? shown : (last ?? this.step);
    return { exact, step, operands };
  }

  /** The results that these roundings give. Code that works in floating point rounds to that first. */
  rounded({ exact, step }: Expectation, roundings: readonly Rounding[] = EITHER_WAY): Exact[] {
    const [type] = this.outputTypes;
    if (type?.kind === 'float') return [nearestReal(exact, type.bytes)];
    const starts = this.takesReals ? [exact, nearestReal(exact), nearestReal(exact, 4)] : [exact];
    const isSingle = this.inputTypes.flat().some((each) => each.kind === 'float' && each.bytes === 4);
    const tried = starts.slice(0, isSingle ? 3 : 2);
    return step ? tried.flatMap((start) => roundings.map((rounding) => roundTo(start, step, rounding))) : [exact];
  }

  gives(expectation: Expectation, got: Exact, roundings?: readonly Rounding[]): boolean {
    const { gives, operands } = this.meaning;
    if (gives === 'sign') return signOf(got).equals(expectation.exact);
    if (gives === 'truth') return isZero(got) === isZero(expectation.exact);
    if (got.equals(expectation.exact) && !expectation.step) return true;
    const [type] = this.outputTypes;
    if (type?.kind === 'float') {
      const sizes = operands[0] === 'list' ? expectation.operands.map(({ value }) => value.abs()) : [];
      const scale = sizes.reduce((sum, each) => sum.add(each), expectation.exact.abs());
      const share = TOLERANCE[type.bytes === 4 ? 'float' : sizes.length > 0 ? 'many' : 'double'];
      return got.sub(expectation.exact).abs().lte(scale.mul(share));
    }
    // The shortest text that reads back as a double is as good as all its digits.
    const readsBack =
      this.takesReals && this.equation.output.notation.kind === 'numeral' && nearestReal(got).equals(expectation.exact);
    return readsBack || this.rounded(expectation, roundings).some((each) => each.equals(got));
  }

  /** The side on which the result lies outside the output's type. `edge` if that depends on the rounding. */
  overflow(expectation: Expectation, roundings?: readonly Rounding[]): 'above' | 'below' | 'edge' | undefined {
    if (!this.ends || this.meaning.gives === 'sign') return undefined;
    const [least, most] = this.ends;
    if (expectation.exact.abs().lt(ONE) && !isNegative(expectation.exact)) return undefined;
    const sides = new Set(
      this.rounded(expectation, roundings).map((each) =>
        each.gt(most) ? 'above' : each.lt(least) ? 'below' : undefined,
      ),
    );
    return sides.size > 1 ? 'edge' : [...sides][0];
  }

  /**
   * A function may be meant for some inputs only. So a case lies in one region of each of four kinds, and a formula is
   * trusted in those where it mostly held: the way of writing, the divisor, the signs, and the size.
   */
  regionsOf({ operands, exact }: Expectation): [form: string, divisor: string, signs: string, size: string] {
    const { inputs, grid } = this.equation;
    const values = operands.map(({ value }) => value);
    const isList = this.meaning.operands[0] === 'list';
    const dates = [...values.filter((_, index) => isDated(inputs[index]?.notation ?? { kind: 'plain' }))];
    const years = [...dates, ...(this.meaning.gives === 'date' ? [exact.sub(this.offset).div(this.factor)] : [])].map(
      (days) => civilOf(Number(floorOf(days))).year,
    );
    if (this.meaning.operands[0] === 'year') years.push(Number(values[0]));
    const numbers = values.filter((value) => !dates.includes(value));
    const divides = grid === 'step' || this.meaning.name.startsWith('remainder');
    const marks = numbers.map((value) => (isNegative(value) ? '-' : '+')).join('');
    const signs = isList ? [...new Set(marks)].sort().join('') : marks;
    const bits = Math.max(
      ...numbers.map(bitsOf),
      years.length > 0 || isList || this.factor.gt(ONE) ? 0 : bitsOf(ratio(floorOf(exact))),
    );
    const eras = years.map((year) => ERAS.findIndex((end) => year < end));
    const farthest = eras.toSorted((a, b) => Math.abs(a - 3) - Math.abs(b - 3)).at(-1);
    return [
      `form ${isList ? (values.length > SHORT_LIST ? 'long' : 'short') : operands.flatMap(({ spelling }) => spelling ?? []).join()}`,
      `divisor ${divides && !isPowerOfTwo(values.at(-1)?.abs() ?? ONE) ? 'any' : ''}`,
      `signs ${!isList && numbers.some(isZero) ? 'zero' : signs.includes('-') ? signs : isNegative(exact) && years.length === 0 ? 'result' : '+'}`,
      farthest === undefined ? `bits ${SIZES.find((most) => bits <= most)}` : `years ${ERAS[farthest]}`,
    ];
  }
}
