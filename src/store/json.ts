// Stored JSON files, each with its `format`.
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { messageOf, UsageError } from '../system/errors.js';

export const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export const newerFormat = (path: string, format: string, known: number): UsageError =>
  new UsageError(`${path} is in ${format}, and this release reads format ${known}.`, 'Upgrade Holdfast.');

export function readStored<T>(path: string, schema: z.ZodType<T>, remedy: string): T {
  let content: unknown;
  try {
    content = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)));
  } catch (error) {
    throw new UsageError(`${path} is damaged, and cannot be read: ${messageOf(error)}`, remedy);
  }
  const { format = 1 } = z.object({ format: z.number() }).safeParse(content).data ?? {};
  if (format > 1) throw newerFormat(path, `format ${format}`, 1);
  const { data, error } = schema.safeParse(content);
  if (!error) return data;
  const { path: key, message } = error.issues[0] ?? { path: [], message: '' };
  throw new UsageError(`${path} is damaged${key.length > 0 ? ` at \`${key.join('.')}\`` : ''}: ${message}`, remedy);
}

/** Undefined if it is no JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return undefined;
  }
}
