// What a BullMQ job holds, and which queue it goes into.
import { arch } from 'node:os';
import type { Redis } from 'ioredis';
import { z } from 'zod';
import { contentId } from '../program/content-id.js';
import { buildId, release } from '../system/release.js';
import type { Toolchain } from '../system/toolchain.js';
import { KEPT_SECONDS, PREFIX } from './connection.js';
import { payloadId } from './wire.js';

/** A coordinator and a worker must agree on all of it. */
export const identitySchema = z.object({ Holdfast: z.string(), clang: z.string(), processor: z.string() });
export type Identity = z.infer<typeof identitySchema>;

export const jobDataSchema = z.object({
  format: z.literal(1),
  /** The coordinator's name, and the id of its PayloadStore. */
  from: z.string().max(300),
  store: z.string().regex(/^[\da-f]{16}$/),
  /** The name of a TaskKind. */
  kind: z.string().max(100),
  setup: payloadId,
  /** With none, the worker only builds what the tasks will need. */
  task: payloadId.optional(),
});
export type JobData = z.infer<typeof jobDataSchema>;

export const identityOf = ({ version }: Toolchain): Identity => ({
  Holdfast: `${release().version} (build ${buildId().slice(0, 8)})`,
  clang: version,
  processor: arch(),
});

/** Why a worker declines a coordinator's jobs, if it does. */
export function mismatch(worker: Identity, coordinator: Identity): string | undefined {
  const parts = identitySchema.keyof().options.filter((part) => worker[part] !== coordinator[part]);
  const listed = (identity: Identity): string => parts.map((part) => `${part} ${identity[part]}`).join(' and ');
  return parts.length > 0
    ? `the worker has ${listed(worker)}, and the coordinator has ${listed(coordinator)}`
    : undefined;
}

/** Each identity has a queue of its own, so that no worker holds up jobs that it cannot do. */
export const queueFor = (identity: Identity): string => `jobs-${contentId(identity)}`;

const QUEUE_KEYS = ['meta', 'events', 'id', 'wait', 'marker', 'active', 'delayed', 'stalled'];

/**
 * Renews the expiry of BullMQ's keys, which it does not set itself. QUEUE_KEYS are all that it has while it keeps no
 * finished job.
 */
export async function keepQueue(redis: Redis, identity: Identity, keys: readonly string[] = QUEUE_KEYS): Promise<void> {
  await Promise.all(keys.map((key) => redis.expire(`${PREFIX}:${queueFor(identity)}:${key}`, KEPT_SECONDS)));
}
