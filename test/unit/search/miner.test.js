import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { contradictsDocs } from '../../../src/search/miner/miner.js';
import { mine } from '../../../src/search/miner/templates.js';
import { evaluate } from '../../../src/program/evaluate.js';
import { binary, literal, param, printExpression, TRUE } from '../../../src/program/expression.js';
import { Random } from '../../../src/program/random.js';

const NAMES = ['a', 'b', 'c'];
/** The last column is from after the call. */
const table = (rows, kind = 'integer') =>
  rows[0].map((_, index) => ({
    expression: param(index),
    kind,
    measure: 'count',
    isAfter: index === rows[0].length - 1,
    values: rows.map((row) => row[index]),
  }));
const mined = (rows, kind) => mine(table(rows, kind)).map(({ holds }) => printExpression(holds, NAMES));
const sampled = (count, row) => {
  const random = new Random(1);
  return Array.from({ length: count }, () => row(random.below(30), random.below(30)));
};

describe('the templates', () => {
  test.each([
    ['equality', (x) => [x, x], ['b == a']],
    ['a line', (x) => [x, 3 * x + 2], ['b == 3 * a + 2']],
    ['conservation', (x, y) => [x, y, x - y], ['c == a - b']],
    ['a constant', (x) => [x, 4], ['b == 4']],
    ['a few values', (x) => [x, x % 2 === 0 ? 40 : 50], ['b == 40 || b == 50']],
    ['the strongest comparison', (x, y) => [x, x + 1 + (y % 7)], ['b > a']],
    ['a bound', (x, y) => [y, Math.min(63, 40 + 2 * x)], ['b <= 63']],
    ['nothing in unrelated numbers', (x, y) => [x, y], []],
  ])('find %s, and nothing that it implies', (_, row, expected) => {
    expect(mined(sampled(100, row))).toEqual(expected);
  });

  test('find that strings are equal, or that one holds the other', () => {
    expect(
      mined(
        sampled(40, (x) => [`${x}`, `${x}`]),
        'text',
      ),
    ).toEqual(['same_text(b, a)']);
    expect(
      mined(
        sampled(40, (x, y) => [`${x}`, `${y}${x}`]),
        'text',
      ),
    ).toEqual(['contains(b, a)']);
  });

  test('report nothing that chance would explain once in a hundred times', () => {
    const rows = (count) => Array.from({ length: count }, (_, x) => [x, 4]);
    expect(mined(rows(6))).toEqual([]);
    expect(mined(rows(7))).toEqual(['b == 4']);
    expect(mined(Array.from({ length: 50 }, () => [1, 4]))).toEqual([]);
  });

  test('are true of every sample', () => {
    const small = fc.integer({ min: -2, max: 6 });
    const shapes = fc.constantFrom(
      (x, y) => x + y,
      (x) => 2 * x,
      Math.max,
      (x, y, z) => z,
    );
    fc.assert(
      fc.property(
        fc.array(fc.tuple(small, small, small), { minLength: 1, maxLength: 60 }),
        shapes,
        (triples, shape) => {
          const rows = triples.map(([x, y, z]) => [x, y, shape(x, y, z)]);
          for (const { holds } of mine(table(rows)))
            for (const row of rows) expect(evaluate(holds, ({ index }) => row[index])).toBe(1n);
        },
      ),
      { seed: 1 },
    );
  });
});

test('a mined invariant that rules out a documented result contradicts the docs', () => {
  const callable = { contract: { docs: [{ text: 'Returns 0 on success, or -1 on error.', scope: 'own' }] } };
  const says = (operator, value) =>
    contradictsDocs({ constants: new Map() }, callable, {
      given: TRUE,
      holds: binary(param(-1), operator, literal(value)),
    });
  expect([says('==', 0), says('>=', 0), says('<=', 0)]).toEqual([true, true, false]);
});
