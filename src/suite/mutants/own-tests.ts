// The project's own tests, built by its own build system from the sources that hold the mutants.
import { existsSync } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { installWrappers, wrapperEnvironment } from '../../build/compiler-wrapper.js';
import { LENIENT } from '../../build/flags.js';
import type { Settings } from '../../build/settings.js';
import { type BuildStep, testCommands } from '../../build/test-commands.js';
import { copyTree, listTree } from '../../build/tree.js';
import { SANITIZE } from '../../build/variants.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import { freshFolder, isInside, writeFiles } from '../../system/files.js';
import type { Machine } from '../../system/machine.js';
import { runConfined } from '../../system/sandbox.js';
import type { TestGroup } from './scoring.js';
import type { Switched } from '../../exec/switched.js';

export interface OwnTestsInput {
  readonly machine: Machine;
  readonly settings: Settings;
  /** The user's own copy. */
  readonly folder: string;
  readonly switched: Switched;
  readonly scratch: string;
  /** For the shell, at the library's root: it builds the tests and runs them. */
  readonly command?: string;
}

const NEXT = 'Name a shell command that builds and runs them with --test-command.';

/** Builds them in a copy of the project. They share its folder, so they must run one at a time. */
export async function ownTests(input: OwnTestsInput): Promise<TestGroup[]> {
  const {
    machine,
    folder,
    switched: { library },
    command,
  } = input;
  const home = await freshFolder(input.scratch, 'own-');
  const [root, out, bin] = [join(home, 'source'), join(home, 'build'), join(home, 'bin')];
  const tree = listTree(folder);
  await copyTree(tree, root);
  await writeFiles(root, Object.fromEntries(tree.outputs.map((each) => [join(each, 'suite/CMakeLists.txt'), ''])));
  for (const { file } of library.units.filter((unit) => unit.own && isInside(library.root, unit.file)))
    await copyFile(file, join(root, relative(library.root, file)));
  await mkdir(out);
  // The tests run under the same sanitizers as a suite does.
  await installWrappers(bin, {
    clang: machine.toolchain.clang,
    tools: ['cc', 'c++'],
    flags: [...SANITIZE, ...LENIENT],
  });
  const usual = {
    ...wrapperEnvironment(bin),
    ASAN_OPTIONS: 'detect_odr_violation=0:symbolize=0:hard_rss_limit_mb=2048',
  };
  const build: BuildStep = async (words, cwd, mayFail) => {
    const { ok, stdout, output } = await runConfined(machine.sandbox, {
      command: words,
      cwd,
      write: [home],
      env: usual,
    });
    if (ok || mayFail) return stdout;
    throw new JobError(`The project's own tests do not build: ${firstError(output).replaceAll(`${root}/`, '')}`, NEXT);
  };
  const exists = (file: string): boolean => existsSync(join(root, file));
  const project = { build, root, out, exists, options: input.settings.build.options, jobs: machine.jobs };
  const commands =
    command === undefined
      ? await testCommands(library.system, project)
      : [{ name: command, cwd: root, words: ['sh', '-c', command] }];
  if (commands.length === 0) throw new JobError("The project's build names no tests of its own.", NEXT);
  return commands.map(({ name, words, cwd }) => {
    let lastOutput = '';
    return {
      tests: [name],
      lastError: () => `${name}: ${firstError(lastOutput).replaceAll(`${root}/`, '')}`,
      async passes(_, { env, write = [], seconds }) {
        const { ok, output } = await runConfined(
          machine.sandbox,
          { command: words, cwd, write: [home, ...write], env: { ...usual, ...env } },
          seconds,
        );
        lastOutput = output;
        return ok;
      },
    };
  });
}
