import { expect, test } from 'vitest';
import { orAgainstAll, verifyInRounds } from '../../../src/suite/verify/loop.js';
import { withoutVarying } from '../../../src/suite/verify/verify.js';

/** Objects to the first of the tests that is odd. */
const examine = async (tests) => ({
  seen: tests,
  objections: tests
    .filter((each) => each % 2 === 1)
    .slice(0, 1)
    .flatMap((each) => ['odd', 'still odd'].map((reason) => ({ test: each, reason }))),
});

test('blamed tests go until a round blames none, each with its first objection', async () => {
  expect(await verifyInRounds([0, 1, 2, 3], { examine })).toEqual({
    tests: [0, 2],
    dropped: [1, 3].map((each) => ({ test: each, reason: 'odd' })),
    last: { seen: [0, 2], objections: [] },
  });
});

test('an amended test keeps its place, and is examined again', async () => {
  const amend = (each, _, round) => (round < 2 ? each + 2 + round : undefined);
  expect(await verifyInRounds([1, 8, 9], { examine, amend })).toMatchObject({ tests: [6, 8], dropped: [{ test: 9 }] });
});

test('the loop ends after its last round, or when only a test that has gone is blamed', async () => {
  expect((await verifyInRounds([1, 3, 5], { examine, mostRounds: 2 })).tests).toEqual([5]);
  const stubborn = async () => ({ objections: [{ test: 1, reason: 'odd' }] });
  expect((await verifyInRounds([1, 2], { examine: stubborn })).tests).toEqual([2]);
});

test('a fault that points to no test counts against all', () => {
  const [tests, own] = [[{ test: 'a' }, { test: 'b' }], [{ test: 'b', reason: 'own' }]];
  expect(orAgainstAll([], tests, 'general').map(Object.values)).toEqual([
    ['a', 'general'],
    ['b', 'general'],
  ]);
  expect(orAgainstAll(own, tests, 'general')).toEqual(own);
});

test.each([
  ['loses only an assertion that varies', [1], 0, ['a', 'c']],
  ['goes when all of its assertions vary', [0, 1, 2], 0, undefined],
  ['goes when it is at fault as a whole', [1, undefined], 0, undefined],
  ['goes when it still varies in the fourth round', [1], 3, undefined],
])('a test %s', (_, varying, round, left) => {
  const objections = varying.map((invariant) => ({ invariant }));
  const draft = { kind: 'sequence', invariants: ['a', 'b', 'c'] };
  expect(withoutVarying(draft, objections, round)?.invariants).toEqual(left);
});
