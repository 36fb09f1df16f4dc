import { expect, test } from 'vitest';
import { branchesIn, conditionsAround } from '../../../src/program/conditionals.js';

test("a declaration's guards are those of its arm, unless another arm declares it too", () => {
  const header =
    '#if A || \\\n B\nint one();\n#elif defined(C)\n#ifndef D\nint two();\n#endif\nint both();\n#else\nint both();\n#endif\n';
  const around = (line, name) => conditionsAround(branchesIn(header), line, name);
  expect([around(3, 'one'), around(6, 'two'), around(8, 'both')]).toEqual([
    ['A || B'],
    ['!(A || B)', 'defined(C)', '!defined(D)'],
    [],
  ]);
});
