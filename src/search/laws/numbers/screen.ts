// Finds the equations that a function might obey, from a few calls on mild operands.
import { groupBy } from '../../../program/lists.js';
import { RESULT } from '../../../program/sequence.js';
import { partTypes } from '../../../relations/numbers/calls.js';
import { type Exact, isWhole, isZero, ONE, power, ratio, stored, ZERO } from '../../../relations/numbers/exact.js';
import { VALIDITY } from '../../../relations/numbers/date-meanings.js';
import type { NumberSlot } from '../../../relations/numbers/formula.js';
import type { Meaning } from '../../../relations/numbers/meanings.js';
import { isDated, isWritten } from '../../../relations/numbers/notations.js';
import { DAY_SECONDS } from '../../../relations/numbers/numerals.js';
import { Arithmetic, type Equation, MEANINGS } from '../../../relations/numbers/verdict.js';
import type { OperandSource } from './cases.js';
import { type DrawStyle, STYLES } from './draws.js';
import type { CallShape, NumberSample, NumberSampler } from './sampler.js';
import { isWritable } from './shapes.js';

export interface Hypothesis {
  readonly arithmetic: Arithmetic;
  /** For each input of the equation, its place among those of the shape. */
  readonly order: readonly number[];
  /** The share of the calls of one style in which it held. */
  readonly support: number;
}

const PER_STYLE = 10;
const LEAST = { samples: 5, share: 0.75 };
/** How far a ratio of rounded results may be from the factor behind it. */
const LEEWAY = 0.02;

const upTo = (count: number): number[] => Array.from({ length: count + 1 }, (_, at) => at);

/** The scales of fixed point, and the ratios of units of time. */
const FACTORS = [
  ...upTo(64).map((bits) => power(2, bits)),
  ...upTo(18).map((digits) => power(10, digits)),
  ...[7, 24, 60, 1440, 3600, 86_400, 604_800].flatMap((size) =>
    [0, 3, 6, 9].map((digits) => power(10, digits).mul(size)),
  ),
]
  .flatMap((factor) => [factor, factor.inverse()])
  .filter((factor) => !factor.equals(ONE))
  .map((factor) => ({ factor, size: factor.valueOf() }));

export const factorsNear = (wanted: Exact, leeway = LEEWAY): Exact[] => {
  const size = wanted.valueOf();
  return FACTORS.filter((each) => Math.abs(each.size / size - 1) <= leeway).map(({ factor }) => factor);
};

const arrangements = (items: readonly number[], count: number): number[][] =>
  count === 0
    ? [[]]
    : items.flatMap((item) =>
        arrangements(
          items.filter((each) => each !== item),
          count - 1,
        ).map((rest) => [item, ...rest]),
      );

/** The orders in which a meaning could take the inputs. One that is left out must be an object that the call may fill. */
function ordersFor({ inputs, callable }: CallShape, { operands }: Meaning, count: number): number[][] {
  const kindOf = ({ notation }: NumberSlot): string =>
    isDated(notation) ? 'date' : notation.kind === 'list' ? 'list' : '';
  const isSpare = ({ readers, at }: NumberSlot): boolean => readers !== undefined && isWritable(callable, at[0] ?? 0);
  const all = [...inputs.keys()];
  return (count > inputs.length ? [] : arrangements(all, count)).filter((order) =>
    inputs.every((input, index) => {
      const kind = operands[order.indexOf(index)];
      return order.includes(index)
        ? kindOf(input) === (kind === 'date' || kind === 'list' ? kind : '')
        : isSpare(input);
    }),
  );
}

/** What the last part of an output counts, if that is fixed. */
function naturalGrid({ notation: { kind, per = '1' } }: NumberSlot, parts: number): string | undefined {
  if (kind === 'split') return stored(per).inverse().toFraction();
  if (kind === 'instant' || (kind === 'date' && parts > 3)) return stored(per).mul(DAY_SECONDS).inverse().toFraction();
  return ['plain', 'date', 'week', 'ordinal'].includes(kind) ? '1' : undefined;
}

