// The command's end of a queue: sends payloads and jobs, and keeps track of the workers.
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
import { ATTEMPTS, Dispatch, type DispatchOwner } from './dispatch.js';
import { type Identity, identityOf, keepQueue, type JobData } from './job.js';
import { BEAT_MS, everyBeat, freshName, PeerRegistry } from './peers.js';
import { PayloadStore } from './payload-store.js';
import { WorkerMonitor } from './worker-monitor.js';
import { decode, encode, idOf } from './wire.js';
import { executorOf, type Queue, type SharedExecutor, type TaskKind } from './tasks.js';

export interface CoordinatorOptions {
  readonly address: QueueAddress;
  /** The same when a command is run again, so that it finds the results which came in meanwhile. */
  readonly purpose: unknown;
  /** How many seconds to wait: for the first worker, and later for a worker or the server to come back. */
  readonly patience: { readonly first: number; readonly later: number };
  readonly note: (line: string) => void;
}

/** Once in so many heartbeats, the open jobs are added again and the keys' expiry is renewed. */
const RECONCILE_BEATS = 5;
/** Tasks that wait in the queue keep the workers busy, but were cut from an older state of the search. */
const IN_FLIGHT_PER_CORE = 1.5;

export class Coordinator implements Queue, DispatchOwner {
  private readonly name = freshName();
  private readonly store: PayloadStore;
  private readonly peers: PeerRegistry;
  private readonly dispatch: Dispatch;
  private readonly monitor: WorkerMonitor;
  private readonly payloads = new Map<string, { readonly bytes: Buffer; uses: number }>();
  private readonly totals = { tasks: 0, sent: 0, received: 0 };
  private readonly stops: (() => void)[] = [];
  private hasBegun = false;
  private failure: unknown;
  private beats = 0;

  private constructor(
    private readonly options: CoordinatorOptions,
    private readonly redis: Redis,
    private readonly identity: Identity,
  ) {
    this.store = new PayloadStore(redis, contentId([hostname(), identity, options.purpose]));
    this.peers = new PeerRegistry(redis, 'coordinators', this.name);
    this.dispatch = new Dispatch(redis, identity, this.store, this);
    this.monitor = new WorkerMonitor(options.address, { name: this.name, identity }, options.note);
  }

  /** Resolves once a worker is there. */
  static async open(options: CoordinatorOptions): Promise<Coordinator> {
    const identity = identityOf(await findToolchain());
    const coordinator = new Coordinator(options, await connect(options.address), identity);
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
    while (this.failure === undefined && this.monitor.workers().length === 0) await setTimeout(20);
    if (this.failure !== undefined) throw this.failure;
    this.hasBegun = true;
  }

  private async beat(): Promise<void> {
    const { identity } = this;
    this.monitor.update(await this.peers.signIn({ identity, slots: 0, declined: [] }));
    if (this.beats++ % RECONCILE_BEATS !== 0) return;
    await Promise.all([this.store.keep(), keepQueue(this.redis, identity)]);
    this.dispatch.reconcile();
  }

  private tick(): void {
    const { first, later } = this.options.patience;
    const error = this.hasBegun
      ? this.monitor.tick([...new Set(this.dispatch.openJobs.map(({ setup }) => setup))], later)
      : this.monitor.tick([undefined], first);
    if (error) this.fail(error);
  }

  private fail(error: unknown): void {
    this.failure ??= error;
    void this.dispatch.withdraw(() => true, this.failure);
  }

  /** A server that is restarting refuses commands for a while. A later heartbeat repeats them. */
  onError(error: unknown): void {
    if (!(error instanceof Error && /^(LOADING|BUSY)\b/.test(error.message)))
      this.fail(unusable(this.options.address, error));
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
    return time + this.peers.skew;
  }

  /** A job's id comes from its content. A result that is not valid is thrown away, and the job is done again. */
  private async perform<Result>(
    job: JobData,
    salt: unknown,
    schema: z.ZodType<Result>,
    isKept = false,
  ): Promise<Result> {
    const id = `${this.store.id}-${contentId([job.kind, job.setup, job.task, salt])}`;
    for (let attempt = 1; ; attempt++) {
      if (this.failure !== undefined) throw this.failure;
      const bytes = await this.dispatch.outcomeOf(id, job);
      this.monitor.built.add(job.setup);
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

  executor<Setup, Task, Result>(kind: TaskKind<Setup, Task, Result>, given: Setup): SharedExecutor<Task, Result> {
    const setup = this.put(given);
    const job = { format: 1, from: this.name, store: this.store.id, kind: kind.name, setup } as const;
    const cores = (): number => Math.max(1, this.monitor.cores(setup));
    // A job with no task has one worker process build the setup.
    const built = Promise.all(Array.from({ length: cores() }, (_, n) => this.perform(job, [this.name, n], z.null())));
    // A caller that does not wait for the builds meets the same error in its first task.
    built.catch(() => {});
    const executor = executorOf<Task, Result>({
      cores,
      width: () => Math.ceil(IN_FLIGHT_PER_CORE * cores()),
      run: async (value) => {
        const task = this.put(value);
        const result = await this.perform({ ...job, task }, 0, kind.result, kind.isKept).finally(() => this.drop(task));
        this.totals.tasks++;
        return result;
      },
      close: () => {
        // The server may be away, so its answer is not awaited.
        void this.dispatch.withdraw((each) => each.setup === setup && each.task !== undefined);
        return Promise.resolve();
      },
    });
    return Object.assign(executor, { ready: () => built.then(() => {}) });
  }

  /** For the status line. */
  get figures(): string {
    return this.monitor.figures;
  }

  /** A command that finished removes its payloads and results. Any other leaves them for its next run. */
  async close(isDone: boolean): Promise<void> {
    const { redis, totals } = this;
    for (const stop of this.stops) stop();
    await farewell(redis, async () => {
      await Promise.all([this.dispatch.withdraw(() => true), this.peers.signOut(), isDone && this.store.remove()]);
      await keepQueue(redis, this.identity);
    });
    void this.dispatch.close();
    redis.disconnect();
    const size = (bytes: number): string => `${Math.ceil(bytes / 1000).toLocaleString('en')} kB`;
    if (totals.tasks > 0)
      this.options.note(
        `Shared ${plural(totals.tasks, 'job')} among ${plural(this.monitor.seen.size, 'worker')}: ${size(totals.sent)} sent, ${size(totals.received)} received`,
      );
  }
}
