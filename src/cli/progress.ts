import type { Progress } from '../system/progress.js';
import type { Purpose, QueueFlags, Sharing } from '../pipeline/tasks/with-queue.js';

export interface Display extends Progress {
  close(): void;
}

const PIPE_INTERVAL_MS = 10_000;

/** A status that only updates its figures is printed now and then. */
function plainDisplay(): Display {
  let last = { topic: '', at: 0 };
  const print = (line: string): void => void process.stderr.write(`${line}\n`);
  return {
    note: print,
    status(line) {
      const [topic = ''] = line.split(':');
      if (topic === last.topic && Date.now() - last.at < PIPE_INTERVAL_MS) return;
      last = { topic, at: Date.now() };
      print(line);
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
      process.stderr.write(`${line}\n`);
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

/** Progress always goes to standard error. */
export async function withDisplay<T>(job: (progress: Progress) => Promise<T>): Promise<T> {
  const display = process.stderr.isTTY && process.env.TERM !== 'dumb' ? await liveDisplay() : plainDisplay();
  try {
    return await job(display);
  } finally {
    display.close();
  }
}

export async function withProgress<T>(job: (progress: Progress) => Promise<T>): Promise<T> {
  const { withCache } = await import('../system/cache-size.js');
  return withDisplay((progress) => withCache(() => job(progress)));
}

/** For a job that takes --queue. */
export async function withWorkers<T>(
  purpose: Purpose,
  flags: QueueFlags,
  job: (sharing: Sharing) => Promise<T>,
): Promise<T> {
  const { withQueue } = await import('../pipeline/tasks/with-queue.js');
  return withProgress((progress) => withQueue(purpose, flags, progress, job));
}
