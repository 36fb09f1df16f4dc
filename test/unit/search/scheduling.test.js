import fc from 'fast-check';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { decode } from '../../../src/distributed/wire.js';
import { Backlog } from '../../../src/search/backlog.js';
import { BudgetMeter } from '../../../src/search/budget.js';
import { SharedDeadline } from '../../../src/search/shared/deadline.js';
import { queuedSlices } from '../../../src/search/shared/queued-slices.js';
import { memoryQueue } from '../../support/memory-queue.js';

it('a backlog gives its outcomes in order, or else as they come', async () => {
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 5 }), fc.boolean(), async (turns, isInOrder) => {
      const [backlog, settle, given] = [new Backlog(isInOrder), [], []];
      for (const index of turns.keys()) backlog.add(new Promise((resolve) => settle.push(() => resolve(index))));
      for (const turn of turns) {
        settle[turn]();
        await Promise.resolve();
        for (let next; (next = await backlog.next(AbortSignal.abort())) !== undefined; ) given.push(next);
      }
      expect(given).toEqual(isInOrder ? [0, 1, 2, 3, 4] : turns);
    }),
    { seed: 10, numRuns: 50 },
  );
});

it('a budget of runs is handed out exactly, in the shares that are released', () => {
  const budget = new BudgetMeter({ runs: 1001 });
  budget.release(0.5);
  expect([budget.take(400), budget.take(400), budget.runsLeft]).toEqual([400, 101, 0]);
  budget.release(0.5);
  expect([budget.take(2000), budget.deadline]).toEqual([500, undefined]);
});

it('each slice finds its corpus in the journal, which is sent once and does not grow without end', async () => {
  const queue = memoryQueue();
  const read = (id) => decode(queue.payloads.get(id), z.unknown());
  const executor = {
    run: async ({ journal, corpus }) => corpus.map((place) => journal.flatMap(read)[place]),
    close() {},
  };
  const [slices, contracts] = [queuedSlices(queue, executor, {}), {}];
  for (let index = 0; index < 60; index++) {
    const corpus = ['kept', `entry ${index}`, `entry ${index + 1}`];
    expect(await slices.run({ slice: { corpus, dictionary: [] }, contracts })).toEqual(corpus);
  }
  const texts = [...queue.payloads.keys()].map(read).filter(Array.isArray).flat();
  expect(texts.filter((text) => text === 'kept')).toHaveLength(1);
  expect(texts.length).toBeLessThan(15);
  await slices.close();
  expect(queue.payloads.size).toBe(0);
});

it.each([
  ['at work all along', 0, 3000, 3100, 10_000],
  ['that began late', 0, 1000, 5000, 14_000],
  ['that came only after the deadline', 0, 0, 60_000, 70_000],
  ['that was submitted late', 4500, 400, 5000, 10_000],
])('a slice %s moves the deadline by the time in which nobody worked', (_, submittedAt, ms, now, deadline) => {
  expect(new SharedDeadline().extended(10_000, submittedAt, ms, now)).toBe(deadline);
});
