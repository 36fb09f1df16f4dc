// Directed fuzzing: an aim steers the search toward some of the library's code, its targets.
import { edgeOf } from '../../program/observation.js';

/** How near an edge is to a target: in one of its callers, in its function, or at one of its lines. */
export const NEARNESS = { caller: 1, function: 2, line: 3 } as const;

export interface Aim {
  /** By edge: one of NEARNESS, or 0. */
  readonly nearness: Uint8Array;
  /** By edge: the number of the target that holds it, counted from 1, or 0. */
  readonly regions: Uint16Array;
  /** The API's functions to call most. */
  readonly favourites: readonly string[];
  /** All of the API's functions that are known to lead to a target. */
  readonly entries: readonly string[];
}

/** By nearness: the share of mutations that start from sequences which come so near. */
const SHARES = [0.15, 0.15, 0.25, 0.45];

export function nearnessOf({ nearness }: Aim, features: Iterable<number>): number {
  let most = 0;
  for (const feature of features) most = Math.max(most, nearness[edgeOf(feature)] ?? 0);
  return most;
}

/** The numbers of the targets that a run went through. */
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
