// Reduces a compiler's command line to the flags that decide what a source file means.
import { resolve } from 'node:path';
import { splitOptions } from './command-line.js';

/** One source file with the flags that give it its meaning. Paths are absolute. */
export interface Unit {
  readonly file: string;
  readonly flags: readonly string[];
  readonly warnings: readonly string[];
}

const PATH_FLAGS = ['-isystem', '-iquote', '-idirafter', '-include', '-I'];
const KEPT =
  /^-(std=.*|ansi|pthread|f(no-)?(strict-aliasing|wrapv|common|signed-char|unsigned-char|short-enums|gnu89-inline|ms-extensions)|m(sse|ssse|avx|aes|pclmul|bmi|popcnt|crc|sha|arch=)[\w.+-]*)$/;
const WARNING = /^-(pedantic|W(?![lpa],|error$|fatal).+)/;

/** Drops what belongs to one way of building: optimisation, outputs, sanitizers, hardening, NDEBUG. */
export function unitFrom(file: string, directory: string, args: readonly string[]): Unit {
  const flags: string[] = [];
  const warnings: string[] = [];
  const unpacked = args.flatMap((arg) => (arg.startsWith('-Wp,') ? arg.split(',').slice(1) : [arg]));
  for (const [arg, next] of splitOptions(unpacked)) {
    const prefix = [...PATH_FLAGS, '-D', '-U'].find((flag) => arg.startsWith(flag));
    if (prefix) {
      const value = next ?? arg.slice(prefix.length);
      if (PATH_FLAGS.includes(prefix)) flags.push(prefix + resolve(directory, value));
      else if (!/^(NDEBUG|_FORTIFY_SOURCE)\b/.test(value)) flags.push(prefix + value);
    } else if (KEPT.test(arg)) flags.push(arg === '-ansi' ? '-std=c89' : arg);
    else if (WARNING.test(arg)) warnings.push(arg.replace('-Werror=', '-W').replace('-pedantic-errors', '-pedantic'));
  }
  return { file: resolve(directory, file), flags, warnings };
}

export function valuesOf(prefix: string, flags: readonly string[]): string[] {
  return [...new Set(flags.filter((flag) => flag.startsWith(prefix)).map((flag) => flag.slice(prefix.length)))];
}

/** The system libraries on a link line, as names for -l. */
export function linkedLibraries(args: readonly string[]): string[] {
  return args.flatMap(
    (arg) => (/^-l(.+)/.exec(arg) ?? /^\/(?:usr\/)?lib.*\/lib([^/]+)\.(?:so|a)$/.exec(arg))?.slice(1) ?? [],
  );
}

/** Lets code that older compilers accepted through, in silence. */
export const LENIENT = [
  '-w',
  '-Wno-unknown-warning-option',
  ...[
    'implicit-function-declaration',
    'implicit-int',
    'int-conversion',
    'incompatible-function-pointer-types',
    'register',
    'dynamic-exception-spec',
  ].map((name) => `-Wno-error=${name}`),
];
