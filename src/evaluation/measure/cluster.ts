// A Redis, its workers and a coordinator on this machine. Every process has a cache of its own, which starts empty.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { freePort, startHoldfast, startRedis, startWorker, type WatchedProcess } from './processes.js';
import { cpuSeconds, SAMPLE_MS } from './usage.js';
import { sumOf } from '../../program/lists.js';

const OUTAGE_MS = 8000;

export class Cluster {
  private readonly workers: WatchedProcess[] = [];
  private readonly commands: WatchedProcess[] = [];

  private constructor(
    private readonly folder: string,
    private readonly port: number,
    private redis: WatchedProcess,
  ) {}

  /** Each worker has one core. With none, commands run locally on two. */
  static async with<T>(folder: string, workers: number, use: (cluster: Cluster) => Promise<T>): Promise<T> {
    const port = await freePort();
    const cluster = new Cluster(folder, port, await startRedis(join(folder, 'redis'), port));
    try {
      while (cluster.workers.length < workers) await cluster.addWorker();
      return await use(cluster);
    } finally {
      await Promise.all([...cluster.commands, ...cluster.workers].map((each) => each.stop()));
      await cluster.redis.stop();
    }
  }

  get out(): string {
    return join(this.folder, 'out');
  }

  private get url(): string {
    return `redis://127.0.0.1:${this.port}`;
  }

  private async addWorker(): Promise<void> {
    const cache = mkdtempSync(join(this.folder, 'worker-'));
    this.workers.push(await startWorker(this.url, cache, { core: this.workers.length }));
  }

  start(args: readonly string[]): WatchedProcess {
    const where = this.workers.length > 0 ? ['--queue', this.url] : ['--jobs', '2'];
    const env = { HOLDFAST_CACHE: join(this.folder, 'cache') };
    const command = startHoldfast([...args, ...where, '--out', this.out, '--json'], { env });
    this.commands.push(command);
    return command;
  }

  async killWorker(): Promise<void> {
    await this.workers.pop()?.stop('SIGKILL');
    await this.addWorker();
  }

  async killRedis(): Promise<void> {
    await this.redis.stop('SIGKILL');
    await setTimeout(OUTAGE_MS);
    this.redis = await startRedis(join(this.folder, 'redis'), this.port);
  }

  /** What each job cost, between two lines of the command's progress. */
  async costPerJob(command: WatchedProcess, begins: RegExp, ends: RegExp): Promise<string> {
    if (this.workers.length === 0) return '';
    const sample = (): number[] => [this.workers, [command], [this.redis]].map((some) => sumOf(some, cpuSeconds));
    await command.until(begins);
    const before = sample();
    let after = before;
    await command.until(async () => {
      if (ends.test(command.output())) return true;
      after = sample().map((each, index) => Math.max(each, after[index] ?? 0));
      return setTimeout(SAMPLE_MS, false);
    });
    await command.ended;
    const totals = /Shared (\S+) jobs.*: (\S+) kB sent, (\S+) kB/.exec(command.output());
    if (!totals) throw new Error('The command did not say what it shared.');
    const [jobs = 0, sent = 0, received = 0] = totals.slice(1).map((each) => Number(each.replaceAll(',', '')));
    const milliseconds = after.map((each, index) => 1000 * (each - (before[index] ?? 0)));
    return [sent, received, ...milliseconds].map((each) => (each / jobs).toFixed(1)).join(', ');
  }
}
