// suite/generated.json: every test that a run has written, also those that the user has since deleted.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { FRAMEWORK_NAMES } from '../project/settings.js';
import { UsageError } from '../system/errors.js';
import { readText } from '../system/files.js';

export const SUITE_RECORD = 'generated.json';

const schema = z.object({
  format: z.literal(1),
  library: z.string(),
  framework: z.enum(FRAMEWORK_NAMES),
  tests: z.array(
    z.object({
      /** As its program reports it, and as a C function where that differs. */
      name: z.string(),
      plainName: z.string().optional(),
      file: z.string().regex(/^(programs\/)?[^/]+\.c(pp)?$/),
      id: z.string(),
      /** Of the test of a relation, or of a plain shape. */
      title: z.string().optional(),
      steps: z.unknown().optional(),
    }),
  ),
});
export type SuiteRecord = z.infer<typeof schema>;

export function loadSuiteRecord(suite: string): SuiteRecord | undefined {
  const path = join(suite, SUITE_RECORD);
  if (!existsSync(path)) return undefined;
  try {
    return schema.parse(JSON.parse(readText(path).replace(/^\uFEFF/, '')));
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof z.ZodError)) throw error;
    throw new UsageError(`${path} is damaged, or is not Holdfast's.`, 'Restore it, or write a new suite with --fresh.');
  }
}

/** One test to a line, so that it merges well. */
export function printSuiteRecord({ tests, ...head }: SuiteRecord): string {
  return `${JSON.stringify(head).slice(0, -1)},"tests":[\n${schema.shape.tests
    .parse(tests)
    .map((test) => JSON.stringify(test))
    .join(',\n')}\n]}\n`;
}
