// suite/generated.json: every test that a run has written, also those that the user has since deleted.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { FRAMEWORK_NAMES } from '../build/settings.js';
import { readText } from '../system/files.js';
import { readStored } from './json.js';
import { CMAKE_LISTS, MANIFEST } from './suite-files.js';

export const SUITE_RECORD = 'generated.json';

const schema = z.object({
  format: z.literal(1),
  library: z.string(),
  framework: z.enum(FRAMEWORK_NAMES),
  /** The build system that last built the library. */
  system: z.string().optional(),
  /** A hash of the user's properties, as they were when their tests were written. */
  properties: z.string().optional(),
  /** The files of tests that the user has deleted on purpose. Any other that is missing fails `check`. */
  deleted: z.array(z.string()).optional(),
  tests: z.array(
    z.object({
      /** As its program reports it, and as a C function where that differs. */
      name: z.string(),
      plainName: z.string().optional(),
      file: z.string().regex(/^(programs\/)?[^/]+\.c(pp)?$/),
      id: z.string(),
      /** Of the test of a relation, or of a plain shape. */
      title: z.string().optional(),
      /** A short hash of each statement as it was written, which tells the user's edits from the rest. */
      lines: z.string().optional(),
      steps: z.unknown().optional(),
    }),
  ),
});
export type SuiteRecord = z.infer<typeof schema> & { deleted: string[] };

/** Release 0.1 kept no such list. Its next run took a deleted file out of the manifest and of CMakeLists.txt. */
function forgottenFiles(suite: string, files: readonly string[]): string[] {
  const listed = [MANIFEST, CMAKE_LISTS].flatMap((name) => readText(join(suite, name)).split(/[\s()]+/));
  return [...new Set(files)].filter((file) => !existsSync(join(suite, file)) && !listed.includes(file));
}

export function loadSuiteRecord(suite: string): SuiteRecord | undefined {
  const path = join(suite, SUITE_RECORD);
  if (!existsSync(path)) return undefined;
  const record = readStored(path, schema, 'Restore it, or write a new suite with --fresh.');
  const files = record.tests.map(({ file }) => file);
  return { ...record, deleted: record.deleted ?? forgottenFiles(suite, files) };
}

/** One test to a line, so that it merges well. */
export function printSuiteRecord({ tests, ...head }: SuiteRecord): string {
  return `${JSON.stringify(head).slice(0, -1)},"tests":[\n${schema.shape.tests
    .parse(tests)
    .map((test) => JSON.stringify(test))
    .join(',\n')}\n]}\n`;
}
