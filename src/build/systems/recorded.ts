import { readdirSync, readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join, parse, relative, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { isHeader, isSource } from '../../program/language.js';
import { readBytes } from '../../system/files.js';
import { findSystemProgram } from '../../system/toolchain.js';
import { partOf } from '../classify.js';
import { LENIENT, linkedLibraries, type Unit, unitFrom } from '../flags.js';
import { listTree } from '../tree.js';
import { type Description, type InstalledHeader, type Site, succeeded, type Target } from './system.js';

interface Command {
  readonly tool: string;
  readonly directory: string;
  readonly args: readonly string[];
}

/** Stand-ins for the compiler and archiver, which note each command when HOLDFAST_LOG is set. Returns the environment that selects them. */
export async function installRecorders(site: Site): Promise<Record<string, string>> {
  const bin = join(site.build, 'bin');
  await mkdir(bin, { recursive: true });
  const script = (tool: string, real: string, recorded: string): string =>
    [
      '#!/bin/sh',
      `[ -n "$HOLDFAST_LOG" ] || exec ${quote([real])} "$@"`,
      `printf '%s\\0' ${tool} "$(pwd -P)" "$@" > "$(mktemp "$HOLDFAST_LOG/XXXXXXXX")"`,
      `${recorded}\n`,
    ].join('\n');
  const compilers = [
    { names: ['cc', 'gcc', 'clang'], real: site.clang, gnu: findSystemProgram('gcc') },
    { names: ['c++', 'g++', 'clang++'], real: join(site.clang, '../clang++'), gnu: findSystemProgram('g++') },
  ];
  for (const { names, real, gnu } of compilers) {
    // A makefile may use flags that only gcc knows.
    const compile = `${quote([real])} "$@" -O0 -g0 ${LENIENT.join(' ')}${gnu ? ` || ${gnu} "$@" -O0 -w 2>/dev/null` : ''}`;
    for (const name of names) await writeFile(join(bin, name), script('cc', real, compile), { mode: 0o755 });
  }
  const ar = findSystemProgram('ar') ?? join(site.clang, '../llvm-ar');
  await writeFile(join(bin, 'ar'), script('ar', ar, `exec ${quote([ar])} "$@"`), { mode: 0o755 });
  return { PATH: `${bin}:/usr/local/bin:/usr/bin:/bin`, CC: 'cc', CXX: 'c++' };
}

function readCommands(log: string): Command[] {
  return readdirSync(log)
    .map((name) => readFileSync(join(log, name), 'utf8'))
    .sort()
    .map((text) => {
      const [tool = '', directory = '', ...args] = text.split('\0').slice(0, -1);
      return { tool, directory, args };
    });
}

const outputOf = ({ args }: Command): string | undefined =>
  args.includes('-o') ? args[args.indexOf('-o') + 1] : undefined;

function unitsOf({ directory, args }: Command): Unit[] {
  return args.filter((arg) => !arg.startsWith('-') && isSource(arg)).map((file) => unitFrom(file, directory, args));
}

function targetsOf(commands: readonly Command[], { root, withPrograms }: Site): Target[] {
  const compiled = commands
    .filter(({ args }) => args.includes('-c'))
    .flatMap((command) =>
      unitsOf(command).map((unit) => ({
        unit,
        object: resolve(command.directory, outputOf(command) ?? `${parse(unit.file).name}.o`),
      })),
    );
  // An archive does not say what it needs. The programs linked with it do.
  const everyLibrary = linkedLibraries(commands.flatMap(({ args }) => args));
  const targets = commands.flatMap((command) => {
    const { tool, directory, args } = command;
    const output =
      tool === 'ar' ? args.find((arg) => arg.endsWith('.a')) : args.includes('-shared') ? outputOf(command) : undefined;
    if (output === undefined) return [];
    const name = basename(output).replace(/^lib|\.(a|so)\b.*/g, '');
    if (partOf(join(relative(root, resolve(directory, output, '..')), name)) === 'usage') return [];
    // Some builds move an object after compiling it, so its name alone may have to do.
    const members = args
      .filter((arg) => /\.l?o$/.test(arg))
      .flatMap(
        (arg) =>
          compiled.find(({ object }) => object === resolve(directory, arg)) ??
          compiled.find(({ object }) => parse(object).name === parse(arg).name) ??
          [],
      );
    return [
      {
        name,
        units: [...members.map(({ unit }) => unit), ...unitsOf(command)],
        libraries: tool === 'ar' ? everyLibrary : linkedLibraries(args),
      },
    ];
  });
  const everything = { name: '', units: commands.flatMap(unitsOf), libraries: everyLibrary };
  if (targets.length === 0) return [everything];
  return withPrograms ? [...targets, { ...everything, isProgram: true }] : targets;
}

function matchInstalled(stage: string, root: string): InstalledHeader[] {
  const headers = listTree(root).files.filter(isHeader);
  return listTree(stage).files.flatMap((installedAs) => {
    const original = headers.find(
      (file) =>
        basename(file) === basename(installedAs) && readBytes(join(root, file)) === readBytes(join(stage, installedAs)),
    );
    return original === undefined ? [] : [{ file: join(root, original), installedAs }];
  });
}

/** Runs make, and learns the library from the commands that it issues and the headers that it installs. */
export async function recordMake(
  site: Site,
  env: Record<string, string>,
  variables: readonly string[],
): Promise<Description> {
  const log = join(site.build, 'log');
  const stage = join(site.build, 'stage');
  await Promise.all([mkdir(log), mkdir(stage)]);
  const make = ['make', '-k', ...variables];
  const recording = { ...env, HOLDFAST_LOG: log };
  const built = await site.run([...make, `-j${site.jobs}`], site.top, recording);
  await site.run([...make, 'install', `DESTDIR=${stage}`], site.top, recording);
  const targets = targetsOf(readCommands(log), site);
  // A broken test or manual does not matter once the library itself is made.
  if (!targets.some(({ name }) => name !== '')) succeeded(built);
  return { targets, installed: matchInstalled(stage, site.root) };
}
