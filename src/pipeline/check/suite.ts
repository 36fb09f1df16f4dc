// Runs a written suite against the library as it is now, and counts only what ran.
import { existsSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SuiteBuilder } from '../../suite/check/programs.js';
import { PLATFORM_GUARD } from '../../suite/verify/portable.js';
import { withoutComments } from '../../program/c-source.js';
import { identifiersIn, plural } from '../../program/words.js';
import { refuseFallback } from '../../build/fallback.js';
import { buildVariant } from '../../build/variants.js';
import { countFailed, type Failure, isUnbuilt, testKey, type TestName } from '../../exec/programs/protocol.js';
import type { TestSite } from '../../exec/programs/site.js';
import { MANIFEST, testFilesIn } from '../../store/suite-files.js';
import { loadSuiteRecord, SUITE_RECORD } from '../../store/suite-record.js';
import { UNIT_RECORD } from '../../store/unit-record.js';
import { HoldfastError } from '../../system/errors.js';
import { freshFolder, readBytes } from '../../system/files.js';
import { withOwnIncludes } from '../../suite/unit/inside.js';
import { testsIn } from '../../suite/update/test-file.js';
import { type Edit, edited, textOf } from '../../program/text-edit.js';
import { falseGuard, guardOf } from '../../suite/update/tracing.js';
import { checkFiles, type SuiteOutcome } from '../../suite/check/files.js';
import { type Opening, openProject, type Project } from '../stages/build.js';
import { Provenance } from '../../suite/update/provenance.js';

const SECONDS_PER_PROGRAM = 10;

/** A copy of a suite, ready to be run. */
export interface OpenSuite {
  readonly project: Project;
  /** The suite's own folder. The site has the copy. */
  readonly suite: string;
  readonly site: TestSite;
  readonly builder: SuiteBuilder;
  /** The text of each file of tests, with one character for each byte. */
  readonly sources: ReadonlyMap<string, string>;
  readonly isOfLibrary: (name: string) => boolean;
  readonly provenance: Provenance;
}

/** Unit tests may use internal headers, and the code of the project's programs. */
export const hasUnitTests = (suite: string): boolean => existsSync(join(suite, UNIT_RECORD));

export async function openInside(opening: Opening): Promise<Project> {
  const project = await openProject({ ...opening, withPrograms: true });
  return { ...project, library: withOwnIncludes(project.library) };
}

export async function openSuite(project: Project, suite: string, scratch: string): Promise<OpenSuite> {
  const { machine, library } = project;
  refuseFallback(library, loadSuiteRecord(suite)?.system, 'when the suite was written');
  const folder = await freshFolder(scratch, 'check-');
  await cp(suite, folder, { recursive: true, dereference: true });
  const variant = await buildVariant(machine, library, 'sanitized');
  const sources = new Map(testFilesIn(suite).map((file) => [file, readBytes(join(folder, file))]));
  const names = new Set(library.headers.flatMap(({ file }) => identifiersIn(withoutComments(readBytes(file)))));
  const isOfLibrary = (name: string): boolean =>
    names.has(name) && !/^(if|for|while|sizeof|strlen|mem\w+|free|void)$/.test(name);
  const site = { machine, library, folder, variant, seconds: SECONDS_PER_PROGRAM };
  const provenance = new Provenance(suite, sources, isOfLibrary);
  return { project, suite, site, builder: new SuiteBuilder(site), sources, isOfLibrary, provenance };
}

async function runTexts({ site, builder }: OpenSuite, texts: ReadonlyMap<string, string>): Promise<SuiteOutcome> {
  for (const [file, text] of texts) await writeFile(join(site.folder, file), text, 'latin1');
  return checkFiles(site, [...texts.keys()], builder);
}

/**
 * Runs these texts in the place of the suite's files. A guard that a test inherited only stands for "this build has the
 * function". So where one is false the test is tried without it, and is skipped only if it then does not build.
 */