interface Pair {
  readonly sample: NumberSample;
  readonly meant: Exact;
  readonly got: Exact;
}

/** Each factor and offset by which the results might follow from the meaning. */
function scalesFor(meaning: Meaning, output: NumberSlot, pairs: readonly Pair[]): { factor: Exact; offset: Exact }[] {
  const sorted = pairs.toSorted((a, b) => a.meant.compare(b.meant));
  const [low, high] = [sorted[0], sorted.at(-1)];
  const unscaled = { factor: ONE, offset: ZERO };
  if (meaning === VALIDITY) return [unscaled];
  if (!low || !high || low.meant.equals(high.meant)) return [];
  if (meaning.gives === 'date' && !isDated(output.notation)) {
    const slope = high.got.sub(low.got).div(high.meant.sub(low.meant));
    return [ONE, ...factorsNear(slope)].map((factor) => ({
      factor,
      offset: high.got.sub(high.meant.mul(factor)).ceil(),
    }));
  }
  const far = high.meant.abs().gt(low.meant.abs()) ? high : low;
  const isScalable = meaning.gives === 'number' && meaning.operands[0] !== 'list';
  return [
    unscaled,
    ...(isScalable ? factorsNear(far.got.div(far.meant)) : []).map((factor) => ({ factor, offset: ZERO })),
  ];
}

function gridsFor(
  meaning: Meaning,
  output: NumberSlot,
  isReal: boolean,
  parts: number,
  pairs: readonly Pair[],
): string[] {
  if (isReal) return ['real'];
  if (meaning.gives !== 'number' && meaning.gives !== 'date') return ['none'];
  const [natural, common] = [naturalGrid(output, parts), pairs.reduce((divisor, { got }) => divisor.gcd(got), ZERO)];
  const isRound =
    meaning.gives === 'number' && !isZero(common) && (common.equals(ONE) || factorsNear(common, 0).length > 0);
  const shown = isWritten(output.notation) || output.notation.kind === 'decimal' ? ['shown'] : [];
  return [
    ...new Set([
      natural ?? 'none',
      ...(isRound && (!natural || meaning.name === 'value') ? [common.toFraction()] : []),
      ...shown,
    ]),
  ];
}

/** Whether the equation says only that a value stays as it is. */
function isIdle(
  { equation: { meaning, inputs, output, source, factor, grid }, inputTypes, outputTypes }: Arithmetic,
  parts: number,
): boolean {
  const isSame =
    JSON.stringify([inputs[0]?.notation, inputs[0]?.readers, inputTypes[0]?.map(({ spelling }) => spelling)]) ===
    JSON.stringify([output.notation, output.readers, outputTypes.map(({ spelling }) => spelling)]);
  const isCopy =
    meaning.startsWith('value') &&
    factor === '1' &&
    ['none', 'shown', 'real', naturalGrid(output, parts)].includes(grid);
  return isCopy && (isSame || (!source && inputs[0]?.at[0] === output.at[0]));
}

class Screening {
  readonly found = new Map<string, Hypothesis>();

  constructor(
    private readonly sampler: NumberSampler,
    private readonly shape: CallShape,
  ) {}

