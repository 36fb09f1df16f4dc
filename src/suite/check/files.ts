// Runs the files of a written suite, and sorts their tests into passed, failed and skipped.
import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import pMap from 'p-map';
import { SUITE_MARK } from '../../store/suite-files.js';
import { PASSED } from '../../emit/witness.js';
import { type Failure, PLAIN, testKey, type TestName } from '../../exec/programs/protocol.js';
import type { TestSite } from '../../exec/programs/site.js';
import { readBytes } from '../../system/files.js';
import { assertionsIn, groundAt, type WrittenAssertion } from '../update/assertions.js';
import { hasTable, testsIn, unlistedTests } from '../update/test-file.js';
import { type Traced, traced } from '../update/tracing.js';
import { SuiteBuilder, type SuiteProgram } from './programs.js';

export interface Skipped extends TestName {
  readonly reason: string;
}

export interface SuiteOutcome {
  readonly passed: readonly TestName[];
  /** A test may have several. */
  readonly failures: readonly Failure[];
  /** These proved nothing: they were switched off, or reached no assertion. */
  readonly skipped: readonly Skipped[];
}

interface ProbedFile extends Traced {
  /** Its text without the probes. */
  readonly original: string;
}
type ProbedFiles = ReadonlyMap<string, ProbedFile>;

const fault = (file: string, test: string, reason: string): Failure => ({ kind: 'fault', file, test, reason });
const joined = (outcomes: readonly Partial<SuiteOutcome>[]): SuiteOutcome => ({
  passed: outcomes.flatMap(({ passed = [] }) => passed),
  failures: outcomes.flatMap(({ failures = [] }) => failures),
  skipped: outcomes.flatMap(({ skipped = [] }) => skipped),
});

/** A program with no table of tests is one test. */
function wholeProgram(file: string, source: string, output: string): Partial<SuiteOutcome> {
  if (source.includes(PASSED) && !output.includes(PASSED))
    return { failures: [fault(file, file, 'it stopped before its assertion, at a call that used to work')] };
  if (SUITE_MARK.test(source) && testsIn(source).length > 0)
    return { failures: [fault(file, file, 'its main does not run its table of tests')] };
  return { passed: [{ file, test: file }] };
}

async function runBuilt(sources: ProbedFiles, { program, names, files }: SuiteProgram): Promise<Partial<SuiteOutcome>> {
  const textIn = (file: string): string => sources.get(file)?.original ?? '';
  // No framework says which file a test is in. Its name stands there, however it is spaced and quoted.
  const letters = (text: string): string => text.replace(/\W/g, '');
  const homes = new Map(files.flatMap((file) => testsIn(textIn(file)).map(({ name }) => [name, file])));
  const [first = ''] = files;
  const homeOf = (test: string): string =>
    homes.get(test) ?? files.find((each) => letters(textIn(each)).includes(letters(test))) ?? first;
  const assertions = new Map<string, WrittenAssertion[]>();
  const { ran, output, ...report } = await program.runTests(names);
  const failures = report.failures.map((failure): Failure => {
    if (failure.kind === 'fault') return { ...failure, file: homeOf(failure.test) };
    const file = files.find((each) => basename(each) === failure.file) ?? failure.file;
    assertions.set(file, assertions.get(file) ?? assertionsIn(textIn(file)));
    return { ...failure, file, ground: groundAt(assertions.get(file) ?? [], failure.line) };
  });
  if (names.length === 0 && failures.length > 0) return { failures };
  if (program.protocol === PLAIN && !hasTable(textIn(first))) return wholeProgram(first, textIn(first), output);
  const rest = names
    .filter((test) => !failures.some((each) => each.test === test))
    .map((test) => {
      const reason = ran.includes(test)
        ? sources.get(homeOf(test))?.whySkipped(test, output)
        : 'its framework skipped it';
      return { file: homeOf(test), test, reason };
    });
  return {
    failures,
    passed: rest.flatMap(({ reason, ...test }) => (reason === undefined ? [test] : [])),
    skipped: rest.flatMap(({ reason, ...test }) => (reason === undefined ? [] : [{ ...test, reason }])),
  };
}

/** The tests that stand in a file and have no result. Only one whose entry was lost from its table fails. */
function withoutResult(
  file: string,
  source: string,
  { passed, failures, skipped }: SuiteOutcome,
): Partial<SuiteOutcome> {
  const counted = new Set([...passed, ...failures, ...skipped].map(testKey));
  if (counted.has(testKey({ file, test: file }))) return {};
  const unlisted = unlistedTests(source);
  const commentedOut = unlisted.filter((test) => new RegExp(`\\bTEST\\s*\\(\\s*${test}\\s*\\)`).test(source));
  const unrun = testsIn(source).flatMap(({ name: test }) => (counted.has(testKey({ file, test })) ? [] : test));
  return {
    skipped: [...unrun, ...commentedOut].map((test) => ({ file, test, reason: 'it is switched off' })),
    failures: unlisted
      .filter((test) => !commentedOut.includes(test))
      .map((test) => fault(file, test, 'it is missing from the table of tests, so it never runs')),
  };
}

/** `files` are paths from the site's folder. `built` are the programs that were run. */
export async function checkFiles(
  site: TestSite,
  files: readonly string[],
  builder = new SuiteBuilder(site),
): Promise<SuiteOutcome & { readonly built: readonly SuiteProgram[] }> {
  const sources: ProbedFiles = new Map(
    files.map((file) => {
      const original = readBytes(join(site.folder, file));
      const untraced = { text: original, whySkipped: (): undefined => undefined };
      return [file, { original, ...(SUITE_MARK.test(original) ? traced(original) : untraced) }];
    }),
  );
  const write = (version: 'text' | 'original'): Promise<unknown> =>
    Promise.all([...sources].map(([file, source]) => writeFile(join(site.folder, file), source[version], 'latin1')));
  await write('text');
  const { built, broken } = await builder.build(files).finally(() => write('original'));
  const results = await pMap(built, (each) => runBuilt(sources, each), { concurrency: site.machine.jobs });
  const outcome = joined([{ failures: broken }, ...results]);
  const rest = [...sources].map(([file, { original }]) => withoutResult(file, original, outcome));
  return { ...joined([outcome, ...rest]), built };
}
