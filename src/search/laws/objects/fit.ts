// Fits formulas to the figures that were read around calls, as Daikon does.
import { saying } from '../../../contracts/docs/phrases.js';
import type { Callable } from '../../../program/api-spec.js';
import { firstOfEach, sumOf } from '../../../program/lists.js';
import { type FigureTerm, figuresOf } from '../../../relations/figures.js';
import { type Formula, observersIn, termsOf } from '../../../relations/kinds/invariant.js';
import type { LawCandidate } from '../../../relations/relation.js';
import { need } from '../../../relations/relation-test.js';
import type { ApiTraits } from '../../../relations/traits.js';
import type { CallSurvey, FigureSample } from './survey.js';

const LEAST_SAMPLES = 6;
/** A formula with a bug in it still holds in this share of the samples. */
const LEAST_SHARE = 0.95;
/** An equality is no chance if each of its terms takes this many values. */
const LEAST_VALUES = 3;
/** A bound is a limit if the figure is past half of it this often. */
const LEAST_NEAR = 5;
/** A sample that is past a bound counts so many times more than one that is near it. */
const MISS = 3;
const LARGEST = 2n ** 31n;

const before = (term: FigureTerm): FigureTerm => ('figure' in term ? { of: 'before', figure: term.figure } : term);

interface FormulaFit {
  readonly holds: boolean;
  /** In how many samples both sides were equal. */
  readonly ties: number;
  /** In how many it was false. */
  readonly misses: number;
  readonly count: number;
  /** For each sample, the values of the terms. */
  readonly rows: readonly (readonly bigint[])[];
}

function fitOf(formula: Formula, samples: readonly FigureSample[]): FormulaFit {
  const { left, operator, flag } = formula;
  const keys = termsOf(formula).map((term) => JSON.stringify(term));
  const rows = samples
    .map((sample) => keys.flatMap((key) => sample.get(key) ?? []))
    .filter((row) => row.length === keys.length && row.every((value) => value < LARGEST && value > -LARGEST));
  const start = flag ? 1 : 0;
  const gaps = rows.map((row) =>
    row.slice(start).reduce((gap, value, at) => (at < left.length ? gap + value : gap - value), 0n),
  );
  const held = gaps.filter((gap, index) => {
    const isTrue = { '==': gap === 0n, '<=': gap <= 0n, '<': gap < 0n, '!=': gap !== 0n }[operator];
    return isTrue === (!flag || rows[index]?.[0] !== 0n);
  });
  const holds = rows.length >= LEAST_SAMPLES && held.length >= LEAST_SHARE * rows.length;
  return {
    holds,
    misses: rows.length - held.length,
    ties: gaps.filter((gap) => gap === 0n).length,
    count: rows.length,
    rows,
  };
}

const varies = (
  { rows }: FormulaFit,
  value: (row: readonly bigint[]) => bigint | undefined,
  least = LEAST_VALUES,
): boolean => new Set(rows.map(value)).size >= least;
const allVary = (fit: FormulaFit): boolean => (fit.rows[0] ?? []).every((_, at) => varies(fit, (row) => row[at]));

