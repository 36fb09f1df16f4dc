import { existsSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import pMap from 'p-map';
import { runWitness } from '../findings/run-witness.js';
import { statusOf, type WitnessStatus } from '../findings/witness-outcome.js';
import { readApi } from '../source/api/read.js';
import { loadUserContracts, verdictsOf } from '../contracts/user-file.js';
import { suiteOpening } from '../emit/suite-file.js';
import { knownFile, regressionTestIn } from '../findings/known.js';
import { type ApiFunction, pointee } from '../program/api.js';
import { ownName } from '../program/cpp-name.js';
import { extensionOf } from '../program/language.js';
import { libraryFolder } from '../build/discover.js';
import type { Library } from '../build/library.js';
import { junitReport } from '../report/ci/junit.js';
import { countFailed, type Failure } from '../exec/programs/protocol.js';
import { loadFindings } from '../store/findings.js';
import { DEFAULT_OUT } from '../store/folder.js';
import { withOutput } from '../store/lock.js';
import { KNOWN_FOLDER, programsIn, refuseNewerSuite, testFilesIn } from '../store/suite-files.js';
import { SUITE_RECORD } from '../store/suite-record.js';
import { withScratch } from '../system/cache.js';
import { JobError, UsageError } from '../system/errors.js';
import { readBytes, realPath, writeAtomically, writeFiles } from '../system/files.js';
import type { TestChange } from '../suite/update/amend.js';
import { assertionAt, assertionsIn } from '../suite/update/assertions.js';
import { type Cause, causesOf } from '../suite/update/causes.js';
import { testsIn } from '../suite/update/test-file.js';
import type { Skipped } from '../suite/check/files.js';
import { hasUnitTests, openInside, type OpenSuite, openSuite, runSuite, withMissingFiles } from './check/suite.js';
import { updateSuite } from './check/update.js';
import type { Revision } from '../suite/update/revise.js';
import { type Opening, openProject, type Project } from './stages/build.js';
import { Provenance } from '../suite/update/provenance.js';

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
  /** These proved nothing. They fail the check only if no test passed. */
  readonly skipped: readonly Skipped[];
  /** The failing tests in groups, the largest first. */
  readonly causes: readonly Cause[];
  /** The expected failures. None of them fails the check. */
  readonly known: readonly { readonly id: string; readonly status: WitnessStatus }[];
  /** Only with `update`. The rest is of the suite after these. */
  readonly changes?: readonly TestChange[];
}

export function findSuites({ suite, out }: CheckOptions, library: string): [string, ...string[]] {
  const outs = out === undefined ? [DEFAULT_OUT, join(library, DEFAULT_OUT)] : [out];
  const places = suite === undefined ? outs.map((folder) => join(folder, 'suite')) : [suite, join(suite, 'suite')];
  const [found, ...others] = places
    .filter((place) => testFilesIn(place).length > 0 || existsSync(join(place, SUITE_RECORD)))
    .map(realPath);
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

/** The witnesses in the suite, and those of known crashes, which only the output folder has. */
async function knownIn({ project, suite, site }: OpenSuite): Promise<CheckResult['known']> {
  const verdicts = verdictsOf(loadUserContracts(project.folder));
  const unpublished = Object.entries(loadFindings(dirname(suite)).privateWitnesses)
    .filter(([id]) => verdicts.get(id)?.verdict === 'known' && !regressionTestIn(suite, id, site.library))
    .map(([id, witness]) => [knownFile(id, extensionOf(site.library)), witness] as const);
  await writeFiles(site.folder, Object.fromEntries(unpublished));
  return pMap(
    programsIn(join(site.folder, KNOWN_FOLDER)),
    async (file) => ({
      id: parse(file).name,
      status: statusOf(await runWitness(site, { file: join(KNOWN_FOLDER, file) })),
    }),
    { concurrency: site.machine.jobs },
  );
}

/** An assertion with no ground in a comment was observed, unless it is the user's own. */
function withAuthor(failure: Failure, sources: ReadonlyMap<string, string>, provenance: Provenance): Failure {
  if (failure.kind === 'fault' || !provenance.of(failure.file, failure.test)?.added?.size) return failure;
  const source = sources.get(failure.file) ?? '';
  const assertion = assertionAt(assertionsIn(source), failure.line);
  const test = testsIn(source).find(({ name }) => name === failure.test);
  const isUsers =
    test && assertion && !assertion.note && !provenance.wrote(failure.file, source, test, assertion.start);
  return isUsers ? { ...failure, ground: 'you wrote or changed it' } : failure;
}

async function checkOpen(open: OpenSuite, options: CheckOptions): Promise<CheckResult> {
  const { project, suite, isOfLibrary, provenance } = open;
  const first = await runSuite(open, open.sources);
  const { outcome, sources, changes }: Partial<Revision> & Omit<Revision, 'changes'> = options.update
    ? await updateSuite(open, first, options.progress)
    : { outcome: withMissingFiles(first, provenance.missingFiles()), sources: open.sources };
  const { passed, skipped } = outcome;
  const failures = outcome.failures.map((each) => withAuthor(each, sources, provenance));
  const [known, failed] = [await knownIn(open), countFailed(failures)];
  const causes = failed > 0 ? causesOf(failures, sources, { isOfLibrary, isReadOnly: await readOnlyIn(project) }) : [];
  if (options.junit !== undefined)
    await writeAtomically(
      realPath(options.junit),
      await junitReport(project.library.name, { ...outcome, failures, known }),
    );
  const tests = passed.length + failed + skipped.length;
  return { format: 1, suite, tests, passed: passed.length, failed, failures, skipped, causes, known, changes };
}

/** Builds the library as it is now, and runs a written suite against it under the sanitizers. */
export async function check(options: CheckOptions): Promise<CheckResult> {
  const { progress } = options;
  const suites = findSuites(options, libraryFolder(options.folder));
  const project = await (suites.some(hasUnitTests) ? openInside : openProject)({ ...options, excluded: suites });
  const suite = ownSuite(suites, project.library);
  progress.status(`Compiling and running ${suite}`);
  const job = async (scratch: string): Promise<CheckResult> =>
    checkOpen(await openSuite(project, suite, scratch), options);
  return options.update ? withOutput({ out: dirname(suite), progress }, job) : withScratch(job);
}
