// Prints a file of tests for a framework.
import { parse } from 'node:path';
import { masked } from '../../program/c-source.js';
import type { TestCase } from '../../program/test-case.js';
import type { Code, SuiteAssertion } from '../code.js';
import { SUPPORT_HEADER } from '../suite.js';
import { type FileOpening, type FileSyntax, type PrintedFile, printFile, type SuiteFile } from '../suite-file.js';
import type { Available } from './choose.js';
import { meaningOf } from './meaning.js';
import type { OperandTypes } from './operand-types.js';

/** A file that is valid as C++, with the types that its assertions compare. */
export interface TypedFile extends SuiteFile {
  readonly types: ReadonlyMap<SuiteAssertion, OperandTypes>;
}

/** The parts of holdfast_data.h that remember what earlier tests did. */
const STATE = 'test_(callback_\\w+|jumps|supply|fail_allocation)';

/** Includes the framework in the place of holdfast_check.h. */
export function openingFor({ framework: { headers }, vendored }: Available, opening: FileOpening): FileOpening {
  const installed = headers.toSorted().map((header) => `#include <${header}>`);
  // A project's own copy may be spelled otherwise than an installed one, and the suite builds with either.
  const lines =
    !vendored || vendored.header === headers[0]
      ? installed
      : [`#if __has_include(<${headers[0]}>)`, ...installed, '#else', `#include "${vendored.header}"`, '#endif'];
  return { ...opening, support: [...lines, '', `#include "${SUPPORT_HEADER}"`, ...opening.support.slice(1)] };
}

function syntaxOf({ framework }: Available, topic: string, { types }: TypedFile): FileSyntax {
  return {
    signature: (name) => framework.testOpening(topic, name),
    assertion(assertion, indent) {
      const { head, isRequired = false } = assertion;
      const statement = framework.assert(meaningOf(assertion, types.get(assertion)), isRequired).replace(/ +\n/g, '\n');
      // A macro that hides an `if` of its own needs braces under another.
      return head ? `${head} {\n${indent}    ${statement}\n${indent}}` : statement;
    },
    ending: () => [],
  };
}

/** A model's helpers are linked with those of other files, so all after its last directive goes into an unnamed namespace. */
function withInternalLinkage(helpers: string): string {
  const cut = /^(?:[^]*\n)?#.*\n(\}\n)?/.exec(helpers)?.[0].length ?? 0;
  const [directives, rest] = [helpers.slice(0, cut), helpers.slice(cut).trim()];
  return `${directives}${directives && '\n'}${rest && `namespace {\n\n${rest}\n\n} // namespace\n\n`}`;
}

/**
 * All files of a framework's suite are one program. So each test resets the state that it uses, and works in a folder
 * of its own if `needsFolder`. `taken` holds the names of the tests in other files, in lower case, and gains these.
 */
export function printForFramework(
  available: Available,
  file: TypedFile,
  needsFolder: (test: TestCase) => boolean,
  taken: Set<string>,
): PrintedFile {
  const [stem, first] = [parse(file.name).name, file.tests[0]?.test];
  const topic = (first?.kind === 'sequence' ? first.testFile?.topic : undefined) ?? stem.replace(/^test_/, '');
  const syntax = syntaxOf(available, topic, file);
  const textOf = (code: Code): string =>
    code.map((part) => (typeof part === 'string' ? part : syntax.assertion(part, '    '))).join('');

  const nameFor = (plainName: string): string => {
    const prefix = `${topic.replace(/_unit\d*$/, '')}_`;
    const own = plainName.startsWith(prefix) ? plainName.slice(prefix.length) : plainName;
    let name = available.framework.testName(topic, own);
    for (let count = 2; taken.has(name.toLowerCase()); count++)
      name = available.framework.testName(topic, `${own}_${count}`);
    taken.add(name.toLowerCase());
    return name;
  };
  const helpers = textOf(file.helpers);
  const usesState = new RegExp(`\\b(${[STATE, ...file.helperNames].join('|')})\\b`);
  const tests = file.tests.map(({ test, name, body }) => {
    const text = textOf(body);
    const setUp = [
      ...(needsFolder(test) || /\btest_\w+_file\b/.test(text) ? ['\n    TestFolder test_folder;'] : []),
      ...(usesState.test(masked(text)) ? ['\n    test_reset();'] : []),
    ];
    return { test, name: nameFor(name), body: [...setUp, ...body] };
  });
  return printFile(
    {
      name: `${stem}.cpp`,
      opening: openingFor(available, file.opening),
      helpers: [first?.kind === 'source' ? withInternalLinkage(helpers) : helpers],
      tests,
    },
    syntax,
  );
}
