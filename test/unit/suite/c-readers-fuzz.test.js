// The readers of C, on text that is made of their tokens in any order.
import { expect, test } from 'vitest';
import { Comments } from '../../../src/source/api/comments.js';
import { parseMacro } from '../../../src/source/api/macros.js';
import { commentsIn, masked, stringsIn } from '../../../src/program/c-source.js';
import { branchesIn } from '../../../src/program/conditionals.js';
import { outline } from '../../../src/program/outline.js';
import { assertionsIn } from '../../../src/suite/update/assertions.js';
import { repin } from '../../../src/suite/update/repin.js';
import { definitionsIn, withoutTests, withTestsOf } from '../../../src/suite/update/test-file.js';
import { holds } from '../../support/fuzzing.js';

const C = [
  ...'(){}[]<>;,"\'\\# \n*=!'.split(''),
  '/*',
  '*/',
  '//',
  '\r\n',
  'R"(',
  '#if ',
  '#else',
  '#endif',
  '#elif ',
  '#define ',
  'f',
  '0x1',
  '1e',
  'NULL',
  '==',
  'void ',
  'struct test_case',
  'TEST(f)',
  'TEST_CASE(',
  'CHECK(',
  'CHECK_INT(',
  'if (',
  '/* mined: x */',
];

test('the readers of C stay inside the text', () => {
  holds(C, (text) => {
    expect(masked(text).length).toBe(text.length);
    for (const { start, end, text: comment } of commentsIn(text)) expect(text.slice(start, end)).toBe(comment);
    for (const { start, open } of definitionsIn(text)) expect([start <= open, text[open]]).toEqual([true, '{']);
    for (const { first, last } of branchesIn(text)) expect(first).toBeLessThan(last);
    for (const each of assertionsIn(text))
      expect(repin(text, each, [], '1')?.start ?? each.start).toBeGreaterThanOrEqual(each.start);
    expect(withoutTests(text, ['f']).length).toBeLessThanOrEqual(text.length);
    for (const read of [
      stringsIn,
      outline,
      (each) => parseMacro('f', each),
      (each) => withTestsOf(each, each),
      (each) => new Comments(each).ofFunctions([{ name: 'f', start: each.length, end: each.length }]),
    ])
      expect(() => read(text)).not.toThrow();
  });
});
