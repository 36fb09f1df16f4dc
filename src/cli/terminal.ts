// Runs a job in a terminal: progress goes to standard error, and the result to standard output.
import type { QueueFlags } from '../pipeline/tasks/with-queue.js';
import type { Progress } from '../system/progress.js';
import type { Interruption } from './interruption.js';
import type { JobInput, JobRequest } from './start-job.js';

export interface CommonFlags extends QueueFlags {
  readonly json?: boolean;
}

interface Display extends Progress {
  close(): void;
}

export const printNote = (line: string): void => void process.stderr.write(`${line}\n`);

/** Prints the result as JSON or as text, and gives the exit code of success. */
export function print({ json }: CommonFlags, result: unknown, text: string): number {
  process.stdout.write(`${json ? JSON.stringify(result, null, 2) : text}\n`);
  return 0;
}

const PIPE_INTERVAL_MS = 10_000;

/** A status that only updates its figures is printed now and then. */
function plainDisplay(): Display {
  let last = { topic: '', at: 0 };
  return {
    note: printNote,
    status(line) {
      const [topic = ''] = line.split(':');
      if (topic === last.topic && Date.now() - last.at < PIPE_INTERVAL_MS) return;
      last = { topic, at: Date.now() };
      printNote(line);
    },
    close: () => {},
  };
}

async function liveDisplay(): Promise<Display> {
  const { createLogUpdate } = await import('log-update');
  const update = createLogUpdate(process.stderr, { showCursor: true });
  const started = Date.now();
  let current = '';
  const draw = (): void =>
    current === '' ? update.clear() : update(`[${Math.floor((Date.now() - started) / 1000)}s] ${current}`);
  const timer = setInterval(draw, 500).unref();
  return {
    note(line) {
      update.clear();
      printNote(line);
      draw();
    },
    status(line) {
      current = line;
      draw();
    },
    close() {
      clearInterval(timer);
      update.clear();
    },
  };
}

export async function withDisplay<T>(job: (progress: Progress) => Promise<T>): Promise<T> {
  const display = process.stderr.isTTY && process.env.TERM !== 'dumb' ? await liveDisplay() : plainDisplay();
  try {
    return await job(display);
  } finally {
    display.close();
  }
}

/** With an `interruption`, a signal during the search ends only the search, and the job still saves what it found. */
export async function perform<Flags extends CommonFlags, Result>(
  {
    interruption,
    ...request
  }: Pick<JobRequest<Flags>, 'name' | 'folder' | 'flags'> & { readonly interruption?: Interruption },
  job: (input: JobInput<Flags>) => Promise<Result>,
): Promise<Result> {
  const { startJob } = await import('./start-job.js');
  const onSearch = interruption && (() => interruption.defer());
  return withDisplay((progress) => startJob({ ...request, progress, onSearch }, job));
}
