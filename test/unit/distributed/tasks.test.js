import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { adapted, eachInTurn, executorOf, localExecutor } from '../../../src/distributed/tasks.js';

const echo = async (task) => task;

async function mostAtOnce(executor) {
  let [running, most] = [0, 0];
  await eachInTurn(executor, Array.from({ length: 12 }), async () => {
    most = Math.max(most, ++running);
    await setImmediate();
    running--;
  });
  return most;
}

it('an executor has as many tasks in flight as its width, which follows the workers', async () => {
  let cores = 2;
  const shared = executorOf({ run: echo, cores: () => cores, width: () => 2 * cores });
  const wrapped = adapted(shared, echo, 1);
  expect([await mostAtOnce(localExecutor({ run: echo }, 3)), await mostAtOnce(shared)]).toEqual([3, 4]);
  cores = 4;
  expect([wrapped.cores, await mostAtOnce(wrapped)]).toEqual([4, 9]);
});

it('after a task fails, no more are begun', async () => {
  const begun = [];
  const all = eachInTurn(localExecutor({ run: echo }, 1), [1, 2, 3, 4], async (item) => {
    if (begun.push(item) === 2) throw new Error('second');
  });
  await expect(all).rejects.toThrow('second');
  await setImmediate();
  expect(begun).toEqual([1, 2]);
});
