// Tries a project's build systems in turn, each on a fresh copy, until one gives a library that compiles.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { contentId } from '../program/content-id.js';
import { isHeader, isSource } from '../program/language.js';
import { cached, cacheFolder } from '../system/cache.js';
import { JobError, UsageError } from '../system/errors.js';
import { writeFiles } from '../system/files.js';
import type { Machine } from '../system/machine.js';
import { release } from '../system/release.js';
import { runConfined } from '../system/sandbox.js';
import { partOf } from './classify.js';
import { chosenFiles, conclude } from './conclude.js';
import type { Library } from './library.js';
import { namedByBuild, propertyFilesIn, withPropertyFiles } from './property-files.js';
import { SETTINGS_FILE, type Settings } from './settings.js';
import { cmake } from './systems/cmake.js';
import { compileCommands } from './systems/compile-commands.js';
import { configure } from './systems/configure.js';
import { make } from './systems/make.js';
import { meson } from './systems/meson.js';
import { sources } from './systems/sources.js';
import { BuildFailure, type BuildSystem, type BuildWorkspace } from './systems/system.js';
import { copyTree, hashTree, listTree, removeEscapingLinks, strayLinks, type Tree } from './tree.js';
import { buildVariant, runTool } from './variants.js';

/** In the order tried. A compilation database comes late: it does not say which files are the library. */
const SYSTEMS: readonly BuildSystem[] = [cmake, meson, configure, compileCommands, make, sources];

interface Route {
  readonly system: BuildSystem;
  readonly top: string;
  readonly withPrograms?: boolean;
}

export function libraryFolder(path: string): string {
  if (!existsSync(path))
    throw new UsageError(`There is no folder ${path}`, "Give the path of the library's source folder.");
  if (!statSync(path).isDirectory())
    throw new UsageError(`${path} is a file, not a folder.`, "Give the path of the library's source folder.");
  return realpathSync(path);
}

async function attempt(
  { system, top, withPrograms = false }: Route,
  machine: Machine,
  tree: Tree,
  home: string,
  settings: Settings,
  properties: readonly string[],
): Promise<Library> {
  const root = join(home, 'source');
  const build = join(home, 'build');
  await rm(home, { recursive: true, force: true });
  await mkdir(build, { recursive: true });
  await copyTree(tree, root);
  // The project's build may add the suite, which is no part of the copy.
  if (system === cmake)
    await writeFiles(root, Object.fromEntries(tree.outputs.map((out) => [join(out, 'suite/CMakeLists.txt'), ''])));
  const { clang, bin } = machine.toolchain;
  const compilers = { CC: clang, CXX: join(bin, 'clang++') };
  const workspace: BuildWorkspace = {
    root,
    top: join(root, top),
    build,
    clang,
    origin: tree.root,
    files: tree.files.filter((file) => !properties.includes(file)),
    options: settings.build.options,
    target: settings.build.target,
    withPrograms,
    jobs: machine.jobs,
    run: (command, cwd, env) =>
      runConfined(machine.sandbox, { command, cwd, write: [home], env: { ...compilers, ...env } }).finally(() =>
        removeEscapingLinks(home),
      ),
  };
  const described = await system.describe(workspace);
  const targets = described.targets.map((target) => ({
    ...target,
    units: target.units.filter(({ file }) => !properties.includes(relative(root, file))),
  }));
  const library = {
    ...(await conclude({ ...described, targets }, workspace, settings)),
    system: system.name,
    home,
    failures: [],
  };
  await buildVariant(machine, library, 'sanitized');
  return { ...library, libraries: await presentLibraries(machine, library) };
}

/** The libraries that can be linked here. A link line also names libraries that the build makes for itself, whose sources are among the units already. */
async function presentLibraries(machine: Machine, library: Library): Promise<string[]> {
  const present: string[] = [];
  for (const name of library.libraries) {
    const command = [machine.toolchain.clang, '-shared', '-fuse-ld=lld', `-l${name}`, '-o', 'trial.so'];
    // The maths library comes with the C library, so it needs no trial.
    if (name === 'm' || (await runTool(machine, library, join(library.home, 'build'), command)).ok) present.push(name);
  }
  return present;
}

