// `check --update`: brings a suite in line with a change that was meant.
import { dirname, join } from 'node:path';
import { readApi } from '../../source/api/read.js';
import { isManual } from '../../contracts/docs/markup.js';
import { SUITE_MARK } from '../../store/suite-files.js';
import { isHeader, isSource } from '../../program/language.js';
import type { Failure } from '../../exec/programs/protocol.js';
import { keepEdited } from '../../store/copies.js';
import { saveUpdate } from '../../store/suite-update.js';
import { JobError } from '../../system/errors.js';
import { readBytes } from '../../system/files.js';
import { amend, type Change, type Knowledge } from '../../suite/update/amend.js';
import { Quotations } from '../../suite/update/quotations.js';
import { printHashes, statementsOf } from '../../suite/update/statements.js';
import { testsIn, withoutTests } from '../../suite/update/test-file.js';
import { edited, lineAt, textOf } from '../../program/text-edit.js';
import type { SuiteOutcome } from '../../suite/check/files.js';
import { type OpenSuite, runSuite } from './suite.js';
import { specOf } from '../stages/analyze.js';
import type { Progress } from '../../system/progress.js';

export interface Updated extends Pick<OpenSuite, 'sources'> {
  readonly changes: readonly Change[];
  readonly outcome: SuiteOutcome;
}

/** A failed REQUIRE hides the rest of its test until the next round. */
const MOST_ROUNDS = 6;
const MISSING =
  /does not build: .*?(?:undeclared (?:function|identifier)|implicit declaration of function|no member named) '(\w+)'/;

async function knowledgeOf({ project, provenance }: OpenSuite): Promise<Knowledge> {
  const { machine, library } = project;
  const api = await readApi(machine, library);
  const docs = (): string[] =>
    library.files
      .filter((file) => isHeader(file) || isSource(file) || isManual(file))
      .map((file) => readBytes(join(library.root, file)));
  return {
    constants: api.constants,
    isGenerated: (...place) => provenance.wrote(...place),
    quotations: new Quotations(specOf(project, api, []).spec, docs),
  };
}

const removed = (file: string, line: number, test: string, why: string): Change => ({
  ...{ kind: 'removed', file, line, test, why },
  ...{ before: '', after: '' },
});

/** The tests that call what the library's headers no longer name. One that the user has added to is theirs to mend. */
function obsolete(
  file: string,
  source: string,
  failures: readonly Failure[],
  { isOfLibrary, provenance }: OpenSuite,
): Change[] {
  return testsIn(source).flatMap(({ name: test, start }): Change[] => {
    const failure = failures.find((each) => each.test === test);
    const name = failure?.kind === 'fault' ? MISSING.exec(failure.reason)?.[1] : undefined;
    const origin = provenance.of(file, test);
    // Any other unknown name is a slip in an edit.
    if (name === undefined || isOfLibrary(name) || !origin?.calls.includes(name) || origin.added?.size) return [];
    return [removed(file, lineAt(source, start), test, `${name} has left the API`)];
  });
}

/** `text` with these tests as they are in `original`. */
function restored(text: string, original: string, names: ReadonlySet<string>): string {
  const earlier = new Map(testsIn(original).map((test) => [test.name, textOf(original, test)]));
  return edited(
    text,
    testsIn(text)
      .filter(({ name }) => names.has(name))
      .map((test) => ({ ...test, text: earlier.get(test.name) ?? '' })),
  );
}

/** Writes the changed files. Where the records cannot show that nothing of the user's goes, their version is kept aside first. */
async function saveChanges(
  { suite, sources, provenance }: OpenSuite,
  texts: ReadonlyMap<string, string>,
  changes: readonly Change[],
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
  const tests = [...files].flatMap(([file, text]) =>
    testsIn(text).flatMap((test) => {
      const origin = provenance.of(file, test.name);
      if (!origin?.added) return [];
      const own = statementsOf(text, test).filter(({ hash }) => !origin.added?.has(hash));
      return [{ file: origin.file, name: origin.name, lines: printHashes(own) }];
    }),
  );
  const emptied = [...files].flatMap(([file, text]) => (testsIn(text).length === 0 ? file : []));
  if (files.size + missing.length > 0) await saveUpdate(suite, { files, tests, deleted: [...missing, ...emptied] });
}

/**
 * Rewrites the generated files of the suite, and gives the changes with the results after them. A test is changed only if
 * it then passes, so one that also breaks a promise never comes to pin the wrong value.
 */
export async function updateSuite(update: OpenSuite, first: SuiteOutcome, progress: Progress): Promise<Updated> {
  const { sources, provenance } = update;
  const knowledge = await knowledgeOf(update);
  const texts = new Map(sources);
  const generated = [...sources.keys()].filter((file) => SUITE_MARK.test(sources.get(file) ?? ''));
  const run = (): Promise<SuiteOutcome> => runSuite(update, texts);
  let [outcome, changes] = [first, [] as Change[]];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const count = changes.length;
    for (const file of generated) {
      const [source = '', failures] = [texts.get(file), outcome.failures.filter((each) => each.file === file)];
      const [amended, gone] = [amend(file, source, failures, knowledge), obsolete(file, source, failures, update)];
      const names = gone.map(({ test }) => test);
      texts.set(file, names.length > 0 ? withoutTests(amended.text, names) : amended.text);
      changes.push(...amended.changes.filter(({ test }) => !names.includes(test)), ...gone);
    }
    if (changes.length === count) break;
    outcome = await run();
  }

  const failing = outcome.failures;
  const isFutile = ({ file, test, kind }: Change): boolean =>
    kind !== 'removed' && failing.some((each) => each.file === file && each.test === test);
  for (const file of generated) {
    const futile = new Set(changes.filter((each) => each.file === file && isFutile(each)).map(({ test }) => test));
    texts.set(file, restored(texts.get(file) ?? '', sources.get(file) ?? '', futile));
  }
  if (changes.some(isFutile)) [changes, outcome] = [changes.filter((each) => !isFutile(each)), await run()];
  const missing = provenance.missingFiles();
  await saveChanges(update, texts, changes, missing, progress);
  const forgotten = missing.map((file) => removed(file, 1, file, 'its tests are gone, and will not be missed again'));
  return { changes: [...changes, ...forgotten], outcome, sources: texts };
}
