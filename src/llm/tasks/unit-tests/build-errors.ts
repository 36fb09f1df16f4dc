// Reads what the compiler and the linker say of a model's file: each error's kind, and the helper or test that it is in.
import { basename } from 'node:path';
import { firstError } from '../../../system/diagnostics.js';
import type { ErrorKind } from '../../../suite/unit/attempt.js';
import type { PrintedDraft, PrintedPiece } from './print.js';

export interface BuildError {
  /** Undefined if it points into no helper and no test. */
  readonly piece: PrintedPiece['piece'] | undefined;
  readonly kind: ErrorKind;
  readonly message: string;
  /** The line of the file that it is about. */
  readonly code: string;
}

/** In the order tried. */
const KINDS: readonly (readonly [ErrorKind, RegExp])[] = [
  ['multiple definition', /redefinition|duplicate symbol|conflicting types|cannot be redeclared/],
  ['linker', /undefined symbol|undefined reference/],
  ['access', /is a (private|protected) member|(private|protected) (constructor|destructor|base)/],
  [
    'test setup',
    /abstract class|only virtual member|marked '(override|final)'|expected class name|'gmock_\w+'|undeclared (identifier|function) '(EXPECT|ASSERT|CHECK|REQUIRE|MOCK|TEST|SECTION|SUBCASE)\w*'|identifier 'testing'/,
  ],
  [
    'namespace',
    /expected namespace name|in (the global )?namespace(?! 'std')|did you mean (simply )?'(::)?\w+::|no namespace named/,
  ],
  ['template', /template/],
  ['undefined symbol', /undeclared|unknown type name|no (member|type) named|file not found|incomplete type/],
  ['syntax', /^expected |extraneous|missing terminating|unterminated|not allowed here|macro invocation/],
  [
    'type',
    /no matching|no viable|cannot (initialize|convert|bind)|invalid operands|incompatible|too (few|many) arguments|ambiguous|narrowed|comparison between|is not a (pointer|structure|function)|is a pointer|lvalue|const-qualified|not marked const/,
  ],
];

export const kindOfError = (message: string): ErrorKind =>
  KINDS.find(([, pattern]) => pattern.test(message))?.[0] ?? 'other';

/** An error in a header counts against the piece that its notes lead back to. `file` is the name of the printed file. */
export function buildErrorsIn(output: string, file: string, { text, placed }: PrintedDraft): BuildError[] {
  const lines = text.split('\n');
  const blocks = output
    .split(/^(?=\S.*\berror: )/m)
    .filter((block) => /\berror: /.test(block) && !/linker command failed/.test(block));
  const found = blocks.flatMap((block): BuildError[] => {
    const own = block.replace(/^In file included from.*/gm, '');
    const message = (/\berror: (.*)/.exec(own)?.[1] ?? '')
      .replace(/ \[-W.*\]$|; ISO C99.*/, '')
      .replace(/(?<![\w.])\/[^\s(']*\//g, '');
    const numbers = [...own.matchAll(/([^\s:(]+):(\d+)/g)].flatMap(([, path = '', line]) =>
      basename(path) === file ? Number(line) : [],
    );
    const hits = numbers.flatMap((line) => {
      const { piece } = placed.find(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine) ?? {};
      return piece ? [{ piece, code: lines[line - 1]?.trim() ?? '' }] : [];
    });
    const kind = kindOfError(message);
    // A linker lists all that need the symbol.
    const blamed = hits.length === 0 ? [{ piece: undefined, code: '' }] : kind === 'linker' ? hits : hits.slice(0, 1);
    return blamed.map((hit) => ({ ...hit, kind, message }));
  });
  return found.length > 0 ? found : [{ piece: undefined, kind: 'other', message: firstError(output), code: '' }];
}
