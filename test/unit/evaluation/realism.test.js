import fc from 'fast-check';
import { expect, it } from 'vitest';
import { pairUp } from '../../../src/evaluation/gym/realism/patches.js';
import { aucOf, discriminationOf } from '../../../src/evaluation/gym/realism/statistics.js';
import { Random } from '../../../src/program/random.js';

/** It is right about a pair, in both orders at once, with this chance. */
const simulated = (accuracy, pairs, random) =>
  Array.from({ length: pairs }, () => {
    const chance = 0.5 + (random.chance(accuracy) ? 1 : -1) * (0.1 + 0.1 * random.below(3));
    return [
      { chance, isInjected: true },
      { chance: 1 - chance, isInjected: false },
    ];
  });

it('the bootstrap holds the true accuracy in 95% of its intervals, though the orders agree', () => {
  const random = new Random(1);
  const intervals = Array.from(
    { length: 150 },
    () => discriminationOf(simulated(0.7, 50, random), random, 150).accuracy.interval,
  );
  const held = intervals.filter(([low, high]) => low <= 0.7 && 0.7 <= high).length / intervals.length;
  // Resampling single judgments would hold about 83%.
  expect(held).toBeGreaterThan(0.9);
  expect(held).toBeLessThan(1);
});

it.each([
  [0.5, 1500, true],
  [0.5, 40, false],
  [0.58, 1500, false],
])('a judge of accuracy %s on %s pairs is equivalent to chance: %s', (accuracy, pairs, expected) => {
  const random = new Random(2);
  expect(discriminationOf(simulated(accuracy, pairs, random), random, 100).accuracy.isEquivalent).toBe(expected);
});

it('gives the AUC by its definition', () => {
  const chances = fc.array(fc.constantFrom(0, 0.3, 0.5, 1), { minLength: 1 });
  const check = (injected, real) => {
    const wins = injected.flatMap((one) => real.map((other) => (1 + Math.sign(one - other)) / 2));
    const all = [injected, real].flatMap((side) => side.map((chance) => ({ chance, isInjected: side === injected })));
    expect(aucOf(all)).toBeCloseTo(wins.reduce((sum, each) => sum + each) / wins.length);
  };
  fc.assert(fc.property(chances, chances, check), { seed: 1 });
});

it('pairs by size, and uses each past bug once', () => {
  const [injected, real] = [
    [2, 2, 30, 100],
    [2, 9, 25, 33],
  ].map((sizes) => sizes.map((size) => ({ size })));
  const pairs = pairUp(injected, real, new Random(1)).map((pair) => `${pair.injected.size} ${pair.real.size}`);
  expect(pairs.toSorted()).toEqual(['2 2', '30 33']);
});
