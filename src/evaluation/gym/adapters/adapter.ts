// What the gym needs of a kind of project: its tests with what they reach, and a way to run them on changed sources.
import type { Machine } from '../../../system/machine.js';
import type { Reader } from '../source/reader.js';
import type { Files } from '../source/template.js';

/** Where every build and test sees the project, whichever copy and version that is. */
export const HOME = '/project';
export const ROOT = `${HOME}/source`;
export const OUT = '/out';

/** A test that takes longer is left out. */
export const SLOW_SECONDS = 5;
export const HANG = 'it does not end';
export const NOT_RUN = 'it did not run';
/** After a hang, the tests that are left are not run. */
export const isShown = (symptom: string | undefined): symptom is string =>
  symptom !== undefined && symptom !== HANG && symptom !== NOT_RUN;

export interface Test {
  readonly id: string;
  /** The sources that hold it. */
  readonly files: readonly string[];
  /** Tests of one group are built and run together: a module, or a program. */
  readonly group: string;
  /** How a C or C++ program is started. */
  readonly launch?: { readonly cwd: string; readonly args: readonly string[] };
}

/** Without what a survey added. */
export const bare = ({ id, files, group, launch }: Test): Test => ({ id, files, group, launch });

export interface Point {
  readonly file: string;
  readonly line: number;
  /** Where the trace has only functions: the function's name. */
  readonly name?: string;
}

export interface Surveyed extends Test {
  readonly seconds: number;
  /** Indices of points, in the order in which it first got to them. */
  readonly reached: readonly number[];
}

export interface Survey {
  readonly points: readonly Point[];
  readonly tests: readonly Surveyed[];
  readonly leftOut: readonly (Test & { readonly reason: string })[];
}

/** By the id of each test that failed, its symptom. */
export type Failures = ReadonlyMap<string, string>;

export interface Unbuilt {
  readonly error: string;
}

/** Test files on trial. */
export interface Entry {
  /** The test with which the case was built. They are built and started as it is. */
  readonly like: Test;
  readonly handed: Files;
  /** The project's test files as an agent has them. An empty one is gone. */
  readonly hidden: Files;
}

/** One worker's place to build and run in. */
export interface Bench {
  test(production: Files, tests: readonly Test[]): Promise<Failures | Unbuilt>;
  /** Builds one of the `versions` in a fresh tree. What it gives runs the entry once, and gives the symptom if it fails. */
  stage(
    production: Files,
    entry: Entry,
    versions: readonly Files[],
  ): Promise<(() => Promise<string | undefined>) | Unbuilt>;
  /** Where a test sees each version's sources: whether its verdict follows their text and not their behaviour. */
  followsText?(entry: Entry, buggy: Files, mended: Files): Promise<boolean>;
}

export interface Adapter {
  readonly name: 'maven' | 'native' | 'file';
  readonly production: readonly string[];
  /** Whether a group's tests share a process, so that one may fail by what another computed. */
  readonly sharesProcess: boolean;
  /** Files by whose order its programs are named. A worker needs each name, even of one that is not compiled. */
  readonly numbered?: readonly string[];
  isTestFile(path: string): boolean;
  survey(): Promise<Survey>;
  /** Files of tests that the survey knows nothing of, though they may show a bug. */
  unsurveyed(known: readonly Test[]): Test[];
  bench(folder: string): Bench;
  /** The files of these tests without them. */
  without(tests: readonly Test[], reader: Reader): Files;
  /** The test's own files, with no more of the `others` than they must keep. */
  alone(test: Test, others: readonly Test[], reader: Reader): Files;
  /** For a bug in `file`. */
  witnessPath(file: string, like: Test): string;
  /** For a person: it runs the test, from the project's root. */
  verifyCommand(test: Test): string[];
}

/** A project as the gym stores it. */
export interface Subject {
  readonly id: string;
  readonly name: string;
  /** Its clean copy. Nothing writes there. */
  readonly root: string;
  readonly files: readonly string[];
  /** For its build system. */
  readonly options: readonly string[];
}

export interface Premises {
  readonly machine: Machine;
  readonly subject: Subject;
  /** A folder of the cache, for the clean build. */
  readonly home: string;
}

/** Keeps each point once. */
export class Points {
  readonly all: Point[] = [];
  private readonly indices = new Map<string, number>();

  indexOf(point: Point): number {
    const key = `${point.file}:${point.line}`;
    if (!this.indices.has(key)) this.indices.set(key, this.all.push(point) - 1);
    return this.indices.get(key) ?? 0;
  }
}

/** Sorts a test that ran on the clean project into those that can be used, or those that cannot. */
export function sorted(outcomes: readonly (Surveyed & { readonly symptom?: string })[], points: Points): Survey {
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
