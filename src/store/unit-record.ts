// suite/unit.json: which files `holdfast unit` wrote, and for which methods.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { readStored } from './json.js';

export const UNIT_RECORD = 'unit.json';

const schema = z.object({
  format: z.literal(1),
  files: z.record(
    z.string().regex(/^[^/]+$/),
    z.object({
      sha256: z.string(),
      /** By title. */
      methods: z.array(z.string()).optional(),
      /** By the name of each test. `lines` is as in generated.json. */
      tests: z
        .record(
          z.string(),
          z.object({ method: z.string(), author: z.enum(['model', 'engine']), lines: z.string().optional() }),
        )
        .optional(),
    }),
  ),
});
export type UnitRecord = z.infer<typeof schema>;

export function loadUnitRecord(suite: string): UnitRecord {
  const path = join(suite, UNIT_RECORD);
  const remedy = 'Restore it, or delete it: the unit tests beside it then count as yours.';
  return existsSync(path) ? readStored(path, schema, remedy) : { format: 1, files: {} };
}
