// Reads a command line of clang or gcc.
import { parse } from 'node:path';
import { isSource } from '../program/language.js';

/** A flag or an input file, and the flag's value if that is the next argument. */
export type CompilerOption = readonly [name: string, value?: string];

export interface CommandLine {
  /** `inspect` makes no object: it preprocesses, lists dependencies, prints assembly or checks the syntax. */
  readonly action: 'compile' | 'link' | 'inspect';
  readonly sources: readonly string[];
  /** The value of -o. */
  readonly output: string | undefined;
  readonly isShared: boolean;
  /** In their order, without the sources and without what says which files to write. */
  readonly options: readonly CompilerOption[];
}

const TAKES_VALUE = /^-(o|M[FTQ]|[IDULlx]|include|isystem|iquote|idirafter|isysroot|Xlinker|Xclang|z|u)$/;
const NAMES_OUTPUT = /^-(c|o|M\w*|Wp,-M.*)$/;
const MAKES_NO_OBJECT = /^-(E|S|M|MM|fsyntax-only)$/;

export function splitOptions(args: readonly string[]): CompilerOption[] {
  const [options, rest] = [[] as CompilerOption[], [...args]];
  for (let name = rest.shift(); name !== undefined; name = rest.shift())
    options.push(TAKES_VALUE.test(name) ? [name, rest.shift() ?? ''] : [name]);
  return options;
}

export const joinOptions = (options: readonly CompilerOption[]): string[] =>
  options.flatMap(([name, value]) => (value === undefined ? [name] : [name, value]));

export function readCommandLine(args: readonly string[]): CommandLine {
  const options = splitOptions(args);
  const names = options.map(([name]) => name);
  const sources = names.filter((name) => !name.startsWith('-') && isSource(name));
  return {
    action: names.some((name) => MAKES_NO_OBJECT.test(name)) ? 'inspect' : names.includes('-c') ? 'compile' : 'link',
    sources,
    output: options.find(([name]) => name === '-o')?.[1],
    isShared: names.includes('-shared'),
    options: options.filter(([name]) => !NAMES_OUTPUT.test(name) && !sources.includes(name)),
  };
}

/** Where a command that compiles puts the object of one of its sources, from the folder that it runs in. */
export const objectOf = ({ output }: CommandLine, source: string): string => output ?? `${parse(source).name}.o`;
