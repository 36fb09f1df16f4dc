// `holdfast check`: builds the library as it is now, and runs a written suite against it under the sanitizers.
import { dirname } from 'node:path';
import { compileProperties } from '../build/compile-properties.js';
import { libraryFolder } from '../build/discover.js';
import { countFailed, type Failure } from '../exec/programs/protocol.js';
import { junitReport } from '../report/ci/junit.js';
import { withOutput } from '../store/lock.js';
import type { Skipped, SuiteOutcome } from '../suite/check/files.js';
import type { TestChange } from '../suite/update/amend.js';
import type { Cause } from '../suite/update/causes.js';
import { withScratch } from '../system/cache.js';
import { realPath, writeAtomically } from '../system/files.js';
import { explainFailures } from './check/explain.js';
import { findSuites, ownSuite } from './check/find.js';
import { hasUnitTests, openInside } from './check/inside.js';
import { type KnownResult, runKnown } from './check/known.js';
import { type OpenSuite, openSuite, runSuite, runAsWritten } from './check/suite.js';
import { updateSuite } from './check/update.js';
import { type Opening, openProject } from './stages/build.js';

export interface CheckJobOptions extends Omit<Opening, 'excluded'> {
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
  readonly known: readonly KnownResult[];
  /** Only with `update`. The rest is of the suite after these. */
  readonly changes?: readonly TestChange[];
}

interface CheckedSuite
  extends Pick<OpenSuite, 'project' | 'suite'>,
    Pick<CheckResult, 'failures' | 'causes' | 'known' | 'changes'> {
  readonly outcome: SuiteOutcome;
  readonly junit: string | undefined;
}

async function writeResult(checked: CheckedSuite): Promise<CheckResult> {
  const { project, suite, outcome, failures, causes, known, changes, junit } = checked;
  if (junit !== undefined)
    await writeAtomically(realPath(junit), await junitReport(project.library.name, { ...outcome, failures, known }));
  const [{ skipped }, passed, failed] = [outcome, outcome.passed.length, countFailed(failures)];
  return {
    format: 1,
    suite,
    tests: passed + failed + skipped.length,
    passed,
    failed,
    failures,
    skipped,
    causes,
    known,
    changes,
  };
}

export async function check(options: CheckJobOptions): Promise<CheckResult> {
  const { progress, update, junit } = options;
  const suites = findSuites(options, libraryFolder(options.folder));
  const project = await (suites.some(hasUnitTests) ? openInside : openProject)({ ...options, excluded: suites });
  await compileProperties(project.machine, project.library);
  const suite = ownSuite(suites, project.library);
  progress.status(`Compiling and running ${suite}`);
  const stages = async (scratch: string): Promise<CheckResult> => {
    const open = await openSuite(project, suite, scratch);
    const ran = update
      ? await updateSuite(open, await runSuite(open, open.sources), progress)
      : { outcome: await runAsWritten(open) };
    const known = await runKnown(open);
    const explained = await explainFailures({ ...open, ...ran });
    return writeResult({ ...open, ...ran, ...explained, known, junit });
  };
  // Only an update writes to the output folder, and so needs its lock.
  return update ? withOutput({ out: dirname(suite), progress }, stages) : withScratch(stages);
}
