// Runs a written suite against the library as it is now, and counts only what ran.
import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { refuseFallback } from '../../build/fallback.js';
import { buildVariant } from '../../build/variants.js';
import { type Failure, isUnbuilt, testKey, type TestName } from '../../exec/programs/protocol.js';
import type { TestSite } from '../../exec/programs/site.js';
import { withoutComments } from '../../program/c-source.js';
import { type Edit, edited, textOf } from '../../program/text-edit.js';
import { identifiersIn } from '../../program/words.js';
import { testFilesIn } from '../../store/suite-files.js';
import { loadSuiteRecord } from '../../store/suite-record.js';
import { checkFiles, type SuiteOutcome } from '../../suite/check/files.js';
import { SuiteBuilder } from '../../suite/check/programs.js';
import { Provenance } from '../../suite/update/provenance.js';
import { testsIn } from '../../suite/update/test-file.js';
import { falseGuard, guardOf } from '../../suite/update/tracing.js';
import { PLATFORM_GUARD } from '../../suite/verify/portable.js';
import { freshFolder, readBytes } from '../../system/files.js';
import type { Project } from '../stages/build.js';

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
 * Runs these texts in the place of the suite's files. A test copies the `#if` around the declarations that it calls, which
 * only stands for "this build has the function". So where that is false the test is tried without it, and is skipped
 * only if it then does not build.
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

/** Runs the wanted files of the suite as they stand. A file that was lost fails as one test. */
export async function runAsWritten(
  open: OpenSuite,
  isWanted: (file: string) => boolean = () => true,
): Promise<SuiteOutcome> {
  const outcome = await runSuite(open, new Map([...open.sources].filter(([file]) => isWanted(file))));
  const reason = 'the file is gone, or has lost its tests. Restore it, or accept that with `holdfast check --update`';
  const missing = open.provenance
    .missingFiles()
    .filter(isWanted)
    .map((file): Failure => ({ kind: 'fault', file, test: file, reason }));
  return { ...outcome, failures: [...outcome.failures, ...missing] };
}
