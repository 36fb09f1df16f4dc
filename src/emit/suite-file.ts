// One file of tests as data, and its plain form: a whole program that needs only holdfast_check.h.
import type { Api } from '../program/api.js';
import { commentText } from '../program/c-text.js';
import type { TestCase } from '../program/test-case.js';
import { libraryDefines, libraryIncludes } from '../exec/harness/thunks.js';
import { SUITE_FORMAT } from '../store/suite-files.js';
import { assertionsOf, type Code, plainText, type SuiteAssertion } from './code.js';

/** The lines at the top of a file, by their parts. */
export interface FileOpening {
  /** The comment that marks the file as Holdfast's, and the macros that the library's headers depend on. */
  readonly heading: readonly string[];
  /** What brings the assertion macros and the standard headers. */
  readonly support: readonly string[];
  /** What brings the library's declarations, and the spellings of the headers in it. */
  readonly library: readonly string[];
  readonly headers: readonly string[];
}

interface TestFunction {
  readonly test: TestCase;
  readonly name: string;
  /** What stands between its braces. */
  readonly body: Code;
}

export interface SuiteFile {
  readonly name: string;
  readonly opening: FileOpening;
  /** The definitions before the tests, each followed by a blank line. */
  readonly helpers: Code;
  /** The functions and classes among them. They may log calls or feed bytes, which outlasts a test. */
  readonly helperNames: readonly string[];
  readonly tests: readonly TestFunction[];
}

export interface PrintedTest {
  readonly test: TestCase;
  readonly name: string;
  readonly file: string;
  readonly firstLine: number;
  readonly lastLine: number;
  readonly assertions: number;
  /** The invariant that each asserting line belongs to. */
  readonly invariantAt: ReadonlyMap<number, number>;
}

export interface PrintedFile {
  readonly name: string;
  readonly text: string;
  readonly tests: readonly PrintedTest[];
  /** Where the helpers start in the text, and then each test's body. */
  readonly offsets: readonly number[];
}

/** How the definitions of a file are spelled. */
export interface FileSyntax {
  /** What stands before a test's brace. */
  signature(name: string): string;
  /** `indent` is that of the assertion's line. */
  assertion(assertion: SuiteAssertion, indent: string): string;
  ending(names: readonly string[]): string[];
}

/** How every generated file of a library starts. */
export const suiteOpening = (library: string): string => `/* Tests of ${commentText(library)},`;
export const CHECK_HEADER = 'holdfast_check.h';

/** `includes` are lines for standard headers. */
export function openingOf(api: Api, library: string, remark: string, includes: readonly string[] = []): FileOpening {
  const comment = `${suiteOpening(library)} ${remark}. Written by Holdfast (suite format ${SUITE_FORMAT}), and yours to change. */`;
  return {
    heading: [comment, ...libraryDefines(api)],
    support: [`#include "${CHECK_HEADER}"`, ...includes],
    library: libraryIncludes(api),
    headers: api.includes,
  };
}

export const openingLines = ({ heading, support, library }: FileOpening): string[] => [
  ...[...heading, ...support, ''],
  ...[...library, ''],
];

export const PLAIN: FileSyntax = {
  signature: (name) => `static void ${name}(void)`,
  assertion: plainText,
  ending: (names) => [
    ...['static const struct test_case tests[] = {', ...names.map((name) => `    TEST(${name}),`), '};', ''],
    ...['int main(int argc, char **argv) {', '    return RUN_TESTS(tests, argc, argv);', '}', ''],
  ],
};

export function printFile(file: Omit<SuiteFile, 'helperNames'>, syntax = PLAIN): PrintedFile {
  let [text, line, current] = ['', 1, ''];
  const write = (more: string): void => {
    const lines = (current + more).split('\n');
    [text, line, current] = [text + more, line + lines.length - 1, lines.at(-1) ?? ''];
  };
  const offsets: number[] = [];
  const writeCode = (code: Code): Map<number, number> => {
    const invariantAt = new Map<number, number>();
    offsets.push(text.length);
    for (const part of code) {
      const first = line;
      write(typeof part === 'string' ? part : syntax.assertion(part, /^ */.exec(current)?.[0] ?? ''));
      if (typeof part !== 'string' && part.invariant !== undefined)
        for (let at = first; at <= line; at++) invariantAt.set(at, part.invariant);
    }
    return invariantAt;
  };

  write(`${openingLines(file.opening).join('\n')}\n`);
  writeCode(file.helpers);
  const tests = file.tests.map(({ test, name, body }): PrintedTest => {
    const firstLine = line;
    write(`${syntax.signature(name)} {`);
    const [invariantAt, lastLine] = [writeCode(body), line];
    write('}\n\n');
    return { test, name, file: file.name, firstLine, lastLine, assertions: assertionsOf(body).length, invariantAt };
  });
  write(syntax.ending(file.tests.map(({ name }) => name)).join('\n'));
  return { name: file.name, text: `${text.trimEnd()}\n`, tests, offsets };
}
