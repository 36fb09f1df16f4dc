// Just enough reading of C text to learn from comments, macros and the project's own tests.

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

export interface Span {
  readonly start: number;
  readonly end: number;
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
