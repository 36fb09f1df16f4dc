import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sampleOf } from '../../../src/exec/switched.js';

test('a smaller sample is part of a larger one, so what is held out covers it', () => {
  const mutants = Array.from({ length: 60 }, (_, id) => ({
    id,
    file: 'a.c',
    start: id,
    end: id + 1,
    operator: 'literal',
  }));
  fc.assert(
    fc.property(fc.nat(), fc.nat(60), fc.nat(60), (seed, size, more) => {
      const sample = sampleOf(mutants, size, seed);
      expect(new Set(sample).size).toBe(size);
      expect(sampleOf(mutants.toReversed(), size + more, seed)).toEqual(expect.arrayContaining(sample));
    }),
    { seed: 1 },
  );
});
