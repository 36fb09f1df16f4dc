// The reader of C and C++ as text, for code that need not compile: comments, macros, edited suites and a model's answers.
import { edited, type Range } from './text-edit.js';

/** A string's plain characters are matched in runs. One at a time, a literal of some megabytes overflows the stack. */
const LITERAL_OR_COMMENT =
  /(?<=\bR)"(\w*)\([^]*?\)\1"|"[^"\\\n]*(?:\\[^][^"\\\n]*)*"|'(?:[^'\\\n]|\\.)*'|\/\*[^]*?\*\/|\/\/[^\n]*(?:\n[ \t]*\/\/[^\n]*)*/g;
const ESCAPES: Readonly<Record<string, string>> = {
  n: '\n',
  t: '\t',
  r: '\r',
  b: '\b',
  f: '\f',
  v: '\v',
  a: '\x07',
  '\n': '',
};

export interface Span extends Range {
  readonly text: string;
}

export function commentsIn(source: string): Span[] {
  return [...source.matchAll(LITERAL_OR_COMMENT)]
    .filter(([text]) => text.startsWith('/'))
    .map(({ 0: text, index }) => ({ start: index, end: index + text.length, text }));
}

/** Comments and a byte order mark become blanks, so offsets and lines stay as they are. */
export function withoutComments(source: string): string {
  return source
    .replace(/^\xef\xbb\xbf/, '   ')
    .replace(LITERAL_OR_COMMENT, (text) => (text.startsWith('/') ? text.replace(/[^\n]/g, ' ') : text));
}

/** The same text at the same offsets, with comments as blanks and the insides of literals as underscores. */
export function masked(source: string): string {
  return withoutComments(source).replace(
    /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g,
    (literal) => `${literal[0]}${'_'.repeat(literal.length - 2)}${literal[0]}`,
  );
}

/** Masked, and with the preprocessor's directives as blanks. */
export const bareCode = (source: string): string =>
  masked(source).replace(/^[ \t]*#(.*\\\n)*.*/gm, (text) => text.replace(/[^\n]/g, ' '));

/** Replaces in code alone, and leaves literals and comments as they are. */
export function replaced(source: string, pattern: RegExp, text: string): string {
  const found = [...masked(source).matchAll(pattern)];
  return edited(
    source,
    found.map(({ index, 0: { length } }) => ({ start: index, end: index + length, text })),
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

/** Where each argument of a call stands, with the blanks around it. `code` is the masked source. Knows of templates. */
export function argumentRanges(source: string, code: string, open: number): Range[] {
  let start = open + 1;
  return outline(source.slice(start, closing(code, open)))
    .split(',')
    .map(({ length }) => {
      start += length + 1;
      return { start: start - length - 1, end: start - 1 };
    });
}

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

function unescape(body: string): string {
  return body.replace(/\\(x[\da-fA-F]{1,2}|[0-7]{1,3}|[^])/g, (_, code: string) => {
    if (/^[0-7]/.test(code)) return String.fromCharCode(Number.parseInt(code, 8) & 0xff);
    return /^x./.test(code) ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code);
  });
}

/** The values of string literals, with neighbours joined as the compiler joins them. */
export function stringsIn(code: string): string[] {
  const strings: string[] = [];
  let end = -1;
  for (const { 0: text, 1: raw, index } of code.matchAll(LITERAL_OR_COMMENT)) {
    if (!text.startsWith('"')) continue;
    const continues = end >= 0 && /^[\s\\]*R?$/.test(code.slice(end, index));
    const value = raw === undefined ? unescape(text.slice(1, -1)) : text.slice(raw.length + 2, -raw.length - 2);
    strings.push((continues ? (strings.pop() ?? '') : '') + value);
    end = index + text.length;
  }
  return strings;
}

export function charactersIn(code: string): string[] {
  return [...code.matchAll(LITERAL_OR_COMMENT)]
    .filter(([text]) => text.startsWith("'"))
    .map(([text]) => unescape(text.slice(1, -1)));
}

/** The arguments of the call whose bracket opens at `open`, and the offset after it. */
export function argumentsAt(code: string, open: number): { args: string[]; end: number } | undefined {
  const token = /"[^"\\\n]*(?:\\[^][^"\\\n]*)*"|'(?:[^'\\\n]|\\.)*'|[(){}[\],;]/g;
  token.lastIndex = open;
  const args: string[] = [];
  let depth = 0;
  let from = open + 1;
  for (let found = token.exec(code); found && found[0] !== ';'; found = token.exec(code)) {
    if ('({['.includes(found[0])) depth++;
    if (')}]'.includes(found[0])) depth--;
    if (depth === 0 || (depth === 1 && found[0] === ',')) {
      args.push(code.slice(from, found.index).trim());
      from = token.lastIndex;
    }
    if (depth === 0) return { args: args.length === 1 && args[0] === '' ? [] : args, end: from };
  }
  return undefined;
}

/** An expression without its casts and outer brackets. */
export function bare(expression: string): string {
  const uncast = expression.trim().replace(/^\([\w\s*]+\)\s*(?=[\w("&])/, '');
  const isWrapped = uncast.startsWith('(') && argumentsAt(uncast, 0)?.end === uncast.length;
  const stripped = isWrapped ? uncast.slice(1, -1) : uncast;
  return stripped === expression ? stripped : bare(stripped);
}

/** Finds the line of an offset, counted from 1. */
export function lineFinder(source: string): (offset: number) => number {
  const ends = [...source.matchAll(/\n/g)].map(({ index }) => index);
  return (offset) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}
