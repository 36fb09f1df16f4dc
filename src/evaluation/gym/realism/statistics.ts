// How well a judge tells injected patches from historical ones.
import type { Random } from '../../../program/random.js';
import { sumOf } from '../../../program/lists.js';

/** A judge's chance, from 0 to 1, that a patch is the injected one. For a pair, that is the first patch. */
export interface Judgment {
  readonly chance: number;
  readonly isInjected: boolean;
}

interface BootstrapEstimate {
  readonly value: number;
  /** At 95%. */
  readonly interval: readonly [number, number];
  /** Two one-sided tests at 5%: whether the 90% interval lies within 0.45 and 0.55. */
  readonly isEquivalent: boolean;
}

export interface Discrimination {
  readonly clusters: number;
  readonly judgments: number;
  readonly accuracy: BootstrapEstimate;
  readonly auc: BootstrapEstimate;
}

const RESAMPLES = 2000;
const BOUNDS = [0.45, 0.55] as const;

/** An even chance counts as half right. */
function accuracyOf(judgments: readonly Judgment[]): number {
  const credit = ({ chance, isInjected }: Judgment): number =>
    chance === 0.5 ? 0.5 : Number(chance > 0.5 === isInjected);
  return sumOf(judgments, credit) / judgments.length;
}

/** The chance that an injected one is rated above a historical one, with ties as half. */
export function aucOf(judgments: readonly Judgment[]): number {
  const counts = new Map<number, { injected: number; real: number }>();
  for (const { chance, isInjected } of judgments) {
    const count = counts.get(chance) ?? { injected: 0, real: 0 };
    count[isInjected ? 'injected' : 'real']++;
    counts.set(chance, count);
  }
  let [below, wins] = [0, 0];
  for (const [, { injected, real }] of [...counts].sort(([a], [b]) => a - b)) {
    wins += injected * (below + real / 2);
    below += real;
  }
  return wins / (below * (judgments.length - below));
}

/** The judgments of one pair of patches are not independent, so whole clusters are resampled. Each has an injected and a real patch. */
export function discriminationOf(
  clusters: readonly (readonly Judgment[])[],
  random: Random,
  resamples = RESAMPLES,
): Discrimination {
  const samples = Array.from({ length: resamples }, () => {
    const sample: Judgment[] = [];
    for (let left = clusters.length; left > 0; left--) sample.push(...(random.pick(clusters) ?? []));
    return sample;
  });
  const estimate = (measure: typeof aucOf): BootstrapEstimate => {
    const values = samples.map(measure).sort((a, b) => a - b);
    const at = (share: number): number => values[Math.round(share * (resamples - 1))] ?? Number.NaN;
    return {
      value: measure(clusters.flat()),
      interval: [at(0.025), at(0.975)],
      isEquivalent: at(0.05) >= BOUNDS[0] && at(0.95) <= BOUNDS[1],
    };
  };
  return {
    clusters: clusters.length,
    judgments: clusters.flat().length,
    accuracy: estimate(accuracyOf),
    auc: estimate(aucOf),
  };
}
