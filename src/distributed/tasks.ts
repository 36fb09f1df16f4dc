// A kind of work, described once. A crew does its tasks, here or on the workers of a queue.
import pLimit from 'p-limit';
import type { z } from 'zod';

/** Does the tasks of one setup. */
export interface Station<Task, Result> {
  run(task: Task): Promise<Result>;
}

/** What a worker gives a station. All that it opens ends with its process. */
export interface Workplace {
  /** For builds. */
  readonly jobs: number;
  readonly scratch: string;
  /** A time by the server's clock, by this machine's. */
  localTime(time: number): number;
  /** It is the same object for as long as one task after another asks for it. */
  parcel<T>(id: string, schema: z.ZodType<T>): Promise<T>;
  /** The folder in which a snapshot is unpacked. */
  folder(snapshot: string): Promise<string>;
}

/** Setups, tasks and results are plain data, and each is checked where it arrives. */
export interface Work<Setup, Task, Result> {
  readonly name: string;
  readonly setup: z.ZodType<Setup>;
  readonly task: z.ZodType<Task>;
  readonly result: z.ZodType<Result>;
  /** Results stay in the queue until the command ends, since a coordinator that starts again has them nowhere else. */
  readonly isKept?: boolean;
  /** On a worker: builds what the tasks need. If that fails, the worker declines them. */
  open(setup: Setup, place: Workplace): Promise<Station<Task, Result>>;
}

export type InTurn = <T>(use: () => Promise<T>) => Promise<T>;

export interface Crew<Task, Result> extends Station<Task, Result> {
  /** How many tasks it can work on at once. */
  readonly cores: number;
  /** Calls `use` once there is room, so that as much is going on as keeps the crew busy. */
  readonly inTurn: InTurn;
}

export interface SharedCrew<Task, Result> extends Crew<Task, Result> {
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
  crew<Setup, Task, Result>(work: Work<Setup, Task, Result>, setup: Setup): SharedCrew<Task, Result>;
}

export function localCrew<Task, Result>(station: Station<Task, Result>, cores: number): Crew<Task, Result> {
  return { cores, run: (task) => station.run(task), inTurn: pLimit(cores) };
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

/** The same crew, for tasks that `run` turns into its own. `more` of them may be busy with something else. */
export function adapted<Task, Result>(
  crew: SharedCrew<never, unknown>,
  run: (task: Task) => Promise<Result>,
  more = 0,
): Crew<Task, Result> {
  return {
    run,
    inTurn: turnsOf(() => crew.width + more),
    get cores() {
      return crew.cores;
    },
  };
}

/** After a failure, no more are begun. */
export async function eachInTurn<Item>(
  { inTurn }: Pick<Crew<never, unknown>, 'inTurn'>,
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
