import { expect, test } from 'vitest';
import { outline } from '../../../src/program/outline.js';

test.each([
  [
    'int f(a, b)\nint a;\nchar *b;\n{\n}\nint g(void);',
    [
      ['function', 'f', 1, 5],
      ['declaration', 'g', 6, 6],
    ],
  ],
  [
    '#define N \\\n 3\nstatic const int t[N] = {\n1 };',
    [
      ['macro', 'N', 1, 2],
      ['declaration', 't', 3, 4],
    ],
  ],
  [
    "API(int) f(void) {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}\n}\nint g() { return '}'; }",
    [
      ['function', 'f', 1, 8],
      ['function', 'g', 9, 9],
    ],
  ],
  ['DEFINE(int, API f, (int (*g)(void)), COLD) {\n}', [['function', 'f', 1, 2]]],
  [
    'namespace n {\nclass C {\nC() : a{1}, b{2} {}\nint get() const { /* } */ }\n};\n}',
    [
      ['function', 'C', 3, 3],
      ['function', 'get', 4, 4],
    ],
  ],
])('the outline of %j', (source, expected) => {
  expect(outline(source, true).map(({ kind, names, first, last }) => [kind, names[0], first, last])).toEqual(expected);
});
