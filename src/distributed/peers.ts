// Which workers and coordinators are there. Each signs in with a heartbeat every second, and reads the other kind's
// entries.
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { Redis } from 'ioredis';
import { z } from 'zod';
import { printable } from '../program/words.js';
import { PREFIX } from './connection.js';
import { identitySchema } from './job.js';

export const BEAT_MS = 1000;
const GONE_MS = 5000;
const FORGOTTEN_SECONDS = 60;

/** Every release must be able to read these fields from every other, to say why it declines. */
const peerSchema = z.object({
  name: z.string().max(300),
  identity: identitySchema,
  /** How many jobs a worker takes at once. */
  slots: z.int().min(0).max(1024),
  /** The setups that a worker could not build. */
  declined: z.array(z.object({ from: z.string(), setup: z.string(), reason: z.string() })),
  /** By the server's clock. */
  at: z.number(),
});
export type Peer = z.infer<typeof peerSchema>;

type PeerKind = 'workers' | 'coordinators';

/** In containers, several processes may have one host name and one id. */
export const freshName = (): string => `${hostname()}:${process.pid}:${randomBytes(2).toString('hex')}`;

/** Parses JSON from a peer, with control characters blanked in every string. Undefined if it is not valid. */
export function parsed<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(
      JSON.parse(text, (_, value: unknown) =>
        typeof value === 'string' ? value.split('\n').map(printable).join('\n') : value,
      ),
    );
  } catch {
    return undefined;
  }
}

export class PeerRegistry {
  /** The server's clock less this machine's, in milliseconds. */
  skew = 0;
  private readonly own: string;
  private readonly other: string;

  constructor(
    private readonly redis: Redis,
    kind: PeerKind,
    private readonly name: string,
  ) {
    this.own = `${PREFIX}:${kind}`;
    this.other = `${PREFIX}:${kind === 'workers' ? 'coordinators' : 'workers'}`;
  }

  /** Gives the peers of the other kind that have signed in lately. */
  async signIn(entry: Omit<Peer, 'name' | 'at'>): Promise<Peer[]> {
    const { redis, name } = this;
    const asked = Date.now();
    const [seconds = 0, micros = 0] = await redis.time();
    const at = Number(seconds) * 1000 + Math.round(Number(micros) / 1000);
    // A slow answer says little of the clock.
    if (Date.now() - asked < BEAT_MS / 4) this.skew = at - Date.now();
    const [all] = await Promise.all([
      redis.hgetall(this.other),
      redis.hset(this.own, name, JSON.stringify({ ...entry, name, at })),
      redis.expire(this.own, FORGOTTEN_SECONDS),
    ]);
    const entries = Object.entries(all).map(([field, text]) => ({ field, entry: parsed(text, peerSchema) }));
    const forgotten = entries.filter((each) => at - (each.entry?.at ?? 0) > FORGOTTEN_SECONDS * 1000);
    if (forgotten.length > 0) await redis.hdel(this.other, ...forgotten.map(({ field }) => field));
    return entries.flatMap((each) => (each.entry && at - each.entry.at < GONE_MS ? each.entry : []));
  }

  /** Whether a peer of the other kind has neither signed out nor been silent for a minute. */
  async knows(name: string): Promise<boolean> {
    return (await this.redis.hexists(this.other, name)) === 1;
  }

  async signOut(): Promise<void> {
    await this.redis.hdel(this.own, this.name);
  }
}

/** Calls `beat` every `ms`, unless the last call is unfinished. Gives a function that stops it. */
export function everyBeat(beat: () => Promise<void>, onError: (error: unknown) => void, ms = BEAT_MS): () => void {
  let isBusy = false;
  const timer = setInterval(() => {
    if (isBusy) return;
    isBusy = true;
    void beat()
      .catch(onError)
      .finally(() => (isBusy = false));
  }, ms);
  return () => clearInterval(timer);
}
