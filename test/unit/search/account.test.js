// What a report says went in, came out, and should have.
import { expect, test } from 'vitest';
import { printExpression } from '../../../src/program/expression.js';
import { keyOf } from '../../../src/program/sequence.js';
import { accountIn } from '../../../src/search/aim/account.js';
import { answerIs, isAnswer } from '../../../src/search/aim/answers.js';

const api = {
  functions: [{ name: 'span_len' }, { name: 'span_read' }],
  constants: [{ members: [{ name: 'SPAN_BAD', value: -2 }] }],
};

test.each([
  ['span_len(3, -7) returns 4. I expected 10.', ['3', '-7'], '4', '10'],
  ['Expected 10, but `span_len` gives 4 for 3 and -7.', ['3', '-7'], '4', '10'],
  ['span_len(1, 2) gives 1, but span_len(2, 9) gives 6 instead of 7.', ['2', '9'], '6', '7'],
  ['Reading "a, b" gives 2..5; it should be SPAN_BAD, as for "x".', ['a, b'], '2..5', 'SPAN_BAD'],
  ['span_read accepts “9-”. I expected false.', ['9-'], undefined, 'false'],
  ['Long spans come out wrong, and so should this one not.', ['1'], undefined, undefined],
  ['span_len(3, 9) does not return 6.', ['3', '9'], undefined, '6'],
  ["span_len(3, 9) shouldn't return 7", ['3', '9'], '7', undefined],
  ['span_read should not accept 7', ['7'], undefined, undefined],
  ['It does not crash, it returns 7 for 3.', ['3'], '7', undefined],
  ['span_len(3,9) returns 7, not 6.', ['3', '9'], '7', '6'],
  ['span_len(3, 9) returns 7 where 6 is expected', ['3', '9'], '7', '6'],
  ['I expected span_len(3, 9) to return 6, but it returns 7.', ['3', '9'], '7', '6'],
  ['I expected "a" to give 1, but got 2.', ['a'], '2', '1'],
  ['span_len(3, 9) == 7, want −6', ['3', '9'], '7', '-6'],
  ['span_len(3, 9) is 7 but should be 6', ['3', '9'], '7', '6'],
  ['assert(span_len(3, 9) == 6) fails', ['3', '9', '6'], undefined, undefined],
  ['`span_len(3, 9)` returns `7`, expected `6`.', ['3', '9'], '7', '6'],
  ['span_read of `sin(1)` gives "?" instead of an empty string', ['sin(1)'], '?', ''],
  ['span_read("a)", [1,2]) -> 7 (expected 6)', ['a)', '[1,2]'], '7', '6'],
  ['- **Expected:** 6.\n- **Actual:** 7.\n```c\nn = span_len(3, 9);\n```', ['3', '9'], '7', '6'],
  ['span_read("- **Ab** ") gives "x"', ['- **Ab** '], 'x', undefined],
])('%s', (report, inputs, got, expected) => {
  const account = accountIn(api, report);
  expect([account.inputs.map(({ text }) => text), account.got?.text, account.expected?.text]).toEqual([
    inputs,
    got,
    expected,
  ]);
});

test('a value is also the numbers that it is made of, exactly', () => {
  const { inputs } = accountIn(api, 'Take 2031-04-09, -3/8, 12,500, 7UL and 9007199254740993.');
  expect(inputs.map(({ numbers }) => numbers.map(({ exact, value }) => exact ?? value))).toEqual([
    [2031, 4, 9],
    [-3, 8],
    [12_500],
    [7],
    ['9007199254740993'],
  ]);
});

test.each([
  ['gives 0.5, expected 0.67', 'float', 2 / 3, 0.68, />= 0\.665 && .* <= 0\.675$/],
  ['gives 2.51, expected 2.5', 'float', 2.5, 2.51, />= 2\.495 && .* <= 2\.505$/],
  ['gives 0.30000000000000004, expected 0.3', 'float', 0.3, 0.1 + 0.2, /== 0\.3$/],
  ['gives false, expected true', 'int', 1024n, 0n, /> 0$/],
])('an answer fits as closely as the report writes it: %s', (report, kind, right, wrong, claim) => {
  const [{ expected }, answer] = [accountIn(api, report), { refs: [{ step: 0 }], isText: false }];
  const fits = (value) => isAnswer({ values: new Map([[keyOf({ step: 0 }), { kind, value }]]) }, answer, expected);
  expect([fits(right), fits(wrong)]).toEqual([true, false]);
  expect(printExpression(answerIs(answer, expected), [])).toMatch(claim);
});

test('a long report with open brackets and quotes is read to its end', () => {
  const report = `${'span_len((1, "a", '.repeat(500)}\nspan_len(3, 9) gives 7.`;
  expect(accountIn(api, report).got.text).toBe('7');
});
