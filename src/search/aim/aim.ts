// Steers a search toward some of the library's code.
import { edgeOf } from '../../program/observation.js';

export const NEARNESS = { caller: 1, function: 2, line: 3 } as const;

/** Plain data. */
export interface Aim {
  /** By edge: one of NEARNESS, or 0. */
  readonly nearness: Uint8Array;
  /** By edge: the target that it is in, from 1, or 0. */
  readonly regions: Uint16Array;
  /** The API's functions to call most. */
  readonly favourites: readonly string[];
  /** All that are known to lead to a target. */
  readonly entries: readonly string[];
}

/** By nearness: the share of mutations that start from sequences which come so near. */
const SHARES = [0.15, 0.15, 0.25, 0.45];

export function nearnessOf({ nearness }: Aim, features: Iterable<number>): number {
  let most = 0;
  for (const feature of features) most = Math.max(most, nearness[edgeOf(feature)] ?? 0);
  return most;
}

export function regionsOf({ regions }: Aim, features: readonly number[]): number[] {
  return [...new Set(features.map((feature) => regions[edgeOf(feature)] ?? 0))].filter((region) => region > 0);
}

/** Scales the weights so that each nearness gets its share, however few sequences have it. */
export function steered(weights: readonly number[], nearness: readonly number[]): number[] {
  const totals = SHARES.map((_, level) =>
    weights.reduce((sum, weight, index) => sum + (nearness[index] === level ? weight : 0), 0),
  );
  return weights.map(
    (weight, index) => (weight * (SHARES[nearness[index] ?? 0] ?? 0)) / (totals[nearness[index] ?? 0] || 1),
  );
}
