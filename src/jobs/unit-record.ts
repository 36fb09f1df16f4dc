// suite/unit.json: which files `holdfast unit` wrote, and for which methods.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { UsageError } from '../system/errors.js';
import { writeAtomically } from '../system/files.js';

export const UNIT_RECORD = 'unit.json';

const schema = z.object({
  format: z.literal(1),
  files: z.record(
    z.string().regex(/^[^/]+$/),
    z.object({
      sha256: z.string(),
      /** By title. */
      methods: z.array(z.string()).optional(),
      /** By the name of each test. */
      tests: z.record(z.string(), z.object({ method: z.string(), author: z.enum(['model', 'engine']) })).optional(),
    }),
  ),
});
export type UnitRecord = z.infer<typeof schema>;

/** Of text with one character for each byte. A checkout that changes the line ends is no edit. */
export const checksumOf = (bytes: string): string =>
  createHash('sha256').update(bytes.replaceAll('\r\n', '\n'), 'latin1').digest('hex');

export function loadUnitRecord(suite: string): UnitRecord {
  const path = join(suite, UNIT_RECORD);
  if (!existsSync(path)) return { format: 1, files: {} };
  let content: unknown;
  try {
    content = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  const { format = 1 } = z.object({ format: z.number() }).safeParse(content).data ?? {};
  if (format > 1)
    throw new UsageError(`${path} is in format ${format}, and this release reads format 1.`, 'Upgrade Holdfast.');
  const { data } = schema.safeParse(content);
  if (data) return data;
  throw new UsageError(
    `${path} is damaged, or is not Holdfast's.`,
    'Restore it, or delete it: the unit tests beside it then count as yours.',
  );
}

export function saveUnitRecord(suite: string, record: UnitRecord): Promise<void> {
  return writeAtomically(join(suite, UNIT_RECORD), `${JSON.stringify(record, null, 2)}\n`);
}
