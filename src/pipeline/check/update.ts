// `check --update`: brings a suite in line with a change that was meant.
import { dirname, join } from 'node:path';
import { readApi } from '../../source/api/read.js';
import { isManual } from '../../contracts/docs/markup.js';
import { isHeader, isSource } from '../../program/language.js';
import { keepEdited } from '../../store/copies.js';
import { saveUpdate } from '../../store/suite.js';
import { JobError } from '../../system/errors.js';
import { readBytes } from '../../system/files.js';
import type { UpdateBasis } from '../../suite/update/amend.js';
import { Quotations } from '../../suite/update/quotations.js';
import { amendRepeatedly, forgottenFile, type Revision, restoreFailing } from '../../suite/update/revise.js';
import { testsIn } from '../../suite/update/test-file.js';
import type { SuiteOutcome } from '../../suite/check/files.js';
import { type OpenSuite, runSuite } from './suite.js';
import { specOf } from '../stages/analyze.js';
import type { Progress } from '../../system/progress.js';

/** Reads the library's constants and docs as they are now. */
async function readBasis({ project, provenance, isOfLibrary }: OpenSuite): Promise<UpdateBasis> {
  const { machine, library } = project;
  const api = await readApi(machine, library);
  const docs = (): string[] =>
    library.files
      .filter((file) => isHeader(file) || isSource(file) || isManual(file))
      .map((file) => readBytes(join(library.root, file)));
  const quotations = new Quotations(specOf(project, api, []).spec, docs);
  return { constants: api.constants, quotations, provenance, isOfLibrary };
}

/** Writes the changed files. Where the records cannot show that nothing of the user's goes, their version is kept aside first. */
async function save(
  { suite, sources, provenance }: OpenSuite,
  { sources: texts, changes }: Revision,
  missing: readonly string[],
  progress: Progress,
): Promise<void> {
  const files = new Map([...texts].filter(([file, text]) => text !== sources.get(file)));
  const touched = [...files.keys()].find((file) => readBytes(join(suite, file)) !== sources.get(file));
  if (touched !== undefined)
    throw new JobError(`${join(suite, touched)} was edited during the check, so nothing is updated.`, 'Run it again.');
  for (const file of files.keys()) {
    // A removed test takes its helpers with it.
    const isRisky = changes.some(
      (each) => each.file === file && (each.kind === 'removed' || !provenance.of(file, each.test)?.added),
    );
    if (isRisky && !provenance.isPristine(file))
      progress.note(`Your version of ${file} is kept as ${await keepEdited(dirname(suite), suite, file)}`);
  }
  const tests = [...files].flatMap(([file, text]) => provenance.recordsFor(file, text));
  const emptied = [...files].flatMap(([file, text]) => (testsIn(text).length === 0 ? file : []));
  if (files.size + missing.length > 0) await saveUpdate(suite, { files, tests, deleted: [...missing, ...emptied] });
}

/** Rewrites the generated files of a suite that gave `outcome`. Gives the changes, and the results after them. */
export async function updateSuite(open: OpenSuite, outcome: SuiteOutcome, progress: Progress): Promise<Revision> {
  const { sources, provenance } = open;
  const run = (texts: Revision['sources']): Promise<SuiteOutcome> => runSuite(open, texts);
  const basis = await readBasis(open);
  const amended = await amendRepeatedly({ sources, outcome, changes: [] }, basis, run);
  const revision = await restoreFailing(amended, sources, run);
  const missing = provenance.missingFiles();
  await save(open, revision, missing, progress);
  return { ...revision, changes: [...revision.changes, ...missing.map(forgottenFile)] };
}
