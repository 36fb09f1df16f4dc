// LISA's API n-gram energy and its adaptive condensed normalised energy (ACNE), equations 1 to 5 of the paper.
import { sum } from './lists.js';

export interface EnergySettings {
  readonly ngram: number;
  readonly epsilon: number;
  readonly leastAlpha: number;
}

/** Each window of `n` calls as one number, whose digits in base `functions` are the calls. */
export function gramsOf(trace: readonly number[], n: number, functions: number): number[] {
  const grams: number[] = [];
  for (let start = 0; start + n <= trace.length; start++) {
    let gram = 0;
    for (let index = start; index < start + n; index++) gram = gram * functions + (trace[index] ?? 0);
    grams.push(gram);
  }
  return grams;
}

/** Equation 1: every function starts at 1, and gains 1 from each new n-gram that holds it. */
export class Energy {
  readonly values: number[];
  private readonly seen = new Set<number>();

  constructor(
    functions: number,
    private readonly n: number,
  ) {
    this.values = Array.from({ length: functions }, () => 1);
  }

  record(grams: Iterable<number>): void {
    const base = this.values.length;
    for (const gram of grams) {
      // A Set holds at most 2^24 members.
      if (this.seen.has(gram) || this.seen.size >= 2 ** 22) continue;
      this.seen.add(gram);
      const members = Array.from({ length: this.n }, (_, digit) => Math.floor(gram / base ** digit) % base);
      for (const member of new Set(members)) this.values[member] = (this.values[member] ?? 0) + 1;
    }
  }
}

/** Equations 2 to 5: the chance of sampling each function. */
export function acne(energies: readonly number[], { epsilon, leastAlpha }: Omit<EnergySettings, 'ngram'>): number[] {
  const [least, most] = [Math.min(...energies), Math.max(...energies)];
  if (least === most) return energies.map(() => 1 / energies.length);
  const normalised = energies.map((energy) => epsilon + ((1 - epsilon) * (energy - least)) / (most - least));
  const mean = sum(normalised) / normalised.length;
  const deviation = Math.sqrt(sum(normalised.map((value) => (value - mean) ** 2)) / normalised.length);
  const alpha = leastAlpha + (1 - leastAlpha) * Math.exp(-deviation / mean);
  const condensed = normalised.map((value) => value ** alpha);
  const total = sum(condensed);
  return condensed.map((value) => value / total);
}
