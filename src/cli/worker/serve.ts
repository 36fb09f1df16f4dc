// `holdfast worker`: does the jobs of a queue until it is stopped.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'bullmq';
import type { Progress } from '../../system/progress.js';
import { plural } from '../../program/words.js';
import { flag, whole } from '../../build/values.js';
import { addressOf } from '../../distributed/address.js';
import { connect, farewell, PREFIX, unusable } from '../../distributed/connection.js';
import { identityOf, keepQueue, mismatch, queueFor } from '../../distributed/job.js';
import { everyBeat, freshName, PeerRegistry } from '../../distributed/peers.js';
import { cacheState, withCache } from '../../system/cache-size.js';
import { explain } from '../../system/errors.js';
import { openMachine } from '../../system/machine.js';
import { WorkerProcesses } from './processes.js';
import { Consumer } from './consumer.js';

export interface ServeOptions {
  readonly flags: { readonly queue?: string; readonly jobs?: string; readonly sandbox?: string };
  readonly progress: Progress;
  /** Called once it is connected. The signal that it returns makes it give its jobs back, and end. */
  readonly onStart: () => AbortSignal;
}

export interface WorkerResult {
  readonly format: 1;
  /** How many jobs it finished. */
  readonly jobs: number;
}

/** BullMQ's settings. A lost worker's job goes to another once its lock has run out and two checks have seen that. */
const RECOVERY = {
  lockDuration: 6000,
  lockRenewTime: 2000,
  stalledInterval: 1500,
  maxStalledCount: 8,
  runRetryDelay: 500,
};

const TIDY_MS = 600_000;

export async function serve({ flags, progress, onStart }: ServeOptions): Promise<WorkerResult> {
  const [address, slots] = [
    addressOf(flags.queue ?? '', process.env),
    flag('jobs', flags.jobs, whole(1, 1024), availableParallelism()),
  ];
  const note = (line: string): void => progress.note(line);
  const { toolchain, sandbox } = await withCache(() => openMachine(slots, flags.sandbox));
  if (sandbox.name === 'none')
    note('Warning: there is no sandbox, so whoever can write to the queue runs code with your rights');
  const [identity, name, redis] = [identityOf(toolchain), freshName(), await connect(address)];
  const [peers, processes, signal] = [
    new PeerRegistry(redis, 'workers', name),
    new WorkerProcesses(slots, flags.sandbox),
    onStart(),
  ];
  const consumer = new Consumer({ name, redis, peers, processes, note, signal });
  const worker = new Worker(queueFor(identity), (job, token) => consumer.process(job, token), {
    ...{ ...RECOVERY, connection: redis, prefix: PREFIX, concurrency: slots },
  });

  const state = { trouble: '', told: new Set<string>(), status: '' };
  const complain = (error: unknown): void => {
    const { message } = unusable(address, error);
    if (state.trouble === '' && !signal.aborted) note(`${message.replace(/\.$/, '')}. Trying again`);
    state.trouble = message;
  };
  redis.on('error', complain);
  // What BullMQ reports is a lost connection, which is told above, or a lost lock, which it makes good itself.
  worker.on('error', () => {});
  const beat = async (): Promise<void> => {
    const coordinators = await peers.signIn({ identity, slots, declined: consumer.declined });
    await Promise.all([keepQueue(redis, identity), consumer.dropOrphans()]);
    if (state.trouble !== '') note('The queue answers again');
    for (const each of coordinators) {
      const reason = mismatch(identity, each.identity);
      if (reason && !state.told.has(each.name)) note(`Declined the jobs of ${each.name}: ${reason}`);
    }
    const status =
      consumer.busy > 0 ? `Working: ${plural(consumer.done, 'job')} done` : `Waiting for jobs: ${consumer.done} done`;
    if (status !== state.status) progress.status(status);
    Object.assign(state, { status, trouble: '', told: new Set(coordinators.map((each) => each.name)) });
  };

  // The cache is trimmed only while no child process holds it, so under steady work the worker must pause for that.
  const tidy = async (): Promise<void> => {
    const { size, cap } = await cacheState();
    if (size <= cap) return;
    await worker.pause();
    await processes.close();
    await withCache(() => Promise.resolve()).finally(() => worker.resume());
  };

  const stops = [everyBeat(beat, complain), everyBeat(tidy, (error) => note(explain(error)), TIDY_MS)];
  try {
    note(
      `Worker ${name} at ${address.shown}: ${plural(slots, 'core')}, Holdfast ${identity.Holdfast}, clang ${identity.clang}, ${sandbox.name}`,
    );
    await Promise.all([worker.waitUntilReady(), beat()]).catch((error: unknown) =>
      Promise.reject(unusable(address, error)),
    );
    if (!signal.aborted) await once(signal, 'abort');
    return { format: 1, jobs: consumer.done };
  } finally {
    for (const stop of stops) stop();
    await farewell(redis, async () => {
      await Promise.all([peers.signOut(), worker.close()]);
      await keepQueue(redis, identity);
    });
    await processes.close();
    worker.disconnect().catch(() => {});
    worker.close(true).catch(() => {});
    redis.disconnect();
  }
}
