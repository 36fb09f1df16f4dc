// Sorts tests into files, and prints the plain suite.
import { readFileSync } from 'node:fs';
import { parse } from 'node:path';
import type { Api } from '../program/api.js';
import { commentText } from '../program/c-text.js';
import { extensionOf } from '../program/language.js';
import type { ApiSpec } from '../program/api-spec.js';
import { callsOf, type SequenceTest, type SourceParts, type SourceTest, type TestCase } from '../program/test-case.js';
import { groupBy } from '../program/lists.js';
import { propertyIn } from '../program/property.js';
import type { Library } from '../build/library.js';
import { extensionWith, witnessExtension } from '../build/property-programs.js';
import { libraryIncludes } from '../exec/harness/thunks.js';
import { packageFile } from '../system/files.js';
import { cmakeLists } from './cmake.js';
import { CMAKE_LISTS } from '../store/suite-files.js';
import { asBody, assertionsOf, type TestStatement } from './code.js';
import { namesDefinedIn, readCode } from './model-code.js';
import {
  CHECK_HEADER,
  type FileOpening,
  openingOf,
  type PrintedFile,
  type PrintedTest,
  printFile,
  type SuiteFile,
} from './suite-file.js';
import { fileContext, printBody } from './test-body.js';
import { TestNamer } from './test-name.js';
import { topicsOf } from './topics.js';

export const SUPPORT_HEADER = 'holdfast_support.h';

export interface Suite {
  /** The text of every file, by its path in the suite's folder. */
  readonly files: Readonly<Record<string, string>>;
  /** The files that hold tests. */
  readonly programs: readonly string[];
  readonly tests: readonly PrintedTest[];
}

export type SuiteTarget = Pick<Library, 'name' | 'declarationsFirst'>;

/** The headers that stand beside the tests: of a plain suite, or of one for a framework. */
export function supportFiles(form: 'plain' | 'framework' = 'plain'): Record<string, string> {
  const shared = ['holdfast_compare.h', 'holdfast_data.h'];
  const names = form === 'plain' ? [CHECK_HEADER, ...shared] : [...shared, SUPPORT_HEADER];
  return Object.fromEntries(names.map((name) => [name, readFileSync(packageFile(`runtime/suite/${name}`), 'utf8')]));
}

/** The opening of a file of unit tests, which includes only the headers of its subject. */
export function unitOpening(
  api: Api,
  library: string,
  { subject, includes }: { readonly subject: string; readonly includes: readonly string[] },
): FileOpening {
  return openingOf({ ...api, includes }, library, `for the unit ${commentText(subject)}`);
}

/** A test inherits the `#if` guards of what it calls. They stand inside it, so that no list of tests needs them. */
function guarded(spec: ApiSpec, test: SequenceTest, body: readonly TestStatement[]): readonly TestStatement[] {
  const inherited = callsOf(test).flatMap((name) => {
    const operation = spec.find(name)?.operation;
    return (operation?.kind === 'call' && operation.source.guards) || [];
  });
  const conditions = [...new Set([...inherited, ...(test.guard ? [test.guard] : [])])];
  const all = conditions.map((each) => (conditions.length > 1 && /\|\||\?/.test(each) ? `(${each})` : each));
  return all.length === 0 ? body : [`#if ${all.join(' && ')}`, ...body, '#endif'];
}

function sequenceFile(spec: ApiSpec, library: SuiteTarget, name: string, tests: readonly SequenceTest[]): SuiteFile {
  const context = fileContext(spec, library);
  const namer = new TestNamer(spec, context.names);
  const functions = tests.map((test) => ({
    test,
    name: namer.name(test),
    body: asBody(guarded(spec, test, printBody(context, test))),
  }));
  const testFile = tests[0]?.testFile;
  const property = propertyIn(spec, tests[0]?.sequence.steps ?? []);
  const remark = property ? `by the properties in ${commentText(property.file)}` : 'the most valuable first';
  return {
    name,
    opening: testFile
      ? unitOpening(spec.api, library.name, testFile)
      : { ...openingOf(spec.api, library.name, remark), library: libraryIncludes(spec.api, property) },
    helpers: context.callbacks.lines().map((line) => `${line}\n`),
    helperNames: context.callbacks.defined(),
    tests: functions,
  };
}

/** One whole plain program. */
export const printProgram = (
  spec: ApiSpec,
  library: SuiteTarget,
  name: string,
  tests: readonly SequenceTest[],
): PrintedFile => printFile(sequenceFile(spec, library, name, tests));

