// The rounds of `check --update`, on the texts of a suite. Running them is the caller's part.
import { buildErrorOf, type Failure } from '../../exec/programs/protocol.js';
import { edited, lineAt, textOf } from '../../program/text-edit.js';
import { SUITE_MARK } from '../../store/suite-files.js';
import type { SuiteOutcome } from '../check/files.js';
import { amend, type UpdateBasis, type TestChange } from './amend.js';
import { testsIn, withoutTests } from './test-file.js';

/** The text of each file of tests, with one character for each byte. */
type SuiteTexts = ReadonlyMap<string, string>;

/** A suite after some changes, and how it then fares. */
export interface Revision {
  readonly sources: SuiteTexts;
  readonly changes: readonly TestChange[];
  readonly outcome: SuiteOutcome;
}

type RunTexts = (sources: SuiteTexts) => Promise<SuiteOutcome>;

/** A failed REQUIRE hides the rest of its test until the next round. */
const MOST_ROUNDS = 6;
/** How clang says that a name is unknown. */
const UNKNOWN_NAME = /(?:undeclared (?:function|identifier)|implicit declaration of function|no member named) '(\w+)'/;

const removed = (file: string, line: number, test: string, why: string): TestChange => ({
  ...{ kind: 'removed', file, line, test, why },
  ...{ before: '', after: '' },
});

/** The tests that call what the library's headers no longer name. One that the user has added to is theirs to mend. */
function obsolete(file: string, source: string, failures: readonly Failure[], basis: UpdateBasis): TestChange[] {
  return testsIn(source).flatMap(({ name: test, start }) => {
    const failure = failures.find((each) => each.test === test);
    const name = failure && UNKNOWN_NAME.exec(buildErrorOf(failure) ?? '')?.[1];
    const origin = basis.provenance.of(file, test);
    // Any other unknown name is a slip in an edit.
    if (name === undefined || basis.isOfLibrary(name) || !origin?.calls.includes(name) || origin.added?.size) return [];
    return [removed(file, lineAt(source, start), test, `${name} has left the API`)];
  });
}

/** Amends the generated files and runs them again, until a round changes nothing. */
export async function amendRepeatedly(start: Revision, basis: UpdateBasis, run: RunTexts): Promise<Revision> {
  const [sources, changes] = [new Map(start.sources), [...start.changes]];
  let { outcome } = start;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const count = changes.length;
    for (const [file, source] of sources) {
      if (!SUITE_MARK.test(source)) continue;
      const failures = outcome.failures.filter((each) => each.file === file);
      const [amended, gone] = [amend(file, source, failures, basis), obsolete(file, source, failures, basis)];
      const names = gone.map(({ test }) => test);
      sources.set(file, names.length > 0 ? withoutTests(amended.text, names) : amended.text);
      changes.push(...amended.changes.filter(({ test }) => !names.includes(test)), ...gone);
    }
    if (changes.length === count) break;
    outcome = await run(sources);
  }
  return { sources, changes, outcome };
}

/** Restores each changed test that still fails, so that one which also breaks a promise never comes to pin the wrong value. */
export async function restoreFailing(revision: Revision, original: SuiteTexts, run: RunTexts): Promise<Revision> {
  const futile = revision.changes.filter(
    ({ file, test, kind }) =>
      kind !== 'removed' && revision.outcome.failures.some((each) => each.file === file && each.test === test),
  );
  if (futile.length === 0) return revision;
  const sources = new Map(revision.sources);
  for (const [file, text] of sources) {
    const before = original.get(file) ?? '';
    const earlier = new Map(testsIn(before).map((test) => [test.name, textOf(before, test)]));
    const edits = testsIn(text)
      .filter(({ name }) => futile.some((each) => each.file === file && each.test === name))
      .map((test) => ({ ...test, text: earlier.get(test.name) ?? '' }));
    sources.set(file, edited(text, edits));
  }
  return { sources, changes: revision.changes.filter((each) => !futile.includes(each)), outcome: await run(sources) };
}

export const forgottenFile = (file: string): TestChange =>
  removed(file, 1, file, 'its tests are gone, and will not be missed again');
