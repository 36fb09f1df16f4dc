import fc from 'fast-check';
import { expect, test } from 'vitest';
import { acne, Energy, gramsOf } from '../../../src/program/energy.js';
import { Random, runningTotals } from '../../../src/program/random.js';

const settings = { epsilon: 0.01, leastAlpha: 0.5 };

test('each new 3-gram adds one to each function in it, and a repeated one adds nothing', () => {
  const energy = new Energy(5, 3);
  energy.record(gramsOf([0, 1, 2, 3], 3, 5));
  energy.record(gramsOf([0, 1, 2], 3, 5));
  energy.record(gramsOf([4, 4], 3, 5));
  expect(energy.values).toEqual([2, 3, 3, 2, 1]);
});

test('ACNE agrees with the equations worked on paper', () => {
  // Normalised: 0.01, 0.505 and 1. The mean is 0.505, the deviation 0.40417, s 0.80033 and alpha 0.72459.
  const condensed = [0.01 ** 0.72459, 0.505 ** 0.72459, 1];
  const total = condensed[0] + condensed[1] + condensed[2];
  acne([1, 3, 5], settings).forEach((chance, index) => expect(chance).toBeCloseTo(condensed[index] / total, 5));
});

test('equal energies give equal chances', () => {
  expect(acne([4, 4, 4, 4], settings)).toEqual([0.25, 0.25, 0.25, 0.25]);
});

test('chances add up to one, starve no function, and follow the energies', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 1e6 }), { minLength: 1 }), (energies) => {
      const chances = acne(energies, settings);
      expect(runningTotals(chances).at(-1)).toBeCloseTo(1);
      expect(Math.min(...chances)).toBeGreaterThan(0);
      const ordered = energies
        .map((energy, index) => [energy, chances[index]])
        .sort((a, b) => a[0] - b[0])
        .map(([, chance]) => chance);
      expect(ordered).toEqual(ordered.toSorted((a, b) => a - b));
    }),
    { seed: 1 },
  );
});

test('weighted sampling follows the weights, and never picks one of zero', () => {
  const random = new Random(1);
  const counts = [0, 0, 0];
  for (let draw = 0; draw < 4000; draw++) counts[random.weighted(runningTotals([1, 0, 3]))]++;
  expect(counts[1]).toBe(0);
  expect(counts[2] / 4000).toBeCloseTo(0.75, 1);
});
