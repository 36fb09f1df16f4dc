// A stage describes its tasks once, and an executor runs them: in this process, on threads, or on a queue's workers.
import pLimit from 'p-limit';
import type { z } from 'zod';

/** Runs tasks that share one setup, such as a build of the library. */
export interface TaskRunner<Task, Result> {
  run(task: Task): Promise<Result>;
}

/** What a worker process gives a task runner. Whatever the runner opens is closed when that process ends. */
export interface WorkerContext {
  /** How many compilers a build may run at once. */
  readonly jobs: number;
  readonly scratch: string;
  /** Converts a time by the server's clock to this machine's. */
  localTime(time: number): number;
  /** Fetches and checks what the coordinator `put`. Consecutive tasks that ask for one id get the same object. */
  payload<T>(id: string, schema: z.ZodType<T>): Promise<T>;
  /** Unpacks a snapshot, and gives its folder. */
  folder(snapshot: string): Promise<string>;
}

/** Tasks that can go through a queue. Setups, tasks and results are plain data, each checked where it arrives. */
export interface TaskKind<Setup, Task, Result> {
  readonly name: string;
  readonly setup: z.ZodType<Setup>;
  readonly task: z.ZodType<Task>;
  readonly result: z.ZodType<Result>;
  /** Results stay in the queue until the command ends, since a restarted coordinator has them nowhere else. */
  readonly isKept?: boolean;
  /** On a worker: builds what the tasks need. If that fails, the worker declines them. */
  open(setup: Setup, context: WorkerContext): Promise<TaskRunner<Task, Result>>;
}

export interface Executor<Task, Result> extends TaskRunner<Task, Result> {
  /** How many tasks it can run at once. On a queue this changes as workers come and go. */
  readonly cores: number;
  /** How many tasks to keep in flight, so that no core waits for its next one. */
  readonly width: number;
  /** Calls `use` once fewer than `width` earlier calls are unfinished. */
  readonly inTurn: <T>(use: () => Promise<T>) => Promise<T>;
  /** Abandons the unfinished tasks. Their promises may never settle. */
  close(): Promise<void>;
}

export interface SharedExecutor<Task, Result> extends Executor<Task, Result> {
  /** Resolves once the workers have built the setup. */
  ready(): Promise<void>;
}

/** The coordinator's end of a queue. */
export interface Queue {
  /** Sends a payload that many tasks need, and gives its id. */
  put(value: unknown): string;
  /** Undoes one `put`. The payload is removed when none is left. */
  drop(id: string): void;
  /** Converts a time by this machine's clock to the server's. */
  serverTime(time: number): number;
  /** The workers begin to build the setup at once. */
  executor<Setup, Task, Result>(kind: TaskKind<Setup, Task, Result>, setup: Setup): SharedExecutor<Task, Result>;
}

interface ExecutorParts<Task, Result> {
  readonly run: (task: Task) => Promise<Result>;
  readonly cores: () => number;
  /** By default, `cores`. */
  readonly width?: () => number;
  readonly close?: () => Promise<void>;
}

/** How often the width is read again while calls are waiting. */
const RESIZE_MS = 500;

export function executorOf<Task, Result>(parts: ExecutorParts<Task, Result>): Executor<Task, Result> {
  const { run, cores, width = cores, close = () => Promise.resolve() } = parts;
  const limit = pLimit(1);
  let timer: NodeJS.Timeout | undefined;
  const resize = (): void => {
    limit.concurrency = width();
    clearTimeout(timer);
    if (limit.pendingCount > 0) timer = setTimeout(resize, RESIZE_MS).unref();
  };
  return {
    run,
    close,
    get cores() {
      return cores();
    },
    get width() {
      return width();
    },
    inTurn(use) {
      const result = limit(use);
      resize();
      return result;
    },
  };
}

export const localExecutor = <Task, Result>(runner: TaskRunner<Task, Result>, cores: number): Executor<Task, Result> =>
  executorOf({ run: (task) => runner.run(task), cores: () => cores });

/** Wraps `executor` for tasks that `run` translates into its own. `more` tasks may be doing local work meanwhile. */
export const adapted = <Task, Result>(
  executor: Executor<never, unknown>,
  run: (task: Task) => Promise<Result>,
  more = 0,
): Executor<Task, Result> =>
  executorOf({ run, cores: () => executor.cores, width: () => executor.width + more, close: () => executor.close() });

/** Calls `use` on each item as the executor has room. After a failure, no more calls are begun. */
export async function eachInTurn<Item>(
  { inTurn }: Pick<Executor<never, unknown>, 'inTurn'>,
  items: readonly Item[],
  use: (item: Item) => Promise<void>,
): Promise<void> {
  let hasFailed = false;
  const guarded = async (item: Item): Promise<void> => {
    try {
      if (!hasFailed) await use(item);
    } catch (error) {
      hasFailed = true;
      throw error;
    }
  };
  await Promise.all(items.map((item) => inTurn(() => guarded(item))));
}
