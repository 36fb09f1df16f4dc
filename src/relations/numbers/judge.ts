// Judges one call by a formula, and words what was wrong as a check that a mended library passes.
import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { allOf, binary, builtin, type Expression, literal, not, TRUE, valueAt } from '../../program/expression.js';
import { exactly } from '../../program/integers.js';
import { resultOf, type Trace } from '../../program/observation.js';
import { type Check, keyOf, RESULT, type Ref } from '../../program/sequence.js';
import { placeAt } from './calls.js';
import { bitsOf, type Exact, isWhole, numeratorOf, ratio, stored } from './exact.js';
import type { NumberFormula, NumberSlot } from './formula.js';
import { isDated, isImproper, type NumberReading, readParts, type ValuePart } from './notations.js';
import { type NumericCall, partAt } from './observe.js';
import type { Arithmetic, Expectation } from './verdict.js';
import { agreement, isPlainlyDocumented } from './wording.js';

/** The labels of violations. All but the first may be by design, and have signs against them. */
export const WRONG = {
  result: 'result',
  lastPlace: 'last place',
  extreme: 'extreme operands',
  refusal: 'refusal',
} as const;

/** Whether the call threw, gave a negative status, or left some of its text unread. */
export function hasRefused({ anchor }: NumericCall, output: NumberSlot, trace: Trace): boolean {
  const result = resultOf(trace, anchor.id);
  const hasRest = anchor.args.some((arg, position) => {
    const seen =
      arg.kind === 'cell' && !output.at.includes(position)
        ? trace.values.get(keyOf(placeAt(anchor, position)))
        : undefined;
    return seen?.kind === 'text' && seen.length > 0;
  });
  return (
    hasRest || result?.kind === 'thrown' || (result?.kind === 'int' && result.value < 0n && !output.at.includes(RESULT))
  );
}

function termOf(value: Exact, isReal: boolean): Expression {
  return isReal ? literal(Number(value.s * value.n) / Number(value.d)) : exactly(numeratorOf(value));
}

/** How a formula is judged: the parts of that which do not depend on the call. */
export class FormulaJudge {
  /** Whether the docs vouch for the regions in which the formula mostly failed. */
  private readonly isVouchedFor: boolean;
  private readonly isApproximate: boolean;
  private readonly statesRounding: boolean;
  private readonly promisesNearest: boolean;
  private readonly sentinels: readonly Exact[];

  constructor(
    callable: Callable,
    readonly formula: NumberFormula,
    readonly arithmetic: Arithmetic,
    private readonly rivals: readonly Arithmetic[],
  ) {
    const isLoose = saying([callable], 'looseArithmetic') !== undefined;
    // One field of a struct that holds more than a number and its status may be only a part of the answer.
    const { readers, makers } = formula.output;
    const isPart = readers !== undefined && !makers && !formula.statuses.some(({ of }) => of.readers);
    this.isVouchedFor = !isPart && agreement(callable, arithmetic) !== undefined && isPlainlyDocumented(callable);
    this.statesRounding = !isLoose && (formula.mode !== undefined || saying([callable], 'roundingRule') !== undefined);
    this.promisesNearest =
      !isLoose && arithmetic.meaning.name === 'value' && saying([callable], 'nearestReal', 'own') !== undefined;
    this.isApproximate = arithmetic.meaning.name !== 'nearest' && saying([callable], 'estimate', 'own') !== undefined;
    this.sentinels = formula.sentinels.map(stored);
  }

  private covers(region: string): boolean {
    const { regions, canRefuse } = this.formula;
    const { ends, outputTypes } = this.arithmetic;
    const isBounded = ends !== undefined || outputTypes[0]?.kind === 'float';
    if (regions.includes(region)) return true;
    if (region.startsWith('bits')) return canRefuse || (isBounded && this.isVouchedFor);
    return region.startsWith('signs') && this.isVouchedFor && (isBounded || region !== 'signs result');
  }

  /** Why a wrong result may be by design. Undefined if it is not to be judged at all. */
  private labelFor(expectation: Expectation, got: Exact | undefined): string | undefined {
    const { arithmetic, formula } = this;
    if (this.isApproximate) return undefined;
    const isGuarded = formula.canRefuse || formula.above !== undefined;
    if (
      !isGuarded &&
      arithmetic.isExtreme(expectation) &&
      arithmetic.meaning.gives !== 'whole' &&
      !isDated(formula.output.notation)
    ) {
      const isShort = !arithmetic.ends && formula.inputs.length > 1;
      if (isShort || !this.isVouchedFor) return isShort ? undefined : WRONG.extreme;
    }
    const isScaled = formula.factor !== '1' || arithmetic.takesReals || arithmetic.meaning.name === 'root';
    const isNear = got && expectation.step && got.sub(expectation.exact).abs().lte(expectation.step.mul(2));
    return isNear && isScaled && !this.statesRounding ? WRONG.lastPlace : WRONG.result;
  }

