// A kind of work, described once. An executor does its tasks, here or on the workers of a queue.
import pLimit from 'p-limit';
import type { z } from 'zod';

/** Does the tasks of one setup. */
export interface TaskRunner<Task, Result> {
  run(task: Task): Promise<Result>;
}

/** What a worker gives a task runner. All that it opens ends with its process. */
export interface WorkerContext {
  /** For builds. */
  readonly jobs: number;
  readonly scratch: string;
  /** A time by the server's clock, by this machine's. */
  localTime(time: number): number;
  /** It is the same object for as long as one task after another asks for it. */
  payload<T>(id: string, schema: z.ZodType<T>): Promise<T>;
  /** The folder in which a snapshot is unpacked. */
  folder(snapshot: string): Promise<string>;
}

/** Setups, tasks and results are plain data, and each is checked where it arrives. */
export interface TaskKind<Setup, Task, Result> {
  readonly name: string;
  readonly setup: z.ZodType<Setup>;
  readonly task: z.ZodType<Task>;
  readonly result: z.ZodType<Result>;
  /** Results stay in the queue until the command ends, since a coordinator that starts again has them nowhere else. */
  readonly isKept?: boolean;
  /** On a worker: builds what the tasks need. If that fails, the worker declines them. */
  open(setup: Setup, place: WorkerContext): Promise<TaskRunner<Task, Result>>;
}

export type InTurn = <T>(use: () => Promise<T>) => Promise<T>;

export interface Executor<Task, Result> extends TaskRunner<Task, Result> {
  /** How many tasks it can work on at once. */
  readonly cores: number;
  /** Calls `use` once there is room, so that as much is going on as keeps the executor busy. */
  readonly inTurn: InTurn;
}

export interface SharedExecutor<Task, Result> extends Executor<Task, Result> {
  /** How many tasks to have on order. */
  readonly width: number;
  /** Waits until the workers have built. */
  ready(): Promise<void>;
  /** Takes back what is on order. Those tasks never end. */
  withdraw(): void;
}

/** A coordinator's end of a queue. */
export interface Queue {
  /** Sends a value that many tasks need, and gives its id. */
  put(value: unknown): string;
  /** Once for each `put`. */
  drop(id: string): void;
  /** A time by this machine's clock, by the server's. */
  serverTime(time: number): number;
  /** The workers begin to build at once. */
  executor<Setup, Task, Result>(work: TaskKind<Setup, Task, Result>, setup: Setup): SharedExecutor<Task, Result>;
}

export function localExecutor<Task, Result>(
  taskRunner: TaskRunner<Task, Result>,
  cores: number,
): Executor<Task, Result> {
  return { cores, run: (task) => taskRunner.run(task), inTurn: pLimit(cores) };
}

const RESIZE_MS = 500;

/** The width may change, as workers come and go. */
export function turnsOf(width: () => number): InTurn {
  const limit = pLimit(1);
  let timer: NodeJS.Timeout | undefined;
  const resize = (): void => {
    limit.concurrency = width();
    clearTimeout(timer);
    if (limit.pendingCount > 0) timer = setTimeout(resize, RESIZE_MS).unref();
  };
  return (use) => {
    const result = limit(use);
    resize();
    return result;
  };
}

/** The same executor, for tasks that `run` turns into its own. `more` of them may be busy with something else. */
export function adapted<Task, Result>(
  executor: SharedExecutor<never, unknown>,
  run: (task: Task) => Promise<Result>,
  more = 0,
): Executor<Task, Result> {
  return {
    run,
    inTurn: turnsOf(() => executor.width + more),
    get cores() {
      return executor.cores;
    },
  };
}

/** After a failure, no more are begun. */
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
