// Connects to Redis or Valkey, and explains why that failed.
import { isIP } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { QueueError, messageOf } from '../system/errors.js';
import type { QueueAddress } from './address.js';

/** The start of every key. */
export const PREFIX = 'holdfast';
/** Every key expires this long after its last use, so what a killed process leaves goes by itself. */
export const KEPT_SECONDS = 24 * 3600;

const CONNECT_MS = 3000;
const RETRY_MS = 500;
const FAREWELL_MS = 2000;

const REMEDIES: readonly (readonly [RegExp, string])[] = [
  [
    /WRONGPASS|NOAUTH|NOPERM|\bAUTH\b/,
    'Give the right user and password in the URL, or the password in HOLDFAST_QUEUE_PASSWORD.',
  ],
  [
    /cert/i,
    "The URL must name the certificate's host. To trust a certificate of your own, name its file in NODE_EXTRA_CA_CERTS.",
  ],
  [/\bOOM\b/, "Raise the server's maxmemory, and run again."],
  [/READONLY/, 'Give the primary server, and not a replica.'],
  [/DB index/, 'Give a database that the server has.'],
  [/ECONNREFUSED|ENOTFOUND|EAI_AGAIN/, 'Start Redis or Valkey there, or correct the URL.'],
];

export function unusable({ shown }: QueueAddress, error: unknown): QueueError {
  // A server may repeat the arguments of a command that it refuses.
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/, with args.*/s, '');
  return new QueueError(
    `The queue at ${shown} cannot be used: ${cause}`,
    REMEDIES.find(([pattern]) => pattern.test(cause))?.[1] ??
      'Check the server, and that the URL begins with rediss:// if it uses TLS and with redis:// if not.',
  );
}

/**
 * Throws if the server does not answer at once. A connection that is lost later is retried for ever, and commands wait.
 */
export async function connect(address: QueueAddress): Promise<Redis> {
  const { host, port, db, username, password, isSecure } = address;
  const redis = new Redis({
    ...{ host, port, db, username, password, protocol: 2, keepAlive: 10_000 },
    tls: isSecure ? { servername: isIP(host) ? undefined : host } : undefined,
    maxRetriesPerRequest: null,
    disconnectTimeout: 100,
    retryStrategy: () => RETRY_MS,
  });
  const failed = new Promise<never>((_, reject) => redis.on('error', reject));
  const silent = setTimeout(CONNECT_MS, undefined, { ref: false }).then(() =>
    Promise.reject(new Error('it does not answer')),
  );
  try {
    await Promise.race([redis.ping(), failed, silent]);
    return redis;
  } catch (error) {
    redis.disconnect();
    throw unusable(address, error);
  }
}

/** Runs `tidy` before disconnecting, unless the server is away or slow. */
export async function farewell(redis: Redis, tidy: () => Promise<unknown>): Promise<void> {
  if (redis.status === 'ready')
    await Promise.race([tidy().catch(() => {}), setTimeout(FAREWELL_MS, undefined, { ref: false })]);
}
