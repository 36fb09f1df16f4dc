// One Redis hash for each coordinator: its payloads under their SHA-256, and its results under their jobs' ids.
import type { Redis } from 'ioredis';
import { KEPT_SECONDS, PREFIX } from './connection.js';

/** Only a job's first result is stored, and none if the coordinator has finished and removed its hash. */
const ANSWER = "if redis.call('exists', KEYS[1]) == 1 then redis.call('hsetnx', KEYS[1], ARGV[1], ARGV[2]) end";

export class PayloadStore {
  private readonly key: string;

  constructor(
    private readonly redis: Redis,
    readonly id: string,
  ) {
    this.key = `${PREFIX}:store:${id}`;
  }

  async write(field: string, bytes: Buffer): Promise<void> {
    await Promise.all([this.redis.hset(this.key, field, bytes), this.keep()]);
  }

  async answer(job: string, bytes: Uint8Array): Promise<void> {
    await this.redis.eval(ANSWER, 1, this.key, job, Buffer.from(bytes));
  }

  async read(field: string): Promise<Buffer | undefined> {
    return (await this.redis.hgetBuffer(this.key, field)) ?? undefined;
  }

  async has(field: string): Promise<boolean> {
    return (await this.redis.hexists(this.key, field)) === 1;
  }

  async exists(): Promise<boolean> {
    return (await this.redis.exists(this.key)) === 1;
  }

  async forget(field: string): Promise<void> {
    await this.redis.hdel(this.key, field);
  }

  /** Renews the expiry. */
  async keep(): Promise<void> {
    await this.redis.expire(this.key, KEPT_SECONDS);
  }

  async remove(): Promise<void> {
    await this.redis.unlink(this.key);
  }
}
