// --queue: runs a job with workers at its disposal.
import { resolve } from 'node:path';
import { libraryFolder } from '../../build/discover.js';
import { checkFlags, type Flags } from '../../build/settings.js';
import { duration, flag } from '../../build/values.js';
import { addressOf } from '../../distributed/address.js';
import type { Queue } from '../../distributed/tasks.js';
import { UsageError } from '../../system/errors.js';
import type { Progress } from '../../system/progress.js';

export interface QueueFlags extends Flags {
  readonly queue?: string;
  readonly queueWait?: string;
  readonly out?: string;
}

export interface Sharing {
  readonly progress: Progress;
  /** Replaces the text of the `--queue` flag when both are spread into a job's options. */
  readonly queue: Queue | undefined;
}

/** The job's name, and its project if it has one. With the output folder, they tell it from other jobs. */
export type Purpose = readonly [string, string?];

const PATIENCE = { first: 10, later: 600 };

/** With no --queue, nothing of BullMQ is even loaded. */
export async function withQueue<T>(
  [name, folder]: Purpose,
  flags: QueueFlags,
  progress: Progress,
  job: (sharing: Sharing) => Promise<T>,
): Promise<T> {
  if (flags.queue === undefined && flags.queueWait !== undefined)
    throw new UsageError('--queue-wait is for --queue.', 'Give both, or neither.');
  if (flags.queue === undefined) return job({ progress, queue: undefined });
  const address = addressOf(flags.queue, process.env);
  const wait = (usual: number): number => Math.ceil(flag('queue-wait', flags.queueWait, duration, usual));
  const patience = { first: wait(PATIENCE.first), later: wait(PATIENCE.later) };
  // A mistake should not wait for a worker.
  checkFlags(flags);
  const purpose = [name, folder === undefined || libraryFolder(folder), resolve(flags.out ?? '')];
  const { Coordinator } = await import('../../distributed/coordinator.js');
  const note = (line: string): void => progress.note(line);
  const queue = await Coordinator.open({ address, patience, note, purpose });
  let isDone = false;
  try {
    const result = await job({
      queue,
      progress: { note, status: (line) => progress.status(`${line} (${queue.figures})`) },
    });
    isDone = true;
    return result;
  } finally {
    await queue.close(isDone);
  }
}
