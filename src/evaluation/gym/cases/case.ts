// A case on disk. A field that WitnessGym's cases also have bears the same name.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { asJson, readStored } from '../../../store/json.js';
import { UsageError } from '../../../system/errors.js';
import { freshFolder, moveIntoPlace, readBytes, writeFiles } from '../../../system/files.js';
import type { ProjectTest } from '../adapters/adapter.js';
import { writeTexts, type FileTexts } from '../source/files.js';
import { isWithin, patched, patchOf } from './patch.js';

export const CASES = 'cases';
export const CONTEXT_FILE = 'execution_context.json';
const [CASE_FILE, BUG_PATCH, TWIN_PATCH, HIDDEN_FILE] = ['case.json', 'bug.patch', 'twin.patch', 'hidden_tests.json'];
const REMEDY = "Restore it, or remove that case's folder.";

const path = z.string().refine(isWithin, 'expected a path inside the project');
const name = z.string().regex(/^\w[\w.+-]*$/);
export const testSchema = z.object({
  id: z.string(),
  files: z.array(path).readonly(),
  group: z.string(),
  launch: z.object({ cwd: z.string(), args: z.array(z.string()).readonly() }).optional(),
});
const caseSchema = z.object({
  format: z.literal(1),
  case_id: name,
  repo_id: name,
  trace_id: z.string(),
  trace_bucket: z.string(),
  pattern_id: z.string(),
  pattern_category: z.string(),
  transform_ids: z.array(z.string()),
  transform_depth: z.number(),
  official_test_path: path,
  official_test_class: z.string(),
  verify_cmd: z.array(z.string()),
  bug_related_files: z.array(path),
  module_root: z.string(),
  oracle_type: z.string(),
  expected_verify_rc: z.number(),
  execution_context_file: z.literal(CONTEXT_FILE),
  language: z.string(),
  report: z.string(),
  location: z.string(),
  witness_path: path,
  injected_by: z.string(),
  transformed_by: z.string(),
  test: testSchema,
});
const contextSchema = z.object({
  format: z.literal(1),
  trace_id: z.string(),
  trace_bucket: z.string(),
  trace_summary: z.string(),
  methods: z.array(z.object({ name: z.string(), file: z.string() })),
  anchors: z.array(z.object({ name: z.string(), file: z.string() })),
  bug_related_files: z.array(z.string()),
});
const hiddenSchema = z.object({ format: z.literal(1), tests: z.array(testSchema) });

export type CaseRecord = z.infer<typeof caseSchema>;
export type ExecutionContext = z.infer<typeof contextSchema>;

export interface GymCase {
  readonly record: CaseRecord;
  readonly context: ExecutionContext;
  readonly buggy: FileTexts;
  /** The same transformed code without the bug. */
  readonly twin: FileTexts;
  /** The tests that an agent's copy lacks. */
  readonly hidden: readonly ProjectTest[];
}

export interface StoredCase {
  readonly folder: string;
  readonly record: CaseRecord;
  readonly patch: string;
}

/** The case's folder appears whole or not at all. `root` is the clean project, and `witness` the test that showed the bug. */
export async function saveCase(cases: string, root: string, made: GymCase, witness: FileTexts): Promise<void> {
  const draft = await freshFolder(dirname(cases), 'case.draft-');
  const folder = join(draft, 'case');
  await writeFiles(folder, {
    [CASE_FILE]: asJson(made.record),
    [CONTEXT_FILE]: asJson(made.context),
    [HIDDEN_FILE]: JSON.stringify({
      format: 1,
      tests: made.hidden.map(({ id, files, group }) => ({ id, files, group })),
    }),
  });
  await writeFile(join(folder, BUG_PATCH), patchOf(root, made.buggy), 'latin1');
  await writeFile(join(folder, TWIN_PATCH), patchOf(root, made.twin), 'latin1');
  await writeTexts(join(folder, 'witness'), witness);
  if (!existsSync(join(cases, made.record.case_id))) await moveIntoPlace(folder, join(cases, made.record.case_id));
  await rm(draft, { recursive: true });
}

export function casesIn(folder: string): StoredCase[] {
  const names = existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder).sort() : [];
  return names
    .map((each) => join(folder, each))
    .filter((each) => [CASE_FILE, BUG_PATCH].some((file) => existsSync(join(each, file))))
    .map((each) => ({
      folder: each,
      record: readStored(join(each, CASE_FILE), caseSchema, REMEDY),
      patch: readBytes(join(each, BUG_PATCH)),
    }));
}

/** `given` is a folder of cases, or the output folder around one. */
export function findCases(given: string): { folder: string; cases: StoredCase[] } {
  const folder = existsSync(join(given, CASES)) ? join(given, CASES) : given;
  const cases = casesIn(folder);
  if (cases.length === 0)
    throw new UsageError(`There is no case in ${given}`, 'Name the folder cases/ that `holdfast gym build` wrote.');
  const twice = cases.find(
    ({ record }, index) => cases.findIndex((each) => each.record.case_id === record.case_id) < index,
  );
  if (twice) throw new UsageError(`${twice.folder} has the case_id of another case.`, 'Remove one of them.');
  return { folder, cases };
}

export function loadCase({ folder, record }: StoredCase, root: string): GymCase {
  const filesOf = (file: string): FileTexts => {
    const files = existsSync(join(folder, file)) ? patched(root, readBytes(join(folder, file))) : undefined;
    if (files && (files.size > 0 || file === TWIN_PATCH)) return files;
    throw new UsageError(`${join(folder, file)} is missing, or does not apply to the clean project.`, REMEDY);
  };
  return {
    record,
    context: readStored(join(folder, CONTEXT_FILE), contextSchema, REMEDY),
    hidden: readStored(join(folder, HIDDEN_FILE), hiddenSchema, REMEDY).tests,
    buggy: filesOf(BUG_PATCH),
    twin: filesOf(TWIN_PATCH),
  };
}