  private test(equation: Equation, order: readonly number[], pairs: readonly Pair[]): void {
    const { callable, outputs } = this.shape;
    const key = [
      equation.meaning,
      order,
      outputs.indexOf(equation.output),
      equation.factor,
      equation.offset,
      equation.grid,
    ].join(' ');
    const arithmetic = this.found.has(key)
      ? undefined
      : Arithmetic.of(this.sampler.learning.oracles.strict, callable, equation);
    if (!arithmetic || isIdle(arithmetic, arithmetic.outputTypes.length)) return;
    // What is worked out in floating point alone is inexact by nature.
    if (equation.grid === 'real' && arithmetic.takesReals && arithmetic.meaning.operands[0] !== 'list') return;
    const right: Exact[] = [];
    let wrong = 0;
    for (const { sample, got } of pairs) {
      const expectation = arithmetic.expect(
        operandsIn(sample, order, arithmetic.meaning),
        sample.read(equation.output)?.step,
      );
      if (!expectation || arithmetic.overflow(expectation)) continue;
      if (arithmetic.gives(expectation, got)) right.push(arithmetic.isAnswer ? expectation.exact : got);
      else if (++wrong > (1 - LEAST.share) * pairs.length) return;
    }
    // Only improper dates are invalid, and mild operands have none.
    const kinds = arithmetic.meaning === VALIDITY ? 2 : new Set(right.map(String)).size;
    if (
      right.length >= Math.max(LEAST.samples, LEAST.share * (right.length + wrong)) &&
      kinds >= (arithmetic.meaning.gives === 'number' ? 3 : 2)
    )
      this.found.set(key, { arithmetic, order, support: Math.min(1, right.length / PER_STYLE) });
  }

  private tryOrder(
    meaning: Meaning,
    order: readonly number[],
    outputs: readonly NumberSlot[],
    samples: readonly NumberSample[],
  ): void {
    const { strict } = this.sampler.learning.oracles;
    const { callable, source } = this.shape;
    const inputs = order.flatMap((index) => this.shape.inputs[index] ?? []);
    const [type] =
      inputs[0] && !inputs[0].readers ? partTypes(strict, strict.get(source ?? callable.name), inputs[0]) : [];
    const meant = samples.map((sample) =>
      meaning.of(
        operandsIn(sample, order, meaning).map(({ value }) => value),
        type?.kind === 'int' ? 8 * type.bytes : 0,
      ),
    );
    const isRounded = order.length > meaning.operands.length;
    for (const output of outputs) {
      const types = partTypes(strict, callable, output);
      const isReal = types[0]?.kind === 'float';
      const isPlainInt = output.notation.kind === 'plain' && !isReal;
      // Beside another output, a truth is a status.
      const isAnswer =
        output.at.includes(RESULT) &&
        !output.readers &&
        this.shape.outputs.every((each) => each === output || !outputs.includes(each));
      if ((meaning.gives === 'truth' || meaning.gives === 'sign') && !isAnswer) continue;
      if (
        isDated(output.notation)
          ? meaning.gives !== 'date'
          : ['sign', 'truth', 'date'].includes(meaning.gives) && !isPlainInt
      )
        continue;

      const pairs = samples.flatMap((sample, at) => {
        const [value, got] = [meant[at], sample.hasRefused(output) ? undefined : sample.read(output)?.value];
        return value && got ? [{ sample, meant: value, got }] : [];
      });
      if (pairs.length < LEAST.samples || (meaning.name === 'nearest' && output.notation.kind !== 'fraction')) continue;
      const grids = isRounded
        ? isReal
          ? []
          : ['step', 'places']
        : gridsFor(meaning, output, isReal, types.length, pairs);
      for (const { factor, offset } of scalesFor(meaning, output, pairs))
        for (const grid of grids.filter((each) =>
          each === 'step' ? factor.equals(ONE) : each !== 'places' || !isPlainInt,
        ))
          this.test(
            {
              meaning: meaning.name,
              inputs,
              source,
              output,
              grid,
              factor: factor.toFraction(),
              offset: offset.toFraction(),
            },
            order,
            pairs,
          );
    }
  }

