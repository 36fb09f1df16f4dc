// Measures CPU time, and keeps Holdfast to one core.
import { execa } from 'execa';
import { JobError } from '../../system/errors.js';

/** Adds up what the shell's `times` printed. A sandbox does not pass its processes' CPU time up to its parent. */
export function cpuSecondsIn(times: string): number {
  return [...times.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, minutes, seconds]) => sum + 60 * Number(minutes) + Number(seconds),
    0,
  );
}

/** Sets the cores that this process may use, if any are given. Gives those that it had. */
async function affinity(...cores: string[]): Promise<string> {
  const { stdout, failed, shortMessage } = await execa('taskset', ['-apc', ...cores, String(process.pid)], {
    reject: false,
  });
  const listed = /[\d,-]+$/.exec(stdout.split('\n')[0] ?? '')?.[0];
  if (listed === undefined || (failed && cores.length === 0))
    throw new JobError(
      `The benchmark cannot be kept to one core: ${shortMessage}`,
      'Install util-linux, for its taskset.',
    );
  return listed;
}

/** One worker alone would still get a second core, for its compiler and its garbage collector. */
export async function onOneCore<T>(work: () => Promise<T>): Promise<T> {
  const all = await affinity();
  await affinity(String(Number.parseInt(all, 10)));
  try {
    return await work();
  } finally {
    await affinity(all);
  }
}
