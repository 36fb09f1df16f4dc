import { expect, test } from 'vitest';
import { mostTests } from '../../../src/build/settings.js';

test('the cap on tests grows with the library, unless it is set', () => {
  expect([100, 6000, 90_000].map((edges) => mostTests({ suite: {} }, edges))).toEqual([300, 500, 1000]);
  expect(mostTests({ suite: { max_tests: 7 } }, 90_000)).toBe(7);
});
