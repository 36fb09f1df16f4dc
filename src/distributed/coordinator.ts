// A command's end of the queue.
import { hostname } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { z } from 'zod';
import { contentId } from '../program/content-id.js';
import { plural } from '../program/words.js';
import { cancellation } from '../system/cancel.js';
import { findToolchain } from '../system/toolchain.js';
import type { QueueAddress } from './address.js';
import { connect, farewell, unusable } from './connection.js';
import { QueuedExecutor } from './queue-executor.js';
import { ATTEMPTS, Dispatch, type Keeper } from './dispatch.js';
import { type Identity, identityOf, keepQueue, type JobData } from './job.js';
import { BEAT_MS, everyBeat, freshName, PeerRegistry } from './peers.js';
import { PayloadStore } from './payload-store.js';
import { WorkerMonitor } from './worker-monitor.js';
import { decode, encode, idOf } from './wire.js';
import type { Queue, SharedExecutor, TaskKind } from './tasks.js';

export interface CoordinatorOptions {
  readonly address: QueueAddress;
  /** The same for a command that is run again, so that it finds the results which came in meanwhile. */
  readonly purpose: unknown;
  /** In seconds: for the first worker, and for one or for the server later. */
  readonly patience: { readonly first: number; readonly later: number };
  readonly note: (line: string) => void;
}

const RECONCILE_BEATS = 5;

export class Coordinator implements Queue, Keeper {
  private readonly name = freshName();
  private readonly store: PayloadStore;
  private readonly roster: PeerRegistry;
  private readonly dispatch: Dispatch;
  private readonly watch: WorkerMonitor;
  private readonly payloads = new Map<string, { readonly bytes: Buffer; uses: number }>();
  private readonly totals = { tasks: 0, sent: 0, received: 0 };
  private readonly stops: (() => void)[] = [];
  private hasBegun = false;
  private failure: unknown;
  private beats = 0;

  private constructor(
    private readonly terms: CoordinatorOptions,
    private readonly redis: Redis,
    private readonly identity: Identity,
  ) {
    this.store = new PayloadStore(redis, contentId([hostname(), identity, terms.purpose]));
    this.roster = new PeerRegistry(redis, 'coordinators', this.name);
    this.dispatch = new Dispatch(redis, identity, this.store, this);
    this.watch = new WorkerMonitor(terms.address, { name: this.name, identity }, terms.note);
  }

  /** Waits for a worker. */
  static async open(terms: CoordinatorOptions): Promise<Coordinator> {
    const identity = identityOf(await findToolchain());
    const coordinator = new Coordinator(terms, await connect(terms.address), identity);
    try {
      await coordinator.begin();
      return coordinator;
    } catch (error) {
      await coordinator.close(false);
      throw error;
    }
  }

  private async begin(): Promise<void> {
    const onError = (error: unknown): void => this.onError(error);
    const [ticks, signal] = [setInterval(() => this.tick(), BEAT_MS), cancellation()];
    const cancel = (): void => this.fail(signal?.reason);
    signal?.addEventListener('abort', cancel);
    this.stops.push(
      everyBeat(() => this.beat(), onError),
      () => clearInterval(ticks),
      () => signal?.removeEventListener('abort', cancel),
    );
    this.dispatch
      .start()
      .then(() => this.beat())
      .catch(onError);
    while (this.failure === undefined && this.watch.workers().length === 0) await setTimeout(20);
    if (this.failure !== undefined) throw this.failure;
    this.hasBegun = true;
  }

  private async beat(): Promise<void> {
    const { identity } = this;
    this.watch.findDifferences(await this.roster.signIn({ identity, slots: 0, declined: [] }));
    if (this.beats++ % RECONCILE_BEATS !== 0) return;
    await Promise.all([this.store.keep(), keepQueue(this.redis, identity)]);
    this.dispatch.reconcile();
  }

