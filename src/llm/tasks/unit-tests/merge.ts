// Puts the model's tests into the files beside the engine's, and verifies each file again as it will be written.
import { readdir } from 'node:fs/promises';
import pMap from 'p-map';
import type { Suite } from '../../../emit/suite.js';
import type { PrintedTest } from '../../../emit/suite-file.js';
import type { ProgramBuilder } from '../../../exec/programs/build.js';
import { contentId } from '../../../program/content-id.js';
import type { UnitTestFile } from '../../../program/test-case.js';
import { openBuilder } from '../../../suite/unit/builder.js';
import { type Objection, orAgainstAll, verifyInRounds } from '../../../suite/verify/loop.js';
import { ELSEWHERE } from '../../../suite/verify/verify.js';
import { freshFolder } from '../../../system/files.js';
import { type TestAttempt, reject } from '../../../suite/unit/attempt.js';
import { bareCode } from '../../../program/c-source.js';
import { groupBy } from '../../../program/lists.js';
import { assertionsIn } from '../../answers/assertions.js';
import { styleFor } from './write-all.js';
import { type TestDraft, mentions } from '../../answers/test-draft.js';
import { buildErrorsIn } from './build-errors.js';
import { emptyTestFile, isTest, type PrintedDraft, printDrafts } from './print.js';
import { STRICT } from './trial.js';
import type { UnitTarget } from '../../../suite/unit/target.js';

/** How often a file's tests are run, each time in a new process. */
const REPEATS = 10;

interface MethodDrafts {
  readonly testFile: UnitTestFile;
  /** The kept tests of one method, each as a draft of its own. */
  readonly drafts: readonly TestDraft[];
}

/** Tests that were built together share their helpers. */
function together(drafts: readonly TestDraft[], includes: readonly string[]): TestDraft[] {
  return [...groupBy(drafts, (draft) => draft.includes)].map(([own, group]) => ({
    includes: [...includes.map((header) => `"${header}"`), ...own],
    helpers: [...new Set(group.flatMap(({ helpers }) => helpers))],
    tests: group.flatMap(({ tests }) => tests),
  }));
}

/** The model's tests that break the file, each with the reason. If the fault shows in none of them, they all do. */
async function objectionsTo(
  builder: ProgramBuilder,
  printed: PrintedDraft,
  others: readonly string[],
): Promise<Objection<TestAttempt>[]> {
  const own = printed.placed.flatMap(({ piece, name }) =>
    isTest(piece) ? [{ test: piece.attempt, piece, name }] : [],
  );
  const against = (isBlamed: (each: (typeof own)[number]) => boolean, reason: string): Objection<TestAttempt>[] =>
    orAgainstAll(
      own.filter(isBlamed).map(({ test }) => ({ test, reason })),
      own,
      reason,
    );
  const file = builder.freshFile();
  const { output, program } = await builder.build(file, { text: printed.text, flags: STRICT });
  if (!program)
    return buildErrorsIn(output, file, printed).flatMap(({ piece: faulty, message }) =>
      against(
        ({ piece }) =>
          faulty !== undefined &&
          (isTest(faulty) ? faulty === piece : mentions(`${piece.fixture} ${piece.body}`, faulty.name)),
        `it does not build beside the other tests: ${message}`,
      ),
    );
  const names = [...others, ...own.map(({ name }) => name)];
  for (let turn = 0; turn < REPEATS; turn++) {
    const cwd = await freshFolder(builder.site.folder, 'current-');
    const { failures } = await (turn % 2 === 0
      ? program.runTests(names, { cwd })
      : program.runTests(names.toReversed(), { env: ELSEWHERE, cwd }));
    if (failures.length > 0)
      return against(({ name }) => failures.some(({ test }) => test === name), 'it varies, or disturbs other tests');
    if ((await readdir(cwd)).length > 0) return against(() => true, 'it leaves files behind');
  }
  return [];
}

export async function withModelTests(
  target: UnitTarget,
  suite: Suite,
  ofMethods: readonly MethodDrafts[],
): Promise<Suite> {
  if (ofMethods.length === 0) return suite;
  const style = styleFor(target);
  const builder = await openBuilder(target.sites.sanitized, style.available);
  const join = async (file: string): Promise<{ file: string; text: string | undefined; tests: PrintedTest[] }> => {
    const own = ofMethods.filter(({ testFile }) => testFile.file === file);
    const [first] = own;
    const earlier = suite.tests.filter((test) => test.file === file);
    const names = earlier.map(({ name }) => name);
    const examine = async (
      kept: readonly TestAttempt[],
    ): Promise<{ printed?: PrintedDraft; objections: Objection<TestAttempt>[] }> => {
      const drafts = own.flatMap(({ testFile, drafts: all }) =>
        together(
          all.filter(({ tests }) => tests.some(({ attempt }) => kept.includes(attempt))),
          testFile.includes,
        ),
      );
      if (!first || drafts.length === 0) return { objections: [] };
      const printed = printDrafts(
        style,
        suite.files[file] ?? emptyTestFile(style, first.testFile),
        first.testFile.topic,
        drafts,
        names,
        true,
      );
      return { printed, objections: await objectionsTo(builder, printed, names) };
    };
    const attempts = own.flatMap(({ drafts }) => drafts.flatMap(({ tests }) => tests.map(({ attempt }) => attempt)));
    const {
      dropped,
      last: { printed },
    } = await verifyInRounds(
      attempts.filter(({ fate }) => fate === 'kept'),
      { examine },
    );
    for (const { test, reason } of dropped) reject(test, 'unfit', reason);
    if (!printed) return { file, text: suite.files[file], tests: earlier };
    const added = printed.placed.flatMap(({ piece, name, firstLine, lastLine }): PrintedTest[] => {
      if (!isTest(piece)) return [];
      piece.attempt.name = name;
      const test = { kind: 'source', id: contentId(piece.body), name, text: piece.body } as const;
      const assertions = assertionsIn(bareCode(piece.body)).length;
      return [{ test, name, file, firstLine, lastLine, assertions, invariantAt: new Map() }];
    });
    const moved = earlier.map((test) => ({
      ...test,
      firstLine: test.firstLine + printed.shift,
      lastLine: test.lastLine + printed.shift,
    }));
    return { file, text: printed.text, tests: [...moved, ...added] };
  };
  const all = new Set([...suite.programs, ...ofMethods.map(({ testFile }) => testFile.file)]);
  const joined = (await pMap([...all], join, { concurrency: target.machine.jobs })).filter(
    ({ tests }) => tests.length > 0,
  );
  return {
    programs: joined.map(({ file }) => file),
    tests: joined.flatMap(({ tests }) => tests),
    files: Object.fromEntries(joined.map(({ file, text = '' }) => [file, text])),
  };
}
