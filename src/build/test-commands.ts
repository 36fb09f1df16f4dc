// Builds a project's own tests with its own build system, and gives the commands that run them.
import type { BuildSystemName } from './settings.js';

export interface TestCommand {
  readonly name: string;
  readonly words: readonly string[];
  readonly cwd: string;
}

/** Runs one step of the build, and gives its standard output. It throws if the step fails, unless that `mayFail`. */
export type BuildStep = (words: readonly string[], cwd: string, mayFail?: boolean) => Promise<string>;

/** A copy of the project at `root`, and an empty folder `out`, as the sandbox sees them. */
interface TestBuild {
  readonly build: BuildStep;
  readonly root: string;
  readonly out: string;
  readonly options: readonly string[];
  readonly jobs: number;
  /** Whether the project has a file, by its path from the root. */
  readonly exists: (file: string) => boolean;
}

/** The part of CTest's JSON object model, version 1, that is read here. */
interface CTestListing {
  tests: { name: string }[];
}

async function byCMake({ build, root, out, options, jobs }: TestBuild): Promise<TestCommand[]> {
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
  const { tests } = JSON.parse(await build(['ctest', '--show-only=json-v1'], out)) as CTestListing;
  // CTest itself knows a test's folder, its environment and what counts as a pass.
  return tests.map(({ name }, index) => ({
    name,
    cwd: out,
    words: ['ctest', '--output-on-failure', '-I', `${index + 1},${index + 1}`],
  }));
}

async function byMeson({ build, root, out, options }: TestBuild): Promise<TestCommand[]> {
  await build(['meson', 'setup', '--wrap-mode=nodownload', '-Db_lundef=false', ...options, out, root], root);
  await build(['meson', 'test'], out, true);
  const names = JSON.parse(await build(['meson', 'introspect', '--tests'], out)) as { name: string }[];
  return names.map(({ name }) => ({ name, cwd: out, words: ['meson', 'test', '--no-rebuild', '--', name] }));
}

async function byMake({ build, root, options, exists }: TestBuild, isConfigured: boolean): Promise<TestCommand[]> {
  if (isConfigured && !exists('configure')) await build(['autoreconf', '--force', '--install'], root);
  if (isConfigured) await build(['sh', './configure', ...options], root);
  const make = ['make', ...(isConfigured ? [] : ['CC=cc', 'CXX=c++', ...options])];
  const rules = await build([...make, '--print-data-base', '--question'], root, true);
  const target = ['check', 'test', 'tests'].find((name) => new RegExp(`^${name}::?(?!=)`, 'm').test(rules));
  if (target === undefined) return [];
  await build([...make, target], root, true);
  return [{ name: `make ${target}`, cwd: root, words: [...make, target] }];
}

/** Empty if the project's build names no tests. */
export function testCommands(system: BuildSystemName, project: TestBuild): Promise<TestCommand[]> {
  if (system === 'cmake') return byCMake(project);
  if (system === 'meson') return byMeson(project);
  return system === 'configure' || system === 'make' ? byMake(project, system === 'configure') : Promise.resolve([]);
}
