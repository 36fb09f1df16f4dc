// Builds a C or C++ project and its tests once, by its own build system, and records each command of the compiler.
import { existsSync } from 'node:fs';
import { copyFile, cp, mkdir, rm } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { isCppSource, isHeader, isSource } from '../../../../program/language.js';
import { definesMain, partOf } from '../../../../build/classify.js';
import { installWrappers, readCommandLog, wrapperEnvironment } from '../../../../build/compiler-wrapper.js';
import { LENIENT } from '../../../../build/flags.js';
import type { BuildSystemName } from '../../../../build/settings.js';
import { cmake } from '../../../../build/systems/cmake.js';
import { configure } from '../../../../build/systems/configure.js';
import { make } from '../../../../build/systems/make.js';
import { meson } from '../../../../build/systems/meson.js';
import { type BuildStep, type TestCommand, testCommands } from '../../../../build/test-commands.js';
import { UNCOUNTED_FILE, writeCoverageIgnorelist } from '../../../../build/variants.js';
import { firstError } from '../../../../system/diagnostics.js';
import { JobError } from '../../../../system/errors.js';
import { isInside, packageFile, readBytes, readText } from '../../../../system/files.js';
import { runConfined } from '../../../../system/sandbox.js';
import { copyFolder } from '../../source/files.js';
import { HOME, type Workspace, ROOT, type StoredProject, type ProjectTest } from '../adapter.js';
import { type RecordedLink, readBuild, type RecordedUnit } from './commands.js';

/** Where a stored project has the Holdfast suite that stands for its tests. */
export const SUITE = 'holdfast-tests';
export const BIN = `${HOME}/bin`;
/** The folder beside the clean build that has only what its tests need to run. Each run gets a copy. */
export const RUNNABLE = 'runnable';
const BUILD = `${HOME}/build`;
/** Unoptimised, a bug does the same in every build. */
export const UNOPTIMISED = ['-O0', '-fno-lto', '-Qunused-arguments', '-Wno-unknown-warning-option'];

export interface RecordedProgram extends RecordedLink {
  readonly launches: readonly NonNullable<ProjectTest['launch']>[];
}

export interface RecordedBuild {
  readonly system: BuildSystemName;
  readonly options: readonly string[];
  readonly units: readonly RecordedUnit[];
  readonly programs: readonly RecordedProgram[];
  readonly libraries: readonly RecordedLink[];
}

/** The mangled namespaces of the test frameworks, whose code is not traced. */
const FRAMEWORK_CODE = ['N7testing', 'NK7testing', 'N5Catch', 'NK5Catch', 'N7doctest'];
const ENVIRONMENT = wrapperEnvironment(BIN);
const LAUNCH_SECONDS = 60;

/** `path` is as the sandbox sees it. A name such as alltests.c is that of a test only if the file is a program. */
export function isUsageCode(root: string, path: string): boolean {
  const file = relative(ROOT, path);
  const isProgram = (): boolean => /test/i.test(basename(file)) && definesMain(readBytes(join(root, file)));
  return isInside(ROOT, path) && (partOf(file, true) === 'usage' || isProgram());
}

/** The path on this machine of a path that the sandbox sees. */
export const hostPath = (home: string, path: string): string => join(home, relative(HOME, path));

async function writeCompilers({ home, machine: { toolchain } }: Workspace): Promise<void> {
  const bin = join(home, 'bin');
  for (const folder of ['bin', 'build', 'log']) await mkdir(join(home, folder));
  await writeCoverageIgnorelist(bin, FRAMEWORK_CODE);
  await copyFile(packageFile('runtime/gym/trace.c'), join(bin, 'trace.c'));
  const tracing = [
    '-gline-tables-only',
    '-fsanitize-coverage=trace-pc-guard,no-prune',
    `-fsanitize-coverage-ignorelist=${BIN}/${UNCOUNTED_FILE}`,
    '-fno-sanitize-link-runtime',
  ];
  const flags = [...UNOPTIMISED, ...LENIENT, ...tracing, `-Wl,${BIN}/trace.o`];
  await installWrappers(bin, { clang: toolchain.clang, flags, log: `${HOME}/log`, logHeaders: true });
}

