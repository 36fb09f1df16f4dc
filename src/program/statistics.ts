// What can be said of a rate from few trials.
import { sum } from './lists.js';

export interface Rate {
  readonly successes: number;
  readonly trials: number;
}

const Z_95 = 1.959_964;

/** Wilson's interval at 95%. */
export function intervalOf({ successes, trials }: Rate): readonly [number, number] {
  if (trials === 0) return [0, 1];
  const centre = successes + Z_95 ** 2 / 2;
  const spread = Z_95 * Math.sqrt((successes * (trials - successes)) / trials + Z_95 ** 2 / 4);
  const scale = trials + Z_95 ** 2;
  return [successes === 0 ? 0 : (centre - spread) / scale, successes === trials ? 1 : (centre + spread) / scale];
}

function logChoose(n: number, k: number): number {
  let sum = 0;
  for (let each = 1; each <= k; each++) sum += Math.log((n - k + each) / each);
  return sum;
}

/** Fisher's exact test, two-sided: the chance of a split no likelier than this one, if both rates are the same. */
export function fisher(a: Rate, b: Rate): number {
  const total = a.successes + b.successes;
  const chance = (own: number): number =>
    Math.exp(logChoose(a.trials, own) + logChoose(b.trials, total - own) - logChoose(a.trials + b.trials, total));
  const least = Math.max(0, total - b.trials);
  const chances = Array.from({ length: Math.min(total, a.trials) - least + 1 }, (_, index) => chance(least + index));
  return Math.min(1, sum(chances.filter((each) => each <= chance(a.successes) * (1 + 1e-9))));
}
