import { expect, test } from 'vitest';
import { isRespelling } from '../../../src/findings/diff/expansions.js';

test.each([
  ['(($1)+1)', '((($1)) + (1))', true],
  ['$1 * 2', '(($1) * 2)', true],
  ['(($1) * 2 + 1)', '((($1) * 2) + 1)', true],
  ['f($1, 2)', '(f(($1), (2)))', true],
  ['do { f($1); } while (0)', 'do { (f(($1))); } while ((0))', true],
  ['(($1)+1)', '(($1)+2)', false],
  ['(($1) * 2)', '($1 * 2)', false],
  ['(($1) + 2)', '($1) + 2', false],
  ['(($1) * 2 + 1)', '(($1) * (2 + 1))', false],
  ['(9 - ($1) - 1)', '(9 - (($1) - 1))', false],
  ['f($1)[1]', 'f($1[1])', false],
  ['(*($1)).x', '*($1).x', false],
  ['puts("a b")', 'puts("ab")', false],
])('%s to %s is a respelling: %s', (old, now, expected) => {
  expect(isRespelling(old, now)).toBe(expected);
});
