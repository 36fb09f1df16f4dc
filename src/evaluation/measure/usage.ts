// The memory and CPU time of a process with all that it started, read from /proc.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Summary } from '../../report/summary.js';
import { jsonFrom, startHoldfast, type WatchedProcess } from './processes.js';
import { sumOf } from '../../program/lists.js';

export const SAMPLE_MS = 250;
const TICKS_PER_SECOND = 100;

/** A process may end between any two reads. */
function unlessEnded<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const procFile = (path: string): string => unlessEnded(() => readFileSync(`/proc/${path}`, 'utf8')) ?? '';

function familyOf(pid: string): string[] {
  const threads = unlessEnded(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  const children = threads.flatMap((thread) => procFile(`${pid}/task/${thread}/children`).match(/\d+/g) ?? []);
  return [pid, ...children.flatMap(familyOf)];
}

/** The proportional set size, which counts a page that processes share only once. */
const memoryMiB = ({ pid }: WatchedProcess): number =>
  sumOf(familyOf(String(pid)), (each) => Number(/^Pss:\s+(\d+)/m.exec(procFile(`${each}/smaps_rollup`))?.[1] ?? 0)) /
  1024;

/** Of the living processes, and of the children that they have waited for. */
export const cpuSeconds = ({ pid }: WatchedProcess): number =>
  sumOf(
    familyOf(String(pid)).flatMap((each) => procFile(`${each}/stat`).replace(/.*\) /, '').split(' ').slice(11, 15)),
    Number,
  ) / TICKS_PER_SECOND;

export interface WatchedRun {
  readonly summary: Summary;
  /** The folder of the suite. */
  readonly suite: string;
  readonly seconds: number;
  readonly peakMiB: number;
  /** The peak in each tenth of the search, which shows a leak. 0 where no sample fell. */
  readonly searchMiB: readonly number[];
}

/** `holdfast run`, with its output in out/ under `folder`. */
export async function watchedRun(
  library: string,
  folder: string,
  flags: readonly string[],
  env: Readonly<Record<string, string>> = {},
): Promise<WatchedRun> {
  const [out, started] = [join(folder, 'out'), performance.now()];
  const command = startHoldfast(['run', library, '--json', '--out', out, ...flags], { env });
  const elapsed = (): number => (performance.now() - started) / 1000;
  const samples: { at: number; MiB: number }[] = [];
  const timer = setInterval(() => samples.push({ at: elapsed(), MiB: memoryMiB(command) }), SAMPLE_MS);
  const summary = await jsonFrom<Summary>(command).finally(() => clearInterval(timer));
  const peakOf = (some: typeof samples): number => Math.round(some.reduce((most, { MiB }) => Math.max(most, MiB), 0));
  const tenthOf = (at: number): number => Math.floor((10 * (at - summary.seconds.build)) / summary.seconds.search);
  return {
    summary,
    suite: join(out, summary.suite),
    seconds: elapsed(),
    peakMiB: peakOf(samples),
    searchMiB: Array.from({ length: 10 }, (_, tenth) => peakOf(samples.filter(({ at }) => tenthOf(at) === tenth))),
  };
}
