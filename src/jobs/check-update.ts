// `check --update`: brings a suite in line with a change that was meant.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readApi } from '../api/read.js';
import { isManual } from '../contracts/docs/markup.js';
import { edited, lineAt, masked } from '../emit/frameworks/code.js';
import { SUITE_MARK } from '../emit/suite.js';
import { ownName } from '../program/cpp-name.js';
import { isHeader, isSource } from '../program/language.js';
import type { Failure } from '../runner/test-output.js';
import type { TestSite } from '../runner/test-program.js';
import { JobError } from '../system/errors.js';
import { readBytes, writeAtomically } from '../system/files.js';
import { amend, type Change, type Knowledge } from '../upkeep/amend.js';
import { Quotations } from '../upkeep/quotations.js';
import { testsIn, textOf, withoutTests } from '../upkeep/test-file.js';
import { checkFiles, type Outcome } from './check-programs.js';
import { modelOf, type Project } from './open.js';
import { loadSuiteRecord } from './suite-record.js';
import { loadUnitRecord } from './unit-record.js';

export interface Update {
  readonly project: Project;
  readonly site: TestSite;
  readonly suite: string;
  /** The text of each file of tests, with one character for each byte. */
  readonly sources: ReadonlyMap<string, string>;
  readonly isOfLibrary: (name: string) => boolean;
}

export interface Updated extends Pick<Update, 'sources'> {
  readonly changes: readonly Change[];
  readonly outcomes: readonly Outcome[];
}

/** A failed REQUIRE hides the rest of its test until the next round. */
const MOST_ROUNDS = 6;
const MISSING =
  /does not build: .*?(?:undeclared (?:function|identifier)|implicit declaration of function|no member named) '(\w+)'/;

const failuresOf = (outcomes: readonly Outcome[]): Failure[] => outcomes.flatMap(({ failures }) => failures);

/** The names that each recorded test calls, by its own name. */
function recordedCalls(suite: string): Map<string, string[]> {
  const namesIn = (steps: unknown): string[] =>
    [...JSON.stringify(steps ?? []).matchAll(/"op":"([^"]+)"/g)].map(([, op = '']) => ownName(op));
  return new Map(loadSuiteRecord(suite)?.tests.map(({ name, steps }) => [name, namesIn(steps)]));
}

/** A test under a new name is still Holdfast's, if it has the calls of a recorded one that is gone. */
function authorship({ suite, sources, isOfLibrary }: Update): Knowledge['isGenerated'] {
  const [recorded, units] = [recordedCalls(suite), loadUnitRecord(suite).files];
  const present = new Set([...sources.values()].flatMap((source) => testsIn(source).map(({ name }) => name)));
  const shape = (names: readonly string[]): string => [...new Set(names.filter(isOfLibrary))].sort().join();
  const gone = new Set([...recorded].flatMap(([name, calls]) => (present.has(name) ? [] : shape(calls))));
  return (file, name, text) =>
    recorded.has(name) ||
    Object.hasOwn(units[file]?.tests ?? {}, name) ||
    gone.has(
      shape(
        masked(text)
          .match(/\w+(?=\s*\()/g)
          ?.slice(1) ?? [],
      ),
    );
}

async function knowledgeOf(update: Update): Promise<Knowledge> {
  const { project } = update;
  const { machine, library } = project;
  const api = await readApi(machine, library);
  const docs = (): string[] =>
    library.files
      .filter((file) => isHeader(file) || isSource(file) || isManual(file))
      .map((file) => readBytes(join(library.root, file)));
  return {
    constants: api.constants,
    isGenerated: authorship(update),
    quotations: new Quotations(modelOf(project, api, []).model, docs),
  };
}

/** The tests that call what the library's headers no longer name. */
function obsolete(
  file: string,
  source: string,
  failures: readonly Failure[],
  { isOfLibrary, suite }: Update,
): Change[] {
  const [recorded, units] = [recordedCalls(suite), loadUnitRecord(suite).files[file]?.tests ?? {}];
  return testsIn(source).flatMap(({ name: test, start }): Change[] => {
    const failure = failures.find((each) => each.test === test);
    const name = failure?.kind === 'fault' ? MISSING.exec(failure.reason)?.[1] : undefined;
    if (name === undefined || isOfLibrary(name)) return [];
    // Any other unknown name is a slip in an edit.
    const wasCalled =
      recorded.get(test)?.includes(name) ??
      (Object.hasOwn(units, test) && new RegExp(`\\b${name}\\b`).test(units[test]?.method ?? ''));
    if (!wasCalled) return [];
    return [
      {
        kind: 'removed',
        file,
        line: lineAt(source, start),
        test,
        before: '',
        after: '',
        why: `${name} has left the API`,
      },
    ];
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

/**
 * Rewrites the generated files of the suite, and gives the changes with the results after them. A test is changed only if
 * it then passes, so one that also breaks a promise never comes to pin the wrong value.
 */
export async function updateSuite(update: Update, first: readonly Outcome[]): Promise<Updated> {
  const { site, suite, sources } = update;
  const knowledge = await knowledgeOf(update);
  const texts = new Map(sources);
  const generated = [...sources.keys()].filter((file) => SUITE_MARK.test(sources.get(file) ?? ''));
  const run = async (): Promise<Outcome[]> => {
    for (const [file, text] of texts) await writeFile(join(site.folder, file), text, 'latin1');
    return checkFiles(site, [...texts.keys()]);
  };
  let [outcomes, changes] = [first, [] as Change[]];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const count = changes.length;
    for (const file of generated) {
      const [source = '', failures] = [texts.get(file), failuresOf(outcomes).filter((each) => each.file === file)];
      const [amended, gone] = [amend(file, source, failures, knowledge), obsolete(file, source, failures, update)];
      const names = gone.map(({ test }) => test);
      texts.set(file, names.length > 0 ? withoutTests(amended.text, names) : amended.text);
      changes.push(...amended.changes.filter(({ test }) => !names.includes(test)), ...gone);
    }
    if (changes.length === count) break;
    outcomes = await run();
  }

  const failing = failuresOf(outcomes);
  const isFutile = ({ file, test, kind }: Change): boolean =>
    kind !== 'removed' && failing.some((each) => each.file === file && each.test === test);
  for (const file of generated) {
    const futile = new Set(changes.filter((each) => each.file === file && isFutile(each)).map(({ test }) => test));
    texts.set(file, restored(texts.get(file) ?? '', sources.get(file) ?? '', futile));
  }
  if (changes.some(isFutile)) [changes, outcomes] = [changes.filter((each) => !isFutile(each)), await run()];
  const files = [...new Set(changes.map((each) => each.file))];
  const touched = files.find((file) => readBytes(join(suite, file)) !== sources.get(file));
  if (touched !== undefined)
    throw new JobError(`${join(suite, touched)} was edited during the check, so nothing is updated.`, 'Run it again.');
  for (const file of files) await writeAtomically(join(suite, file), Buffer.from(texts.get(file) ?? '', 'latin1'));
  return { changes, outcomes, sources: texts };
}
