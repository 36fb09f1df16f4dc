import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Contracts } from '../program/contract.js';
import { JobError } from '../system/errors.js';
import { packageFile } from '../system/files.js';
import type { SliceResult, Slice } from './slice.js';
import { type SliceSetup, Slicer, type Slicing } from './slicer.js';
import type { Order, Reply } from './worker.js';

interface Member {
  readonly worker: Worker;
  readonly exited: Promise<unknown>;
  contracts?: Contracts;
}

/** Runs slices on worker threads, in the order given, each on whichever worker is free. */
class Pool implements Slicing {
  private readonly members: Member[] = [];
  private readonly idle: Member[] = [];
  private readonly waiting: ((member: Member) => void)[] = [];

  constructor(
    private readonly setup: SliceSetup,
    private readonly size: number,
  ) {}

  get width(): number {
    return this.size + 1;
  }

  private take(): Member | Promise<Member> {
    if (this.idle.length === 0 && this.members.length < this.size) {
      const worker = new Worker(packageFile('dist/joined/worker.js'), { workerData: this.setup, execArgv: [] });
      const member = { worker, exited: once(worker, 'exit').catch(() => {}) };
      this.members.push(member);
      return member;
    }
    return this.idle.pop() ?? new Promise((resolve) => this.waiting.push(resolve));
  }

  async run(slice: Slice, contracts: Contracts): Promise<SliceResult> {
    const member = await this.take();
    member.worker.postMessage({
      slice,
      contracts: member.contracts === contracts ? undefined : contracts,
    } satisfies Order);
    member.contracts = contracts;
    const [reply] = (await once(member.worker, 'message')) as [Reply];
    if (!('delta' in reply)) throw new JobError(reply.message, reply.next);
    const next = this.waiting.shift();
    if (next) next(member);
    else this.idle.push(member);
    return reply.delta;
  }

  /** A worker that is still busy is stopped. */
  async close(): Promise<void> {
    for (const member of this.idle) member.worker.postMessage({} satisfies Order);
    await Promise.all(
      this.members.map((member) => (this.idle.includes(member) ? member.exited : member.worker.terminate())),
    );
  }
}

/** One worker needs no thread of its own, which would load and optimise the same code again. */
export const openPool = (setup: SliceSetup, size: number): Slicing =>
  size > 1 ? new Pool(setup, size) : new Slicer(setup);
