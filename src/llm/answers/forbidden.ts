// A model's program may end up in a suite that runs outside the sandbox, so it may use only what is known to be harmless.
// Its text is checked here, its symbols once it is compiled, and its behaviour by runtime/fence.c.
import { stringsIn, withoutComments } from '../../program/c-source.js';
import type { ModelProgram } from './program.js';
import { argumentsOf, calleeOf, descendants, type Node } from '../../source/syntax-tree.js';

export const HARMLESS = new RegExp(
  `^(${[
    'malloc|calloc|realloc|free|exit|abort|qsort|bsearch|l*abs|ato(i|l+|f)|strto(u?l+|l?d|f)',
    'mem(cpy|move|set|cmp|chr)|bcmp|str(n?len|n?cmp|n?casecmp|n?cpy|n?cat|n?dup|r?chr|str|c?spn|pbrk|tok)|stpcpy',
    'v?(f|s|sn)?printf|puts|putchar|perror|std(out|err)|(__isoc\\d+_)(sscanf|strtou?l+)|sscanf',
    'fopen(64)?|tmpfile(64)?|remove|f(close|read|write|flush|seek|tell|puts|putc|gets|getc|eof|error)|rewind',
    '_?(sig)?(set|long)jmp|__sigsetjmp|__errno_location|__ctype_\\w+_loc|to(upper|lower)|is[a-z]+',
    '(fabs|sqrt|cbrt|pow|exp2?|log(2|10)?|a?sin|a?cos|a?tan2?|floor|ceil|l*round|trunc|fmod|fmax|fmin|hypot|nan|ldexp)f?',
    '__(asan|ubsan|sanitizer|start|stop)_\\w+|__stack_chk_fail|_GLOBAL_OFFSET_TABLE_|holdfast_\\w+',
  ].join('|')})$`,
);
const OPENS = /^(fopen(64)?|remove)$/;
/** Any other macro might expand to something else in the suite than it does on trial. */
const CONSTANT =
  /^#\s*define\s+(?!CHECK|REQUIRE|TEST\b|TEST_AT|RUN_TESTS|NULL\b)[A-Z][A-Z\d_]*\s(?!.*([#;{}]|\b(?!sizeof\b)[a-z]))/;
export const LEAVES_FOLDER = /^[/~]|(^|\/)\.\.(\/|$)/;
/** Any string may be a path to some function, but only these are surely meant as one. */
export const SYSTEM_PATH = /^(\/(usr|tmp|home|root|etc|dev|var|opt|proc|sys|bin|run|mnt)\b|~\/)/;

/** Names that the compiler is told to refuse, which also catches one that a macro pastes together. */
export const POISONED = ['asm', '__asm', '__asm__', '__attribute', '__attribute__', '_Pragma'];

export function refusalOf(nodes: readonly Node[]): string | undefined {
  const code = withoutComments(nodes.map(({ text }) => text).join('\n'));
  const bare = code.replace(/"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/g, '""');
  const reserved = /\b(__(?!(?:func|LINE)__\b)\w+|holdfast_\w+|asm|_Pragma)\b/i.exec(bare)?.[0];
  const directive = /(#|%:|\?\?[=/])(?!\s*define\s)\s*\w*/.exec(bare)?.[0];
  const parts = nodes.flatMap(descendants);
  const openings = parts.filter((node) => OPENS.test(calleeOf(node) ?? ''));
  const paths = openings.map((call) => argumentsOf(call)[0]);
  const path = stringsIn(code).find((text) => SYSTEM_PATH.test(text));
  const isPlain = (name: Node | undefined): boolean =>
    name?.type === 'string_literal' && !LEAVES_FOLDER.test(stringsIn(name.text)[0] ?? '/');
  if (reserved) return `it uses ${reserved}, which a test may not`;
  if (directive) return `it uses ${directive.replace(/\s+/g, '')}, and a test may use only #define`;
  if (bare.match(/#.*/g)?.some((line) => !CONSTANT.test(line)))
    return 'it defines a macro that is no constant with a name in capitals';
  if (path) return `"${path}" looks like a file outside the current folder, which a test may not name`;
  const mentions = bare.match(/\b(fopen(64)?|remove)\b/g)?.length ?? 0;
  return mentions > openings.length || !paths.every(isPlain)
    ? 'it must give fopen and remove a string literal that names a file in the current folder'
    : undefined;
}

export const codeOf = ({ prelude, statements }: ModelProgram): Node[] => [
  ...prelude,
  ...statements.map(({ node }) => node),
];

/** In llvm-nm's list for a program: a symbol that it needs and may not have, or one that it would replace for others. */
export function forbiddenSymbol(listing: string, isTheLibrarys: (name: string) => boolean): string | undefined {
  const isForbidden = ([, kind, name = '']: RegExpExecArray): boolean =>
    kind === 'U'
      ? !HARMLESS.test(name) && !isTheLibrarys(name)
      : !/^(holdfast_program$|_+(asan|odr|start|stop)_)/.test(name);
  return [...listing.matchAll(/ (\w) (\S+)$/gm)].find(isForbidden)?.[2];
}