const fileFor = (topic: string, extension: string): string =>
  `test_${topic.toLowerCase().replace(/\W/g, '_')}${extension}`;
export const sourceTestFile = ({ name, id }: SourceTest, extension = '.c'): string =>
  fileFor(`${name}_${id.slice(0, 6)}`, extension);

/** Each file of properties has a program of its own, since a failed `assert` ends the process. */
function propertyTestFile(library: Library, file: string): string {
  const stem = (file.endsWith(extensionOf(library)) ? file.replace(/\.\w+$/, '') : file).replace(/^holdfast\./i, '');
  return fileFor(`holdfast_${stem}`, extensionWith(library, file));
}

const modelOpening = (api: Api, library: string, { includes }: SourceParts): FileOpening =>
  openingOf(api, library, 'from a program that a model wrote', includes);

/** Gives a test that a model wrote the text of its plain program. */
export function modelTest(
  api: Api,
  library: string,
  given: Omit<SourceTest, 'kind' | 'text'> & { readonly parts: SourceParts },
): SourceTest {
  const { name, parts } = given;
  const test = { ...given, kind: 'source', text: '' } as const;
  const [opening, tests] = [modelOpening(api, library, parts), [{ test, name, body: [parts.body] }]];
  return { ...test, text: printFile({ name, opening, helpers: [parts.helpers], tests }).text };
}

const sequencesOf = (tests: readonly TestCase[]): SequenceTest[] => tests.filter((test) => test.kind === 'sequence');

/** The tests of each file, by its name. A test that was written as source has a file to itself. */
function byFile(spec: ApiSpec, library: Library, tests: readonly TestCase[]): Map<string, TestCase[]> {
  const [topics, extension] = [topicsOf(spec, library.name, sequencesOf(tests)), extensionOf(library)];
  return groupBy(tests, (test) => {
    if (test.kind === 'source') return sourceTestFile(test, witnessExtension(library, test.text));
    if (test.propertyFile !== undefined) return propertyTestFile(library, test.propertyFile);
    // A unit's file may be named for a framework, and so for C++. Its plain form is in the library's language.
    return test.testFile ? parse(test.testFile.file).name + extension : fileFor(topics.get(test) ?? '', extension);
  });
}

/** Whether a test is known as a function, and not only as the text of a whole program. */
export const isTestFunction = (test: TestCase): boolean => test.kind === 'sequence' || test.parts !== undefined;
/** Such a test stays in a plain program, whatever the suite's framework. */
export const callsProperty = (test: TestCase): boolean => test.kind === 'sequence' && test.propertyFile !== undefined;

/** The files of those tests that are functions. */
export function suiteFiles(spec: ApiSpec, library: Library, tests: readonly TestCase[]): SuiteFile[] {
  return [...byFile(spec, library, tests.filter(isTestFunction))].map(([name, own]) => {
    const [test] = own;
    if (test?.kind !== 'source' || !test.parts) return sequenceFile(spec, library, name, sequencesOf(own));
    const { helpers, body } = test.parts;
    return {
      name,
      opening: modelOpening(spec.api, library.name, test.parts),
      helpers: readCode(helpers),
      helperNames: namesDefinedIn(helpers),
      tests: [{ test, name: test.name, body: readCode(body) }],
    };
  });
}

/** A test that was written as source keeps its text. */
function printSource(file: string, test: SourceTest): Omit<PrintedFile, 'offsets'> {
  const { name, text, parts } = test;
  const [assertions, lastLine] = [assertionsOf(readCode(parts?.body ?? '')).length, text.split('\n').length];
  return {
    name: file,
    text,
    tests: [{ test, name, file, firstLine: 1, lastLine, assertions, invariantAt: new Map() }],
  };
}

export function printSuite(spec: ApiSpec, library: Library, tests: readonly TestCase[]): Suite {
  const printed = [...byFile(spec, library, tests)].map(([name, own]) =>
    own[0]?.kind === 'source' ? printSource(name, own[0]) : printProgram(spec, library, name, sequencesOf(own)),
  );
  const programs = printed.map(({ name }) => name);
  return {
    programs,
    tests: printed.flatMap((program) => program.tests),
    files: {
      ...Object.fromEntries(printed.map(({ name, text }) => [name, text])),
      ...supportFiles(),
      [CMAKE_LISTS]: cmakeLists(library, programs),
    },
  };
}
