// Prints a model's tests into a file: alone for their trial, and at the end beside the engine's and other methods'.
import type { Available } from '../../../emit/frameworks/choose.js';
import { lineAt } from '../../../program/text-edit.js';
import { MOCK_HEADER } from '../../../emit/frameworks/mocks.js';
import { openingAsCpp } from '../../../emit/frameworks/conversions.js';
import { openingFor } from '../../../emit/frameworks/print.js';
import { unitOpening } from '../../../emit/suite.js';
import { openingLines, PLAIN } from '../../../emit/suite-file.js';
import type { Api } from '../../../program/api.js';
import { plainName } from '../../../program/cpp-name.js';
import type { UnitTestFile } from '../../../program/test-case.js';
import { identifiersIn, snake } from '../../../program/words.js';
import type { Library } from '../../../build/library.js';
import { pascal } from '../../../suite/unit/test-files.js';
import { titleOf } from '../../../source/index/facts.js';
import { bareCode, replaced } from '../../../program/c-source.js';
import { type TestDraft, type DraftTest, type DraftHelper, rewritten } from '../../answers/test-draft.js';

export interface FileStyle {
  readonly library: Library;
  readonly api: Api;
  /** Undefined for plain programs. */
  readonly available: Available | undefined;
}

export interface PrintedPiece {
  readonly piece: DraftHelper | DraftTest;
  /** Of a test: as its framework reports it. */
  readonly name: string;
  readonly firstLine: number;
  readonly lastLine: number;
}

export interface PrintedDraft {
  readonly text: string;
  readonly placed: readonly PrintedPiece[];
  /** How many lines were added above the tests that the file already had. */
  readonly shift: number;
}

const TABLE = 'static const struct test_case tests[] = {\n';
const FOLDER = '\n    TestFolder test_folder;';
export const isTest = (piece: PrintedPiece['piece']): piece is DraftTest => 'body' in piece;

/** A file with no tests yet. */
export function emptyTestFile(
  { library, api, available }: FileStyle,
  { subject, includes }: Pick<UnitTestFile, 'subject' | 'includes'>,
): string {
  const opening = unitOpening(api, library.name, { subject, includes });
  if (!available) return [...openingLines(opening), ...PLAIN.ending([])].join('\n');
  const asCpp = library.language === 'c' ? openingAsCpp(opening, library) : opening;
  return openingLines(openingFor(available, asCpp)).join('\n');
}

