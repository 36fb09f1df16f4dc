import { expect, test } from 'vitest';
import { isRespelling } from '../../../src/findings/diff/expansions.js';
import { loadParser } from '../../../src/source/syntax-tree.js';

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
  ['(($1) - 1)', '((($1)) - 1)', true],
  ['(($1 *)malloc($2))', '(($1 *) malloc(($2)))', true],
  ['$1 copy = $2', '$1 copy = ($2)', true],
  ['if (!($1)) return -1', 'if (!(($1))) return -1', true],
  ['(static_cast<int>($1) + 1)', '(static_cast<int>(($1)) + (1))', true],
  ['(($1 *)malloc($2))', '(($1 *)malloc($2 + 1))', false],
  ['if (!($1)) return -1', 'if (!$1) return -1', false],
  ['(($1) * $2)', '($1 * ($2))', false],
  ['(-($1))', '-($1)', false],
  ['f(($1, 2))', 'f($1, 2)', false],
  ['{0, 1}', '{0, 2}', false],
  ['puts("a b")', 'puts("ab")', false],
])('%s to %s is a respelling: %s', async (old, now, expected) => {
  expect(isRespelling(await loadParser(old.includes('static_cast') ? 'cpp' : 'c'), old, now)).toBe(expected);
});
