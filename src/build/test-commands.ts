// Builds a project's own tests with its own build system, and gives the commands that run them.
import type { BuildSystemName } from './settings.js';

export interface Command {
  readonly name: string;
  readonly words: readonly string[];
  readonly cwd: string;
}

/** Gives the output of a step of the build. */
export type Build = (words: readonly string[], cwd: string, mayFail?: boolean) => Promise<string>;

/** A copy of the project at `root`, and an empty folder `out`, as the build sees them. */
export interface Yard {
  readonly build: Build;
  readonly root: string;
  readonly out: string;
  readonly options: readonly string[];
  readonly jobs: number;
  /** By its path from the root. */
  readonly exists: (file: string) => boolean;
}

/** The part of CTest's JSON object model, version 1, that is read here. */
interface Listing {
  tests: { name: string }[];
}

async function byCMake({ build, root, out, options, jobs }: Yard): Promise<Command[]> {
  await build(
    [
      'cmake',
      '-S',
      root,
      '-B',
      out,
      '-Wno-dev',
      '-DCMAKE_POLICY_VERSION_MINIMUM=3.5',
      '-DBUILD_TESTING=ON',
      ...options,
    ],
    out,
  );
  await build(['cmake', '--build', out, '-j', String(jobs)], out);
  const { tests } = JSON.parse(await build(['ctest', '--show-only=json-v1'], out)) as Listing;
  // CTest itself knows a test's folder, its environment and what counts as a pass.
  return tests.map(({ name }, index) => ({
    name,
    cwd: out,
    words: ['ctest', '--output-on-failure', '-I', `${index + 1},${index + 1}`],
  }));
}

async function byMeson({ build, root, out, options }: Yard): Promise<Command[]> {
  await build(['meson', 'setup', '--wrap-mode=nodownload', '-Db_lundef=false', ...options, out, root], root);
  await build(['meson', 'test'], out, true);
  const names = JSON.parse(await build(['meson', 'introspect', '--tests'], out)) as { name: string }[];
  return names.map(({ name }) => ({ name, cwd: out, words: ['meson', 'test', '--no-rebuild', '--', name] }));
}

async function byMake({ build, root, options, exists }: Yard, isConfigured: boolean): Promise<Command[]> {
  if (isConfigured && !exists('configure')) await build(['autoreconf', '--force', '--install'], root);
  if (isConfigured) await build(['sh', './configure', ...options], root);
  const make = ['make', ...(isConfigured ? [] : ['CC=cc', 'CXX=c++', ...options])];
  const rules = await build([...make, '--print-data-base', '--question'], root, true);
  const target = ['check', 'test', 'tests'].find((name) => new RegExp(`^${name}::?(?!=)`, 'm').test(rules));
  if (target === undefined) return [];
  await build([...make, target], root, true);
  return [{ name: `make ${target}`, cwd: root, words: [...make, target] }];
}

/** None if the system names no tests. */
export function testCommands(system: BuildSystemName, yard: Yard): Promise<Command[]> {
  if (system === 'cmake') return byCMake(yard);
  if (system === 'meson') return byMeson(yard);
  return system === 'configure' || system === 'make' ? byMake(yard, system === 'configure') : Promise.resolve([]);
}
