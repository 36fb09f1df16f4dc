import { describe, expect, test } from 'vitest';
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
