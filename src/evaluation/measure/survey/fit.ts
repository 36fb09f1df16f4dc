// Fits the weights of signs to stored violations, by logistic regression with a Gaussian prior.
import { groupBy, sumOf } from '../../../program/lists.js';
import type { SurveyedViolation, SurveyRun } from './records.js';
import { type LabelOf, shownIn, type Weights } from './score.js';

export interface TrainingExample {
  /** The names of its kind and its signs. */
  readonly names: readonly string[];
  readonly isReal: boolean;
  /** The violations of one cause share one count, or a fault that many functions meet would outweigh the rest. */
  readonly count: number;
}

/** How far, in log-odds, a weight may be expected to lie from its present value. The first keeps the present weights. */
const DEVIATIONS = [0.01, 0.1, 0.2, 0.35, 0.5, 1];
const ROUNDS = 200;

/** Undefined where nothing tells. What is reported of an unchanged library is false unless a reader said otherwise. */
function isReal(run: SurveyRun, violation: SurveyedViolation, labelOf: LabelOf): boolean | undefined {
  if (run.kind !== 'unchanged') return violation.fault === undefined ? undefined : true;
  const head = shownIn(run, violation.standing).find(({ group }) => group === violation.group) ?? violation;
  const label = labelOf(run.library, violation.id) ?? labelOf(run.library, head.id);
  return label === 'arguable' ? undefined : label === 'real';
}

export function examplesIn(runs: readonly SurveyRun[], labelOf: LabelOf): TrainingExample[] {
  return runs.flatMap((run) => {
    const known = run.violations.flatMap((violation) => {
      const { kind, signs, fault, group } = violation;
      const truth = isReal(run, violation, labelOf);
      if (!signs || truth === undefined) return [];
      const names = [...new Set([`kind:${kind}`, ...signs.map(({ name }) => name)])];
      return { cause: fault ?? group, names, isReal: truth };
    });
    return [...groupBy(known, ({ cause }) => cause).values()].flatMap((ofCause) =>
      ofCause.map(({ names, isReal: truth }) => ({ names, isReal: truth, count: 1 / ofCause.length })),
    );
  });
}

/** The likeliest weights, given the examples and a prior that is centred on `prior`. A sign that no example has keeps its weight. */
export function fitWeights(examples: readonly TrainingExample[], prior: Weights, deviation = 1): Weights {
  const weights = { ...prior };
  const precision = 1 / deviation ** 2;
  const errorOf = ({ names, isReal: truth, count }: TrainingExample): number =>
    count * (Number(truth) - 1 / (1 + Math.exp(-sumOf(names, (name) => weights[name] ?? 0))));
  const signs = Object.entries(prior).map(([name, centre]) => ({
    ...{ name, centre },
    having: examples.filter(({ names }) => names.includes(name)),
  }));
  for (let round = 0; round < ROUNDS; round++)
    for (const { name, centre, having } of signs) {
      const weight = weights[name] ?? centre;
      const slope = sumOf(having, errorOf) - precision * (weight - centre);
      // The logistic curve is never steeper than a quarter, so this step cannot overshoot.
      weights[name] = weight + slope / (sumOf(having, ({ count }) => count) / 4 + precision);
    }
  return weights;
}

/** For each deviation of the prior: the mean log loss on each library's examples, of weights that were fitted on the others. */
export function heldOutLosses(libraries: readonly (readonly TrainingExample[])[], prior: Weights): [number, number][] {
  const total = sumOf(libraries.flat(), ({ count }) => count);
  return DEVIATIONS.map((deviation) => {
    const loss = sumOf(libraries, (held) => {
      const weights = fitWeights(libraries.filter((each) => each !== held).flat(), prior, deviation);
      return sumOf(held, ({ names, isReal: truth, count }) => {
        const odds = sumOf(names, (name) => weights[name] ?? 0);
        return count * Math.log1p(Math.exp(truth ? -odds : odds));
      });
    });
    return [deviation, loss / total];
  });
}