  tryAll(samples: readonly NumberSample[]): void {
    const varies = (output: NumberSlot): boolean =>
      new Set(samples.flatMap((sample) => sample.read(output)?.value.toFraction() ?? [])).size > 1;
    // The other fields of a number are statuses at most.
    const isSpare = (field: NumberSlot): boolean =>
      field.readers !== undefined &&
      this.shape.outputs.some((each) => each.makers && each !== field && each.at[0] === field.at[0]);
    const isUntouched = (output: NumberSlot): boolean => {
      const own = this.shape.inputs.findIndex(({ at, readers }) => readers && at[0] === output.at[0]);
      return own >= 0 && samples.every((sample) => sample.read(output)?.value.equals(sample.operands[own]?.value ?? 0));
    };
    const outputs = this.shape.outputs.filter((each) => varies(each) && !isSpare(each) && !isUntouched(each));
    if (outputs.length === 0)
      for (const order of ordersFor(this.shape, VALIDITY, 1))
        this.tryOrder(VALIDITY, order, this.shape.outputs, samples);
    for (const meaning of outputs.length > 0 ? MEANINGS : []) {
      const { length } = meaning.operands;
      // What is only kept and given back can be no more than its value, or a figure of the list.
      if (this.shape.source && meaning.name !== 'value' && meaning.operands[0] !== 'list') continue;
      // The length of a text, and much else, follows from the number that it spells.
      const isText = this.shape.inputs.some(({ notation, readers }) => !readers && isWritten(notation));
      if (isText && length === 1 && !meaning.name.startsWith('value')) continue;
      for (const count of ['value', 'product', 'quotient', 'root'].includes(meaning.name)
        ? [length, length + 1]
        : [length])
        for (const order of ordersFor(this.shape, meaning, count)) this.tryOrder(meaning, order, outputs, samples);
    }
  }
}

export const operandsIn = (
  { operands }: NumberSample,
  order: readonly number[],
  meaning: Meaning,
): NumberSample['operands'] =>
  meaning.operands[0] === 'list' ? operands : order.flatMap((index) => operands[index] ?? []);

function stylesFor({ inputs, source }: CallShape): readonly DrawStyle[] {
  const plain = inputs.filter(({ notation, readers }) => notation.kind === 'plain' && !readers);
  // A reader of dates may refuse a time of day, and one of timestamps a date alone.
  if (inputs.some(({ notation }) => notation.kind === 'iso')) return ['small', 'months'];
  if (source !== undefined || inputs.every(({ notation }) => isDated(notation) || notation.kind === 'list'))
    return ['small'];
  if (plain.length === inputs.length) return inputs.length > 1 ? STYLES : ['small', 'wide', 'months'];
  return inputs.length > 1 ? ['small', 'wide', 'mixed'] : ['small', 'wide'];
}

/** In the order of the vocabulary, and for one meaning the strictest first. */
export async function screen(sampler: NumberSampler, shape: CallShape): Promise<Hypothesis[]> {
  const { draws } = sampler;
  const sourceOf =
    (style: DrawStyle, turn: number): OperandSource =>
    (ports) => {
      if (shape.inputs[0]?.notation.kind === 'list') return draws.list(ports[0]?.types[0], true);
      const values = ports.map((port, index) => draws.mild(style, index, port));
      const twin = ports.findLastIndex(({ notation }) => isDated(notation) === isDated(ports[0]?.notation ?? notation));
      // Equality shows only on equal operands.
      return turn % 5 === 4 && style === 'small' ? values.with(twin, values[0] ?? ratio(1)) : values;
    };
  const each = shape.inputs.some(({ notation }) => notation.kind === 'iso') ? 3 * PER_STYLE : PER_STYLE;
  const sources = stylesFor(shape).flatMap((style) => Array.from({ length: each }, (_, turn) => sourceOf(style, turn)));
  const samples = await sampler.sample(shape, sources, 2);
  const screening = new Screening(sampler, shape);
  for (const group of groupBy(samples, ({ index }) => Math.floor(index / each)).values()) {
    // Which value of a status means success is not known yet, so the calls with each are tried apart.
    const parts = [...groupBy(group, ({ status }) => status).values()].filter(
      ({ length }) => length >= LEAST.samples && length < group.length,
    );
    for (const part of [group, ...parts]) screening.tryAll(part);
  }
  const rank = ({ arithmetic: { meaning, equation } }: Hypothesis): number =>
    4 * MEANINGS.indexOf(meaning) +
    (equation.grid === 'shown' ? 2 : Number(/^\d/.test(equation.grid) && !isWhole(stored(equation.grid))));
  return [...screening.found.values()].sort((a, b) => rank(a) - rank(b));
}
