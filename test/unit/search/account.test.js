// What a report says went in, came out, and should have.
import { expect, test } from 'vitest';
import { accountIn } from '../../../src/search/aim/account.js';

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
])('%s', (report, inputs, got, expected) => {
  const account = accountIn(api, report);
  expect([account.inputs.map(({ text }) => text), account.got?.text, account.expected?.text]).toEqual([
    inputs,
    got,
    expected,
  ]);
});

test('a value is also the numbers that it is made of, exactly', () => {
  const { inputs } = accountIn(api, 'Take 2031-04-09, -3/8 and 9007199254740993.');
  expect(inputs.map(({ numbers }) => numbers.map(({ exact, value }) => exact ?? value))).toEqual([
    [2031, 4, 9],
    [-3, 8],
    ['9007199254740993'],
  ]);
});
