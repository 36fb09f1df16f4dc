// Verifies a plain suite against the builds of its library.
import pMap from 'p-map';
import { printSuite, type Suite } from '../../emit/suite.js';
import type { PrintedTest } from '../../emit/suite-file.js';
import { buildProgram } from '../../exec/programs/build.js';
import type { RunConditions, TestProgram } from '../../exec/programs/program.js';
import { isClang, type TestSite } from '../../exec/programs/site.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { TestCase } from '../../program/test-case.js';
import { firstError } from '../../system/diagnostics.js';
import { writeFiles } from '../../system/files.js';
import { blameFailures, blameLink, blameMessages, messagesIn } from './blame.js';
import { disturbersIn } from './disturbers.js';
import { type Objection, orAgainstAll, verifyInRounds } from './loop.js';
import { knownWarnings } from './warnings.js';

export interface Verified {
  readonly suite: Suite;
  readonly dropped: readonly Objection<TestCase>[];
}

/** After these rounds, a test that still fails goes as a whole, so that the loop ends soon. */
const PATIENT_ROUNDS = 3;
/** Further runs against the optimised library. What depends on chance one time in five then slips through once in 800. */
const REPEATS = 22;
/** Another time zone and locale. */
export const ELSEWHERE = { TZ: 'ODD-5:45', LC_ALL: 'C.UTF-8' };
const VARIES = 'its results vary';

/** One file against one build of the library. */
interface FileCheck {
  readonly site: TestSite;
  readonly file: string;
  readonly tests: readonly PrintedTest[];
  readonly repeats: number;
}

async function runInOrder(
  program: TestProgram,
  order: readonly PrintedTest[],
  conditions: RunConditions,
): Promise<Objection<TestCase>[]> {
  const names = order.map(({ name }) => name);
  const { disturbers, passes } = await disturbersIn(program, names, conditions);
  const rest = names.filter((name) => !disturbers.includes(name));
  const { failures = [] } = passes ? {} : await program.runTests(rest, conditions);
  return [
    ...order.flatMap(({ test, name }) =>
      disturbers.includes(name) ? { test, reason: 'it disturbs other tests' } : [],
    ),
    ...blameFailures(failures, order, VARIES),
  ];
}

async function examineFile({ site, file, tests, repeats }: FileCheck): Promise<Objection<TestCase>[]> {
  // It is the library that must be optimised, and optimising C++ tests would take most of the time.
  const isBuiltApart = site.library.language === 'c++' && site.library.units.length > 0;
  const flags = [
    ...(await knownWarnings(site)),
    // What a constructor leaves unset is then not the zero that it happens to be elsewhere.
    ...(isClang(site) ? ['-ferror-limit=0', '-ftrivial-auto-var-init=pattern'] : []),
    ...(isBuiltApart ? ['-O0'] : []),
  ];
  const { program, output } = await buildProgram(site, file, { flags });
  const objections = blameMessages(messagesIn(output), tests, 'the compiler');
  if (!program) {
    const reason = `it does not build: ${firstError(output)}`;
    return orAgainstAll([...objections, ...blameLink(output, tests, reason)], tests, reason, 'build');
  }
  const runAll = async (names: readonly string[], conditions?: RunConditions): Promise<Objection<TestCase>[]> =>
    blameFailures((await program.runTests(names, conditions)).failures, tests, VARIES);
  const isLeft = ({ test }: PrintedTest): boolean =>
    !objections.some((each) => each.test === test && each.invariant === undefined);

  const named = tests.filter(({ test }) => test.kind === 'sequence');
  const shuffled = named.toSorted((a, b) => (a.test.id < b.test.id ? -1 : 1));
  const disturbed = { env: { ...ELSEWHERE, MALLOC_PERTURB_: '165' } };
  for (const [order, conditions] of [
    [named, {}],
    [named.toReversed(), disturbed],
    [[...shuffled, ...named], {}],
  ] as const) {
    if (!tests.some(isLeft)) break;
    // A file with no named tests is one whole program.
    objections.push(
      ...(await (named.length > 0 ? runInOrder(program, order.filter(isLeft), conditions) : runAll([], conditions))),
    );
  }
  const again = Array.from({ length: repeats }, () => named.filter(isLeft).map(({ name }) => name)).flat();
  return again.length > 0 ? [...objections, ...(await runAll(again))] : objections;
}

/** The test without the assertions that varied, if that leaves any and nothing else is wrong with it. */
export function withoutVarying(
  test: TestCase,
  objections: readonly Objection<TestCase>[],
  round: number,
): TestCase | undefined {
  if (test.kind === 'source' || round >= PATIENT_ROUNDS || objections.some(({ invariant }) => invariant === undefined))
    return undefined;
  const invariants = test.invariants.filter((_, index) => !objections.some(({ invariant }) => invariant === index));
  return invariants.length > 0 ? { ...test, invariants } : undefined;
}

/**
 * Writes the suite, builds it against each site with the project's warnings, and runs it in three orders, in two environments,
 * and at the second site many times in one process. Whatever warns, fails or varies is taken out, until the files as written
 * pass everywhere.
 */
export async function verify(
  spec: ApiSpec,
  sites: readonly [TestSite, ...TestSite[]],
  drafts: readonly TestCase[],
): Promise<Verified> {
  const [{ library, machine, folder }] = sites;
  await pMap(sites, knownWarnings, { concurrency: machine.jobs });
  /** The texts of the files that need not be tried again. */
  const passed = new Set<string | undefined>();
  const examine = async (tests: readonly TestCase[]): Promise<{ suite: Suite; objections: Objection<TestCase>[] }> => {
    const suite = printSuite(spec, library, tests);
    await writeFiles(folder, suite.files);
    const open = suite.programs.filter((file) => !passed.has(suite.files[file]));
    const checks = open.flatMap((file) => {
      const own = suite.tests.filter((each) => each.file === file);
      return sites.map((site, index) => ({ site, file, tests: own, repeats: index === 1 ? REPEATS : 0 }));
    });
    const found = await pMap(checks, examineFile, { concurrency: machine.jobs });
    for (const file of open)
      if (checks.every((each, index) => each.file !== file || found[index]?.length === 0))
        passed.add(suite.files[file]);
    return { suite, objections: found.flat() };
  };
  const { last, dropped } = await verifyInRounds(drafts, { examine, amend: withoutVarying });
  return { suite: last.suite, dropped };
}
