import { expect, test } from 'vitest';
import { isRounding } from '../../../src/findings/builds/compare.js';

test.each([
  [1, 1.0001, true],
  [1, 1.1, false],
  [Number.NaN, -Number.NaN, true],
  [Number.NaN, 2, false],
  [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY, true],
  [2, Number.POSITIVE_INFINITY, false],
])('whether builds that give %d and %d differ only by rounding: %s', (a, b, expected) => {
  expect(isRounding(a, b)).toBe(expected);
});
