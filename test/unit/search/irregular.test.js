// Sequences that are valid, but that a maintainer would object to.
import { expect, test } from 'vitest';
import { number, refTo } from '../../../src/program/sequence.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { irregularity } from '../../../src/search/oracles/irregular.js';
import { recorded } from '../../support/recorded.js';

const { guessed: spec } = recorded('cell');

test('only a result that is a string is passed as one', () => {
  const misuse = (op) =>
    firstMisuse(spec, [
      { id: 0, op, args: [number(1)] },
      { id: 1, op: 'cell_weigh', args: [refTo({ step: 0 })] },
    ])?.op;
  expect([misuse('cell_word'), misuse('cell_scratch')]).toEqual([undefined, 'cell_weigh']);
});

test('what is added to a table is not taken for one', () => {
  const doubt = (step) =>
    irregularity(spec, [
      { id: 0, op: 'cell_new_table', args: [] },
      { id: 1, op: 'cell_add_nothing_to_table', args: [refTo({ step: 0 }), number(1)] },
      { id: 2, op: 'cell_bind', args: [refTo({ step }), number(1), number(2)] },
    ]);
  expect([doubt(0), doubt(1)]).toEqual([undefined, expect.stringContaining('not made as the table')]);
});

test('what a table is converted to is not taken for one', () => {
  const doubt = (op, ...numbers) =>
    irregularity(spec, [
      { id: 0, op: 'cell_new_table', args: [] },
      { id: 1, op: 'cell_table_to_list', args: [refTo({ step: 0 })] },
      { id: 2, op, args: [refTo({ step: 1 }), ...numbers.map(number)] },
    ]);
  expect(doubt('cell_append', 1)).toBeUndefined();
  expect(doubt('cell_bind', 1, 2)).toContain('not made as the table');
});

test('a handle does not suit a function that is named for another of its kinds', () => {
  const doubtOf = (maker, user) =>
    irregularity(spec, [
      { id: 0, op: maker, args: [] },
      { id: 1, op: user, args: [{ kind: 'ref', ref: { step: 0 } }] },
    ]);
  expect(doubtOf('cell_gauge_new', 'cell_clock_hour')).toMatch(/named for another kind/);
  expect([doubtOf('cell_clock_new', 'cell_clock_hour'), doubtOf('cell_gauge_new', 'cell_is_open')]).toEqual([
    undefined,
    undefined,
  ]);
});
