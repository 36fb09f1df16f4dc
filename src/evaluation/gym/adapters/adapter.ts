// What the gym needs of a kind of project: its tests with what they reach, and a way to run them on changed sources.
import type { Machine } from '../../../system/machine.js';
import type { ProjectParser } from '../source/parser.js';
import type { FileTexts } from '../source/template.js';

/** Where every build and test sees the project, whichever copy and version that is. */
export const HOME = '/project';
export const ROOT = `${HOME}/source`;
export const OUT = '/out';

/** A test that takes longer is left out. */
export const SLOW_SECONDS = 5;
export const HANG = 'it does not end';
export const NOT_RUN = 'it did not run';
/** After a hang, the tests that are left are not run. */
export const isDefiniteFailure = (symptom: string | undefined): symptom is string =>
  symptom !== undefined && symptom !== HANG && symptom !== NOT_RUN;

export interface ProjectTest {
  readonly id: string;
  /** The sources that hold it. */
  readonly files: readonly string[];
  /** Tests of one group are built and run together: a module, or a program. */
  readonly group: string;
  /** How a C or C++ program is started. */
  readonly launch?: { readonly cwd: string; readonly args: readonly string[] };
}

/** Without what a survey added. */
export const withoutTrace = ({ id, files, group, launch }: ProjectTest): ProjectTest => ({ id, files, group, launch });

export interface TracePoint {
  readonly file: string;
  readonly line: number;
  /** Where the trace has only functions: the function's name. */
  readonly name?: string;
}

export interface TracedTest extends ProjectTest {
  readonly seconds: number;
  /** Indices of points, in the order in which it first got to them. */
  readonly reached: readonly number[];
}

export interface TestTraces {
  readonly points: readonly TracePoint[];
  readonly tests: readonly TracedTest[];
  readonly leftOut: readonly (ProjectTest & { readonly reason: string })[];
}

/** By the id of each test that failed, its symptom. */
export type TestFailures = ReadonlyMap<string, string>;

export interface CompileFailure {
  readonly error: string;
}

/** Test files on trial. */
export interface Submission {
  /** The test with which the case was built. They are built and started as it is. */
  readonly reference: ProjectTest;
  readonly submitted: FileTexts;
  /** The project's test files as an agent has them. An empty one is gone. */
  readonly hidden: FileTexts;
}

/** One worker's place to build and run in. */
export interface Tester {
  test(production: FileTexts, tests: readonly ProjectTest[]): Promise<TestFailures | CompileFailure>;
  /** Builds one of the `versions` in a fresh tree. What it gives runs the entry once, and gives the symptom if it fails. */
  prepare(
    production: FileTexts,
    submission: Submission,
    versions: readonly FileTexts[],
  ): Promise<(() => Promise<string | undefined>) | CompileFailure>;
  /** Where a test sees each version's sources: whether its verdict follows their text and not their behaviour. */
  followsText?(submission: Submission, buggy: FileTexts, mended: FileTexts): Promise<boolean>;
}

export interface ProjectAdapter {
  readonly name: 'maven' | 'native' | 'file';
  readonly production: readonly string[];
  /** Whether a group's tests share a process, so that one may fail by what another computed. */
  readonly sharesProcess: boolean;
  /** Files by whose order its programs are named. A worker needs each name, even of one that is not compiled. */
  readonly numbered?: readonly string[];
  isTestFile(path: string): boolean;
  traceTests(): Promise<TestTraces>;
  /** Files of tests that the survey knows nothing of, though they may show a bug. */
  untracedTests(known: readonly ProjectTest[]): ProjectTest[];
  tester(folder: string): Tester;
  /** The files of these tests without them. */
  withoutTests(tests: readonly ProjectTest[], parser: ProjectParser): FileTexts;
  /** The test's own files, with no more of the `others` than they must keep. */
  isolateTest(test: ProjectTest, others: readonly ProjectTest[], parser: ProjectParser): FileTexts;
  /** For a bug in `file`. */
  witnessPath(file: string, reference: ProjectTest): string;
  /** For a person: it runs the test, from the project's root. */
  verifyCommand(test: ProjectTest): string[];
}

/** A project as the gym stores it. */
export interface StoredProject {
  readonly id: string;
  readonly name: string;
  /** Its clean copy. Nothing writes there. */
  readonly root: string;
  readonly files: readonly string[];
  /** For its build system. */
  readonly options: readonly string[];
}

export interface Workspace {
  readonly machine: Machine;
  readonly project: StoredProject;
  /** A folder of the cache, for the clean build. */
  readonly home: string;
}

/** Keeps each point once. */
export class TracePoints {
  readonly all: TracePoint[] = [];
  private readonly indices = new Map<string, number>();

  indexOf(point: TracePoint): number {
    const key = `${point.file}:${point.line}`;
    if (!this.indices.has(key)) this.indices.set(key, this.all.push(point) - 1);
    return this.indices.get(key) ?? 0;
  }
}

/** Sorts a test that ran on the clean project into those that can be used, or those that cannot. */
export function partitionTraces(
  outcomes: readonly (TracedTest & { readonly symptom?: string })[],
  points: TracePoints,
): TestTraces {
  const faultOf = ({ symptom, seconds }: (typeof outcomes)[number]): string | undefined =>
    symptom === HANG || seconds > SLOW_SECONDS ? 'it is slow' : symptom && `it fails before any injection: ${symptom}`;
  return {
    points: points.all,
    tests: outcomes.filter((each) => !faultOf(each)),
    leftOut: outcomes.flatMap((each) => {
      const [{ id, files, group }, reason] = [each, faultOf(each)];
      return reason ? [{ id, files, group, reason }] : [];
    }),
  };
}
