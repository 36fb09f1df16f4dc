import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withSwitches } from '../../../src/program/mutant.js';

test('of nested switches, only the one that is on takes effect', () => {
  const source = '2 * 3 + 4';
  const mutants = [
    [0, 9, '2 * 3 - 4'],
    [0, 5, '2 + 3'],
    [0, 1, '5'],
    [8, 9, '7'],
  ].map(([start, end, replacement], index) => ({ id: index + 1, form: 'expression', start, end, replacement }));
  fc.assert(
    fc.property(fc.shuffledSubarray(mutants, { minLength: 4 }), (shuffled) => {
      const value = (on) => runInNewContext(withSwitches(source, shuffled), { holdfast_mutant: (id) => id === on });
      expect([0, 1, 2, 3, 4].map(value)).toEqual([10, 2, 9, 19, 13]);
    }),
    { seed: 1 },
  );
});
