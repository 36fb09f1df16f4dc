// Chooses a few candidates that together keep every feature.
export interface Candidate<T, F> {
  readonly item: T;
  /** What it covers or tells apart. */
  readonly features: readonly F[];
  /** What it costs a reader. */
  readonly weight: number;
}

/** Greedy set cover: the few candidates that keep every feature, the most valuable first. */
export function reduce<C extends Candidate<unknown, unknown>>(candidates: readonly C[]): C[] {
  const covered = new Set<unknown>();
  const score = ({ features, weight }: C): number =>
    features.reduce<number>((sum, each) => sum + (covered.has(each) ? 0 : 1), 0) / weight;
  // A score only falls, so a stale one is an upper bound, and only the best needs to be worked out again.
  const queue = candidates
    .map((candidate) => ({ candidate, bound: score(candidate) }))
    .sort((a, b) => b.bound - a.bound);
  const chosen: C[] = [];
  for (let best = queue.shift(); best; best = queue.shift()) {
    const bound = score(best.candidate);
    if (bound === 0) continue;
    if (bound >= (queue[0]?.bound ?? 0)) {
      chosen.push(best.candidate);
      for (const feature of best.candidate.features) covered.add(feature);
    } else {
      const place = queue.findIndex((each) => each.bound < bound);
      queue.splice(place < 0 ? queue.length : place, 0, { candidate: best.candidate, bound });
    }
  }
  return withoutRedundant(chosen);
}

/** An early choice may be covered by the later ones together. The heaviest go first. */
function withoutRedundant<C extends Candidate<unknown, unknown>>(chosen: readonly C[]): C[] {
  const counts = new Map<unknown, number>();
  const count = ({ features }: C, change: number): void => {
    for (const feature of new Set(features)) counts.set(feature, (counts.get(feature) ?? 0) + change);
  };
  for (const candidate of chosen) count(candidate, 1);
  const dropped = new Set<C>();
  for (const candidate of chosen.toSorted((a, b) => b.weight - a.weight)) {
    if (candidate.features.some((feature) => counts.get(feature) === 1)) continue;
    dropped.add(candidate);
    count(candidate, -1);
  }
  return chosen.filter((candidate) => !dropped.has(candidate));
}

/** Gives each feature to the lightest candidate that has it. If each keeps its share, nothing is lost. */
export function shares<T, F>(candidates: readonly Candidate<T, F>[]): F[][] {
  const owners = new Map<F, Candidate<T, F>>();
  for (const candidate of candidates.toSorted((a, b) => b.weight - a.weight)) {
    for (const feature of candidate.features) owners.set(feature, candidate);
  }
  return candidates.map((candidate) => candidate.features.filter((feature) => owners.get(feature) === candidate));
}
