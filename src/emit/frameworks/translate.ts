// Rewrites a plain program as a file of a framework's tests.
import { join, parse } from 'node:path';
import type { Library } from '../../build/library.js';
import { readBytes } from '../../system/files.js';
import { type Check, meaningOf, type Operands } from './checks.js';
import type { Available } from './choose.js';
import { blocksOf, masked } from '../../program/c-source.js';
import { type Edit, edited, lineAt } from '../../program/text-edit.js';

export interface Plain {
  readonly file: string;
  /** Valid as C++. */
  readonly text: string;
  readonly checks: readonly Check[];
  readonly operands: ReadonlyMap<number, Operands>;
  /** Whether it was written as source. What Holdfast itself defines before the tests has internal linkage already. */
  readonly isSource: boolean;
  /** What its tests are named after, if not its file. */
  readonly topic?: string;
  readonly tests: readonly { readonly name: string; readonly needsFolder: boolean }[];
}

export interface Translated {
  readonly file: string;
  readonly text: string;
  /** In the order of the plain tests. */
  readonly tests: readonly { readonly name: string; readonly firstLine: number; readonly lastLine: number }[];
}

export const SUPPORT_HEADER = 'holdfast_support.h';
/** The parts of holdfast_data.h that remember what earlier tests did. */
const STATE = 'test_(callback_\\w+|jumps|supply|fail_allocation)';
/** Opens the definition of a test in a plain program. */
const opening = (name: string): string => `static void ${name}(`;

/** A project's own copy may be spelled otherwise than an installed one, and the suite builds with either. */
function frameworkIncludes({ framework: { headers }, vendored }: Available): string[] {
  const installed = headers.toSorted().map((header) => `#include <${header}>`);
  if (!vendored || vendored.header === headers[0]) return installed;
  return [`#if __has_include(<${headers[0]}>)`, ...installed, '#else', `#include "${vendored.header}"`, '#endif'];
}

/** Makes the opening of a plain program that of a framework's file. */
export function withFrameworkIncludes(text: string, available: Available): string {
  return text.replace(
    '#include "holdfast_check.h"',
    [...frameworkIncludes(available), '', `#include "${SUPPORT_HEADER}"`].join('\n'),
  );
}

/** The lines for the headers of a C library, with what they lack to be read as C++. */
function fromC(lines: string, { headers, includes }: Library): string {
  const texts = [...lines.matchAll(/"(.+)"/g)].map(([, spelling = '']) => {
    const known = headers.find((header) => header.spelling === spelling)?.file;
    return known ? readBytes(known) : includes.map((folder) => readBytes(join(folder, spelling))).join('');
  });
  const linked = texts.every((text) => /extern\s*"C"|BEGIN_(C_)?DECLS/.test(text))
    ? lines
    : `extern "C" {\n${lines}}\n`;
  return texts.some((text) => /\brestrict\b/.test(masked(text)) && !/define\s+restrict\b/.test(text))
    ? `#define restrict __restrict\n${linked}#undef restrict\n`
    : linked;
}

/** The library's headers follow the first blank line after the suite's own. */
const LIBRARY_INCLUDES = /(?<=\n\n)(#include ".*"\n)+/;

export function withCppIncludes(text: string, library: Library): string {
  return library.language === 'c' ? text.replace(LIBRARY_INCLUDES, (lines) => fromC(lines, library)) : text;
}

function statementEdits({ framework }: Available, { text, checks, operands }: Plain): Edit[] {
  return checks.flatMap((check, index) => {
    const meaning = meaningOf(check, operands.get(index));
    if (!meaning) return [];
    const statement = framework.assert(meaning, check.isRequired).replace(/ +\n/g, '\n');
    // A macro that hides an `if` of its own needs braces under another.
    const [, indent, head] =
      /^( *)(.*\S.*)$/.exec(text.slice(text.lastIndexOf('\n', check.start) + 1, check.start)) ?? [];
    const isBare = head !== undefined && /(\)|\belse) $/.test(head);
    return [{ ...check, text: isBare ? `{\n${indent}    ${statement}\n${indent}}` : statement }];
  });
}

/** `taken` holds the names of the tests in other files, in lower case, and gains those of this one. */
export function translate(available: Available, plain: Plain, taken: Set<string>): Translated {
  const { framework } = available;
  const stem = parse(plain.file).name;
  const topic = plain.topic ?? stem.replace(/^test_/, '');
  const text = edited(plain.text, statementEdits(available, plain));
  const blocks = blocksOf(text);
  const tests = plain.tests.flatMap(({ name: wish, needsFolder }) => {
    const block = blocks.find(({ start }) => text.startsWith(opening(wish), start));
    const prefix = `${topic.replace(/_unit\d*$/, '')}_`;
    const own = wish.startsWith(prefix) ? wish.slice(prefix.length) : wish;
    let name = framework.testName(topic, own);
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = framework.testName(topic, `${own}_${count}`);
    taken.add(name.toLowerCase());
    return block ? [{ ...block, name, needsFolder }] : [];
  });

  const start = tests[0]?.start ?? 0;
  const headEnd = [...text.slice(0, start).matchAll(/^#.*\n(\}\n)?/gm)]
    .map(({ index, 0: line }) => index + line.length)
    .at(-1);
  const head = withFrameworkIncludes(text.slice(0, headEnd), available);
  const helpers = text.slice(headEnd, start).trim();
  const internal = plain.isSource ? `namespace {\n\n${helpers}\n\n} // namespace` : helpers;
  const lines = [head, ...(helpers ? [internal, ''] : [])];
  const stateful = [...helpers.matchAll(/^(?:static .*?|class |struct )\b(\w+)(?:\(| [:{f])/gm)].map(
    ([, name]) => name,
  );
  const usesState = new RegExp(`\\b(${[STATE, ...stateful].join('|')})\\b`);
  const placed = tests.map(({ name, needsFolder, ...block }) => {
    const body = text.slice(text.indexOf('{', block.start) + 1, block.end);
    const setUp = [
      ...(needsFolder || /\btest_\w+_file\b/.test(body) ? ['\n    TestFolder test_folder;'] : []),
      ...(usesState.test(masked(body)) ? ['\n    test_reset();'] : []),
    ];
    const definition = `${framework.testOpening(topic, name)} {${setUp.join('')}${body}`;
    const firstLine = lines.reduce((sum, each) => sum + lineAt(each, each.length), 1);
    lines.push(definition, '');
    return { name, firstLine, lastLine: firstLine + lineAt(definition, definition.length) - 1 };
  });
  return { file: `${stem}.cpp`, text: lines.join('\n'), tests: placed };
}
