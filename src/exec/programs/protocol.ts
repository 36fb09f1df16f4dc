// How to choose the tests of a program, and read their results in what it prints.
import { basename } from 'node:path';

/** A symbol, so that it stays out of the JSON in which `check` prints failures. */
const BUILD_ERROR = Symbol('build error');

export type Failure = { readonly file: string; readonly test: string } & (
  | {
      readonly kind: 'assertion';
      readonly line: number;
      readonly expression: string;
      readonly expected: string;
      readonly actual: string;
      readonly ground: string;
    }
  /** The test crashed, hung, leaked or ended the process, or its file does not compile. */
  | { readonly kind: 'fault'; readonly reason: string; readonly [BUILD_ERROR]?: string }
);

export type TestName = Pick<Failure, 'file' | 'test'>;
export const testKey = ({ file, test }: TestName): string => `${file} ${test}`;
export const countFailed = (failures: readonly Failure[]): number => new Set(failures.map(testKey)).size;

export const unbuiltReason = (error: string): string => `it does not build: ${error}`;
export const unbuiltTest = (file: string, test: string, error: string): Failure => ({
  kind: 'fault',
  file,
  test,
  reason: unbuiltReason(error),
  [BUILD_ERROR]: error,
});
/** What the compiler or the linker said, if the test does not build. */
export const buildErrorOf = (failure: Failure): string | undefined =>
  failure.kind === 'fault' ? failure[BUILD_ERROR] : undefined;
export const isUnbuilt = (failure: Failure): boolean => buildErrorOf(failure) !== undefined;

export interface TestReport {
  /** The tests that began, in order. */
  readonly started: readonly string[];
  readonly failures: readonly Failure[];
  /** Those that told their framework to skip them. */
  readonly skipped?: readonly string[];
  /** Whether the program got past its last test. */
  readonly isComplete: boolean;
}

/** How to talk to a program that holds several tests. */
export interface Protocol {
  /** The arguments that make it print the names of its tests. */
  readonly list: readonly string[];
  listed(output: string): string[];
  /** The arguments that run these tests, so that `read` understands the output. */
  select(tests: readonly string[]): string[];
  read(output: string): TestReport;
}

function assertionFailures(output: string): Failure[] {
  const found = output.matchAll(
    /^FAIL (.+?):(\d+): (\w+): (.*)\n {2}expected: (.*)\n {2}actual: +(.*)\n {2}ground: +(.*)$/gm,
  );
  return [...found].map(([, file = '', line, test = '', expression = '', expected = '', actual = '', ground = '']) => ({
    kind: 'assertion',
    file: basename(file),
    line: Number(line),
    test,
    expression,
    expected,
    actual,
    ground,
  }));
}

/** The protocol of a plain suite, whose runner is runtime/suite/holdfast_check.h. */
export const PLAIN: Protocol = {
  list: ['--list'],
  listed: (output) => output.match(/^\w+$/gm) ?? [],
  select: (tests) => ['--verbose', ...tests],
  read: (output) => ({
    started: output.match(/(?<=^RUN )\w+$/gm) ?? [],
    failures: assertionFailures(output),
    isComplete: /^\d+ passed, \d+ failed$/m.test(output),
  }),
};
