import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { evaluate } from '../../../src/program/evaluate.js';
import { printExpression } from '../../../src/program/expression.js';
import { parseCondition } from '../../../src/program/parse-expression.js';
import { expressions } from '../../support/arbitraries.js';

const int = { kind: 'int', bytes: 4, signed: true };
const params = [
  { name: 'a', type: int },
  { name: 'b', type: int },
  { name: 'data', type: { kind: 'pointer', to: int } },
  { name: 'ratio', type: { kind: 'float' } },
];
const callable = { params, contract: { roles: [{}, {}, { kind: 'cell' }, {}] } };
const parse = (source) => parseCondition(source, callable, { constants: new Map([['LIMIT', 9]]) });
const read = ({ kind, index }) => ({ param: [2, 5, 1][index], content: 7, capacity: 16 })[kind];

describe('conditions', () => {
  test.each([
    ['1 + 2 * 3', 7n],
    ['10 - 3 - 2', 5n],
    ['a < b == 1', 1n],
    ['1 | 2 & 4', 1n],
    ['-a + 0x10 + 010', 22n],
    ['!(a <= LIMIT) || *data == 7', 1n],
    ['data != NULL && b * 4 <= capacity(data)', 0n],
    ['-7 / 2', -3n],
    ['a / 0', 0n],
    ['a * 0.25 < 1', 1n],
    ["'a' + 1", 98n],
    ['a > 2 ==> b == 0', 1n],
  ])('%s is %i', (source, value) => {
    expect(evaluate(parse(source), read)).toBe(value);
  });

  test.each([
    ['c > 0', /`c` is no constant, and no parameter \(a, b, data, ratio\)/],
    ['data > 3', /pointer can only be compared with NULL/],
    ['*a', /does not point to a single variable/],
    ['capacity(a)', /not a buffer/],
    ['ratio & 1', /needs integers/],
    ['result > 0', /no result before the call/],
    ['old(a) > 0', /belongs in `ensures`/],
    ['a = 1', /unexpected `=`/],
    ['(a', /ends too soon/],
    ['1x', /not an integer/],
  ])('%s is refused', (source, complaint) => {
    expect(() => parse(source)).toThrow(complaint);
  });

  test('what is printed parses back to the same tree', () => {
    fc.assert(
      fc.property(expressions([0, 1]), (expression) => {
        expect(parse(printExpression(expression, ['a', 'b']))).toEqual(expression);
      }),
      { seed: 1 },
    );
  });

  test('a value that only a run will tell leaves the answer open', () => {
    expect(evaluate(parse('a > 0'), () => undefined)).toBeUndefined();
  });
});
