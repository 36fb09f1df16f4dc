// What a model's code may not do. It may end up in a suite that runs outside the sandbox, so it may use only what is known
// to be harmless. Its text is checked here, its symbols once it is compiled, and its behaviour by runtime/fence.c.
import { masked, stringsIn, withoutComments } from '../../program/c-source.js';
import { identifiersIn } from '../../program/words.js';
import { argumentsOf, calleeOf, descendants, type Node } from '../../source/syntax-tree.js';

/** The symbols from outside the project that code may use. */
const HARMLESS = new RegExp(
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
/** Any other macro might expand to something else in the suite than it does on trial. */
const CONSTANT =
  /^#\s*define\s+(?!CHECK|REQUIRE|TEST\b|TEST_AT|RUN_TESTS|NULL\b)[A-Z][A-Z\d_]*\s(?!.*([#;{}]|\b(?!sizeof\b)[a-z]))/;
const LEAVES_FOLDER = /^[/~]|(^|\/)\.\.(\/|$)/;
/** Any string may be a path to some function, but only these are surely meant as one. */
const SYSTEM_PATH = /^(\/(usr|tmp|home|root|etc|dev|var|opt|proc|sys|bin|run|mnt)\b|~\/)/;

/** Names that the compiler is told to refuse, which also catches one that a macro pastes together. */
export const POISONED = ['asm', '__asm', '__asm__', '__attribute', '__attribute__', '_Pragma'];

/** A `program` is a C `main` for `run` or `witness`, with its syntax trees. A `unit test` has been compiled with its file. */
type SubmittedCode =
  | { readonly form: 'program'; readonly nodes: readonly Node[] }
  | {
      readonly form: 'unit test';
      /** The test, with the helpers that it needs. */
      readonly source: string;
      /** What its file needs from outside the project, by `foreignSymbolsIn`. */
      readonly symbols: readonly string[];
      readonly neverCall: readonly string[];
    };

/** `bare` has no comments and empty literals, and `strings` are the values of those literals. */
type ScannedCode = SubmittedCode & { readonly bare: string; readonly strings: readonly string[] };

const uses = (name: string | undefined): string | undefined => name && `it uses ${name}, which a test may not`;
const names = (path: string | undefined): string | undefined =>
  path && `"${path}" looks like a file outside the current folder, which a test may not name`;

function namesFilesPlainly(nodes: readonly Node[], bare: string): boolean {
  const calls = nodes.flatMap(descendants).filter((node) => /^(fopen(64)?|remove)$/.test(calleeOf(node) ?? ''));
  const isPlain = ([name]: readonly Node[]): boolean =>
    name?.type === 'string_literal' && !LEAVES_FOLDER.test(stringsIn(name.text)[0] ?? '/');
  return (bare.match(/\b(fopen(64)?|remove)\b/g)?.length ?? 0) <= calls.length && calls.map(argumentsOf).every(isPlain);
}

/** Each gives its reason, or nothing. The first reason is the one that the model and the user are told. */
const RULES: readonly ((code: ScannedCode) => string | false | undefined)[] = [
  // The compiler's extensions, and the names of Holdfast's runtime.
  ({ bare }) => uses(/\b(__(?!(?:func|LINE)__\b)\w+|holdfast_\w+|asm|_Pragma)\b/.exec(bare)?.[0]),
  // A program is compiled with runtime/trial.h, whose macros are in capitals.
  ({ form, bare }) => form === 'program' && uses(/\b(holdfast_\w+|asm|_Pragma)\b/i.exec(bare)?.[0]),
  // Unit tests share a process. A program's `exit` is rewritten as a failed check.
  ({ form, bare }) =>
    form === 'unit test' &&
    uses(
      /\b(\w*_(DEATH|EXIT)\b(?=\s*\()|GTEST_SKIP|exit|_Exit|filesystem|j?thread(?=\s*(\w+\s*)?[({>]))\b/.exec(
        bare,
      )?.[0],
    ),

  // Of the preprocessor, only the definition of a constant.
  ({ form, bare }) => {
    if (form === 'unit test') return uses(/(#|%:)\s*(?!define\s+[A-Z][A-Z\d_]*\s[^#;{}\n]*$)\w*/m.exec(bare)?.[0]);
    const directive = /(#|%:|\?\?[=/])(?!\s*define\s)\s*\w*/.exec(bare)?.[0].replace(/\s+/g, '');
    if (directive) return `it uses ${directive}, and a test may use only #define`;
    return (
      bare.match(/#.*/g)?.some((line) => !CONSTANT.test(line)) &&
      'it defines a macro that is no constant with a name in capitals'
    );
  },

  // A file holds several unit tests, so a symbol counts only against those that name it.
  (code) =>
    code.form === 'unit test' &&
    uses(code.symbols.find((name) => new RegExp(`(?<![\\w.]|->)${name}\\b`).test(code.bare))),
  (code) => {
    const name = code.form === 'unit test' && code.neverCall.find((each) => identifiersIn(code.bare).includes(each));
    return name && `it calls ${name}, which the settings list under never_call`;
  },

  // The fence sees only the code that runs, so paths are judged by their text too.
  ({ strings }) => names(strings.find((text) => SYSTEM_PATH.test(text))),
  ({ form, bare, strings }) =>
    form === 'unit test' &&
    /(?<![\w.]|->)(fopen(64)?|remove|(basic_)?[io]?fstream|filebuf)\b/.test(bare) &&
    names(strings.find((text) => LEAVES_FOLDER.test(text))),
  (code) =>
    code.form === 'program' &&
    !namesFilesPlainly(code.nodes, code.bare) &&
    'it must give fopen and remove a string literal that names a file in the current folder',
];

/** Why the code is refused, if it is. */
export function refusalOf(code: SubmittedCode): string | undefined {
  const source = withoutComments(code.form === 'program' ? code.nodes.map(({ text }) => text).join('\n') : code.source);
  const scanned = { ...code, bare: masked(source).replace(/"_*"|'_*'/g, '""'), strings: stringsIn(source) };
  for (const rule of RULES) {
    const reason = rule(scanned);
    if (reason) return reason;
  }
  return undefined;
}

/** A program that names a function of `never_call` is refused before all else, and gets no repair. */
export function refusalByNeverCall(nodes: readonly Node[], neverCall: ReadonlySet<string>): string | undefined {
  const name = nodes.flatMap(({ text }) => identifiersIn(text)).find((each) => neverCall.has(each));
  return name && `it uses ${name}, which this project forbids`;
}

/** From llvm-nm's list for a program: it may need only harmless symbols and the library's, and define none for others. */
export function refusalBySymbols(listing: string, isTheLibrarys: (name: string) => boolean): string | undefined {
  const isForbidden = ([, kind, name = '']: RegExpExecArray): boolean =>
    kind === 'U'
      ? !HARMLESS.test(name) && !isTheLibrarys(name)
      : !/^(holdfast_program$|_+(asan|odr|start|stop)_)/.test(name);
  return uses([...listing.matchAll(/ (\w) (\S+)$/gm)].find(isForbidden)?.[2]);
}

/** From llvm-nm's list for a file of unit tests: what it needs that is neither harmless nor the project's, as code spells it. */
export function foreignSymbolsIn(listing: string, projects: ReadonlySet<string>): string[] {
  return [...listing.matchAll(/ U (?:__isoc\d+_)?(\w+?)(?:64)?$/gm)]
    .map(([, name = '']) => name)
    .filter((name) => !HARMLESS.test(name) && !projects.has(name));
}
