// What the gym needs of a kind of project: its tests with what they reach, and a way to run them on changed sources.
import type { Machine } from '../../../system/machine.js';
import type { FileTexts } from '../source/files.js';

/** Where every build and test sees the project, whichever copy and version that is. */
export const HOME = '/project';
export const ROOT = `${HOME}/source`;
export const OUT = '/out';

/** A test that takes longer is left out. */
export const SLOW_SECONDS = 5;
export const HANG = 'it does not end';
export const NOT_RUN = 'it did not run';
/** Whether a test ran to its end and failed. After a hang the remaining tests are not run, so neither of those shows a bug. */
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

/** Drops the fields of a `TracedTest`, which need not be stored or sent. */
export const withoutTrace = ({ id, files, group, launch }: ProjectTest): ProjectTest => ({ id, files, group, launch });

/** A place in production code that a trace can report. */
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

/** A test's run on the clean project. It has a symptom if it failed. */
export type TraceRun = TracedTest & { readonly symptom?: string };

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

/** Test files that are to be judged as a witness. */
export interface Submission {
  /** The project's test with which the case was built. The submitted files are built and started as it is. */
  readonly reference: ProjectTest;
  readonly submitted: FileTexts;
  /** The project's test files as an agent has them, without the hidden tests. */
  readonly hidden: FileTexts;
}

/** Builds and runs changed versions of the project in a folder of its own, one at a time. */
export interface Tester {
  test(production: FileTexts, tests: readonly ProjectTest[]): Promise<TestFailures | CompileFailure>;
  /** Builds one of the `versions` in a fresh tree. The function that it gives runs the submission once, and gives the symptom if that fails. */
  prepare(
    production: FileTexts,
    submission: Submission,
    versions: readonly FileTexts[],
  ): Promise<(() => Promise<string | undefined>) | CompileFailure>;
  /** Only for an adapter whose tests can read each version's sources: whether the verdict follows their text, and not their behaviour. */
  followsText?(submission: Submission, buggy: FileTexts, fixed: FileTexts): Promise<boolean>;
}

export interface ProjectAdapter {
  readonly name: 'maven' | 'native' | 'file';
  readonly production: readonly string[];
  /** Whether a group's tests share a process, so that one may fail by what another computed. */
  readonly sharesProcess: boolean;
  /** Its programs are named by the position of their sources in this list. So a worker needs each name, even of a file that is not compiled. */
  readonly numberedSources?: readonly string[];
  isTestFile(path: string): boolean;
  traceTests(): Promise<TestTraces>;
  /** The test files that hold none of the `known` tests, such as those that the build skips. They may still show a bug. */
  untracedTests(known: readonly ProjectTest[]): ProjectTest[];
  tester(folder: string): Tester;
  /** The files of these tests, with the tests cut out. */
  withoutTests(tests: readonly ProjectTest[]): FileTexts;
  /** The test's own files, with no more of the `others` than they must keep. */
  isolateTest(test: ProjectTest, others: readonly ProjectTest[]): FileTexts;
  /** Where an agent is told to write its test for a bug in `file`. */
  witnessPath(file: string, reference: ProjectTest): string;
  /** The command with which a person can run the test, from the project's root. */
  verifyCommand(test: ProjectTest): string[];
}

/** A project as the gym stores it. */
export interface StoredProject {
  readonly id: string;
  readonly name: string;
  /** Its clean copy. Nothing writes there. */
  readonly root: string;
  readonly files: readonly string[];
  /** The arguments for its build system. */
  readonly options: readonly string[];
}

export interface Workspace {
  readonly machine: Machine;
  readonly project: StoredProject;
  /** A folder of the cache, for the clean build. */
  readonly home: string;
}

/** Numbers the points, each line once. */
export class TracePoints {
  readonly all: TracePoint[] = [];
  private readonly indices = new Map<string, number>();

  indexOf(point: TracePoint): number {
    const key = `${point.file}:${point.line}`;
    if (!this.indices.has(key)) this.indices.set(key, this.all.push(point) - 1);
    return this.indices.get(key) ?? 0;
  }
}

/** Leaves out the tests that were slow or failed on the clean project. */
export function partitionTraces(outcomes: readonly TraceRun[], points: TracePoints): TestTraces {
  const faultOf = ({ symptom, seconds }: TraceRun): string | undefined =>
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
