// Hands orders to BullMQ, and waits for their results. BullMQ decides who does each, and when it is tried again.
import { setTimeout } from 'node:timers/promises';
import { Queue as Jobs, QueueEvents } from 'bullmq';
import type { Redis } from 'ioredis';
import { z } from 'zod';
import { HoldfastError, QueueError } from '../system/errors.js';
import { PREFIX } from './connection.js';
import { type Identity, keepQueue, type JobData, queueFor } from './job.js';
import { parsed } from './peers.js';
import type { PayloadStore } from './payload-store.js';

/** How a worker gives the reason for which a job failed. */
export const failureSchema = z.object({ message: z.string(), next: z.string(), exitCode: z.literal([2, 3]) });

export const ATTEMPTS = 3;
const JOB_OPTIONS = {
  attempts: ATTEMPTS,
  backoff: { type: 'fixed', delay: 500 },
  // The result is in the store.
  removeOnComplete: true,
  removeOnFail: true,
};
const MOST_EVENTS = 1000;
/** Of one job that ends with no result, as it does where the server has lost a payload. */
const MOST_BLANKS = 10;
const BLANK_MS = 200;

interface Open {
  readonly order: JobData;
  readonly outcome: Promise<Buffer>;
  readonly resolve: (bytes: Buffer) => void;
  readonly reject: (error: unknown) => void;
  blanks: number;
}

export interface Keeper {
  /** Sends again what the store has lost. */
  restore(): Promise<void>;
  onError(error: unknown): void;
}

function failureOf(reason: string): HoldfastError {
  const failure = parsed(reason, failureSchema);
  return failure
    ? new HoldfastError(failure.message, failure.next, failure.exitCode)
    : new QueueError(
        `One job was given up, since each worker that took it was lost: ${JSON.stringify(reason.slice(0, 200))}`,
        'See whether the workers ran out of memory, and run again.',
      );
}

export class Dispatch {
  private readonly jobs: Jobs<JobData>;
  private readonly events: QueueEvents;
  private readonly open = new Map<string, Open>();

  constructor(
    private readonly redis: Redis,
    private readonly identity: Identity,
    private readonly store: PayloadStore,
    private readonly keeper: Keeper,
  ) {
    const options = { connection: redis, prefix: PREFIX };
    this.jobs = new Jobs(queueFor(identity), { ...options, streams: { events: { maxLen: MOST_EVENTS } } });
    this.events = new QueueEvents(queueFor(identity), options);
    // A lost connection is noticed, and told, by the watch.
    this.jobs.on('error', () => {});
    this.events.on('error', () => {});
    this.events.on('completed', ({ jobId }) => this.pursue(jobId, true));
    this.events.on('failed', ({ jobId, failedReason }) => this.take(jobId)?.reject(failureOf(failedReason)));
  }

  async start(): Promise<void> {
    await Promise.all([this.jobs.waitUntilReady(), this.events.waitUntilReady()]);
  }

  get orders(): JobData[] {
    return [...this.open.values()].map(({ order }) => order);
  }

  /** Whoever takes a job first settles it, so it counts once however often it ran. */
  private take(id: string): Open | undefined {
    const open = this.open.get(id);
    this.open.delete(id);
    return open;
  }

  /** Takes the job's result if there is one, and otherwise adds the job. BullMQ ignores an id that it has already. */
  private pursue(id: string, hasEnded = false): void {
    const step = async (open: Open): Promise<void> => {
      const bytes = await this.store.read(id);
      if (bytes) return this.take(id)?.resolve(bytes);
      if (hasEnded && ++open.blanks > MOST_BLANKS)
        return this.take(id)?.reject(
          new QueueError('The server keeps losing what is sent to it.', 'Set its maxmemory-policy to noeviction.'),
        );
      if (hasEnded)
        await setTimeout(BLANK_MS * open.blanks, undefined, { ref: false }).then(() => this.keeper.restore());
      if (!this.open.has(id)) return;
      await this.jobs.add(open.order.work, open.order, { ...JOB_OPTIONS, jobId: id });
      await keepQueue(this.redis, this.identity, [id]);
    };
    const open = this.open.get(id);
    if (open) step(open).catch((error: unknown) => this.keeper.onError(error));
  }

  outcomeOf(id: string, order: JobData): Promise<Buffer> {
    const known = this.open.get(id);
    if (known) return known.outcome;
    let settlers: Pick<Open, 'resolve' | 'reject'> = { resolve() {}, reject() {} };
    const outcome = new Promise<Buffer>((resolve, reject) => (settlers = { resolve, reject }));
    this.open.set(id, { ...settlers, order, outcome, blanks: 0 });
    this.pursue(id);
    return outcome;
  }

  /** For the events and the jobs that went missing while the server was away. */
  reconcile(): void {
    for (const id of this.open.keys()) this.pursue(id);
  }

  /** With no error, they never end. A job that a worker holds cannot be removed, and its result is ignored. */
  async withdraw(isMeant: (order: JobData) => boolean, error?: unknown): Promise<void> {
    const ids = [...this.open].flatMap(([id, { order }]) => (isMeant(order) ? id : []));
    for (const open of ids.map((id) => this.take(id))) if (error !== undefined) open?.reject(error);
    await Promise.allSettled(ids.map((id) => this.jobs.remove(id)));
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.events.close(), this.jobs.close()]);
  }
}
