// Just enough reading of printed tests to rewrite them, and to find one's way in them after formatting.
import { withoutComments } from '../../program/c-source.js';

export interface Range {
  readonly start: number;
  readonly end: number;
}

export interface Edit extends Range {
  readonly text: string;
}

/** The same text, place for place, with comments as blanks and the insides of literals as underscores. */
export function masked(source: string): string {
  return withoutComments(source).replace(
    /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g,
    (literal) => `${literal[0]}${'_'.repeat(literal.length - 2)}${literal[0]}`,
  );
}

/** Where the bracket at `open` in masked code closes. */
export function closing(code: string, open: number): number {
  for (let at = open, depth = 0; at < code.length; at++) {
    if ('([{'.includes(code.charAt(at))) depth++;
    else if (')]}'.includes(code.charAt(at)) && --depth === 0) return at;
  }
  return code.length;
}

/** Masked, and with underscores for all that brackets and template arguments hold. What is left is the top level. */
export function outline(source: string): string {
  const code = masked(source);
  let flat = '';
  for (let at = 0; at < code.length; at = flat.length)
    flat += '([{'.includes(code.charAt(at)) ? '_'.repeat(closing(code, at) - at + 1) : code.charAt(at);
  const templateArguments = /(?<=\w)<[\w\s:,*&-]*(?<!-)>/;
  while (templateArguments.test(flat)) flat = flat.replace(templateArguments, (text) => '_'.repeat(text.length));
  return flat;
}

/** The arguments of the call whose bracket opens at `open`, each with the blanks around it. */
export function argumentsAt(source: string, code: string, open: number): Range[] {
  let start = open + 1;
  return outline(source.slice(start, closing(code, open)))
    .split(',')
    .map(({ length }) => {
      start += length + 1;
      return { start: start - length - 1, end: start - 1 };
    });
}

/** Of edits that overlap, the first is made. */
export function edited(source: string, edits: readonly Edit[]): string {
  let [result, done] = ['', 0];
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start)) {
    if (start < done) continue;
    result += source.slice(done, start) + text;
    done = end;
  }
  return result + source.slice(done);
}

/** Replaces in code alone, and leaves literals and comments as they are. */
export function replaced(source: string, pattern: RegExp, text: string): string {
  const found = [...masked(source).matchAll(pattern)];
  return edited(
    source,
    found.map(({ index, 0: { length } }) => ({ start: index, end: index + length, text })),
  );
}

/** Lines count from 1. */
export const lineAt = (source: string, offset: number): number => source.slice(0, offset).split('\n').length;
export const offsetOf = (source: string, line: number): number =>
  source.split('\n', line - 1).reduce((sum, { length }) => sum + length + 1, 0);

/** The definitions at a file's top level that have braces, in order. */
export function blocksOf(source: string): Range[] {
  const code = masked(source).replace(/^[ \t]*#.*/gm, (line) => ' '.repeat(line.length));
  const blocks: Range[] = [];
  for (let done = 0, open = code.indexOf('{'); open >= 0; open = code.indexOf('{', done)) {
    const head = Math.max(done, code.lastIndexOf(';', open) + 1);
    done = closing(code, open) + 1;
    blocks.push({ start: head + code.slice(head, open + 1).search(/\S/), end: done });
  }
  return blocks;
}
