// The ways to derive a sequence from the corpus. Which pays depends on the library and on the moment, so each gets a
// share by its recent yield.
import { sum } from '../program/lists.js';

/**
 * - mutation: changes the calls or arguments of a kept sequence
 * - text: changes one of its strings
 * - script: gives one of its calls statements from the project's files
 * - sketch: follows one of the project's tests
 * - comparison: gives it a value that the library looked for
 */
export const STRATEGIES = ['mutation', 'text', 'script', 'sketch', 'comparison'] as const;
export type Strategy = (typeof STRATEGIES)[number];

/** By strategy. Cost is in executed edges, with an allowance for each sequence. */
export type Yields = Record<Strategy, { gain: number; cost: number }>;

/** The share that each keeps however little it yields. */
const LEAST: Readonly<Record<Strategy, number>> = {
  mutation: 0.3,
  text: 0.08,
  script: 0.03,
  sketch: 0.02,
  comparison: 0.04,
};
/** The edges that take about as long to run as the fixed work of any sequence. */
export const BASE_COST = 10_000;
/** The weight that earlier yields keep with each new slice. */
const DECAY = 0.8;

export const noYields = (): Yields =>
  Object.fromEntries(STRATEGIES.map((name) => [name, { gain: 0, cost: 0 }])) as Yields;

export function addYields(total: Yields, latest: Yields): void {
  for (const name of STRATEGIES)
    total[name] = {
      gain: total[name].gain * DECAY + latest[name].gain,
      cost: total[name].cost * DECAY + latest[name].cost,
    };
}

/** In the order of STRATEGIES. They need not add up to one. */
export function sharesOf(yields: Yields): number[] {
  const rates = STRATEGIES.map((name) => (yields[name].cost > 0 ? yields[name].gain / yields[name].cost : 0));
  const total = sum(rates);
  return STRATEGIES.map((name, index) => LEAST[name] + (total > 0 ? (0.6 * (rates[index] ?? 0)) / total : 0.1));
}
