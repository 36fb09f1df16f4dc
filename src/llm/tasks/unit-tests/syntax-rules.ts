// The first fixing phase, which needs no compiler: brackets, includes, and one main.
import { basename } from 'node:path';
import { edited } from '../../../program/text-edit.js';
import { isHeader, isSource } from '../../../program/language.js';
import type { Library } from '../../../build/library.js';
import type { ErrorKind } from '../../../suite/unit/attempt.js';
import { balanced } from '../../answers/brackets.js';
import { bareCode, replaced } from '../../../program/c-source.js';
import {
  type TestDraft,
  type DraftTest,
  type DraftHelper,
  rewritten,
  type WrittenTest,
} from '../../answers/test-draft.js';

export function noteSyntaxFix({ attempt }: DraftTest, error: ErrorKind): void {
  attempt.mendedBy ??= 'syntax-rules';
  if (attempt.errors.length === 0) attempt.errors.push(error);
}

const isRunner = ({ name, text }: DraftHelper): boolean =>
  name === 'main' || /\bstruct test_case\b|\bCATCH_CONFIG_MAIN\b|\bDOCTEST_CONFIG_IMPLEMENT/.test(text);

/** The file gets its `main` from its framework or from Holdfast. One that holds the only test becomes that test. */
export function withOneMain(draft: TestDraft<WrittenTest>, check: string): TestDraft<WrittenTest> {
  const main = draft.helpers.find(({ name }) => name === 'main');
  const helpers = draft.helpers.filter((helper) => !isRunner(helper));
  if (!main || draft.tests.length > 0 || /\bRUN_(ALL_)?TESTS\b/.test(main.text)) return { ...draft, helpers };
  const body = main.text.slice(bareCode(main.text).indexOf('{'));
  const returns = [...bareCode(body).matchAll(/\breturn\b([^;]*);/g)].map(
    ({ 0: { length }, 1: value = '', index }) => ({
      start: index,
      end: index + length,
      text: /^\s*(0|EXIT_SUCCESS)\s*$/.test(value)
        ? 'return;'
        : `{ ${check}((${body.slice(index + 'return'.length, index + length - 1).trim()}) == 0); return; }`,
    }),
  );
  return {
    ...draft,
    helpers,
    tests: [{ name: 'works', comment: '', body: edited(body, returns).replace(/\s*return;\s*\}$/, '\n}') }],
  };
}

export function withBracketsClosed(draft: TestDraft): TestDraft {
  for (const test of draft.tests) if (balanced(test.body) !== test.body) noteSyntaxFix(test, 'syntax');
  const closed = rewritten(draft, balanced);
  // A class needs its semicolon.
  const helpers = closed.helpers.map((each) =>
    /^\s*(class|struct)\b[^(]*\{[^]*\}\s*$/.test(bareCode(each.text)) ? { ...each, text: `${each.text};` } : each,
  );
  return { ...closed, helpers };
}

/** As the project spells the header that this seems to mean, if it has one. */
function projectHeader({ headers }: Pick<Library, 'headers'>, include: string): string | undefined {
  const name = include.slice(1, -1);
  const alike = headers
    .map(({ spelling }) => spelling)
    .filter((spelling) => isHeader(spelling) && basename(spelling) === basename(name));
  const exact = alike.find((spelling) => spelling === name);
  // <string.h> is the system's, whatever the project has.
  const found = exact ?? (include.startsWith('<') && !name.includes('/') ? undefined : alike[0]);
  return found && `"${found}"`;
}

/** Keeps the project's headers under their right names, and the system's. A source file is linked, and never included. */
export function withKnownIncludes<T extends WrittenTest>(
  draft: TestDraft<T>,
  library: Pick<Library, 'headers'>,
): TestDraft<T> {
  const includes = draft.includes.flatMap(
    (include) => projectHeader(library, include) ?? (isSource(include.slice(1, -1)) ? [] : `<${include.slice(1, -1)}>`),
  );
  return { ...draft, includes: [...new Set(includes)] };
}

/** `assert` would vanish under NDEBUG. */
export function withoutAssert<T extends WrittenTest>(draft: TestDraft<T>, check: string): TestDraft<T> {
  return rewritten(draft, (text) => replaced(text, /\bassert(?=\s*\()/g, check));
}
