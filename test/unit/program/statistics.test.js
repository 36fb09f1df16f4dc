import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fisher, intervalOf } from '../../../src/program/statistics.js';

const rate = (successes, trials) => ({ successes, trials });

test("Fisher's test and Wilson's interval give the textbook values", () => {
  expect(fisher(rate(3, 4), rate(1, 4))).toBeCloseTo(34 / 70, 9);
  expect(fisher(rate(1, 12), rate(9, 12))).toBeCloseTo(0.002759, 6);
  expect(intervalOf(rate(12, 20)).map((each) => each.toFixed(3))).toEqual(['0.387', '0.781']);
});

test('an interval holds its rate, and the test does not mind which side is which', () => {
  const rates = fc
    .integer({ min: 1, max: 60 })
    .chain((trials) => fc.nat(trials).map((successes) => rate(successes, trials)));
  fc.assert(
    fc.property(rates, rates, (a, b) => {
      const [least, most] = intervalOf(a);
      expect([0, least, a.successes / a.trials, most, 1]).toEqual(
        [0, least, a.successes / a.trials, most, 1].sort((x, y) => x - y),
      );
      expect(fisher(a, b)).toBeCloseTo(fisher(b, a), 9);
    }),
    { seed: 1 },
  );
});
