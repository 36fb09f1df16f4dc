import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evaluate, fold } from '../../../src/program/evaluate.js';
import { literal, rewrite } from '../../../src/program/expression.js';
import { expressions } from '../../support/arbitraries.js';

const read = ({ index }) => [-3, 2, 5, 0][index];

test('folding changes no value', () => {
  fc.assert(
    fc.property(expressions([0, 1, 2, 3]), (expression) => {
      const known = rewrite(expression, (part) =>
        part.kind === 'param' && part.index < 2 ? literal(read(part)) : undefined,
      );
      expect(evaluate(fold(known), read)).toBe(evaluate(expression, read));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