/** What holds between the figures of an object after any call. */
function stateFormulas(traits: ApiTraits, figures: readonly FigureTerm[], samples: readonly FigureSample[]): Formula[] {
  const names = new Set(
    samples.flatMap((sample) => [...sample.keys()].flatMap((key) => /"name":"(\w+)"/.exec(key)?.[1] ?? [])),
  );
  const settings = [...names].map((name): FigureTerm => ({ of: 'setting', name }));
  const isExact = (formula: Formula): boolean => {
    const fit = fitOf(formula, samples);
    return fit.holds && allVary(fit);
  };
  const pairs = figures.flatMap((a, index) => figures.slice(index + 1).map((b) => [a, b] as const));
  const equal = pairs.map(([a, b]): Formula => ({ left: [a], operator: '==', right: [b] })).filter(isExact);
  const distinct = figures.filter((each) => !equal.some(({ right }) => right.includes(each)));
  const sums = pairs
    .filter((pair) => pair.every((each) => distinct.includes(each)))
    .flatMap((left) =>
      [...distinct, ...settings]
        .filter((each) => !left.includes(each))
        .map((total): Formula => ({ left, operator: '==', right: [total] })),
    )
    .filter(isExact);
  const observerOf = (term: FigureTerm): Callable | undefined =>
    'figure' in term ? traits.spec.get(term.figure[0]) : undefined;
  const isFlag = (term: FigureTerm): boolean =>
    samples.every((sample) => [undefined, 0n, 1n].includes(sample.get(JSON.stringify(term))));
  const counts = distinct.filter((each) => !isFlag(each));
  const limits = [...settings, ...counts.filter((each) => traits.does(need(observerOf(each)), 'limit'))];
  const bounded = limits
    .flatMap((limit) => counts.map((each): Formula => ({ left: [each], operator: '<=', right: [limit] })))
    .map((formula) => ({ formula, ...fitOf(formula, samples) }))
    .filter((fit) => fit.holds && fit.ties < fit.count * LEAST_SHARE && allVary(fit))
    .map((fit) => ({
      ...fit,
      near: fit.rows.filter(([value = 0n, limit = 0n]) => 2n * value > limit && value > 1n).length,
    }))
    .filter(({ near }) => near >= LEAST_NEAR)
    .sort((a, b) => b.near - MISS * b.misses - (a.near - MISS * a.misses))
    .map(({ formula }) => formula);
  // A limit is meant for the figure that comes nearest to it, and bounds the others by chance.
  const bounds = firstOfEach(
    firstOfEach(bounded, ({ left }) => JSON.stringify(left)),
    ({ right }) => JSON.stringify(right),
  );
  const flags = figures.filter(isFlag).flatMap((flag) =>
    counts
      .flatMap((count) =>
        [[], ...limits.filter((each) => each !== count).map((each) => [each])].map(
          (right): Formula => ({ flag, left: [count], operator: '==', right }),
        ),
      )
      .map((formula) => ({ formula, ...fitOf(formula, samples) }))
      .filter((fit) => fit.holds && Math.min(fit.ties, fit.count - fit.ties) > fit.count * (1 - LEAST_SHARE))
      .slice(0, 1)
      .map(({ formula }) => formula),
  );
  const checks = figures
    .filter((each) => traits.does(need(observerOf(each)), 'checksItself') && isFlag(each))
    .flatMap((each) => (['!=', '=='] as const).map((operator): Formula => ({ left: [each], operator, right: [] })))
    .filter((formula) => fitOf(formula, samples).holds);
  return [...checks, ...bounds, ...sums, ...flags, ...equal];
}

/** What ties the figures after one function to those before it, to its inputs and to its result. */
function stepFormulas(traits: ApiTraits, figures: readonly FigureTerm[], { callable, samples }: CallSurvey): Formula[] {
  const { inputs, outputs } = traits.dataflow(callable);
  const values = [
    ...outputs.map((_, index): FigureTerm => ({ of: 'output', index })),
    ...inputs.map((_, index): FigureTerm => ({ of: 'input', index })),
  ];
  const changeOf = (figure: FigureTerm): FormulaFit =>
    fitOf({ left: [figure], operator: '==', right: [before(figure)] }, samples);
  const moving = figures.filter((each) => varies(changeOf(each), ([after = 0n, earlier = 0n]) => after - earlier));
  // A call that had nothing to do fits every formula, so only the others count.
  const hasMoved = (sample: FigureSample, term: FigureTerm): boolean =>
    sample.get(JSON.stringify(term)) !== ('figure' in term ? sample.get(JSON.stringify(before(term))) : 0n);
  const holding = (formulas: readonly Formula[]): Formula[] =>
    formulas.filter((formula) => {
      const active = samples.filter((sample) => termsOf(formula).some((term) => hasMoved(sample, term)));
      return fitOf(formula, formula.operator === '==' ? active : samples).holds;
    });
  const steps = moving.flatMap((figure) =>
    values.flatMap((value): Formula[] => [
      { left: [figure], operator: '==', right: [before(figure), value] },
      { left: [figure, value], operator: '==', right: [before(figure)] },
      { left: [figure], operator: '==', right: [value] },
    ]),
  );
  const balances = moving.flatMap((a, index) =>
    moving.slice(index + 1).map((b): Formula => ({ left: [a, b], operator: '==', right: [before(a), before(b)] })),
  );
  const rises = figures
    .filter((each) => 'figure' in each && saying([traits.spec.get(each.figure[0])], 'everGreater', 'own'))
    .map((figure): Formula => ({ left: [before(figure)], operator: '<', right: [figure] }));
  // Of the figures that follow one value, the plainest is meant to. The others are equal to it in simple states.
  const size = traits.size(traits.typeOf(callable));
  const wordiness = (formula: Formula): number =>
    sumOf(observersIn(formula), (name) => (name === size?.name ? 0 : traits.words(traits.spec.get(name)).length));
  const plainest = firstOfEach(
    holding(steps).sort((a, b) => wordiness(a) - wordiness(b)),
    (formula) =>
      JSON.stringify([formula.left, formula.right].map((terms) => terms.filter((term) => !('figure' in term)))),
  );
  return [...plainest, ...holding([...balances, ...rises])];
}