/** The build systems of subfolders. Some projects keep their build files, with or without the sources, a folder or two down. */
function nestedRoutes({ files, folders }: Tree): Route[] {
  const under = (top: string): string[] =>
    files.filter((file) => file.startsWith(`${top}/`)).map((file) => file.slice(top.length + 1));
  const tops = folders.filter((top) => top.split('/').length <= 2 && partOf(`${top}/`) === 'library');
  return [cmake, meson, configure, make].flatMap((system) =>
    tops
      .filter((top) => system.applies(under(top)))
      .sort((a, b) => under(b).length - under(a).length)
      .slice(0, 1)
      .map((top) => ({ system, top })),
  );
}

function routes(tree: Tree, settings: Settings): readonly Route[] {
  if (!tree.files.map((file) => file.replace(/\.in$/, '')).some((file) => isSource(file) || isHeader(file)))
    throw new JobError(`${tree.root} holds no C or C++ source file.`, "Give the path of the library's source folder.");
  const wanted = settings.build.system;
  const atRoot = SYSTEMS.filter((system) => system.applies(tree.files)).map((system) => ({ system, top: '' }));
  const all = atRoot.some(({ system }) => system !== sources) ? atRoot : [...nestedRoutes(tree), ...atRoot];
  const allowed = all.filter(({ system }) => wanted === undefined || system.name === wanted);
  if (allowed.length > 0) return allowed;
  throw new UsageError(
    `${settings.locate('build', 'system')}: the library has no files for "${wanted}"`,
    'Name another system, or remove the line.',
  );
}

/**
 * Builds a copy of the project with the first of its build systems that works. Cached by content. `withPrograms` adds
 * the code of its programs, unless that does not build.
 */
export async function discover(
  machine: Machine,
  folder: string,
  settings: Settings,
  excluded: readonly string[],
  withPrograms = false,
  note?: (line: string) => void,
): Promise<Library> {
  const whole = listTree(folder, [...excluded, cacheFolder()]);
  const properties = propertyFilesIn(whole, settings);
  const named = namedByBuild(whole, properties);
  const isCopied = (path: string): boolean => !properties.includes(path) || named.includes(path);
  const tree = { ...whole, files: whole.files.filter(isCopied), links: whole.links.filter(isCopied) };
  const [stray, ...others] = strayLinks(tree);
  if (stray !== undefined)
    note?.(
      `Left out the link ${stray}${others.length > 0 ? ` and ${others.length} more` : ''}, which leads out of the library's folder. If the build needs it, copy what it leads to, or give a folder that holds both`,
    );
  const toTry = routes(tree, settings).flatMap((route) =>
    withPrograms ? [{ ...route, withPrograms }, route] : [route],
  );
  chosenFiles(settings, 'sources', tree.files);
  chosenFiles(settings, 'headers', tree.files);
  const home = join(
    cacheFolder(),
    'builds',
    contentId([
      hashTree(tree),
      settings.build,
      withPrograms,
      machine.toolchain,
      release().fingerprints.project,
      ...named,
    ]),
  );
  const library = await cached(home, async (): Promise<Library> => {
    const failures: string[] = [];
    for (const route of toTry) {
      try {
        return { ...(await attempt(route, machine, tree, home, settings, named)), failures };
      } catch (error) {
        // The setting may be meant for a build system that has failed already, so that failure is the one to report.
        if (error instanceof UsageError && failures.length > 0) break;
        if (!(error instanceof BuildFailure)) throw error;
        failures.push(
          `${route.system.name}${route.withPrograms ? " with the project's programs" : ''}: ${error.message.replaceAll(`${home}/source/`, '').replaceAll('../source/', '').replaceAll(`${home}/`, '')}`,
        );
      }
    }
    await rm(home, { recursive: true, force: true });
    throw new JobError(
      `The library does not build.\n${failures.map((failure) => `  ${failure}`).join('\n')}`,
      `Mend that error or install what it lacks. Options, defines and sources can be set under [build] in ${SETTINGS_FILE}.`,
    );
  });
  return withPropertyFiles(library, folder, properties);
}
