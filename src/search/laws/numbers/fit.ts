// Settles a hypothesis on harder operands: how it rounds, how it refuses, and the regions in which it holds.
import { groupBy } from '../../../program/lists.js';
import { type Exact, isNegative, isWhole, ROUNDINGS, type Rounding } from '../../../relations/numbers/exact.js';
import type { NumberFormula, NumberSlot } from '../../../relations/numbers/formula.js';
import { isImproper, type NumberReading } from '../../../relations/numbers/notations.js';
import { type Arithmetic, EITHER_WAY, type Expectation, SIZES } from '../../../relations/numbers/verdict.js';
import { agreement, roundingDescribed, roundingNamed } from '../../../relations/numbers/wording.js';
import type { CallShape, NumberSample } from './sampler.js';
import { type Hypothesis, operandsIn } from './screen.js';

export interface FitOutcome {
  readonly sample: NumberSample;
  readonly expectation: Expectation;
  readonly got: NumberReading | undefined;
  readonly regions: readonly string[];
}

export interface FittedFormula {
  readonly formula: NumberFormula;
  /** In how many cases it was right. */
  readonly score: number;
}

/** The least shares of cases. A law with a bug in it still holds in most, and one that is not meant in few. */
const SHARE = {
  region: 0.75,
  overall: 0.85,
  ordinary: 0.6,
  echo: 0.9,
  length: 0.6,
  rounding: 0.8,
  namedRounding: 0.4,
  overflow: 0.6,
  refusal: 0.6,
  status: 0.95,
};
const MOST_SUSPECTS = 4;
const LEAST = { right: 24, inRegion: 3, sentinel: 4 };

const shareOf = <T>(items: readonly T[], isSo: (item: T) => boolean): number =>
  items.filter(isSo).length / Math.max(1, items.length);
const keyOf = (value: Exact | undefined): string => value?.toFraction() ?? '';
const commonest = <T>(items: readonly T[], key: (item: T) => string): T[] =>
  [...groupBy(items, key).values()].sort((a, b) => b.length - a.length)[0] ?? [];
const isOrdinary = (region: string): boolean =>
  !/^signs (?!\+$)|^bits (?!7|15|31)|^years (?!2038)|^divisor any/.test(region);

export function outcomesOf({ arithmetic, order }: Hypothesis, samples: readonly NumberSample[]): FitOutcome[] {
  return samples.flatMap((sample) => {
    const got = sample.read(arithmetic.equation.output);
    const expectation = arithmetic.expect(operandsIn(sample, order, arithmetic.meaning), got?.step);
    return expectation ? [{ sample, expectation, got, regions: arithmetic.regionsOf(expectation) }] : [];
  });
}

export const isRight = (
  arithmetic: Arithmetic,
  { sample, expectation, got }: FitOutcome,
  roundings?: readonly Rounding[],
): boolean =>
  got !== undefined &&
  !isImproper(got) &&
  !sample.hasRefused(arithmetic.equation.output) &&
  arithmetic.gives(expectation, got.value, roundings);

/** Positive results decide, since code that is meant only for them may do anything with the others. */
function roundingsFor(
  arithmetic: Arithmetic,
  near: readonly FitOutcome[],
  named: Rounding | undefined,
): readonly Rounding[] {
  const inexact = near.filter(({ expectation: { exact, step } }) => step && !isWhole(exact.div(step)));
  const positive = inexact.filter(({ expectation }) => !expectation.operands.some(({ value }) => isNegative(value)));
  const share = (outcomes: readonly FitOutcome[], rounding: Rounding): number =>
    shareOf(outcomes, (each) => isRight(arithmetic, each, [rounding]));
  const best = (outcomes: readonly FitOutcome[], among: readonly Rounding[]): Rounding[] => {
    const shares = among.map((rounding) => share(outcomes, rounding));
    return among.filter((_, at) => shares[at] === Math.max(...shares));
  };
  if (positive.length < LEAST.inRegion) return EITHER_WAY;
  if (named && share(positive, named) >= SHARE.rounding && share(inexact, named) >= SHARE.namedRounding) return [named];
  const fitting = best(inexact, best(positive, ROUNDINGS));
  return share(positive, fitting[0] ?? 'down') >= SHARE.rounding ? fitting : EITHER_WAY;
}