  /** That the output is what is expected, or where many spellings are right, that it is not what it was. */
  private claim(
    refs: readonly Ref[],
    parts: readonly (ValuePart | undefined)[],
    expected: readonly Exact[],
  ): Expression | undefined {
    const { outputTypes, meaning } = this.arithmetic;
    const [[first, second], [value]] = [refs.map(valueAt), expected];
    const { kind } = this.formula.output.notation;
    if (first && value && expected.every((each) => each.equals(value))) {
      if (meaning.gives === 'truth') return binary(first, value.equals(0) ? '==' : '!=', literal(0));
      if (meaning.gives === 'sign') return binary(first, value.equals(0) ? '==' : value.gt(0) ? '>' : '<', literal(0));
      if (kind === 'plain' && outputTypes[0]?.kind === 'int' && isWhole(value))
        return binary(first, '==', termOf(value, false));
      const isSmall = [value, ...parts].every((each) => typeof each === 'object' && bitsOf(each) < 16);
      const [top, bottom] = [exactly(numeratorOf(value)), exactly(value.d)];
      if (kind === 'fraction' && second && isSmall)
        return binary(binary(first, '*', bottom), '==', binary(second, '*', top));
    }
    const same = refs.flatMap((ref, index) => {
      const part = parts[index];
      if (typeof part === 'string') return builtin('same_text', valueAt(ref), { kind: 'text', text: part });
      return part ? binary(valueAt(ref), '==', termOf(part, outputTypes[index]?.kind === 'float')) : [];
    });
    return same.length === refs.length ? not(allOf(...same)) : undefined;
  }

  /** Adds the steps that show the output. The result tells whether the formula applied, and if it failed, how. */
  watch(call: NumericCall): (trace: Trace) => { seen: string; broken?: Omit<Check, 'step'> } | undefined {
    const { formula, arithmetic } = this;
    const statuses = formula.statuses.flatMap(({ of, ok }) =>
      call.after.partsOf(of).map((ref) => ({ ref, ok: ok === 'length' ? ratio(call.length ?? 0) : stored(ok) })),
    );
    const refs = call.after.partsOf(formula.output);
    const succeeds = allOf(...statuses.map(({ ref, ok }) => binary(valueAt(ref), '==', termOf(ok, false))));
    return (trace) => {
      const [operands, roundings] = [call.operands(trace), formula.roundings[call.mode]];
      const parts = refs.map((ref) => partAt(trace, ref));
      const got: NumberReading | undefined = readParts(formula.output.notation, parts);
      const expectation = operands && roundings && arithmetic.expect(operands, got?.step);
      if (!expectation) return undefined;
      const [regions, side] = [arithmetic.regionsOf(expectation), arithmetic.overflow(expectation, roundings)];
      const verdict = (label?: string, holds?: Expression, given = TRUE) =>
        label && holds ? { seen: '', broken: { label, given, holds } } : undefined;
      const held = { seen: expectation.exact.toFraction() };
      const isTold =
        hasRefused(call, formula.output, trace) ||
        statuses.some(({ ref, ok }) => String(partAt(trace, ref)) !== String(ok));
      const isRefused = isTold || this.sentinels.some((each) => got?.value.equals(each));
      if (expectation.operands.some(isImproper)) {
        const holds = statuses.length > 0 ? not(succeeds) : this.claim(refs, parts, []);
        return !formula.checksDates || !this.covers(regions[3])
          ? undefined
          : isRefused || !got
            ? held
            : verdict(WRONG.result, holds);
      }
      if (side) {
        const way = side === 'edge' ? undefined : formula[side];
        const end = arithmetic.ends?.[side === 'above' ? 1 : 0];
        if (!way || !end || !regions.slice(0, 3).every((each) => each.startsWith('signs') || this.covers(each)))
          return undefined;
        if (isRefused || (way === 'saturates' && got?.value.equals(end))) return held;
        const holds =
          way === 'saturates'
            ? this.claim(refs, parts, [end])
            : statuses.length > 0
              ? not(succeeds)
              : this.claim(refs, parts, []);
        return regions[2] === 'signs zero' || this.covers(regions[2]) || regions[2] === 'signs result'
          ? verdict(WRONG.result, holds)
          : undefined;
      }
      if (!regions.every((region) => this.covers(region))) return undefined;
      const expected = arithmetic.rounded(expectation, roundings);
      if (!isTold && got && !isImproper(got) && arithmetic.gives(expectation, got.value, roundings)) {
        const isOff = this.promisesNearest && formula.grid === 'real' && !expected[0]?.equals(got.value);
        return isOff ? verdict(WRONG.result, this.claim(refs, parts, []), succeeds) : held;
      }
      const isRivals = (rival: Arithmetic): boolean => {
        const other = rival.expect(expectation.operands, got?.step);
        return other !== undefined && got !== undefined && rival.gives(other, got.value, roundings);
      };
      if (this.rivals.some(isRivals)) return undefined;
      if (isRefused) {
        const isEnd = arithmetic.ends?.some((end) => !end.equals(0) && end.equals(expectation.exact));
        const isOdd = isEnd && this.isVouchedFor && regions.every((region) => formula.answers.includes(region));
        return isOdd && statuses.length > 0 ? verdict(WRONG.refusal, succeeds) : undefined;
      }
      // Parts that stand for no number are how a function with no status refuses. A text may be in a form that is not known.
      if (!got && (statuses.length === 0 || typeof parts[0] !== 'object')) return undefined;
      return verdict(this.labelFor(expectation, got?.value), this.claim(refs, parts, expected), succeeds);
    };
  }
}
