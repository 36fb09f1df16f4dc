// The readers of programs' output, on text that is made of their tokens in any order.
import { expect, test } from 'vitest';
import { FRAMEWORKS } from '../../../src/emit/frameworks/choose.js';
import { PLAIN } from '../../../src/exec/programs/protocol.js';
import { parseDiagnostics } from '../../../src/system/diagnostics.js';
import { holds } from '../../support/fuzzing.js';

test("the readers of programs' output take anything", () => {
  const tokens = [
    '\n',
    ' ',
    ':',
    '12',
    'a.c',
    'FAIL ',
    'RUN ',
    '  expected: ',
    '  actual: ',
    ': error: ',
    '[ RUN      ] ',
    ': Failure\n',
    '<TestCase name="',
    '">',
    '<Expression success="false" ',
    '<Original>',
    '</Expression>',
    '</TestCase>',
    '&#',
    '&#x',
    '99999999;',
    '&lt;',
    ' == ',
  ];
  holds(tokens, (text) => {
    for (const { protocol } of [{ protocol: PLAIN }, ...FRAMEWORKS])
      expect(protocol.read(text).failures).toBeInstanceOf(Array);
    expect(parseDiagnostics(text).every(({ line }) => Number.isInteger(line))).toBe(true);
  });
});