function withIncludes(text: string, wanted: readonly string[], { library, available }: FileStyle): string {
  const lines = (some: readonly string[]): string => some.map((name) => `#include ${name}\n`).join('');
  const fresh = [...new Set(wanted)].filter((name) => !text.includes(`#include ${name}`)).sort();
  const [system, own] = [fresh.filter((name) => name.startsWith('<')), fresh.filter((name) => name.startsWith('"'))];
  const support = /#include "holdfast_\w+\.h"\n\n/;
  const head = text.slice(0, text.search(/^(static |TEST|namespace |template |class |struct )|(?![^])/m));
  const end = [...head.matchAll(/^#.*\n(\}\n)?/gm)].map(({ index, 0: line }) => index + line.length).at(-1) ?? 0;
  const added = own.length > 0 && available && library.language === 'c' ? `extern "C" {\n${lines(own)}}\n` : lines(own);
  const gap = system.length > 0 && !/holdfast_\w+\.h"\n\n#include </.test(text) ? '\n' : '';
  return (text.slice(0, end) + added + text.slice(end)).replace(support, (found) => found + lines(system) + gap);
}

/** Gives another name to each helper whose own is taken by something else, and leaves out those that are there already. */
function settled(draft: TestDraft, taken: Set<string>, printed: Set<string>): TestDraft {
  let result = draft;
  const isShared = (name: string): boolean =>
    draft.helpers.every((each) => each.name !== name || printed.has(each.text)) &&
    !draft.tests.some(({ fixture }) => fixture === name);
  const isAllShared = draft.helpers.every(
    ({ name }) => name === '' || isShared(name) || draft.tests.some(({ fixture }) => fixture === name),
  );
  for (const name of new Set(draft.helpers.map((each) => each.name))) {
    if (name === '' || name.startsWith('operator') || !taken.has(name) || (isAllShared && isShared(name))) continue;
    let count = 2;
    while (taken.has(`${name}${count}`)) count++;
    result = rewritten(result, (text) =>
      replaced(text, new RegExp(`(?<!\\.|->)\\b${name}\\b`, 'g'), `${name}${count}`),
    );
  }
  const helpers = result.helpers.filter(({ text }) => !printed.has(text));
  for (const { name, text } of helpers) {
    taken.add(name);
    printed.add(text);
  }
  return { ...result, helpers };
}

function headOf(
  { available }: FileStyle,
  topic: string,
  test: DraftTest,
  names: Set<string>,
): { name: string; head: string } {
  const method = snake(
    plainName(titleOf(test.attempt.method)).replace(
      /^[^_]*_(?=.)/,
      test.attempt.method.name.includes('::') ? '' : '$&',
    ),
  );
  const words = snake(test.name.replace(/\W+/g, '_')).replace(/^test_/, '') || 'works';
  const wish = `_${words}_`.includes(`_${method}_`) ? words : `${method}_${words}`;
  for (let count = 1; ; count++) {
    const own = count > 1 ? `${wish}_${count}` : wish;
    const { framework } = available ?? {};
    const inFixture = test.fixture ? framework?.fixtureTest(test.fixture, topic, own) : undefined;
    const name = inFixture?.name ?? framework?.testName(topic, own) ?? `test_${own}`;
    if (names.has(name.toLowerCase())) continue;
    names.add(name.toLowerCase());
    return { name, head: inFixture?.opening ?? framework?.testOpening(topic, name) ?? PLAIN.signature(name) };
  }
}

/** A fixture's folder must be there before its set-up. Its name is that of a suite, which no other file may have. */
function forPublication(draft: TestDraft, topic: string): TestDraft {
  let result = draft;
  for (const fixture of new Set(draft.tests.flatMap((test) => test.fixture ?? []))) {
    const needsFolder = draft.tests.some((test) => test.fixture === fixture && test.usesFiles);
    const helpers = result.helpers.map((each) =>
      needsFolder && each.name === fixture
        ? { ...each, text: each.text.replace(/(?<=\b(class|struct)\s[^{]*)\{/, `{${FOLDER}`) }
        : each,
    );
    result = rewritten({ ...result, helpers }, (text) =>
      replaced(
        text,
        new RegExp(`\\b${fixture}\\b`, 'g'),
        pascal(topic) + pascal(fixture.replace(/Test$|$/, 'Fixture')),
      ),
    );
  }
  return {
    ...result,
    tests: result.tests.map((test) =>
      test.usesFiles && !test.fixture ? { ...test, body: `{${FOLDER}${test.body.slice(1)}` } : test,
    ),
  };
}

/**
 * Adds drafts to a file. `names` are those of the tests that it has. Where the file `isFinal`, and so is linked with
 * others, its helpers go into an unnamed namespace and a test that touches files gets a folder.
 */
export function printDrafts(
  style: FileStyle,
  base: string,
  topic: string,
  drafts: readonly TestDraft[],
  names: readonly string[] = [],
  isFinal = false,
): PrintedDraft {
  const isLinked = isFinal && style.available !== undefined;
  const mocks = drafts.some(({ helpers, tests }) =>
    /\b(MOCK_\w+|(EXPECT|ASSERT)_THAT|EXPECT_CALL)\b/.test(
      [...helpers.map(({ text }) => text), ...tests.map(({ body }) => body)].join(),
    ),
  );
  const wanted = drafts
    .flatMap(({ includes }) => includes)
    .filter((name) => name !== `<${MOCK_HEADER}>` || mocks || !isFinal);
  const opened = withIncludes(base, wanted, style);
  const cut = style.available ? opened.length : opened.indexOf(TABLE);
  let text = `${opened.slice(0, cut).trimEnd()}\n\n`;
  const placed: PrintedPiece[] = [];
  const add = (piece: PrintedPiece['piece'], name: string, code: string): void => {
    placed.push({
      piece,
      name,
      firstLine: lineAt(text, text.length),
      lastLine: lineAt(text, text.length) + lineAt(code, code.length) - 1,
    });
    text += `${code}\n\n`;
  };
  const defined = isFinal
    ? bareCode(base)
        .match(/^(static|class|struct) .*/gm)
        ?.flatMap(identifiersIn)
    : [];
  const [taken, printed, used] = [
    new Set(defined),
    new Set<string>(),
    new Set(names.map((name) => name.toLowerCase())),
  ];
  for (const given of drafts) {
    const { helpers, tests } = isFinal
      ? settled(isLinked ? forPublication(given, topic) : given, taken, printed)
      : given;
    const isHidden = (helper: DraftHelper | undefined): boolean =>
      isLinked &&
      helper !== undefined &&
      helper.name !== '' &&
      !/^\s*(#|template\s*<\s*>)|\boperator\b[^{]*$/.test(helper.text.split('{')[0] ?? '');
    for (const [index, helper] of helpers.entries()) {
      if (isHidden(helper) && !isHidden(helpers[index - 1])) text += 'namespace {\n\n';
      add(helper, helper.name, helper.text);
      if (isHidden(helper) && !isHidden(helpers[index + 1])) text += '} // namespace\n\n';
    }
    for (const test of tests) {
      const { name, head } = headOf(style, topic, test, used);
      text += test.comment && `${test.comment}\n`;
      add(test, name, `${head} ${test.body}`);
    }
  }
  const entries = placed.flatMap(({ piece, name }) => (isTest(piece) ? `    TEST(${name}),\n` : [])).join('');
  const ending = opened.slice(cut).replace('};\n', () => `${entries}};\n`);
  return {
    text: `${(text + ending).trimEnd()}\n`,
    placed,
    shift: lineAt(opened, opened.length) - lineAt(base, base.length),
  };
}
