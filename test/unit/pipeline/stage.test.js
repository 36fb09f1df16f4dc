import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Stopwatch, stage } from '../../../src/pipeline/stage.js';

beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => void vi.useRealTimers());

const taking = (name, ms) => stage(name, async () => vi.advanceTimersByTime(ms) && name);

test('each stage adds its time to its key of `seconds`, and what follows the last counts as finish', async () => {
  const stopwatch = new Stopwatch();
  for (const [name, ms] of Object.entries({ build: 1000, analyze: 240, search: 5000, triage: 300, verify: 400 }))
    expect(await taking(name, ms)({ stopwatch })).toBe(name);
  await taking('search', 2000)({ stopwatch });
  vi.advanceTimersByTime(100);
  expect(stopwatch.seconds).toEqual({ build: 1.2, search: 7, finish: 0.8 });
});

test('a stage inside another counts toward the outer one', async () => {
  const stopwatch = new Stopwatch();
  await stage('triage', taking('build', 3000))({ stopwatch });
  expect(stopwatch.seconds).toEqual({ build: 0, search: 0, finish: 3 });
});

test('a stage runs without a stopwatch', async () => {
  expect(await taking('build', 1)({})).toBe('build');
});