/** The other integers that the call gives, if each has one value in a success. */
function statusesFor(
  { outputs }: CallShape,
  output: NumberSlot,
  right: readonly FitOutcome[],
  all: readonly FitOutcome[],
): NumberFormula['statuses'] {
  const isStatus = ({ notation, at, readers, unwrap }: NumberSlot): boolean =>
    notation.kind === 'plain' && !unwrap && (readers ? at[0] === output.at[0] : !output.at.includes(at[0] ?? 0));
  return outputs
    .filter((each) => each !== output && isStatus(each))
    .flatMap((of) => {
      const valueIn = ({ sample }: FitOutcome): string => keyOf(sample.read(of)?.value);
      if (shareOf(right, (each) => valueIn(each) === String(each.sample.length)) >= SHARE.length)
        return [{ of, ok: 'length' }];
      const usual = commonest(right, valueIn);
      const ok = usual[0] ? valueIn(usual[0]) : '';
      const tells = all.some((each) => valueIn(each) !== ok);
      return /^-?\d+$/.test(ok) && usual.length >= SHARE.status * right.length && (tells || !of.readers)
        ? [{ of, ok }]
        : [];
    });
}

/** Each kind of region is judged on cases that are ordinary in the kinds after it, if there are enough. */
function regionsWhere(
  outcomes: readonly FitOutcome[],
  holds: (outcome: FitOutcome) => boolean,
  least: number,
): string[] {
  const covered: string[] = [];
  for (const kind of [0, 1, 2, 3]) {
    const eligible = outcomes.filter(({ regions }) =>
      regions.slice(0, kind).every((region) => covered.includes(region)),
    );
    for (const [region, group] of groupBy(eligible, ({ regions }) => regions[kind] ?? '')) {
      const plain = group.filter(({ regions }) => regions.slice(kind + 1).every(isOrdinary));
      const judged = plain.length > LEAST.inRegion ? plain : group;
      // A spelling that is not understood may still give 0 or 1 by chance.
      const evidence = judged
        .filter(holds)
        .filter(({ expectation, got }) => kind > 0 || !expectation.operands[0]?.spelling || got?.value.abs().gt(1));
      if (evidence.length >= LEAST.inRegion && shareOf(judged, holds) >= least) covered.push(region);
    }
  }
  return covered;
}

/** A type with no known end, which fails at one size and never says so, may have its end anywhere in the size before. */
function belowFailures(regions: readonly string[], outcomes: readonly FitOutcome[]): string[] {
  const sizes = SIZES.map((bits) => `bits ${bits}`);
  const failing = sizes.findIndex(
    (size) => !regions.includes(size) && outcomes.some((each) => each.regions.includes(size)),
  );
  return regions.filter((region) => failing < 0 || sizes.indexOf(region) < Math.max(1, failing - 1));
}