export async function runSuite(open: OpenSuite, texts: ReadonlyMap<string, string>): Promise<SuiteOutcome> {
  const first = await runTexts(open, texts);
  const tried = new Set<string>();
  const unguarded = [...texts].map(([file, source]): [string, string] => {
    const edits = testsIn(source).flatMap((test): Edit[] => {
      const guard = guardOf(source, test);
      const isFalse = first.skipped.some(
        (each) => each.file === file && each.test === test.name && guard && each.reason === falseGuard(guard),
      );
      if (!guard || !isFalse || !open.provenance.wrote(file, source, test, guard.start)) return [];
      if (!/^#if\b.*[A-Za-z]/.test(guard.condition) || guard.condition.includes(PLATFORM_GUARD)) return [];
      tried.add(testKey({ file, test: test.name }));
      return [{ ...guard, text: `#if 1${textOf(source, guard).replace(/[^\n]/g, '')}` }];
    });
    return [file, edited(source, edits)];
  });
  if (tried.size === 0) return first;
  const second = await runTexts(open, new Map(unguarded));
  for (const failure of second.failures) if (isUnbuilt(failure)) tried.delete(testKey(failure));
  const merged = <T extends TestName>(usual: readonly T[], again: readonly T[]): T[] => [
    ...usual.filter((each) => !tried.has(testKey(each))),
    ...again.filter((each) => tried.has(testKey(each))),
  ];
  return {
    passed: merged(first.passed, second.passed),
    failures: merged(first.failures, second.failures),
    skipped: merged(first.skipped, second.skipped),
  };
}

/** A file that was lost fails as one test. */
export function withMissingFiles(outcome: SuiteOutcome, files: readonly string[]): SuiteOutcome {
  const reason = 'the file is gone, or has lost its tests. Restore it, or accept that with `holdfast check --update`';
  const missing = files.map((file): Failure => ({ kind: 'fault', file, test: file, reason }));
  return { ...outcome, failures: [...outcome.failures, ...missing] };
}

/** What `holdfast check` would find wrong with the suite in that folder. One of which no test ran fails as a whole. */
async function outcomeOfSuite(project: Project, suite: string, scratch: string): Promise<SuiteOutcome> {
  const open = await openSuite(project, suite, scratch);
  const outcome = withMissingFiles(await runSuite(open, open.sources), open.provenance.missingFiles());
  const [first] = outcome.skipped;
  return first && outcome.passed.length + outcome.failures.length === 0
    ? {
        ...outcome,
        failures: [{ ...first, kind: 'fault', reason: `no test of the suite ran. Of this one, ${first.reason}` }],
      }
    : outcome;
}

/** Builds the project as `holdfast unit` does, once, and only if a unit test or its finding needs that. */
export function insideOf(options: Opening): () => Promise<Project> {
  let opened: Promise<Project> | undefined;
  const progress = { note: (): void => {}, status: (line: string) => options.progress.status(line) };
  return () => (opened ??= openInside({ ...options, progress, queue: undefined }));
}

/** How the suite that is there fares, unless that is another library's. */
export async function earlierOutcome(
  suite: string,
  isExtended: boolean,
  open: () => Promise<Project>,
  scratch: string,
): Promise<SuiteOutcome | undefined> {
  if (!isExtended && (testFilesIn(suite).length === 0 || loadSuiteRecord(suite))) return undefined;
  const outcome = await outcomeOfSuite(await open(), suite, scratch);
  const { failures } = outcome;
  if (!isExtended && failures.length > 0 && existsSync(join(suite, MANIFEST)))
    throw new HoldfastError(
      `The suite in ${suite} has ${plural(countFailed(failures), 'failing test')}, and without its ${SUITE_RECORD} a run would replace it.`,
      'Restore that file, and see `holdfast check`. Or replace the suite with --fresh.',
      1,
    );
  return outcome;
}
