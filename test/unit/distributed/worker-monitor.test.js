import { expect, it } from 'vitest';
import { WorkerMonitor } from '../../../src/distributed/worker-monitor.js';

it('a monitor reports a lost server and lost workers within three heartbeats, and gives up only when its patience ends', () => {
  const [notes, identity] = [[], { Holdfast: '1', clang: '19', processor: 'x64' }];
  const monitor = new WorkerMonitor({ shown: 'redis://box' }, { name: 'me', identity }, (line) => notes.push(line));
  const beats = (count, present) =>
    Array.from({ length: count }, () => {
      if (present) monitor.update(present);
      return monitor.tick(['setup'], 6)?.message;
    }).at(-1);
  expect(beats(9, [{ name: 'w', identity, slots: 4, declined: [] }])).toBeUndefined();
  expect([monitor.figures, beats(3), notes.at(-1)]).toEqual([
    '1 worker, 4 cores',
    undefined,
    expect.stringContaining('does not answer'),
  ]);
  expect(beats(4)).toMatch(/has not answered for 6 s/);
  expect([beats(3, []), notes.slice(-3)]).toEqual([
    undefined,
    ['The queue answers again', '1 worker left: w', expect.stringContaining('No worker is there')],
  ]);
  expect(beats(4, [])).toBe('No worker is connected to redis://box.');

  // Where the only worker declines, it waits only if another has built the project before.
  const declining = [{ name: 'w', identity, slots: 1, declined: [{ from: 'me', setup: 'setup', reason: 'no flex' }] }];
  const afterService = () => beats(1, [{ ...declining[0], declined: [] }]) ?? beats(3, declining);
  expect(afterService()).toBe('No worker can do this job.\nWorker w declines: no flex');
  monitor.built.add('setup');
  expect(afterService()).toBeUndefined();
});
