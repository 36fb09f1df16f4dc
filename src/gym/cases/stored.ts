// The gym's JSON files, each with its `format`.
import { z } from 'zod';
import { readUtf8 } from '../../project/user-files.js';
import { messageOf, UsageError } from '../../system/errors.js';

export const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export function readStored<T>(path: string, schema: z.ZodType<T>, remedy: string): T {
  const text = readUtf8(path);
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${messageOf(error)}`, remedy);
  }
  const { format = 1 } = z.object({ format: z.number() }).safeParse(content).data ?? {};
  if (format > 1)
    throw new UsageError(`${path} is in format ${format}, and this release reads format 1.`, 'Upgrade Holdfast.');
  const { data, error } = schema.safeParse(content);
  if (!error) return data;
  const { path: key, message } = error.issues[0] ?? { path: [], message: '' };
  throw new UsageError(`${path} is damaged${key.length > 0 ? ` at \`${key.join('.')}\`` : ''}: ${message}`, remedy);
}
