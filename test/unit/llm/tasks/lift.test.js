import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readProgram } from '../../../../src/llm/answers/program.js';
import { vetAssertion } from '../../../../src/llm/tasks/assertions/vetting.js';
import { lift } from '../../../../src/llm/tasks/programs/lift/lift.js';
import { withObservedUse } from '../../../../src/llm/tasks/programs/lift/observed-use.js';
import { firstMisuse } from '../../../../src/program/validate.js';
import { CALLBACK, DOZEN, RICH, tariffContext, withPlan } from '../../../support/tariff.js';

const context = await tariffContext();
const read = (answer) => readProgram(context, answer);

test('structs, arrays, buffers, constants and files are lifted', () => {
  const { steps, isWhole } = lift(context.parse, context.spec, read(RICH), true);
  const brief = (arg) =>
    arg.value ??
    arg.text ??
    arg.names?.[0] ??
    arg.items?.map(brief).join() ??
    (arg.ref ? `$${arg.ref.step}` : `${arg.kind} ${arg.size}`);
  expect(isWhole).toBe(true);
  expect(steps.map(({ op, args }) => `${op}(${args.map(brief).join('; ')})`)).toEqual([
    'tariff_new(5)',
    'tariff_band{}()',
    'tariff_band.from,to=($1; 1; 97)',
    'tariff_count($1; 1,9,-3; 3; TARIFF_WINTER)',
    'tariff_name($0; space 16; 16)',
    'tariff_save($0; data.bin)',
  ]);
});

test('what cannot be lifted is left out, with all that depends on it', () => {
  const { steps, isWhole } = lift(
    context.parse,
    context.spec,
    read(withPlan('int n = 1;\nwhile (n < 9) n *= 2;\ntariff_price(plan, n);\ntariff_rate(plan);')),
    true,
  );
  expect([isWhole, steps.map(({ op }) => op)]).toEqual([false, ['tariff_new', 'tariff_rate']]);
});

test('no answer makes reading, lifting or vetting throw', () => {
  const pieces = [
    ...`${DOZEN} ${CALLBACK}`.match(/\w+|\S/g),
    '\n',
    '"',
    '/*',
    'assert(',
    '&',
    '[',
    ']',
    '.',
    '->',
    '#define',
    'sizeof',
    '0x',
    'struct',
  ];
  const edits = fc.array(fc.tuple(fc.nat(400), fc.nat(6), fc.constantFrom(...pieces)), { maxLength: 5 });
  fc.assert(
    fc.property(edits, (changes) => {
      const answer = changes.reduce(
        (text, [at, length, piece]) => text.slice(0, at) + piece + text.slice(at + length),
        DOZEN,
      );
      const found = read(answer);
      if (!found) return;
      const { steps } = lift(context.parse, context.spec, found, true);
      expect(firstMisuse(withObservedUse(context.spec, steps), steps)).toBeUndefined();
      vetAssertion(context, found, { condition: changes.map(([, , piece]) => piece).join(' '), after: 1 });
    }),
    { seed: 1, numRuns: 400 },
  );
});
