import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import pMap from 'p-map';
import { type PrintedTest, printSuite, type Suite } from '../../emit/suite.js';
import { buildProgram } from '../../exec/programs/build.js';
import { ownName } from '../../program/cpp-name.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { callsOf, type TestCase } from '../../program/test-case.js';
import { runTool } from '../../build/variants.js';
import { isClang, type TestSite } from '../../exec/programs/site.js';
import { firstError, parseDiagnostics } from '../../system/diagnostics.js';
import { writeFiles } from '../../system/files.js';
import { disturbersIn } from './disturbers.js';

/** One invariant that did not hold, or with no `invariant`, a whole test that is unfit. */
export interface Objection {
  readonly test: TestCase;
  readonly invariant?: number;
  readonly reason: string;
}

export interface Verified {
  readonly suite: Suite;
  /** The tests that were dropped. */
  readonly dropped: readonly Objection[];
}

/** After these rounds, a test that still fails goes as a whole, so that the loop ends soon. */
const PATIENT_ROUNDS = 3;
/** Further runs against the optimised library. What depends on chance one time in five then slips through once in 800. */
const REPEATS = 22;
const ELSEWHERE = { TZ: 'ODD-5:45', LC_ALL: 'C.UTF-8', MALLOC_PERTURB_: '165' };
/** The mistakes that newer compilers refuse, whether or not the project asks for these warnings. */
const ALWAYS = ['-Wall', '-Wno-unused-function', '-Wno-deprecated-declarations', '-Wno-deprecated-non-prototype'];

/** The project's warnings, less those that this compiler does not know. */
export async function knownWarnings({ machine, library, variant, folder }: TestSite): Promise<string[]> {
  await writeFile(join(folder, 'empty.h'), '');
  const wanted = [...ALWAYS, ...library.warnings];
  const { output } = await runTool(machine, library, folder, [variant.compiler, '-fsyntax-only', ...wanted, 'empty.h']);
  return wanted.filter((flag) => !output.includes(`'${flag}'`));
}

/** A warning counts against the test that it, or a note that follows it, points into. */
function warned(output: string, tests: readonly PrintedTest[]): Objection[] {
  let reason = '';
  return parseDiagnostics(output).flatMap(({ file, line, severity, text }) => {
    if (severity !== 'note') reason = text;
    const found = tests.find((each) => each.file === basename(file) && each.firstLine <= line && line <= each.lastLine);
    return found ? [{ test: found.test, reason: `the compiler objects: ${reason}` }] : [];
  });
}

/** A linker names only the functions that need what is missing: a test, or an inline function that some tests call. */
function unlinked(output: string, tests: readonly PrintedTest[]): Objection[] {
  const needing = new Set(
    output.match(/(\.o:\(|in function ).*/g)?.flatMap((line) => line.match(/\w+(?=[<(')])/g) ?? []),
  );
  const isNamed = ({ name, test }: PrintedTest): boolean =>
    needing.has(name) || callsOf(test).some((op) => needing.has(ownName(op)));
  return tests.filter(isNamed).map(({ test }) => ({ test, reason: `it does not build: ${firstError(output)}` }));
}

async function examine(
  site: TestSite,
  warnings: readonly string[],
  tests: readonly PrintedTest[],
  file: string,
  isQuick: boolean,
): Promise<Objection[]> {
  // It is the library that must be optimised, and optimising C++ tests would take most of the time.
  const isBuiltApart = site.library.language === 'c++' && site.library.units.length > 0;
  const flags = [
    ...warnings,
    // What a constructor leaves unset is then not the zero that it happens to be elsewhere.
    ...(isClang(site) ? ['-ferror-limit=0', '-ftrivial-auto-var-init=pattern'] : []),
    ...(isBuiltApart ? ['-O0'] : []),
  ];
  const { program, output } = await buildProgram(site, file, { flags });
  const objections = [...warned(output, tests), ...(program ? [] : unlinked(output, tests))];
  if (!program)
    return objections.length > 0
      ? objections
      : tests.map(({ test }) => ({ test, reason: `it does not build: ${firstError(output)}` }));

  const named = tests.filter(({ test }) => test.kind === 'sequence');
  const shuffled = named.toSorted((a, b) => (a.test.id < b.test.id ? -1 : 1));
  const again = isQuick ? Array.from({ length: REPEATS }, () => named).flat() : [];
  for (const [order, env] of [[named], [named.toReversed(), ELSEWHERE], [[...shuffled, ...named]], [again]] as const) {
    const left = order.filter(
      ({ test }) => !objections.some((each) => each.test === test && each.invariant === undefined),
    );
    if (left.length === 0 && (named.length > 0 || order === again)) break;
    const names = left.map(({ name }) => name);
    const { disturbers, passes } =
      names.length > 0 && order !== again ? await disturbersIn(program, names, env) : { disturbers: [], passes: false };
    for (const { test, name } of named)
      if (disturbers.some((each) => each === name)) objections.push({ test, reason: 'it disturbs other tests' });
    const rest = names.filter((name) => !disturbers.some((each) => each === name));
    for (const failure of passes ? [] : (await program.runTests(rest, { env })).failures) {
      const found = tests.find(({ name }) => name === failure.test) ?? tests[0];
      if (!found) continue;
      if (failure.kind === 'fault') objections.push({ test: found.test, reason: failure.reason });
      else
        objections.push({
          test: found.test,
          invariant: found.invariantAt.get(failure.line),
          reason: 'its results vary',
        });
    }
  }
  return objections;
}

function amended(test: TestCase, objections: readonly Objection[], isPatient: boolean): TestCase | undefined {
  if (objections.length === 0) return test;
  if (test.kind === 'source' || !isPatient || objections.some(({ invariant }) => invariant === undefined))
    return undefined;
  const invariants = test.invariants.filter((_, index) => !objections.some(({ invariant }) => invariant === index));
  return invariants.length > 0 ? { ...test, invariants } : undefined;
}

/**
 * Writes the suite, builds it against each site with the project's warnings, and runs it in three orders, many times in one
 * process, and in two environments. Whatever warns, fails or varies is taken out, until the files as written pass everywhere.
 */
export async function verify(
  spec: ApiSpec,
  sites: readonly [TestSite, ...TestSite[]],
  drafts: readonly TestCase[],
): Promise<Verified> {
  const [{ library, machine, folder }] = sites;
  const warnings = await pMap(sites, knownWarnings, { concurrency: 1 });
  const dropped: Objection[] = [];
  const passed = new Set<string | undefined>();
  for (let tests = drafts, round = 0; ; round++) {
    const suite = printSuite(spec, library, tests);
    await writeFiles(folder, suite.files);
    const open = suite.programs.filter((file) => !passed.has(suite.files[file]));
    const tasks = open.flatMap((file) =>
      sites.map(
        (site, index) => () =>
          examine(
            site,
            warnings[index] ?? [],
            suite.tests.filter((each) => each.file === file),
            file,
            site === sites[1],
          ),
      ),
    );
    const objections = (await pMap(tasks, (task) => task(), { concurrency: machine.jobs })).flat();
    if (objections.length === 0) return { suite, dropped };
    const faulted = suite.tests
      .filter(({ test }) => objections.some((each) => each.test === test))
      .map(({ file }) => file);
    for (const file of open) if (!faulted.includes(file)) passed.add(suite.files[file]);
    tests = tests.flatMap((test) => {
      const own = objections.filter((each) => each.test === test);
      const kept = amended(test, own, round < PATIENT_ROUNDS);
      if (!kept) dropped.push(...own.slice(0, 1));
      return kept ?? [];
    });
  }
}
