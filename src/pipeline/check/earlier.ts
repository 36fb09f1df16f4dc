// Checks the suite that a run finds in its output folder.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { countFailed } from '../../exec/programs/protocol.js';
import { plural } from '../../program/words.js';
import { MANIFEST, testFilesIn } from '../../store/suite-files.js';
import { loadSuiteRecord, SUITE_RECORD } from '../../store/suite-record.js';
import type { SuiteOutcome } from '../../suite/check/files.js';
import { HoldfastError } from '../../system/errors.js';
import type { Project } from '../stages/build.js';
import { openSuite, runAsWritten } from './suite.js';

/** What `holdfast check` would find wrong with the suite in that folder. One of which no test ran fails as a whole. */
async function outcomeOfSuite(
  project: Project,
  suite: string,
  scratch: string,
  outdated: readonly string[],
): Promise<SuiteOutcome> {
  const outcome = await runAsWritten(await openSuite(project, suite, scratch), (file) => !outdated.includes(file));
  const [first] = outcome.skipped;
  return first && outcome.passed.length + outcome.failures.length === 0
    ? {
        ...outcome,
        failures: [{ ...first, kind: 'fault', reason: `no test of the suite ran. Of this one, ${first.reason}` }],
      }
    : outcome;
}

/** How the suite that is there fares, unless that is another library's. Its `outdated` files are not run. */
export async function earlierOutcome(
  suite: string,
  isExtended: boolean,
  open: () => Promise<Project>,
  scratch: string,
  outdated: readonly string[] = [],
): Promise<SuiteOutcome | undefined> {
  if (!isExtended && (testFilesIn(suite).length === 0 || loadSuiteRecord(suite))) return undefined;
  const outcome = await outcomeOfSuite(await open(), suite, scratch, outdated);
  const { failures } = outcome;
  if (!isExtended && failures.length > 0 && existsSync(join(suite, MANIFEST)))
    throw new HoldfastError(
      `The suite in ${suite} has ${plural(countFailed(failures), 'failing test')}, and without its ${SUITE_RECORD} a run would replace it.`,
      'Restore that file, and see `holdfast check`. Or replace the suite with --fresh.',
      1,
    );
  return outcome;
}
