import { createHash } from 'node:crypto';

/** A short name that depends on plain data alone. */
export function contentId(content: unknown): string {
  return createHash('sha256').update(JSON.stringify(content)).digest('hex').slice(0, 16);
}
