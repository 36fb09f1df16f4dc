import fc from 'fast-check';
import { expect, it } from 'vitest';
import { loadSettings } from '../../../src/build/settings.js';
import { BUCKETS, bucketOf } from '../../../src/evaluation/gym/build/contexts.js';
import { planSlots } from '../../../src/evaluation/gym/build/plan.js';
import { readRequest } from '../../../src/evaluation/gym/build/request.js';
import { counted } from '../../../src/evaluation/gym/results/groups.js';
import { Random } from '../../../src/program/random.js';
import { UsageError } from '../../../src/system/errors.js';
import { folderWith } from '../../support/projects.js';

it('plans evenly over type, length and depth, and uses no site twice', () => {
  expect([1, 40, 41, 70, 71, 120, 121, 150, 151].map(bucketOf)).toEqual(
    BUCKETS.flatMap((each) => [each, each]).slice(0, 9),
  );
  const check = (seed, count) => {
    const sitesOf = (type) =>
      Array.from({ length: 200 }, (_, at) => ({ type, key: type + at, buckets: new Set(BUCKETS) }));
    const open = new Map(['a', 'b', 'c'].map((type) => [type, sitesOf(type)]));
    const slots = planSlots(count, { lengths: BUCKETS, depths: [1, 3, 5, 10] }, [], open, new Map(), new Random(seed));
    const keys = slots.flatMap(({ candidates }) => candidates.map(({ key }) => key));
    expect([slots.length, new Set(keys).size]).toEqual([count, keys.length]);
    for (const keyOf of [
      ({ depth }) => String(depth),
      ({ bucket }) => bucket,
      ({ candidates }) => candidates[0].type,
    ]) {
      const sizes = Object.values(counted(slots.map(keyOf)));
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    }
  };
  fc.assert(fc.property(fc.nat(), fc.integer({ min: 5, max: 60 }), check), { seed: 1, numRuns: 20 });
});

it.each([
  [{ types: 'typo' }, {}, '"typo" is unknown'],
  [{ depth: 'deep' }, {}, '--depth deep is wrong'],
  [{ byModel: 'injection' }, {}, '--by-model needs a model'],
  [{ spec: 'bugs.toml' }, {}, 'for a model or an agent to inject'],
  [
    { model: 'compatible:m', baseUrl: 'http://127.0.0.1:1' },
    { 'holdfast.toml': '[llm]\npublic_only = true\n' },
    'forbids sending',
  ],
])('refuses the flags %j', (flags, files, message) => {
  const read = () => readRequest({ cases: '1', ...flags }, loadSettings(folderWith(files)));
  expect(read).toThrow(UsageError);
  expect(read).toThrow(message);
});
