// What a suite runs of the library when its tests may fail, be skipped or not build, as in one that a run extends.
import type { PrintedTest } from '../../emit/suite-file.js';
import { WITH_COVERAGE } from '../../build/variants.js';
import type { Counts } from '../../exec/coverage/counts.js';
import { countsOfPrograms } from '../../exec/coverage/measure.js';
import { isUnbuilt, type TestName } from '../../exec/programs/protocol.js';
import type { TestSite } from '../../exec/programs/site.js';
import { NO_ASSERTION } from '../update/tracing.js';
import { checkFiles } from './files.js';
import type { SuiteProgram } from './programs.js';
import { namesIn, namesOf, type Setback, type Setbacks } from '../unreached.js';
import { addTo } from '../../program/lists.js';

export interface SuiteCoverage {
  /** What the suite runs of the library. */
  readonly counts: Counts;
  readonly setbacks?: Setbacks;
  /** Whether some test is not in the counts, since it does not build or does not end by itself. */
  readonly hasLeftOut?: boolean;
}

/** Why a test does not count. `what` ends the sentence "the tests that call it ...". */
interface TestProblem {
  readonly what: string;
  readonly hasRun: boolean;
}

type Checked = Awaited<ReturnType<typeof checkFiles>>;

/** A program that lists no tests is one test, so its result stands for all that its files hold. */
function problemOf({ passed, failures, skipped, built }: Checked, file: string, name: string): TestProblem | undefined {
  const { files = [file], names = [] } = built.find((each) => each.files.includes(file)) ?? {};
  const isIt = (each: TestName): boolean => files.includes(each.file) && (each.test === name || names.length === 0);
  const fault = failures.filter(isIt).find(({ kind }) => kind === 'fault');
  if (fault) return { what: isUnbuilt(fault) ? 'do not build' : 'fail', hasRun: false };
  if (passed.some(isIt)) return undefined;
  const skip = skipped.find(isIt);
  return skip ? { what: 'are skipped', hasRun: skip.reason === NO_ASSERTION } : { what: 'fail', hasRun: true };
}

function setbacksOf(checked: Checked, tests: readonly PrintedTest[], recorded: readonly string[]): Setbacks {
  const problems = new Map<string, (TestProblem | undefined)[]>();
  for (const { file, name, test } of tests) {
    const problem = problemOf(checked, file, name);
    for (const called of namesIn([test])) addTo(problems, called, problem);
  }
  for (const name of namesOf(recorded))
    if (!problems.has(name)) problems.set(name, [{ what: 'were deleted or switched off', hasRun: false }]);
  const setbacks = new Map<string, Setback>();
  for (const [name, all] of problems) {
    if (!all.every((each) => each !== undefined)) continue;
    const reason = `the tests that call it ${[...new Set(all.map(({ what }) => what))].sort().join(' or ')}`;
    setbacks.set(name, { reason, hasRun: all.some(({ hasRun }) => hasRun) });
  }
  return setbacks;
}

/**
 * A test that crashes, hangs or exits is left out, since it would take the counts of its whole program with it. The
 * site's variant is the measured one. `recorded` are the calls of all tests that the suite has ever had.
 */
export async function measureSuite(
  site: TestSite,
  { programs, tests }: { readonly programs: readonly string[]; readonly tests: readonly PrintedTest[] },
  recorded: readonly string[],
): Promise<SuiteCoverage> {
  const variant = { ...site.variant, flags: [...site.variant.flags, ...WITH_COVERAGE] };
  const checked = await checkFiles({ ...site, variant }, programs);
  const selectionOf = ({ program, names, files }: SuiteProgram): [SuiteProgram['program'], string[]][] => {
    const faults = checked.failures.filter(({ kind, file }) => kind === 'fault' && files.includes(file));
    const isWhole = names.length === 0 && faults.length === 0;
    return isWhole ? [] : [[program, names.filter((name) => !faults.some(({ test }) => test === name))]];
  };
  const [built, selection] = [checked.built.map(({ program }) => program), new Map(checked.built.flatMap(selectionOf))];
  return {
    counts: await countsOfPrograms(site, built, selection),
    setbacks: setbacksOf(checked, tests, recorded),
    hasLeftOut: checked.failures.some(({ kind }) => kind === 'fault'),
  };
}
