// Plain data as compressed JSON. What JSON lacks is written as {"$": TYPE, "v": CONTENT}.
// The format is a tree, unlike devalue's and V8's, which keep shared references. So equal values have equal ids, and a
// small damaged message cannot stand for a huge or circular value.
import { createHash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { z } from 'zod';
import { QueueError, messageOf } from '../system/errors.js';

const ARRAYS = { Uint8Array, Uint16Array, Uint32Array, Float64Array };
const LARGEST_BYTES = 256 * 2 ** 20;

export const payloadId = z.string().regex(/^[\da-f]{64}$/);
export const idOf = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

export const damaged = (fault: string): QueueError =>
  new QueueError(`A message in the queue is not valid: ${fault}`, 'Check who can write to the queue, and run again.');

function toJson(value: unknown): unknown {
  if (typeof value === 'number')
    return Object.is(value, -0)
      ? { $: 'number', v: '-0' }
      : Number.isFinite(value)
        ? value
        : { $: 'number', v: String(value) };
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map) return { $: 'Map', v: [...value].map(toJson) };
  if (ArrayBuffer.isView(value)) {
    const [name] = Object.entries(ARRAYS).find(([, type]) => value instanceof type) ?? [];
    return { $: name, v: Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64') };
  }
  const entries = Object.entries(value).map(([key, each]): [string, unknown] => [key, toJson(each)]);
  return Object.hasOwn(value, '$') ? { $: 'Object', v: entries } : Object.fromEntries(entries);
}

function fromTagged(type: unknown, content: unknown): unknown {
  if (type === 'number') return Number(content);
  if (type === 'Map' || type === 'Object') {
    const entries = fromJson(content) as [string, unknown][];
    return type === 'Map' ? new Map(entries) : Object.fromEntries(entries);
  }
  const [, array] = Object.entries(ARRAYS).find(([name]) => name === type) ?? [];
  if (!array || typeof content !== 'string') throw new Error('it holds a value of no known type');
  return new array(new Uint8Array(Buffer.from(content, 'base64')).buffer);
}

function fromJson(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(fromJson);
  if ('$' in value) return fromTagged(value.$, 'v' in value ? value.v : undefined);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, fromJson(each)]));
}

export const encode = (value: unknown): Buffer => deflateRawSync(JSON.stringify(toJson(value) ?? null), { level: 1 });

/** Gives the value as it was sent, and not the schema's copy: ids come from content, so the order of keys counts. */
export function decode<T>(bytes: Uint8Array, schema: z.ZodType<T>): T {
  try {
    const value = fromJson(JSON.parse(inflateRawSync(bytes, { maxOutputLength: LARGEST_BYTES }).toString()));
    schema.parse(value);
    return value as T;
  } catch (error) {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    throw damaged(issue ? `${issue.path.map(String).join('.') || 'the whole'}: ${issue.message}` : messageOf(error));
  }
}
