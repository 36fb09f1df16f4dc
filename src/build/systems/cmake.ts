import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { isInside, readBytes } from '../../system/files.js';
import { partOf } from '../classify.js';
import { linkedLibraries, unitFrom } from '../flags.js';
import { listTree } from '../tree.js';
import { configureCMake } from './cmake-configure.js';
import { type BuildSystem, type InstalledHeader, type BuildWorkspace, splitCommand, type Target } from './system.js';

// The parts of CMake's file API (codemodel, version 2) that are read here.
interface Codemodel {
  configurations: { targets: { jsonFile: string }[]; directories: { jsonFile?: string }[] }[];
}
interface CMakeTarget {
  id: string;
  name: string;
  type: string;
  paths: { source: string };
  sources: { path: string; compileGroupIndex?: number; isGenerated?: boolean }[];
  dependencies?: { id: string }[];
  link?: { commandFragments?: { fragment: string }[] };
  compileGroups?: {
    language: string;
    compileCommandFragments?: { fragment: string }[];
    includes?: { path: string }[];
    defines?: { define: string }[];
  }[];
}
interface Directory {
  installers?: { type: string; destination?: string; paths?: (string | { from: string; to: string })[] }[];
}

function targetFrom(target: CMakeTarget, root: string): Target {
  const words = (fragments: { fragment: string }[] = []): string[] =>
    fragments.flatMap(({ fragment }) => splitCommand(fragment));
  const units = target.sources.flatMap(({ path, compileGroupIndex }) => {
    const group = target.compileGroups?.[compileGroupIndex ?? -1];
    if (group?.language !== 'C' && group?.language !== 'CXX') return [];
    const includes = (group.includes ?? []).map((include) => `-I${include.path}`);
    const defines = (group.defines ?? []).map(({ define }) => `-D${define}`);
    return [unitFrom(path, root, [...includes, ...defines, ...words(group.compileCommandFragments)])];
  });
  const libraries = linkedLibraries(words(target.link?.commandFragments));
  return { name: target.name, units, libraries, isProgram: target.type === 'EXECUTABLE' };
}

function installedHeaders({ installers = [] }: Directory, { root, top }: BuildWorkspace): InstalledHeader[] {
  return installers
    .filter(({ type }) => ['file', 'directory', 'fileSet'].includes(type))
    .flatMap(({ type, destination = '', paths = [] }) =>
      paths.flatMap((path) => {
        const file = resolve(top, typeof path === 'string' ? path : path.from);
        const installedAs = join(destination, typeof path === 'string' ? basename(path) : path.to);
        if (type !== 'directory') return [{ file, installedAs }];
        if (!existsSync(file) || !isInside(join(root, '..'), file)) return [];
        return listTree(file).files.map((each) => ({ file: join(file, each), installedAs: join(installedAs, each) }));
      }),
    );
}

export const cmake: BuildSystem = {
  name: 'cmake',
  applies: (files) => files.includes('CMakeLists.txt'),
  async describe(workspace) {
    await configureCMake(workspace);
    const replies = join(workspace.build, '.cmake/api/v1/reply');
    const reply = <T>(name: string): T => JSON.parse(readFileSync(join(replies, name), 'utf8')) as T;
    const [model] = reply<Codemodel>(
      readdirSync(replies).find((name) => name.startsWith('codemodel')) ?? '',
    ).configurations;
    const all = (model?.targets ?? []).map(({ jsonFile }) => reply<CMakeTarget>(jsonFile));
    const libraries = all.filter(
      ({ type }) => /^(STATIC|SHARED|OBJECT)_LIBRARY$/.test(type) || (workspace.withPrograms && type === 'EXECUTABLE'),
    );
    const own = libraries.filter(({ name, paths }) =>
      workspace.target === undefined
        ? partOf(join(relative(workspace.root, resolve(workspace.top, paths.source)), name), workspace.withPrograms) ===
          'library'
        : name === workspace.target,
    );
    if (own.length === 0 && workspace.target !== undefined)
      return { targets: libraries.map((each) => targetFrom(each, workspace.top)), installed: [] };
    const needed = new Set(own.flatMap(({ id, dependencies = [] }) => [id, ...dependencies.map((each) => each.id)]));
    const targets = libraries
      .filter(({ id }) => needed.has(id))
      .map((target) => ({ ...targetFrom(target, workspace.top), isNeeded: !own.includes(target) }));

    // The build is run only if it may generate files. Whether the sources compile is found out afterwards.
    const hasCommands = workspace.files.some(
      (file) =>
        basename(file) === 'CMakeLists.txt' && /add_custom_command/i.test(readBytes(join(workspace.root, file))),
    );
    const mayGenerate = (target: CMakeTarget): boolean =>
      !libraries.includes(target) ||
      (target.type === 'EXECUTABLE' && hasCommands) ||
      target.sources.some(({ path, isGenerated }) => isGenerated && !path.endsWith('.o'));
    if (all.some((target) => needed.has(target.id) && mayGenerate(target))) {
      const build = ['cmake', '--build', workspace.build, '--target', ...own.map(({ name }) => name)];
      // Two targets that generate one file may trip over each other.
      const { ok, timedOut } = await workspace.run([...build, '-j', String(workspace.jobs)], workspace.build);
      if (!ok && !timedOut)
        await workspace.run(
          [...build, '-j', '1', '--', ...(existsSync(join(workspace.build, 'build.ninja')) ? ['-k', '0'] : ['-k'])],
          workspace.build,
        );
    }
    const directories = (model?.directories ?? []).flatMap(({ jsonFile }) =>
      jsonFile ? [reply<Directory>(jsonFile)] : [],
    );
    return { targets, installed: directories.flatMap((directory) => installedHeaders(directory, workspace)) };
  },
};
