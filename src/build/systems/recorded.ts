// Learns a library from a build that make drives, by logging the commands that it runs.
import { mkdir } from 'node:fs/promises';
import { basename, join, parse, relative, resolve } from 'node:path';
import { isHeader } from '../../program/language.js';
import { readBytes } from '../../system/files.js';
import { partOf } from '../classify.js';
import { objectOf, readCommandLine } from '../command-line.js';
import { installWrappers, type LoggedCommand, readCommandLog, wrapperEnvironment } from '../compiler-wrapper.js';
import { LENIENT, linkedLibraries, type Unit, unitFrom } from '../flags.js';
import { listTree } from '../tree.js';
import { type Description, type InstalledHeader, type BuildWorkspace, succeeded, type Target } from './system.js';

const binOf = ({ build }: BuildWorkspace): string => join(build, 'bin');

/** The environment for a configure script. Its probes must see clang as it is, with no flags added, and are not logged. */
export async function configureEnvironment(workspace: BuildWorkspace): Promise<Record<string, string>> {
  await installWrappers(binOf(workspace), { clang: workspace.clang });
  return wrapperEnvironment(binOf(workspace));
}

const unitsOf = ({ cwd, args }: LoggedCommand): Unit[] =>
  readCommandLine(args).sources.map((file) => unitFrom(file, cwd, args));

/** The path of the archive or the shared library that a command makes, if it makes one. */
function libraryOf({ tool, args }: LoggedCommand): string | undefined {
  if (tool === 'ar') return args.find((arg) => arg.endsWith('.a'));
  const { isShared, output } = readCommandLine(args);
  return isShared ? output : undefined;
}

function targetsOf(commands: readonly LoggedCommand[], { root, withPrograms }: BuildWorkspace): Target[] {
  const compiled = commands.flatMap((command) => {
    const line = readCommandLine(command.args);
    const units = line.action === 'compile' ? unitsOf(command) : [];
    return units.map((unit) => ({ unit, object: resolve(command.cwd, objectOf(line, unit.file)) }));
  });
  // An archive does not say what it needs. The programs linked with it do.
  const everyLibrary = linkedLibraries(commands.flatMap(({ args }) => args));
  const targets = commands.flatMap((command) => {
    const [{ tool, cwd, args }, output] = [command, libraryOf(command)];
    if (output === undefined) return [];
    const name = basename(output).replace(/^lib|\.(a|so)\b.*/g, '');
    if (partOf(join(relative(root, resolve(cwd, output, '..')), name)) === 'usage') return [];
    // Some builds move an object after compiling it, so its name alone may have to do.
    const members = args
      .filter((arg) => /\.l?o$/.test(arg))
      .flatMap(
        (arg) =>
          compiled.find(({ object }) => object === resolve(cwd, arg)) ??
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
export async function recordMake(workspace: BuildWorkspace, variables: readonly string[]): Promise<Description> {
  const log = join(workspace.build, 'log');
  const stage = join(workspace.build, 'stage');
  await Promise.all([mkdir(log), mkdir(stage)]);
  await installWrappers(binOf(workspace), {
    clang: workspace.clang,
    flags: ['-O0', '-g0', ...LENIENT],
    fallBackToGcc: true,
    log,
  });
  const make = ['make', '-k', ...variables];
  const env = wrapperEnvironment(binOf(workspace));
  const built = await workspace.run([...make, `-j${workspace.jobs}`], workspace.top, env);
  await workspace.run([...make, 'install', `DESTDIR=${stage}`], workspace.top, env);
  const targets = targetsOf(readCommandLog(log), workspace);
  // A broken test or manual does not matter once the library itself is made.
  if (!targets.some(({ name }) => name !== '')) succeeded(built);
  return { targets, installed: matchInstalled(stage, workspace.root) };
}
