import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reduce, shares } from '../../../src/program/reduce.js';

const candidates = fc.array(
  fc.record({ item: fc.nat(), features: fc.uniqueArray(fc.nat(30)), weight: fc.integer({ min: 1, max: 9 }) }),
);
const union = (lists) => new Set(lists.flat());

test('reducing keeps every feature, and no candidate that the others cover', () => {
  fc.assert(
    fc.property(candidates, (all) => {
      const chosen = reduce(all);
      expect(union(chosen.map(({ features }) => features))).toEqual(union(all.map(({ features }) => features)));
      for (const each of chosen) {
        const others = union(chosen.filter((other) => other !== each).map(({ features }) => features));
        expect(each.features.some((feature) => !others.has(feature))).toBe(true);
      }
    }),
    { seed: 1 },
  );
});

test('the shares hold every feature exactly once', () => {
  fc.assert(
    fc.property(candidates, (all) => {
      expect(
        shares(all)
          .flat()
          .sort((a, b) => a - b),
      ).toEqual([...union(all.map(({ features }) => features))].sort((a, b) => a - b));
    }),
    { seed: 1 },
  );
});

test('the most valuable comes first, whether it is a sequence or source text', () => {
  const chosen = reduce([
    { item: { kind: 'sequence' }, features: [1], weight: 1 },
    { item: { kind: 'source' }, features: [2, 3, 4], weight: 1 },
    { item: { kind: 'sequence' }, features: [1, 2, 3, 4], weight: 9 },
  ]);
  expect(chosen.map(({ item }) => item.kind)).toEqual(['source', 'sequence']);
});
