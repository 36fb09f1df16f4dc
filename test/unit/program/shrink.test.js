import { describe, expect, test } from 'vitest';
import { number, refTo } from '../../../src/program/sequence.js';
import { shrink } from '../../../src/program/shrink.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { proposalsFor } from '../../support/generators.js';
import { recorded } from '../../support/recorded.js';

describe.each(['pantry', 'riddle'])('on %s', (name) => {
  const library = recorded(name);
  const { spec } = library;

  test('every step of shrinking is valid, and what matters survives', async () => {
    for (const { steps } of proposalsFor(library, 2, 150)) {
      const { op } = steps.at(-1);
      const shrunk = await shrink(spec, steps, async (candidate) => {
        expect(firstMisuse(spec, candidate)).toBeUndefined();
        return candidate.some((step) => step.op === op) ? candidate : undefined;
      });
      expect(shrunk.map((step) => step.op)).toContain(op);
      expect(shrunk.length).toBeLessThanOrEqual(Math.min(steps.length, 5));
    }
  });
});

test('a descriptor is not shrunk to a number', async () => {
  const { spec } = recorded('courier');
  const steps = [
    { id: 0, op: 'test_open_file', args: [{ kind: 'text', text: 'data.bin' }] },
    { id: 1, op: 'courier_weigh', args: [{ kind: 'ref', ref: { step: 0 } }] },
  ];
  const weighs = async (shorter) => (shorter.some(({ op }) => op === 'courier_weigh') ? shorter : undefined);
  expect(await shrink(spec, steps, weighs)).toEqual(steps);
});

describe('a history of 150 calls', () => {
  const { guessed: spec } = recorded('cell');
  const append = (value, id) => ({ id: id + 1, op: 'cell_append', args: [refTo({ step: 0 }), number(value)] });
  const steps = [
    { id: 0, op: 'cell_new_list', args: [] },
    ...Array.from({ length: 150 }, (_, at) => (at === 117 ? 2_000_000_041 : 2_000_000_000 + 2 * at)).map(append),
  ];
  const valuesIn = (some) => some.flatMap(({ args }) => args[1]?.value ?? []);

  test('shrinks in few runs to the two small values that must be one apart', async () => {
    let runs = 0;
    const keeps = async (some) => {
      runs++;
      return valuesIn(some).some((value) => valuesIn(some).includes(value + 1)) ? some : undefined;
    };
    expect(valuesIn(await shrink(spec, steps, keeps, 250, true)).sort((a, b) => a - b)).toEqual([1, 2]);
    expect(runs).toBeLessThan(70);
  });

  test('keeps exactly as many calls as a threshold needs', async () => {
    const keeps = async (some) => (valuesIn(some).length > 64 ? some : undefined);
    expect(await shrink(spec, steps, keeps, 250, true)).toHaveLength(66);
  });
});