/** A project often builds its tests only on request. */
function testOptions({ root }: StoredProject): string[] {
  const names = [...readBytes(join(root, 'CMakeLists.txt')).matchAll(/option\s*\(\s*(\w*TEST(?:S|ING)?)\s/gi)].map(
    ([, name = '']) => name,
  );
  return names
    .filter((name) => !/FUZZ|DISABLE|SKIP|NO_|INSTALL|SYSTEM|GTEST|GOOGLETEST|BENCH|PERF/i.test(name))
    .map((name) => `-D${name}=ON`);
}

/** With no build that makes them, each test that has a main is compiled with all of the library's sources. */
async function buildWithoutSystem({ root, files }: StoredProject, build: BuildStep): Promise<void> {
  const hasMain = (file: string): boolean => definesMain(readBytes(join(root, file)));
  const sources = files.filter(isSource);
  const tests = sources.filter((file) => isUsageCode(root, join(ROOT, file)) && /test/i.test(file) && hasMain(file));
  const includes = [...new Set(files.filter(isHeader).flatMap((file) => [dirname(file), dirname(dirname(file))]))].map(
    (folder) => `-iquote${join(ROOT, folder)}`,
  );
  const compile = async (file: string): Promise<string> => {
    const object = join(BUILD, `${sources.indexOf(file)}.o`);
    await build(
      [isCppSource(file) ? 'c++' : 'cc', ...includes, `-I${ROOT}/include`, '-c', join(ROOT, file), '-o', object],
      ROOT,
    );
    return object;
  };
  const objects: string[] = [];
  for (const file of tests.length > 0 ? sources : [])
    if (partOf(file) !== 'usage' && !hasMain(file)) objects.push(await compile(file));
  for (const file of tests) {
    const object = await compile(file);
    await build(['c++', object, ...objects, '-lm', '-pthread', '-o', `${object}.test`], ROOT, true);
  }
}

/** Learns how the test programs are started. The test commands run in a copy, where each program logs its arguments and ends. */
async function launchesOf({ machine, home }: Workspace, commands: readonly TestCommand[]): Promise<string[][]> {
  const copy = await copyFolder(home, `${home}.launching`);
  const together = commands[0]?.words[0] === 'ctest' ? [{ ...commands[0], words: ['ctest'] }] : commands;
  for (const { words, cwd } of together)
    await runConfined(
      machine.sandbox,
      {
        command: words,
        cwd,
        mounts: [{ from: copy, to: HOME, isWritable: true }],
        env: { ...ENVIRONMENT, HOLDFAST_LAUNCHES: `${HOME}/launches` },
      },
      LAUNCH_SECONDS,
    );
  const text = readText(join(copy, 'launches'));
  await rm(copy, { recursive: true, force: true });
  return [...new Set(text.split('\x01'))].map((launch) => launch.split('\0').slice(0, -1));
}

export async function recordBuild(workspace: Workspace): Promise<RecordedBuild> {
  const { home, project, machine } = workspace;
  await copyFolder(project.root, join(home, 'source'));
  await writeCompilers(workspace);
  const build: BuildStep = async (command, cwd, mayFail) => {
    const { ok, stdout, output } = await runConfined(machine.sandbox, {
      command,
      cwd,
      mounts: [{ from: home, to: HOME, isWritable: true }],
      env: ENVIRONMENT,
    });
    if (ok || mayFail) return stdout;
    throw new JobError(
      `The project and its tests do not build: ${firstError(output).replaceAll(`${ROOT}/`, '')}`,
      'Mend that error, or give the build its arguments as `options` under [build] in holdfast.toml. --suite takes a Holdfast suite in place of its own tests.',
    );
  };
  await build([machine.toolchain.clang, '-c', '-O2', '-fPIC', 'trace.c'], BIN);
  const exists = (file: string): boolean => project.files.includes(file);
  const hasSuite = exists(`${SUITE}/CMakeLists.txt`);
  const own = [cmake, meson, configure, make].find((each) => each.applies(project.files))?.name ?? 'sources';
  const system = hasSuite ? 'cmake' : own;
  const options = hasSuite
    ? [`-DLIBRARY_DIR=${ROOT}`]
    : [...(system === 'cmake' ? testOptions(project) : []), ...project.options];
  const commands = await testCommands(system, {
    build,
    exists,
    options,
    root: hasSuite ? join(ROOT, SUITE) : ROOT,
    out: BUILD,
    jobs: machine.jobs,
  });
  const isThere = (path: string): boolean => isInside(HOME, path) && existsSync(hostPath(home, path));
  const isTest = ({ isShared, output, units }: RecordedLink): boolean =>
    !isShared && isThere(output) && units.some(({ file }) => isUsageCode(project.root, file));
  const isLoose =
    !readBuild(readCommandLog(join(home, 'log'))).links.some(
      (link) => isTest(link) && link.units.some(({ file }) => /test/i.test(relative(ROOT, file))),
    ) && commands.length === 0;
  if (isLoose) await buildWithoutSystem(project, build);

  const { units, links } = readBuild(readCommandLog(join(home, 'log')));
  const launches = await launchesOf(workspace, commands);
  const programs = links.filter(isTest).flatMap((link): RecordedProgram[] => {
    const known = launches.flatMap(([program, cwd = '', ...args]) => (program === link.output ? [{ cwd, args }] : []));
    const isNamed = link.units.some(
      ({ file }) => isUsageCode(project.root, file) && /test/i.test(relative(ROOT, file)) && !/fuzz|bench/i.test(file),
    );
    return known.length > 0 || isNamed
      ? [{ ...link, launches: known.length > 0 ? known : [{ cwd: link.cwd, args: [] }] }]
      : [];
  });
  for (const folder of ['source', 'build'])
    await cp(join(home, folder), join(home, RUNNABLE, folder), {
      recursive: true,
      verbatimSymlinks: true,
      filter: (path) => !/\.(o|a)$|\/CMakeFiles$/.test(path),
    });
  return {
    ...{ programs, options, system: isLoose ? 'sources' : system },
    units: units.filter(
      ({ file, object }) =>
        isThere(file) && (object === undefined || isThere(object)) && !file.includes('/CMakeFiles/'),
    ),
    libraries: links.filter(({ isShared, output }) => isShared && isThere(output)),
  };
}
