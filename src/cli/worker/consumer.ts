// What a worker does with each job that BullMQ gives it.
import { setTimeout } from 'node:timers/promises';
import { DelayedError, type Job, UnrecoverableError, WaitingError } from 'bullmq';
import type { Redis } from 'ioredis';
import { printable } from '../../program/words.js';
import { type JobData, jobDataSchema } from '../../distributed/job.js';
import type { Peer, PeerRegistry } from '../../distributed/peers.js';
import { PayloadStore } from '../../distributed/payload-store.js';
import type { WorkerProcesses } from './processes.js';
import type { JobFailure } from './messages.js';

/** A declined job goes back into the queue, and this slot rests so that another worker can take it first. */
const DECLINED = { backMs: 50, restMs: 250, rememberedMs: 600_000, longestReason: 2000 };

export interface ConsumerContext {
  readonly name: string;
  readonly redis: Redis;
  readonly peers: PeerRegistry;
  readonly processes: WorkerProcesses;
  readonly note: (line: string) => void;
  /** Aborts when the worker is to stop. */
  readonly signal: AbortSignal;
}

export class Consumer {
  done = 0;
  private declines: (Peer['declined'][number] & { readonly at: number })[] = [];
  private readonly running = new Map<AbortController, PayloadStore>();
  private lastNoted = '';

  constructor(private readonly context: ConsumerContext) {
    context.signal.addEventListener('abort', () => this.running.forEach((_, controller) => controller.abort()));
  }

  get busy(): number {
    return this.running.size;
  }

  get declined(): Peer['declined'] {
    this.declines = this.declines.filter(({ at }) => Date.now() - at < DECLINED.rememberedMs);
    return this.declines;
  }

  /** Stops the jobs of coordinators that have finished without them. */
  async dropOrphans(): Promise<void> {
    for (const [controller, store] of this.running) if (!(await store.exists())) controller.abort();
  }

  private note(line: string): void {
    this.context.note(line.split('\n').map(printable).join('\n'));
  }

  private async giveBack(job: Job, token: string | undefined): Promise<never> {
    await job.moveToDelayed(Date.now() + DECLINED.backMs, token);
    await setTimeout(DECLINED.restMs);
    throw new DelayedError();
  }

  private reasonFor({ message, next, exitCode }: JobFailure): string {
    return JSON.stringify({ message: `Worker ${this.context.name}: ${message}`, next, exitCode });
  }

  private dataOf(job: Job): JobData {
    const data = jobDataSchema.safeParse(job.data).data;
    if (data) return data;
    this.note('Refused a job that is not valid');
    throw new UnrecoverableError(
      this.reasonFor({ message: 'the job is not valid.', next: 'Check who can write to the queue.', exitCode: 3 }),
    );
  }

  async process(job: Job, token: string | undefined): Promise<void> {
    const { redis, peers, processes, signal } = this.context;
    const [data, id = ''] = [this.dataOf(job), job.id];
    const { from, setup, kind } = data;
    const [store, controller] = [new PayloadStore(redis, data.store), new AbortController()];
    // It has been done already, or nobody waits for it.
    if ((await store.has(id)) || !(await store.has(setup))) return;
    const isDeclined = this.declined.some((each) => each.from === from && each.setup === setup);
    // A coordinator that has gone may be restarted and use a result, so only its builds and declined jobs are dropped.
    if ((isDeclined || data.task === undefined) && !(await peers.knows(from))) return;
    if (isDeclined) return this.giveBack(job, token);
    if (this.lastNoted !== `${from} ${kind}`) this.note(`Working on ${kind} for ${from}`);
    this.lastNoted = `${from} ${kind}`;
    this.running.set(controller, store);
    if (signal.aborted) controller.abort();
    const outcome = await processes.perform({
      job: data,
      skew: peers.skew,
      signal: controller.signal,
      payload: (payload) => store.read(payload),
    });
    this.running.delete(controller);
    if (outcome?.kind === 'done') {
      this.done += Number(data.task !== undefined);
      return store.answer(id, outcome.bytes);
    }
    if (!outcome && signal.aborted) {
      await job.moveToWait(token);
      throw new WaitingError();
    }
    if (!outcome) return;
    const { message, next } = outcome.failure;
    this.note(`${outcome.kind === 'failed' ? 'Failed at' : 'Declined'} a job of ${from}: ${message}\n${next}`);
    if (outcome.kind === 'failed') throw new Error(this.reasonFor(outcome.failure));
    this.declines.push({ from, setup, at: Date.now(), reason: `${message}\n${next}`.slice(0, DECLINED.longestReason) });
    return this.giveBack(job, token);
  }
}