  private tick(): void {
    const { first, later } = this.terms.patience;
    const error = this.hasBegun
      ? this.watch.tick([...new Set(this.dispatch.orders.map(({ setup }) => setup))], later)
      : this.watch.tick([undefined], first);
    if (error) this.fail(error);
  }

  private fail(error: unknown): void {
    this.failure ??= error;
    void this.dispatch.withdraw(() => true, this.failure);
  }

  /** A server that is starting again refuses commands for a while, and a later beat repeats them. */
  onError(error: unknown): void {
    if (!(error instanceof Error && /^(LOADING|BUSY)\b/.test(error.message)))
      this.fail(unusable(this.terms.address, error));
  }

  async restore(): Promise<void> {
    for (const [id, { bytes }] of this.payloads) if (!(await this.store.has(id))) await this.store.write(id, bytes);
  }

  put(value: unknown): string {
    const bytes = encode(value);
    const id = idOf(bytes);
    const payload = this.payloads.get(id) ?? { bytes, uses: 0 };
    this.payloads.set(id, payload);
    if (payload.uses++ > 0) return id;
    this.totals.sent += bytes.length;
    this.store.write(id, bytes).catch((error: unknown) => this.onError(error));
    return id;
  }

  drop(id: string): void {
    const payload = this.payloads.get(id);
    if (!payload || --payload.uses > 0) return;
    this.payloads.delete(id);
    this.forget(id);
  }

  private forget(field: string): void {
    this.store.forget(field).catch((error: unknown) => this.onError(error));
  }

  serverTime(time: number): number {
    return time + this.roster.skew;
  }

  /** A job's id comes from its content. A result that is not valid is thrown away, and the job is done again. */
  private async perform<Result>(
    order: JobData,
    salt: unknown,
    schema: z.ZodType<Result>,
    isKept = false,
  ): Promise<Result> {
    const id = `${this.store.id}-${contentId([order.work, order.setup, order.task, salt])}`;
    for (let attempt = 1; ; attempt++) {
      if (this.failure !== undefined) throw this.failure;
      const bytes = await this.dispatch.outcomeOf(id, order);
      this.watch.built.add(order.setup);
      this.totals.received += bytes.length;
      try {
        const result = decode(bytes, schema);
        if (!isKept) this.forget(id);
        return result;
      } catch (error) {
        this.forget(id);
        if (attempt === ATTEMPTS) throw error;
      }
    }
  }

  executor<Setup, Task, Result>(work: TaskKind<Setup, Task, Result>, given: Setup): SharedExecutor<Task, Result> {
    const setup = this.put(given);
    const order = { format: 1, from: this.name, store: this.store.id, work: work.name, setup } as const;
    return new QueuedExecutor<Task, Result>({
      cores: () => this.watch.cores(setup),
      prepare: (turn) => this.perform(order, [this.name, turn], z.null()),
      run: async (value) => {
        const task = this.put(value);
        const result = await this.perform({ ...order, task }, 0, work.result, work.isKept).finally(() =>
          this.drop(task),
        );
        this.totals.tasks++;
        return result;
      },
      withdraw: () => void this.dispatch.withdraw((each) => each.setup === setup && each.task !== undefined),
    });
  }

  /** For the status line. */
  get figures(): string {
    return this.watch.figures;
  }

  /** A command that is done removes its store. Any other leaves it for the next try. */
  async close(isDone: boolean): Promise<void> {
    const { redis, totals } = this;
    for (const stop of this.stops) stop();
    await farewell(redis, async () => {
      await Promise.all([this.dispatch.withdraw(() => true), this.roster.signOut(), isDone && this.store.remove()]);
      await keepQueue(redis, this.identity);
    });
    void this.dispatch.close();
    redis.disconnect();
    const size = (bytes: number): string => `${Math.ceil(bytes / 1000).toLocaleString('en')} kB`;
    if (totals.tasks > 0)
      this.terms.note(
        `Shared ${plural(totals.tasks, 'job')} among ${plural(this.watch.seen.size, 'worker')}: ${size(totals.sent)} sent, ${size(totals.received)} received`,
      );
  }
}
