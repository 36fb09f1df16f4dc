import { expect, test } from 'vitest';
import { normalForm } from '../../../../src/llm/answers/conditions.js';
import { readProgram } from '../../../../src/llm/answers/program.js';
import { vetAssertion } from '../../../../src/llm/tasks/assertions/vetting.js';
import { parseExpression } from '../../../../src/source/syntax-tree.js';
import { tariffContext, withPlan } from '../../../support/tariff.js';

const context = await tariffContext();
const read = (answer) => readProgram(context, answer);

test.each([
  ['1', /does not depend/],
  ['bill == bill', /does not depend/],
  ['bill > 3 || bill <= 3', /does not depend/],
  ['bill - bill + 1', /does not depend/],
  ['bill == 60 || 1', /does not depend/],
  ['strcmp("a", "a") == 0', /does not depend/],
  ['local == 3', /does not depend/],
  ['bill = 60', /side effect/],
  ['bill++ > 0', /side effect/],
  ['(tariff_free(plan), bill)', /side effect/],
  ['tariff_new(1) != NULL', /side effect/],
  ['tariff_name(plan, NULL, 0) > 0', /side effect/],
  ['bill); system("true"', /not one C expression/],
  ['bill == 60', undefined],
  ['bill / tariff_rate(plan) == (long)12', undefined],
  ['(bill & 4) != 0', undefined],
  ['bill > 59.5 && bill < 60.5', undefined],
  ['bill == 5 * 12 + 1000000', undefined],
  ['twice == 120', undefined],
])('the assertion %s', (condition, reason) => {
  const found = read(withPlan('int local = 3;\nlong bill = tariff_price(plan, 12);\nlong twice = 2 * bill;'));
  expect(vetAssertion(context, found, { condition, after: 5 }).reason ?? 'accepted').toMatch(reason ?? /^accepted$/);
});

test('assertions that say the same have one form', () => {
  const formOf = (text) => normalForm(parseExpression(context.parse, text), context.spec.constants);
  const groups = [
    ['n > 0', '1 <= n', '(n >= 1)'],
    ['p', 'p != NULL', '0 != p'],
    ['!p', 'p == 0'],
    ['a == b && c', 'c && b == a'],
    ['s == TARIFF_WINTER', 's == 1'],
    ['x > 0.0'],
  ];
  expect(groups.map((texts) => new Set(texts.map(formOf)).size)).toEqual(groups.map(() => 1));
  expect(new Set(groups.map(([text]) => formOf(text))).size).toBe(groups.length);
});
