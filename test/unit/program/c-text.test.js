import fc from 'fast-check';
import { expect, test } from 'vitest';
import { definesMain, partOf } from '../../../src/build/classify.js';
import { argumentsAt, bare, stringsIn, withoutComments } from '../../../src/program/c-source.js';
import {
  commentText,
  floatLiteral,
  integerLiteral,
  stringLiteral,
  stringLiterals,
} from '../../../src/program/c-text.js';
import { snake, words } from '../../../src/program/words.js';
import { byteStrings } from '../../support/arbitraries.js';

test('any bytes survive as a literal, whole or wrapped, in plain ASCII with no trigraph', () => {
  fc.assert(
    fc.property(byteStrings, (text) => {
      expect(stringsIn(stringLiteral(text))).toEqual([text]);
      expect(stringsIn(stringLiterals(text, 7).join('\n'))).toEqual([text]);
      expect(stringLiteral(text)).not.toMatch(/[^ -~]|\?\?/);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('no text can end its comment', () => {
  fc.assert(
    fc.property(byteStrings, (text) => {
      expect(withoutComments(`/* ${commentText(text)} */x`).trim()).toBe('x');
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a float literal reads back as the same float', () => {
  fc.assert(
    fc.property(fc.float({ noNaN: true, noDefaultInfinity: true }), (value) => {
      expect(Math.fround(Number(floatLiteral(value, 4).slice(0, -1)))).toBe(value);
    }),
    { seed: 1 },
  );
  expect([floatLiteral(Math.fround(0.1), 4), floatLiteral(2, 8)]).toEqual(['0.1f', '2.0']);
});

test('integers are written so that C reads the same value', () => {
  expect([
    integerLiteral(-(2 ** 31), true),
    integerLiteral(2n ** 64n - 1n, false),
    integerLiteral(2 ** 40, true),
    integerLiteral(2 ** 31, false),
  ]).toEqual(['INT_MIN', 'ULONG_MAX', '1099511627776L', '0x80000000']);
});

test('arguments are split at the top level only', () => {
  expect(argumentsAt('f(g(1, 2), "a,)", (int)x) + 1', 1)).toEqual({ args: ['g(1, 2)', '"a,)"', '(int)x'], end: 25 });
  expect(['((char *)(name))', '(double)number', '(a) + (b)'].map(bare)).toEqual(['name', 'number', '(a) + (b)']);
});

test('identifiers split into words in any style', () => {
  expect(words('HTTPGetItem2_byName')).toEqual(['http', 'get', 'item', '2', 'by', 'name']);
  expect(snake('streamInit2')).toBe('stream_init2');
});

test.each([
  ['src/core.c', 'library'],
  ['src/attest.c', 'library'],
  ['lib/contest/latest.c', 'library'],
  ['tests/core.c', 'usage'],
  ['src/core_test.c', 'usage'],
  ['example1.c', 'usage'],
  ['third_party/x/x.c', 'vendored'],
])('%s is %s code', (path, part) => {
  expect(partOf(path)).toBe(part);
});

test('a main behind #if does not make a file a program', () => {
  expect(
    ['int main(void) {}', '#ifdef SELF_TEST\nint main(void) {}\n#endif', 'int\nmain (int c)'].map(definesMain),
  ).toEqual([true, false, true]);
});

test('a raw string is read as it stands', () => {
  expect(stringsIn('f(R"x(a\\d")x" "\\n", "b")')).toEqual(['a\\d"\n', 'b']);
});
