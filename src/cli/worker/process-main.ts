// A worker's child process. It builds one setup, and runs its tasks one after another.
// Its argument is how many compilers a build may run at once.
import { EventEmitter, once } from 'node:events';
import type { z } from 'zod';
import type { JobData } from '../../distributed/job.js';
import { receiveSnapshot } from '../../distributed/snapshot.js';
import { damaged, decode, encode, idOf } from '../../distributed/wire.js';
import type { TaskRunner, WorkerContext } from '../../distributed/tasks.js';
import { withScratch } from '../../system/cache.js';
import { withCache } from '../../system/cache-size.js';
import { explain, HoldfastError } from '../../system/errors.js';
import type { JobFailure, FromProcess, JobOutcome, ToProcess } from './messages.js';
import { TASK_KINDS } from './task-kinds.js';

const arrivals = new EventEmitter().setMaxListeners(0);
const tell = (message: FromProcess): void => void process.send?.(message, () => {});

async function fetched<T>(id: string, schema: z.ZodType<T>): Promise<T> {
  tell({ kind: 'wanted', id });
  const [bytes] = (await once(arrivals, id)) as [Uint8Array];
  if (idOf(bytes) !== id) throw damaged(`the payload ${id.slice(0, 12)} does not have its hash`);
  return decode(bytes, schema);
}

type Payloads = Map<z.ZodType, Map<string, Promise<unknown>>>;

class ProcessContext implements WorkerContext {
  readonly jobs = Number(process.argv[2]);
  private skew = 0;
  private taskRunner: TaskRunner<unknown, unknown> | undefined;
  /** The payloads that this task has asked for, and those of the task before. */
  private payloads: [Payloads, Payloads] = [new Map(), new Map()];

  constructor(readonly scratch: string) {}

  localTime(time: number): number {
    return time - this.skew;
  }

  payload<T>(id: string, schema: z.ZodType<T>): Promise<T> {
    const [now, before] = this.payloads;
    const payload = now.get(schema)?.get(id) ?? before.get(schema)?.get(id) ?? fetched(id, schema);
    now.set(schema, (now.get(schema) ?? new Map<string, Promise<unknown>>()).set(id, payload));
    return payload as Promise<T>;
  }

  folder(snapshot: string): Promise<string> {
    return receiveSnapshot(snapshot, fetched);
  }

  async perform({ kind: name, setup, task }: JobData, skew: number): Promise<JobOutcome> {
    [this.skew, this.payloads] = [skew, [new Map(), this.payloads[0]]];
    try {
      const taskKind = TASK_KINDS.find((each) => each.name === name);
      if (!taskKind) throw damaged('it names no known kind of work');
      this.taskRunner ??= await taskKind.open(await fetched(setup, taskKind.setup), this);
      return {
        kind: 'done',
        bytes: encode(task === undefined ? null : await this.taskRunner.run(await fetched(task, taskKind.task))),
      };
    } catch (error) {
      const { message, next, exitCode }: JobFailure =
        error instanceof HoldfastError
          ? error
          : { message: explain(error), next: "See the worker's output.", exitCode: 3 };
      return { kind: this.taskRunner ? 'failed' : 'declined', failure: { message, next, exitCode } };
    }
  }
}

let isBusy = false;
const disconnected = once(process, 'disconnect');
// An exit, unlike a signal, removes scratch folders and ends an agent.
process.on('SIGTERM', () => process.exit()).on('disconnect', () => isBusy && process.exit());
// Messages wait until the process has a listener.
await withCache(() =>
  withScratch(async (scratch) => {
    const context = new ProcessContext(scratch);
    process.on('message', (message: ToProcess) => {
      if (message.kind === 'payload') return void arrivals.emit(message.id, message.bytes);
      isBusy = true;
      void context.perform(message.job, message.skew).then((outcome) => {
        isBusy = false;
        tell(outcome);
      });
    });
    if (process.connected) await disconnected;
  }),
);
process.exit();
