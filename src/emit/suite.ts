import { readFileSync } from 'node:fs';
import type { Api } from '../program/api.js';
import { commentText } from '../program/c-text.js';
import { extensionOf } from '../program/language.js';
import type { ApiSpec } from '../program/api-spec.js';
import { callsOf, type SequenceTest, type SourceTest, type TestCase } from '../program/test-case.js';
import type { Library } from '../build/library.js';
import { libraryDefines, libraryIncludes } from '../exec/harness/thunks.js';
import { SUITE_FORMAT } from '../store/suite-files.js';
import { packageFile } from '../system/files.js';
import { CallbackPrinter } from './callbacks.js';
import { cmakeLists } from './cmake.js';
import { topicsOf } from './files.js';
import { type Line, Names } from './scope.js';
import { printBody } from './test-body.js';
import { TestNamer } from './test-name.js';

export const suiteOpening = (library: string): string => `/* Tests of ${commentText(library)},`;
/** Follows the opening in a file of unit tests. */
export const UNIT_REMARK = 'for the unit';
const SUPPORT = ['holdfast_check.h', 'holdfast_compare.h', 'holdfast_data.h'];

export interface PrintedTest {
  readonly test: TestCase;
  readonly name: string;
  readonly file: string;
  readonly firstLine: number;
  readonly lastLine: number;
  /** The invariant that each asserting line belongs to. */
  readonly invariantAt: ReadonlyMap<number, number>;
}

export interface Suite {
  readonly files: Readonly<Record<string, string>>;
  readonly programs: readonly string[];
  readonly tests: readonly PrintedTest[];
}

export type SuiteTarget = Pick<Library, 'name' | 'declarationsFirst'>;

export function programOpening(
  api: Api,
  { name }: SuiteTarget,
  remark: string,
  includes: readonly string[] = [],
): string[] {
  return [
    `${suiteOpening(name)} ${remark}. Written by Holdfast (suite format ${SUITE_FORMAT}), and yours to change. */`,
    ...libraryDefines(api),
    '#include "holdfast_check.h"',
    ...includes,
    '',
    ...libraryIncludes(api),
    '',
  ];
}

export function programEnding(tests: readonly string[]): string[] {
  return [
    ...['static const struct test_case tests[] = {', ...tests.map((name) => `    TEST(${name}),`), '};', ''],
    ...['int main(int argc, char **argv) {', '    return RUN_TESTS(tests, argc, argv);', '}', ''],
  ];
}

/** A test inherits the `#if` guards of what it calls. They stand inside it, so that no list of tests needs them. */
function guarded(spec: ApiSpec, test: SequenceTest, body: readonly Line[]): readonly Line[] {
  const inherited = callsOf(test).flatMap((name) => {
    const operation = spec.find(name)?.operation;
    return (operation?.kind === 'call' && operation.source.guards) || [];
  });
  const conditions = [...new Set([...inherited, ...(test.guard ? [test.guard] : [])])];
  const all = conditions.map((each) => (conditions.length > 1 && /\|\||\?/.test(each) ? `(${each})` : each));
  return all.length === 0 ? body : [{ text: `#if ${all.join(' && ')}` }, ...body, { text: '#endif' }];
}

/** One whole program of plain C. */
export function printProgram(
  spec: ApiSpec,
  library: SuiteTarget,
  file: string,
  tests: readonly SequenceTest[],
): { text: string; tests: PrintedTest[] } {
  const reserved = new Set(spec.api.identifiers);
  const names = new Names(reserved);
  const namer = new TestNamer(spec, names);
  const callbacks = new CallbackPrinter(names);
  const bodies = tests.map((test) => ({
    test,
    name: namer.name(test),
    body: guarded(
      spec,
      test,
      printBody({ spec, reserved, callback: callbacks.name, declarationsFirst: library.declarationsFirst }, test),
    ),
  }));

  const home = tests[0]?.home;
  const opening = home
    ? programOpening({ ...spec.api, includes: home.includes }, library, `${UNIT_REMARK} ${commentText(home.subject)}`)
    : programOpening(spec.api, library, 'the most valuable first');
  const lines = [...opening, ...callbacks.lines()];
  const printed = bodies.map(({ test, name, body }): PrintedTest => {
    const firstLine = lines.push(`static void ${name}(void) {`);
    const invariantAt = new Map(
      body.flatMap(({ invariant }, index) => (invariant === undefined ? [] : [[firstLine + 1 + index, invariant]])),
    );
    const lastLine =
      lines.push(...body.map(({ text }) => (text === '' || text.startsWith('#') ? text : `    ${text}`)), '}', '') - 1;
    return { test, name, file, firstLine, lastLine, invariantAt };
  });
  return { text: [...lines, ...programEnding(printed.map(({ name }) => name))].join('\n'), tests: printed };
}

export function supportFiles(): Record<string, string> {
  return Object.fromEntries(SUPPORT.map((name) => [name, readFileSync(packageFile(`runtime/suite/${name}`), 'utf8')]));
}

const fileFor = (topic: string, extension: string): string =>
  `test_${topic.toLowerCase().replace(/\W/g, '_')}${extension}`;
export const sourceTestFile = ({ name, id }: SourceTest, extension = '.c'): string =>
  fileFor(`${name}_${id.slice(0, 6)}`, extension);

export function printSuite(spec: ApiSpec, library: Library, tests: readonly TestCase[]): Suite {
  const topics = topicsOf(
    spec,
    library.name,
    tests.filter((test) => test.kind === 'sequence'),
  );
  const places = tests.map((test) =>
    test.kind === 'source'
      ? sourceTestFile(test, extensionOf(library))
      : (test.home?.file ?? fileFor(topics.get(test) ?? '', extensionOf(library))),
  );
  const programs = [...new Set(places)];
  const printed = programs.map((file) => {
    const own = tests.filter((_, index) => places[index] === file);
    const [test] = own;
    if (test?.kind !== 'source')
      return {
        file,
        ...printProgram(
          spec,
          library,
          file,
          own.filter((each) => each.kind === 'sequence'),
        ),
      };
    return {
      file,
      text: test.text,
      tests: [
        {
          test,
          name: test.name,
          file,
          firstLine: 1,
          lastLine: test.text.split('\n').length,
          invariantAt: new Map<number, number>(),
        },
      ],
    };
  });
  return {
    programs,
    tests: printed.flatMap((program) => program.tests),
    files: {
      ...Object.fromEntries(printed.map(({ file, text }) => [file, text])),
      ...supportFiles(),
      'CMakeLists.txt': cmakeLists(library, programs),
    },
  };
}
