// What a model's test may not be, though it compiles. It may end up in a suite that runs outside the sandbox.
import { HARMLESS, LEAVES_FOLDER, SYSTEM_PATH } from '../../answers/forbidden.js';
import { identifiersIn } from '../../../program/words.js';
import type { SourceIndex } from '../../../source/index/source-index.js';
import { isBalanced } from '../../answers/brackets.js';
import { argumentsAt, bareCode, masked, stringsIn, withoutComments } from '../../../program/c-source.js';
import {
  ASSERTION,
  type TestDraft,
  type DraftTest,
  type DraftHelper,
  mentions,
  withNeededHelpers,
} from '../../answers/test-draft.js';
import type { BuildError } from './build-errors.js';
import { isTest, type PrintedPiece } from './print.js';

const textOf = (piece: PrintedPiece['piece']): string => (isTest(piece) ? piece.body : piece.text);
const piecesOf = ({ helpers, tests }: TestDraft): PrintedPiece['piece'][] => [...helpers, ...tests];

/** Whether the class, or one of its bases, lets a subclass replace the method. */
function isVirtualIn(index: Pick<SourceIndex, 'named'>, head: string, method: string, depth = 0): boolean | undefined {
  const bases = identifiersIn(head.slice(head.search(/(?<!:):(?!:)|$/))).flatMap((name) =>
    index.named(name).filter(({ kind }) => kind === 'class'),
  );
  if (bases.length === 0 || depth > 8) return undefined;
  return bases.some(
    ({ text }) =>
      text
        .split('\n')
        .some((line) => new RegExp(`\\b${method} ?\\(`).test(line) && /\b(virtual|override)\b/.test(line)) ||
      isVirtualIn(index, text.split('{')[0] ?? '', method, depth + 1),
  );
}

function unmockable(index: Pick<SourceIndex, 'named'>, text: string): string | undefined {
  const code = bareCode(text);
  return [...code.matchAll(/\bMOCK_(?:CONST_)?METHOD(\d*)\s*\(/g)]
    .map(({ 0: opening, 1: count, index: at }) => ({
      name: argumentsAt(code, at + opening.length - 1)?.args[count ? 0 : 1] ?? '',
      head: [...code.slice(0, at).matchAll(/\b(?:class|struct)\s[^{;]*/g)].at(-1)?.[0] ?? '',
    }))
    .find(({ name, head }) => /^\w+$/.test(name) && isVirtualIn(index, head, name) === false)?.name;
}

/** What is wrong before any compiler sees it. */
export function faultsInText(draft: TestDraft, index: Pick<SourceIndex, 'named'>): BuildError[] {
  return piecesOf(draft).flatMap((piece): BuildError[] => {
    const [text, code] = [textOf(piece), masked(textOf(piece))];
    const [mocked, opened] = [unmockable(index, text), /#\s*define\s+(private|protected|class)\b/.exec(code)?.[1]];
    if (!isBalanced(text)) return [{ piece, kind: 'syntax', message: 'its brackets do not match', code: '' }];
    if (opened) return [{ piece, kind: 'access', message: `a test may not redefine ${opened}`, code: '' }];
    return mocked
      ? [{ piece, kind: 'test setup', message: `${mocked} is not virtual, so it cannot be mocked`, code: '' }]
      : [];
  });
}

/** From llvm-nm's list for the file's object: the helpers that would replace a function of the project. */
export function replacements(draft: TestDraft, listing: string, projects: ReadonlySet<string>): BuildError[] {
  const replaced = [...listing.matchAll(/ [TDB] (\S+)$/gm)]
    .map(([, symbol = '']) => symbol)
    .filter((symbol) => projects.has(symbol));
  const defines = ({ name, text }: DraftHelper): boolean =>
    (name === '' ? identifiersIn(bareCode(text)) : [name]).some((each) =>
      replaced.some(
        (symbol) =>
          symbol === each || symbol.includes(`${each.length}${each}E`) || symbol.startsWith(`_Z${each.length}${each}`),
      ),
    );
  return draft.helpers.filter(defines).map((piece) => ({
    piece,
    kind: 'multiple definition',
    message: `redefinition of ${piece.name || 'a function'}, which the project defines`,
    code: '',
  }));
}

/** Where the assertions begin that could fail: not those of constants alone, or of a thing against itself. */
export function tellingAssertions(source: string): number[] {
  const code = masked(source);
  return [...code.matchAll(ASSERTION)].flatMap(({ 0: opening, index }) => {
    const open = index + opening.length - 1;
    const { args } = argumentsAt(code, open) ?? { args: ['x'] };
    const sides = (argumentsAt(withoutComments(source), open)?.args ?? []).flatMap((arg) => arg.split(/[=<>]=/));
    const isCircular = sides.length === 2 && sides[0]?.trim() === sides[1]?.trim();
    return !isCircular && args.some((arg) => /\b(?!true\b|false\b)[A-Za-z]/.test(arg)) ? index : [];
  });
}

/** Why a test that builds is unfit, by its text and that of its helpers, and by the symbols of its file. */
export function refusalOf(
  draft: TestDraft,
  test: DraftTest,
  listing: string,
  projects: ReadonlySet<string>,
  neverCall: readonly string[],
): string | undefined {
  const texts = piecesOf(withNeededHelpers({ ...draft, tests: [test] })).map(textOf);
  const [whole, code] = [texts.join('\n'), masked(texts.join('\n'))];
  const reserved =
    /\b(asm|_Pragma|__(?!(?:func|LINE)__\b|_*\b)\w+|holdfast_\w+|\w*_(DEATH|EXIT)\b(?=\s*\()|GTEST_SKIP|exit|_Exit|filesystem|j?thread(?=\s*(\w+\s*)?[({>]))\b/.exec(
      code,
    )?.[0];
  const directive = /(#|%:)\s*(?!define\s+[A-Z][A-Z\d_]*\s[^#;{}\n]*$)\w*/m.exec(code)?.[0];
  // The fence sees only the code that runs, and a path may be joined from several strings.
  const opensFiles = /(?<![\w.]|->)(fopen(64)?|remove|(basic_)?[io]?fstream|filebuf)\b/.test(code);
  const path = stringsIn(withoutComments(whole)).find(
    (text) => SYSTEM_PATH.test(text) || (opensFiles && LEAVES_FOLDER.test(text)),
  );
  const symbol = [...listing.matchAll(/ U (?:__isoc\d+_)?(\w+?)(?:64)?$/gm)]
    .map(([, name = '']) => name)
    .find(
      (name) =>
        !HARMLESS.test(name) &&
        !projects.has(name) &&
        new RegExp(`(?<![\\w.]|->)${name}\\b`).test(code) &&
        mentions(whole, name),
    );
  if (reserved ?? directive ?? symbol) return `it uses ${reserved ?? directive ?? symbol}, which a test may not`;
  const forbidden = neverCall.find((name) => mentions(whole, name));
  if (forbidden) return `it calls ${forbidden}, which the settings list under never_call`;
  if (path) return `"${path}" looks like a file outside the current folder, which a test may not name`;
  return tellingAssertions(whole).length > 0 ? undefined : 'it asserts nothing';
}
