// The faults of a model's unit tests that a compiler would miss, or would report unclearly.
import { assertionsIn, canFail } from '../../answers/assertions.js';
import { refusalOf } from '../../answers/forbidden.js';
import { identifiersIn } from '../../../program/words.js';
import type { SourceIndex } from '../../../source/index/source-index.js';
import { isBalanced } from '../../answers/brackets.js';
import { argumentsAt, bareCode, masked } from '../../../program/c-source.js';
import { type TestDraft, type DraftTest, type DraftHelper, withNeededHelpers } from '../../answers/test-draft.js';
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

/** Why a test that builds is unfit, by its text and that of its helpers, and by the symbols of its file. */
export function whyUnfit(
  draft: TestDraft,
  test: DraftTest,
  symbols: readonly string[],
  neverCall: readonly string[],
): string | undefined {
  const source = piecesOf(withNeededHelpers({ ...draft, tests: [test] }))
    .map(textOf)
    .join('\n');
  const refusal = refusalOf({ form: 'unit test', source, symbols, neverCall });
  return refusal ?? (assertionsIn(source).some(canFail) ? undefined : 'it asserts nothing');
}