const afterTerms = (traits: ApiTraits, callable: Callable): FigureTerm[] =>
  figuresOf(traits, callable).map((figure) => ({ of: 'after', figure }));

/** The formulas that fit, each as a candidate for the functions that can break it. */
export function fittedFormulas(traits: ApiTraits, surveys: readonly CallSurvey[]): LawCandidate[] {
  const isKeyless = (term: FigureTerm): boolean =>
    'figure' in term && traits.dataflow(traits.spec.get(term.figure[0])).inputs.length === 0;
  const keyless = surveys[0] ? afterTerms(traits, surveys[0].callable).filter(isKeyless) : [];
  const states = stateFormulas(
    traits,
    keyless,
    surveys.flatMap(({ samples }) => samples),
  );
  return surveys.flatMap((survey) => {
    const { callable, changed } = survey;
    const mayBreak = (formula: Formula): boolean => {
      const [term] = formula.left;
      if (formula.right.length === 0 && !formula.flag) return changed.length > 0;
      if (!observersIn(formula).some((name) => changed.includes(name))) return false;
      if (formula.operator !== '<=' || !term || traits.does(callable, 'configures', 'limit')) return true;
      const { rows } = fitOf({ left: [term], operator: '==', right: [before(term)] }, survey.samples);
      return rows.some(([after = 0n, earlier = 0n]) => after > earlier);
    };
    const own = states.filter(mayBreak);
    return [...stepFormulas(traits, afterTerms(traits, callable), survey), ...own].map((formula) => ({
      members: [callable, ...observersIn(formula).map((name) => traits.spec.get(name))],
      variant: JSON.stringify(formula),
    }));
  });
}

/**
 * The observers that show how an object is stored, as a capacity does: a figure that never falls while there is
 * anything in the object, and that no function raises more than now and then.
 */
export function incidentalFigures(traits: ApiTraits, surveys: readonly CallSurvey[]): string[] {
  const terms = surveys[0] ? afterTerms(traits, surveys[0].callable) : [];
  return terms.flatMap((term) => {
    const moves = surveys
      .filter(
        ({ callable }) => traits.dataflow(callable).inputs.length > 0 || traits.dataflow(callable).outputs.length > 0,
      )
      .map(({ samples }) => fitOf({ left: [term], operator: '==', right: [before(term)] }, samples).rows)
      .map((rows) => ({
        count: rows.length,
        rises: rows.filter(([after = 0n, earlier = 0n]) => after > earlier + 1n).length,
        others: rows.filter(([after = 0n, earlier = 0n]) => after < earlier || after === earlier + 1n).length,
      }));
    const isIncidental =
      moves.some(({ rises }) => rises > 0) &&
      moves.every(({ count, rises, others }) => others === 0 && rises <= count / 2);
    return isIncidental && 'figure' in term ? [term.figure[0]] : [];
  });
}
