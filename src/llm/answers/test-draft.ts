// Cuts a model's test file into its includes, its helpers and its tests, however damaged it is.
import { assertionsIn } from './assertions.js';
import { bestBlockIn, withoutProse } from './code.js';
import { identifiersIn } from '../../program/words.js';
import type { TestAttempt } from '../../suite/unit/attempt.js';
import { bareCode, masked, outline, withoutComments } from '../../program/c-source.js';

export interface DraftHelper {
  /** What it defines, or empty. */
  readonly name: string;
  readonly text: string;
}

export interface WrittenTest {
  readonly name: string;
  /** The class of a TEST_F. */
  readonly fixture?: string;
  /** The comment over it. */
  readonly comment: string;
  /** From its opening brace. */
  readonly body: string;
}

export interface DraftTest extends WrittenTest {
  readonly attempt: TestAttempt;
  readonly usesFiles?: boolean;
}

export interface TestDraft<T extends WrittenTest = DraftTest> {
  /** Each with its quotes or angle brackets. */
  readonly includes: readonly string[];
  readonly helpers: readonly DraftHelper[];
  readonly tests: readonly T[];
}

const LONGEST_CODE = 60_000;
const MOST_TESTS = 30;
const OPENER =
  /^[ \t]*((?:TYPED_|TEMPLATE_)?TEST(?:_[FP]|_CASE(?:_METHOD|_FIXTURE|_TEMPLATE)?)?|SCENARIO)\s*\(((?:[^()]|\([^()]*\))*)\)\s*(?=\{)|^(?:static\s+)?void\s+(\w+)\s*\(\s*(?:void)?\s*\)\s*(?=\{)|^int\s+main\s*\([^()]*\)\s*(?=\{)/gm;
const FIRST_LINE = /^(#\s*include|TEST|using |namespace |static |void |int |class |struct )/m;

/** Where the brace at `open` closes, by braces alone, since other brackets may be missing. */
function braceEnd(code: string, open: number): number {
  for (let at = open, depth = 0; at < code.length; at++) {
    if (code[at] === '{') depth++;
    else if (code[at] === '}' && --depth === 0) return at + 1;
  }
  return code.length;
}

function definedBy(text: string): string {
  const macro = /^\s*#\s*define\s+(\w+)/.exec(withoutComments(text))?.[1];
  const head = bareCode(text)
    .replace(/^\s*template\s*<[^<>]*>/, '')
    .trim();
  if (macro !== undefined || /^(using namespace|namespace|using [\w:]+;)/.test(head)) return macro ?? '';
  const type = /^(?:class|struct|union|enum(?: class)?|using)\s+(\w+)\s*(?:final\s*)?[:{;=]/.exec(head)?.[1];
  const declarator = head.startsWith('typedef')
    ? outline(head).replace(/_{2,}/g, ' ')
    : (head.split(/[(=[{]/)[0] ?? '');
  return type ?? identifiersIn(declarator).at(-1) ?? '';
}

/** The top-level items of text between tests. The namespace around a test becomes a `using`. Gives the comment at its end too. */
function helpersIn(source: string): { helpers: DraftHelper[]; comment: string } {
  const [code, uncommented] = [bareCode(source), withoutComments(source)];
  const helpers: DraftHelper[] = [];
  let start = 0;
  const take = (end: number, text = source.slice(start, end)): void => {
    if (/\w/.test(withoutComments(text))) helpers.push({ name: definedBy(text), text: text.trim() });
    start = end;
  };
  for (let at = 0; at < code.length; at = Math.max(at + 1, start)) {
    if (uncommented[at] === '#' && code.slice(start, at).trim() === '')
      take(at + (/^(.*\\\n)*.*/.exec(uncommented.slice(at))?.[0].length ?? 1));
    else if (code[at] === ';') take(at + 1);
    else if (code[at] === '}') take(at + (/^.*/.exec(source.slice(at))?.[0].length ?? 1), '');
    else if (code[at] === '{') {
      const [end, head] = [braceEnd(code, at), code.slice(start, at)];
      const space = /\bnamespace\s*([\w:]*)\s*$/.exec(head)?.[1];
      const isOpen =
        bareCode(source.slice(at, end)).split('{').length > bareCode(source.slice(at, end)).split('}').length;
      const isLinkage = /\bextern\s*"_"\s*$/.test(head);
      if (isLinkage || space === '' || (space !== undefined && isOpen))
        take(at + 1, space ? `using namespace ${space};` : '');
      else if (space !== undefined || (/\)[\w\s>:-]*$/.test(head) && !/^\s*[;,(]/.test(code.slice(end)))) take(end);
      else at = end - 1;
    }
  }
  if (code.slice(start).trim() !== '') take(source.length);
  return { helpers, comment: source.slice(start).trim() };
}

/** The block with the most tests. */
export function testFileIn(answer: string): string {
  const block = bestBlockIn(answer.slice(0, LONGEST_CODE), (each) => bareCode(each).match(OPENER)?.length ?? 0) ?? '';
  return answer.includes('```') ? block : withoutProse(block, FIRST_LINE);
}

/** A function with no parameters is a test if it asserts, and only `main` calls it. */
export function draftIn(answer: string): TestDraft<WrittenTest> {
  const whole = testFileIn(answer);
  const includes = [...whole.matchAll(/^[ \t]*#\s*include\s*([<"][^>"\n]+[>"])/gm)].map(([, name = '']) => name);
  const source = whole.replace(/^[ \t]*#\s*include.*/gm, '');
  const code = bareCode(source);
  const beforeMain = code.split(/^int\s+main\b|^.*\btest_case\b/m)[0] ?? '';
  const openers = [...code.matchAll(OPENER)];
  const [helpers, tests]: [DraftHelper[], WrittenTest[]] = [[], []];
  let done = 0;
  for (const [order, { 0: head, 1: macro, 2: inside = '', 3: plain, index }] of openers.entries()) {
    const open = index + head.length;
    const end = braceEnd(code.slice(0, openers[order + 1]?.index), open);
    const body = source.slice(open, end).trimEnd();
    const isCalled = plain !== undefined && beforeMain.split(new RegExp(`\\b${plain}\\b`)).length > 2;
    if (
      !macro &&
      (plain === undefined || isCalled || !(/^test/i.test(plain) || assertionsIn(bareCode(body)).length > 0))
    )
      continue;
    const before = helpersIn(source.slice(done, index));
    const args = source.slice(index + head.indexOf('(') + 1).slice(0, inside.length);
    const [first = '', second] = args.split(',').map((each) => each.trim());
    const name = plain ?? /"([^"]*)"/.exec(args)?.[1] ?? second ?? first;
    helpers.push(...before.helpers);
    tests.push({ name, body, comment: before.comment, ...(/_F|_METHOD/.test(macro ?? '') && { fixture: first }) });
    done = end;
  }
  return {
    includes: [...new Set(includes)],
    helpers: [...helpers, ...helpersIn(source.slice(done)).helpers],
    tests: tests.slice(0, MOST_TESTS),
  };
}

export const mentions = (text: string, name: string): boolean =>
  name !== '' && identifiersIn(masked(text)).includes(name);

/** Without the helpers that define something which no test needs. */
export function withNeededHelpers<T extends WrittenTest>(draft: TestDraft<T>): TestDraft<T> {
  const needed = new Set(draft.helpers.filter(({ name }) => name === '' || name.startsWith('operator')));
  const texts = new Set([
    ...draft.tests.map(({ fixture = '', body }) => `${fixture} ${body}`),
    ...[...needed].map(({ text }) => text),
  ]);
  for (const text of texts)
    for (const helper of draft.helpers)
      if (mentions(text, helper.name)) {
        needed.add(helper);
        texts.add(helper.text);
      }
  return { ...draft, helpers: draft.helpers.filter((helper) => needed.has(helper)) };
}

/** Applies a change to every helper and test. */
export function rewritten<T extends WrittenTest>(draft: TestDraft<T>, change: (text: string) => string): TestDraft<T> {
  return {
    ...draft,
    helpers: draft.helpers.map(({ text }) => ({ name: definedBy(change(text)), text: change(text) })),
    tests: draft.tests.map((test) => ({
      ...test,
      body: change(test.body),
      fixture: test.fixture && change(test.fixture),
    })),
  };
}
