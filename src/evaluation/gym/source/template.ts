// A template is source text that holds the buggy code and the clean code side by side, as a mutant schema does. It parses,
// so one transformation changes both the buggy version and its twin.
import { lineAt, type Range } from '../../../program/text-edit.js';
import type { FileTexts } from './files.js';

export interface BugMark extends Range {
  readonly kind: 'expression' | 'statement';
  readonly clean: string;
  readonly buggy: string;
}

export const MARK = 'HOLDFAST_EITHER';
const BUG_MARK =
  /HOLDFAST_EITHER\(([^]*?)\/\*OR\*\/,([^]*?)\/\*END\*\/\)|if \(HOLDFAST_EITHER\) \{([^]*?)\/\*OR\*\/\} else \{([^]*?)\/\*END\*\/\}/;
const SWAP = /\/\*HOLDFAST_FROM\*\/([^]*?)\/\*HOLDFAST_TO([\da-f]*)\*\//g;
const GONE = '\uffff';

/** Marks the bug inside a function's body. A template has exactly one such mark, and transformations work around it. */
export function markBug({ kind, clean, buggy }: Omit<BugMark, keyof Range>): string {
  return kind === 'expression'
    ? `${MARK}(${clean}/*OR*/,${buggy}/*END*/)`
    : `if (${MARK}) {${clean}/*OR*/} else {${buggy}/*END*/}`;
}

/** Marks a difference outside a body, such as in a function's name. */
export const swap = (clean: string, buggy: string): string =>
  `/*HOLDFAST_FROM*/${clean}/*HOLDFAST_TO${Buffer.from(buggy, 'latin1').toString('hex')}*/`;

export function bugIn(text: string): BugMark | undefined {
  const found = BUG_MARK.exec(text);
  if (!found) return undefined;
  const [{ length }, first, second, third = '', fourth = ''] = found;
  return {
    ...{ start: found.index, end: found.index + length },
    kind: first === undefined ? 'statement' : 'expression',
    clean: first ?? third,
    buggy: second ?? fourth,
  };
}

/** Text that is left out takes its line with it, and one of the blank lines around it. */
function filled(text: string, side: 'clean' | 'buggy'): string {
  const found = bugIn(text);
  const chosen = found ? text.slice(0, found.start) + (found[side] || GONE) + text.slice(found.end) : text;
  return chosen
    .replace(
      SWAP,
      (_, clean: string, buggy: string) =>
        (side === 'clean' ? clean : Buffer.from(buggy, 'hex').toString('latin1')) || GONE,
    )
    .replace(/(?<=\n\n)[ \t]*\uffff[ \t]*\n\n|^[ \t]*\uffff[ \t]*\n|\uffff/gm, '');
}

export const sideOf = (template: FileTexts, side: 'clean' | 'buggy'): FileTexts =>
  new Map([...template].map(([file, text]) => [file, filled(text, side)]));

/** Where the bug stands on the buggy side. */
export function placeIn(template: FileTexts): { file: string; line: number } {
  const places = [...template].flatMap(([file, text]) => {
    const found = bugIn(text);
    const at = found && found.clean !== found.buggy ? found.start : text.search(SWAP);
    return at < 0 ? [] : { file, line: lineAt(filled(text.slice(0, at), 'buggy'), Infinity) };
  });
  return places[0] ?? { file: '', line: 1 };
}
