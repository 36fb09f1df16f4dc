import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printTerm } from '../../../src/emit/terms.js';
import { evaluate } from '../../../src/program/evaluate.js';
import { numbersIn, partsOf, rewrite, valueAt } from '../../../src/program/expression.js';
import { openMachine } from '../../../src/system/machine.js';
import { runConfined } from '../../../src/system/sandbox.js';
import { expressions } from '../../support/arbitraries.js';
import { folderWith } from '../../support/projects.js';

const integer = (spelling, bytes, signed) => ({ kind: 'int', spelling, bytes, signed });
const VARIABLES = [
  { name: 'negative', type: integer('int', 4, true), value: -3 },
  { name: 'narrow', type: integer('unsigned', 4, false), value: 2 },
  { name: 'wide', type: integer('unsigned long', 8, false), value: 5 },
  { name: 'none', type: integer('unsigned long', 8, false), value: 0 },
];
const read = ({ index }) => VARIABLES[index].value;
const terms = expressions([0, 1, 2, 3]);

test('a claim means in C what it means in a contract, whatever the signs of its types', async () => {
  // C leaves overflow and division by zero undefined.
  const isTame = (each) =>
    numbersIn(each).every((value) => Math.abs(value) < 10) &&
    !partsOf(each).some(({ operator }) => operator === '/' || operator === '%');
  const sample = fc.sample(terms, { seed: 1, numRuns: 6000 }).filter(isTame);
  const scope = { spec: { api: { language: 'c' } }, variable: ({ step }) => VARIABLES[step] };
  const printed = sample.map(
    (each) =>
      printTerm(
        rewrite(each, (part) => (part.kind === 'param' ? valueAt({ step: part.index }) : undefined)),
        scope,
      ).text,
  );
  const work = folderWith({
    'terms.c': [
      '#include <stdio.h>\nint main(void) {',
      ...VARIABLES.map(({ name, type, value }) => `${type.spelling} ${name} = ${value};`),
      ...printed.map((text) => `printf("%ld\\n", (long)(${text}));`),
      '}',
    ].join('\n'),
  });
  const { sandbox, toolchain } = await openMachine(1);
  const confined = (...command) => runConfined(sandbox, { command, cwd: work, write: [work] });
  expect((await confined(toolchain.clang, '-w', 'terms.c', '-o', 'terms')).output).toBe('');
  const values = (await confined('./terms')).stdout.trim().split('\n');
  expect(sample.length).toBeGreaterThan(500);
  expect(printed.filter((_, index) => BigInt(values[index]) !== evaluate(sample[index], read))).toEqual([]);
});