/** Undefined unless it holds on most ordinary operands, and not just by giving one and the same result. */
export function fit(shape: CallShape, hypothesis: Hypothesis, all: readonly FitOutcome[]): FittedFormula | undefined {
  const { arithmetic } = hypothesis;
  const { equation, ends, outputTypes } = arithmetic;
  const { callable, mode } = shape;
  const role = callable.contract.roles[mode ?? -1];
  const roundings: Record<string, Rounding[]> = {};
  for (const [value, group] of groupBy(all, ({ sample }) => sample.mode)) {
    const constant = role?.kind === 'number' ? role.constants.find((each) => String(each.value) === value) : undefined;
    const named =
      mode === undefined
        ? (roundingNamed(callable.name) ?? roundingDescribed(callable))
        : roundingNamed(constant?.name ?? '');
    const near = group.filter((each) => isRight(arithmetic, each));
    const mild = group.filter(
      ({ regions, sample, got }) => got && regions.every(isOrdinary) && !sample.hasRefused(equation.output),
    );
    if (mode === undefined || shareOf(mild, (each) => near.includes(each)) >= SHARE.region)
      roundings[value] = [...roundingsFor(arithmetic, near, named)];
  }
  // A constant that does not choose the rounding chooses something else, which may show only on rare operands.
  if (
    mode !== undefined &&
    (arithmetic.meaning.gives !== 'number' || new Set(Object.values(roundings).map(String)).size < 2)
  )
    return undefined;
  const improper = all.filter(({ expectation }) => expectation.operands.some(isImproper));
  const outcomes = all.filter((each) => roundings[each.sample.mode] && !improper.includes(each));
  // Many a function keeps the sign of a difference, or is zero when that is, without being a comparison.
  if (arithmetic.isAnswer && !agreement(callable, arithmetic) && outcomes.some(({ got }) => got?.value.abs().gt(1)))
    return undefined;
  const sides = new Map(
    outcomes.map((each) => [each, arithmetic.overflow(each.expectation, roundings[each.sample.mode])]),
  );
  const fitting = outcomes.filter((each) => !sides.get(each));
  const agreeing = fitting.filter((each) => isRight(arithmetic, each, roundings[each.sample.mode]));
  if (agreeing.length < LEAST.right) return undefined;

  // A call that fails leaves its output at zero, which may happen to be right.
  const statuses = statusesFor(
    shape,
    equation.output,
    agreeing.filter(({ got }) => !got?.value.equals(0)),
    outcomes,
  );
  const isTold = ({ sample, got }: FitOutcome): boolean =>
    sample.hasRefused(equation.output) ||
    statuses.some(({ of, ok }) => keyOf(sample.read(of)?.value) !== (ok === 'length' ? String(sample.length) : ok)) ||
    (!got && statuses.length === 0);
  const right = new Set(agreeing.filter((each) => !isTold(each)));
  const others = outcomes.filter((each) => !right.has(each) && !isTold(each));
  const isSaturated = (each: FitOutcome): boolean =>
    each.got?.value.equals(ends?.[sides.get(each) === 'above' ? 1 : 0] ?? 0) === true;
  const sentinels = [
    ...groupBy(statuses.length > 0 && outcomes.some(isTold) ? [] : others, ({ got }) => keyOf(got?.value)),
  ]
    .filter(
      ([value, group]) =>
        value !== '' && new Set(group.map(({ expectation }) => keyOf(expectation.exact))).size >= LEAST.sentinel,
    )
    .filter(
      ([, group]) => group.length >= others.length / 5 && !group.every((each) => sides.get(each) && isSaturated(each)),
    )
    .filter(
      ([, group]) =>
        group.some((each) => sides.get(each) ?? (!ends && equation.grid !== 'real')) || arithmetic.isAboutDates,
    )
    .map(([value]) => value);
  // A function may refuse nothing but dates that do not exist.
  const refusals = commonest(improper, ({ got }) => keyOf(got?.value));
  const [refusal] = refusals.filter((each) => each.got && !isTold(each)).map(({ got }) => keyOf(got?.value));
  if (
    refusal &&
    refusals.length >= Math.max(LEAST.sentinel, SHARE.refusal * improper.length) &&
    !sentinels.includes(refusal) &&
    !agreeing.some(({ got }) => keyOf(got?.value) === refusal)
  )
    sentinels.push(refusal);
  const isRefused = (each: FitOutcome): boolean =>
    isTold(each) || (!right.has(each) && sentinels.includes(keyOf(each.got?.value)));
  const answered = fitting.filter((each) => !isRefused(each));
  const held = regionsWhere(answered, (each) => right.has(each), SHARE.region);
  const isKnownForm = ({ regions }: FitOutcome): boolean => held.includes(regions[0] ?? '');
  const large = outcomes.filter(
    (each) => isKnownForm(each) && (sides.get(each) ?? (!ends && arithmetic.isExtreme(each.expectation))),
  );
  const canRefuse = large.filter(isTold).length >= Math.max(LEAST.inRegion, ends ? large.length / 3 : 0);
  const regions = ends || canRefuse || outputTypes[0]?.kind === 'float' ? held : belowFailures(held, answered);

  const judged = answered.filter((each) => each.regions.every((region) => regions.includes(region)));
  const usual = commonest(judged, ({ expectation }) => keyOf(expectation.exact));
  const [telling, holds] = [judged.filter((each) => !usual.includes(each)), (each: FitOutcome) => right.has(each)];
  if (judged.length < LEAST.right || telling.length < judged.length / 20) return undefined;
  if (shareOf(judged, holds) < SHARE.overall || shareOf(telling, holds) < SHARE.region) return undefined;

  const ordinary = answered.filter((each) => isKnownForm(each) && each.regions.every(isOrdinary));
  if (ordinary.length > 0 && shareOf(ordinary, holds) < SHARE.ordinary) return undefined;
  // On some ranges, many a meaning just gives back an operand.
  const echoes = (index: number): boolean =>
    shareOf([...right], ({ got, expectation }) => got?.value.equals(expectation.operands[index]?.value ?? 0) === true) >
    SHARE.echo;
  if (
    !equation.meaning.startsWith('value') &&
    equation.meaning !== 'date in a zone' &&
    !arithmetic.isAnswer &&
    equation.inputs.some((_, index) => echoes(index))
  )
    return undefined;

  const isSigned = ends !== undefined && isNegative(ends[0]);
  const wayPast = (side: 'above' | 'below'): NumberFormula['above'] => {
    const past = large.filter((each) => sides.get(each) === side);
    // A signed type is checked at both ends or at neither, while an unsigned one may take negative numbers modulo its size.
    const pools = [past, ...(isSigned ? [large.filter((each) => sides.get(each) !== 'edge')] : [])].filter(
      ({ length }) => length >= LEAST.inRegion,
    );
    const mostly = (isSo: (each: FitOutcome) => boolean): boolean =>
      pools.some((pool, at) => shareOf(pool, isSo) >= (at > 0 ? 0.4 : SHARE.overflow));
    return mostly(isRefused) ? 'refuses' : mostly(isSaturated) ? 'saturates' : undefined;
  };
  const ways = { above: wayPast('above'), below: wayPast('below') };
  const inputYears = improper.filter((each) => regions.includes(each.regions[3] ?? ''));
  const checksDates =
    inputYears.length >= LEAST.inRegion && shareOf(inputYears, (each) => isRefused(each) || !each.got) >= SHARE.refusal;
  const isSuspect = (each: FitOutcome): boolean => {
    const side = sides.get(each);
    if (side) return side !== 'edge' && ways[side] !== undefined && !(ways[side] === 'saturates' && isSaturated(each));
    return !right.has(each);
  };
  const suspects = outcomes
    .filter((each) => isKnownForm(each) && !isRefused(each) && isSuspect(each))
    .sort((a, b) => Number(judged.includes(b)) - Number(judged.includes(a)))
    .slice(0, MOST_SUSPECTS)
    .map(({ expectation }) => expectation.operands.map(({ value }) => value.toFraction()));
  const answers = regionsWhere(fitting, (each) => !isRefused(each), SHARE.overflow);
  const formula = {
    ...equation,
    rivals: [],
    mode,
    roundings,
    statuses,
    sentinels,
    regions,
    answers,
    checksDates,
    canRefuse,
    suspects,
    ...ways,
  };
  return { formula, score: right.size };
}
