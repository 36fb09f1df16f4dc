// Hands jobs to BullMQ, and waits for their results. BullMQ decides who runs each, and when it is tried again.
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
const failureSchema = z.object({ message: z.string(), next: z.string(), exitCode: z.literal([2, 3]) });

export const ATTEMPTS = 3;
const JOB_OPTIONS = {
  attempts: ATTEMPTS,
  backoff: { type: 'fixed', delay: 500 },
  // The result is in the store.
  removeOnComplete: true,
  removeOnFail: true,
};
const MOST_EVENTS = 1000;
/** How often a job may end with no result, as it does when the server has lost one of its payloads. */
const MOST_EMPTY_ENDS = 10;
const EMPTY_END_MS = 200;

interface OpenJob {
  readonly data: JobData;
  readonly outcome: Promise<Buffer>;
  readonly resolve: (bytes: Buffer) => void;
  readonly reject: (error: unknown) => void;
  emptyEnds: number;
}

export interface DispatchOwner {
  /** Sends again the payloads that the server has lost. */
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
  private readonly open = new Map<string, OpenJob>();

  constructor(
    private readonly redis: Redis,
    private readonly identity: Identity,
    private readonly store: PayloadStore,
    private readonly owner: DispatchOwner,
  ) {
    const options = { connection: redis, prefix: PREFIX };
    this.jobs = new Jobs(queueFor(identity), { ...options, streams: { events: { maxLen: MOST_EVENTS } } });
    this.events = new QueueEvents(queueFor(identity), options);
    // The WorkerMonitor notices and reports a lost connection.
    this.jobs.on('error', () => {});
    this.events.on('error', () => {});
    this.events.on('completed', ({ jobId }) => this.collectOrAdd(jobId, true));
    this.events.on('failed', ({ jobId, failedReason }) => this.take(jobId)?.reject(failureOf(failedReason)));
  }

  async start(): Promise<void> {
    await Promise.all([this.jobs.waitUntilReady(), this.events.waitUntilReady()]);
  }

  get openJobs(): JobData[] {
    return [...this.open.values()].map(({ data }) => data);
  }

  /** Removes a job from the open ones. Only the first caller gets it, so it is settled once however often it ran. */
  private take(id: string): OpenJob | undefined {
    const open = this.open.get(id);
    this.open.delete(id);
    return open;
  }

  /** Takes the job's result if there is one, and otherwise adds the job. BullMQ ignores an id that it has already. */
  private collectOrAdd(id: string, hasEnded = false): void {
    const step = async (open: OpenJob): Promise<void> => {
      const bytes = await this.store.read(id);
      if (bytes) return this.take(id)?.resolve(bytes);
      if (hasEnded && ++open.emptyEnds > MOST_EMPTY_ENDS)
        return this.take(id)?.reject(
          new QueueError('The server keeps losing what is sent to it.', 'Set its maxmemory-policy to noeviction.'),
        );
      if (hasEnded)
        await setTimeout(EMPTY_END_MS * open.emptyEnds, undefined, { ref: false }).then(() => this.owner.restore());
      if (!this.open.has(id)) return;
      await this.jobs.add(open.data.kind, open.data, { ...JOB_OPTIONS, jobId: id });
      await keepQueue(this.redis, this.identity, [id]);
    };
    const open = this.open.get(id);
    if (open) step(open).catch((error: unknown) => this.owner.onError(error));
  }

  outcomeOf(id: string, data: JobData): Promise<Buffer> {
    const known = this.open.get(id);
    if (known) return known.outcome;
    let settlers: Pick<OpenJob, 'resolve' | 'reject'> = { resolve() {}, reject() {} };
    const outcome = new Promise<Buffer>((resolve, reject) => (settlers = { resolve, reject }));
    this.open.set(id, { ...settlers, data, outcome, emptyEnds: 0 });
    this.collectOrAdd(id);
    return outcome;
  }

  /** Makes up for the events and jobs that went missing while the server was away. */
  reconcile(): void {
    for (const id of this.open.keys()) this.collectOrAdd(id);
  }

  /**
   * Rejects the matching jobs with `error`, or with none leaves them unsettled. A job that a worker holds cannot be
   * removed, and its result is ignored.
   */
  async withdraw(matches: (data: JobData) => boolean, error?: unknown): Promise<void> {
    const ids = [...this.open].flatMap(([id, { data }]) => (matches(data) ? id : []));
    for (const open of ids.map((id) => this.take(id))) if (error !== undefined) open?.reject(error);
    await Promise.allSettled(ids.map((id) => this.jobs.remove(id)));
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.events.close(), this.jobs.close()]);
  }
}
