// The seeded random source. The same seed and the same order of draws give the same suite.
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

export class Random {
  private readonly generator;

  /** Each `stream` of a seed is independent of the others. */
  constructor(seed: number, stream = 0) {
    this.generator = xoroshiro128plus(seed ^ Math.imul(stream, 0x9e37_79b1));
    // Neighbouring seeds start alike.
    this.generator.jump();
  }

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    return (this.generator.next() >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(items: readonly [T, ...T[]]): T;
  pick<T>(items: readonly T[]): T | undefined;
  pick<T>(items: readonly T[]): T | undefined {
    return items[this.below(items.length)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    return items
      .map((item) => ({ item, rank: this.fraction() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  }

  /** An index, given the running totals of the weights. */
  weighted(totals: readonly number[]): number {
    const target = this.fraction() * (totals.at(-1) ?? 0);
    let [low, high] = [0, totals.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((totals[middle] ?? 0) <= target) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export function runningTotals(weights: readonly number[]): number[] {
  let total = 0;
  return weights.map((weight) => {
    total += weight;
    return total;
  });
}
