// Shell scripts that stand in for the compiler while a project's own build runs. They add flags, and log each command.
import { readdirSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { readText } from '../system/files.js';
import { findSystemProgram } from '../system/toolchain.js';

const TOOLS = ['ar', 'cc', 'gcc', 'clang', 'c++', 'g++', 'clang++'] as const;
type WrappedTool = (typeof TOOLS)[number];

export interface WrapperOptions {
  readonly clang: string;
  /** The names that get a wrapper. By default the archiver's, and every usual name of a compiler. */
  readonly tools?: readonly WrappedTool[];
  /** Added after the build's own flags, so that they win. */
  readonly flags?: readonly string[];
  /** Gives a command that clang refuses to gcc, since a makefile may use flags that only gcc knows. */
  readonly fallBackToGcc?: boolean;
  /** The folder for the log, as the sandbox sees it. It must exist. */
  readonly log?: string;
  /** Also logs the headers that each command reads. Clang then lists system headers in its dependency files too. */
  readonly logHeaders?: boolean;
}

export interface LoggedCommand {
  readonly tool: string;
  readonly cwd: string;
  readonly args: readonly string[];
  /** The absolute path of each header that the compiler read. Empty without `logHeaders`. */
  readonly headers: readonly string[];
}

/** A command has a log file of its own, since builds run in parallel. Its headers go in a second one, with this suffix. */
const HEADERS = '.headers';

function commandOf(tool: WrappedTool, { clang, flags = [], fallBackToGcc }: WrapperOptions): string {
  if (tool === 'ar') return `exec ${quote([findSystemProgram('ar') ?? join(clang, '../llvm-ar')])} "$@"`;
  const isCpp = tool.endsWith('++');
  const compile = `${quote([isCpp ? join(clang, '../clang++') : clang])} "$@" ${quote(flags)}`;
  const gcc = fallBackToGcc && findSystemProgram(isCpp ? 'g++' : 'gcc');
  return gcc ? `${compile} || ${quote([gcc])} "$@" -O0 -w 2>/dev/null` : `exec ${compile}`;
}

function loggingOf(tool: WrappedTool, { log, logHeaders }: WrapperOptions): string[] {
  if (log === undefined) return [];
  return [
    `entry=$(mktemp ${quote([join(log, 'XXXXXXXX')])})`,
    `printf '%s\\0' ${tool} "$(pwd -P)" "$@" > "$entry"`,
    ...(logHeaders ? [`export CC_PRINT_HEADERS=1 CC_PRINT_HEADERS_FILE="$entry${HEADERS}"`] : []),
  ];
}

/** Writes the wrappers into the folder `bin`, over any that are there. */
export async function installWrappers(bin: string, options: WrapperOptions): Promise<void> {
  await mkdir(bin, { recursive: true });
  for (const tool of options.tools ?? TOOLS) {
    const lines = ['#!/bin/sh', ...loggingOf(tool, options), commandOf(tool, options), ''];
    await writeFile(join(bin, tool), lines.join('\n'), { mode: 0o755 });
  }
}

/** The environment that makes a build use the wrappers. `bin` is as the sandbox sees it. */
export const wrapperEnvironment = (bin: string): Record<string, string> => ({
  PATH: `${bin}:/usr/local/bin:/usr/bin:/bin`,
  CC: 'cc',
  CXX: 'c++',
});

/** The archiver's commands and then the compilers', each by folder and arguments, whichever ran first. */
export function readCommandLog(log: string): LoggedCommand[] {
  const orderOf = ({ tool, cwd, args }: LoggedCommand): string => [Number(tool !== 'ar'), cwd, ...args].join('\0');
  return readdirSync(log)
    .filter((name) => !name.endsWith(HEADERS))
    .map((name) => {
      const [tool = '', cwd = '', ...args] = readText(join(log, name)).split('\0').slice(0, -1);
      const headers = readText(join(log, name + HEADERS)).match(/.+/g) ?? [];
      return { tool, cwd, args, headers: [...new Set(headers.map((path) => resolve(cwd, path)))] };
    })
    .sort((a, b) => (orderOf(a) < orderOf(b) ? -1 : 1));
}
