// Cuts C or C++ text into what stands at its top level, with no preprocessor and no parser.
import { lineFinder, withoutComments } from './c-source.js';
import { identifiersIn } from './words.js';

export interface Passage {
  readonly kind: 'function' | 'macro' | 'declaration';
  /** What it defines, as far as the text shows. */
  readonly names: readonly string[];
  /** Lines, from 1. */
  readonly first: number;
  readonly last: number;
  /** Without comments, and with empty literals. */
  readonly code: string;
}

const TOKEN = /^[ \t]*#(?:.*\\\r?\n)*.*|[{};]/gm;
/** What these hold counts as top level. */
const TRANSPARENT = /\bnamespace\b[^()]*$|\bextern\s*"\s*"\s*$/;
const CLASS = /\b(class|struct)\s[^()=]*$/;
/** The parameters of an old-style definition are declared between its head and its body. */
const OLD_STYLE = /\w\s*\(\s*\w+(\s*,\s*\w+)*\s*\)\s*\w+[\s*]+\w[^{}]*$/;
/** A macro may write the head, from arguments such as `(int, name, (void))`. */
const WRAPPED = /^[^()]*\b[A-Z][A-Z\d_]+\s*\([^()]*\b(\w*[a-z]\w*)\s*,\s*\(/;
const NO_NAME =
  /^(const|static|struct|class|union|enum|typedef|extern|unsigned|signed|int|char|long|short|void|float|double)$/;

function blanked(source: string): string {
  return withoutComments(source).replace(
    /"[^"\\\n]*(?:\\[^][^"\\\n]*)*"|'(?:[^'\\\n]|\\.)*'/g,
    (text) => text.charAt(0) + text.slice(1, -1).replace(/[^\n]/g, ' ') + text.charAt(0),
  );
}

function functionName(head: string): string[] {
  const [, wrapped] = WRAPPED.exec(head) ?? [];
  if (wrapped !== undefined) return [wrapped];
  const called = [...head.matchAll(/(~?\w+)\s*\(/g)].map(([, name = '']) => name);
  return [called.find((name) => /[a-z]/.test(name) && !name.startsWith('__')) ?? called.at(-1) ?? []].flat();
}

function declaredNames(code: string): string[] {
  const [, variable] = /^[^{}()]*?(\w+)\s*(?:\[[^\]]*\]\s*)*=/.exec(code) ?? [];
  if (variable !== undefined) return [variable];
  const outside = /\benum\b/.test(code) ? code : code.replace(/\{[^]*\}/, ' ');
  return code.includes('{') || !code.includes('(')
    ? identifiersIn(outside).filter((name) => !NO_NAME.test(name))
    : functionName(code);
}

/** In the order of their ends. With `hasClasses`, the members of a class stand by themselves. */
export function outline(source: string, hasClasses: boolean): Passage[] {
  const code = blanked(source);
  const lineAt = lineFinder(code);
  const passages: Passage[] = [];
  const conditions: number[] = [];
  let [start, depth, head] = [0, 0, ''];
  const add = (kind: Passage['kind'], names: string[], from: number, to: number): void => {
    const text = code.slice(from, to);
    if (/\w/.test(text))
      passages.push({ kind, names, first: lineAt(from + text.search(/\S/)), last: lineAt(to - 1), code: text });
  };
  for (const { 0: token, index } of code.matchAll(TOKEN)) {
    const end = index + token.length;
    const [, directive, name = ''] = /^\s*#\s*(\w*)\s*(\w*)/.exec(token) ?? [];
    if (directive !== undefined) {
      if (directive === 'define') add('macro', [name], index, end);
      // Each branch may open the same brace.
      if (directive.startsWith('if')) conditions.push(depth);
      if (directive.startsWith('el')) depth = conditions.at(-1) ?? depth;
      if (directive === 'endif') conditions.pop();
      if (depth === 0 && code.slice(start, index).trim() === '') start = end;
    } else if (token === '{' && depth === 0) {
      head = code.slice(start, index).replace(/^[ \t]*#.*/gm, '');
      if (TRANSPARENT.test(head) || (hasClasses && CLASS.test(head) && !/\benum\b/.test(head))) start = end;
      else depth = 1;
    } else if (token === '{') depth++;
    else if (token === '}' && depth === 0) start = end;
    else if (token === '}') {
      const isFunction = head.includes(')') && !/=\s*$/.test(head);
      // A brace that is followed by a comma or by the body belongs to a constructor's list of initialisers.
      if (--depth > 0 || !isFunction || /^\s*[,{]/.test(code.slice(end, end + 200))) continue;
      add('function', functionName(head), start, end);
      start = end;
    } else if (depth === 0 && !OLD_STYLE.test(code.slice(start, index))) {
      add('declaration', declaredNames(code.slice(start, end)), start, end);
      start = end;
    }
  }
  return passages;
}
