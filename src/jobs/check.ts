import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join, parse, resolve } from 'node:path';
import pMap from 'p-map';
import { readApi } from '../api/read.js';
import { suiteOpening } from '../emit/suite.js';
import { KNOWN_FOLDER, statusOfWitness, type WitnessStatus } from '../findings/known.js';
import { type ApiFunction, pointee } from '../program/api.js';
import { withoutComments } from '../program/c-source.js';
import { ownName } from '../program/cpp-name.js';
import { identifiersIn } from '../program/words.js';
import { libraryFolder } from '../project/discover.js';
import type { Library } from '../project/library.js';
import { buildVariant } from '../project/variants.js';
import { junitReport } from '../report/ci/junit.js';
import type { Failure } from '../runner/test-output.js';
import { withScratch } from '../system/cache.js';
import { JobError, UsageError } from '../system/errors.js';
import { readBytes, writeAtomically } from '../system/files.js';
import { withOwnIncludes } from '../unit/inside.js';
import type { Change } from '../upkeep/amend.js';
import { type Cause, causesOf } from '../upkeep/causes.js';
import { checkFiles } from './check-programs.js';
import { type Updated, updateSuite } from './check-update.js';
import { type Opening, openProject, type Project } from './open.js';
import { DEFAULT_OUT, programsIn, realPath, refuseNewerSuite, testFilesIn } from './output.js';
import { withOutput } from './output-lock.js';
import { UNIT_RECORD } from './unit-record.js';

export interface CheckOptions extends Omit<Opening, 'excluded'> {
  readonly suite?: string;
  readonly out?: string;
  /** Accepts changes to observed values. */
  readonly update?: boolean;
  /** A file for the results as JUnit XML. */
  readonly junit?: string;
}

export interface CheckResult {
  readonly format: 1;
  readonly suite: string;
  readonly tests: number;
  readonly passed: number;
  readonly failed: number;
  readonly failures: readonly Failure[];
  /** The failing tests in groups, the largest first. */
  readonly causes: readonly Cause[];
  /** The expected failures. None of them fails the check. */
  readonly known: readonly { readonly id: string; readonly status: WitnessStatus }[];
  /** Only with `update`. The rest is of the suite after these. */
  readonly changes?: readonly Change[];
}

const SECONDS_PER_PROGRAM = 10;

export function findSuites({ suite, out }: CheckOptions, library: string): [string, ...string[]] {
  const outs = out === undefined ? [DEFAULT_OUT, join(library, DEFAULT_OUT)] : [out];
  const places = suite === undefined ? outs.map((folder) => join(folder, 'suite')) : [suite, join(suite, 'suite')];
  const [found, ...others] = places.filter((place) => testFilesIn(place).length > 0).map(realPath);
  if (found === undefined)
    throw new UsageError(
      `There is no suite in ${places[0]}`,
      "Write one with `holdfast run`, or name the suite's folder with --suite.",
    );
  refuseNewerSuite(found);
  return [found, ...others];
}

/** The current folder may hold the suite of another library. */
export function ownSuite(suites: readonly [string, ...string[]], { name }: Library): string {
  const isOwn = (folder: string): boolean =>
    programsIn(folder).some((file) => readBytes(join(folder, file)).startsWith(suiteOpening(name)));
  return suites.find(isOwn) ?? suites[0];
}

/** By their types. Headers that cannot be read have failed the tests already. */
async function readOnlyIn({ machine, library }: Project): Promise<(name: string) => boolean> {
  const api = await readApi(machine, library).catch((error: unknown) => {
    if (!(error instanceof JobError)) throw error;
  });
  const writes = ({ params }: ApiFunction): boolean =>
    params.length === 0 || params.some(({ type }) => pointee(type)?.isConst === false);
  const writers = new Set(api?.functions.filter(writes).map(({ name }) => ownName(name)));
  return (name) => api !== undefined && !writers.has(name);
}

async function checkIn(folder: string, project: Project, suite: string, options: CheckOptions): Promise<CheckResult> {
  const { machine, library } = project;
  await cp(suite, folder, { recursive: true, dereference: true });
  const variant = await buildVariant(machine, library, 'sanitized');
  const site = { machine, library, folder, variant, seconds: SECONDS_PER_PROGRAM };
  const written = new Map(testFilesIn(suite).map((file) => [file, readBytes(join(folder, file))]));
  const names = new Set(library.headers.flatMap(({ file }) => identifiersIn(withoutComments(readBytes(file)))));
  const isOfLibrary = (name: string): boolean =>
    names.has(name) && !/^(if|for|while|sizeof|strlen|mem\w+|free|void)$/.test(name);
  const first = await checkFiles(site, [...written.keys()]);
  const { outcomes, sources, changes }: Partial<Updated> & Omit<Updated, 'changes'> = options.update
    ? await updateSuite({ project, site, suite, sources: written, isOfLibrary }, first)
    : { outcomes: first, sources: written };
  const known = await pMap(
    programsIn(join(suite, KNOWN_FOLDER)),
    async (file) => ({ id: parse(file).name, status: await statusOfWitness(site, join(KNOWN_FOLDER, file)) }),
    { concurrency: machine.jobs },
  );
  const [passed, failures] = [outcomes.flatMap((each) => each.passed), outcomes.flatMap((each) => each.failures)];
  const failed = outcomes.reduce((sum, each) => sum + each.failed, 0);
  const causes = failed > 0 ? causesOf(failures, sources, { isOfLibrary, isReadOnly: await readOnlyIn(project) }) : [];
  if (options.junit !== undefined)
    await writeAtomically(resolve(options.junit), await junitReport(library.name, passed, failures, known));
  return {
    format: 1,
    suite,
    tests: passed.length + failed,
    passed: passed.length,
    failed,
    failures,
    causes,
    known,
    changes,
  };
}

/** Builds the library as it is now, and runs a written suite against it under the sanitizers. */
export async function check(options: CheckOptions): Promise<CheckResult> {
  const { progress } = options;
  const suites = findSuites(options, libraryFolder(options.folder));
  const withPrograms = suites.some((each) => existsSync(join(each, UNIT_RECORD)));
  const opened = await openProject({ ...options, excluded: suites, withPrograms });
  const project = withPrograms ? { ...opened, library: withOwnIncludes(opened.library) } : opened;
  const suite = ownSuite(suites, project.library);
  progress.status(`Compiling and running ${suite}`);
  const job = (scratch: string): Promise<CheckResult> => checkIn(scratch, project, suite, options);
  return options.update ? withOutput({ out: dirname(suite), progress }, job) : withScratch(job);
}
