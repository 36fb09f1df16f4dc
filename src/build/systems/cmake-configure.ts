// Runs CMake's configure step, and retries it without the parts that fail.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { readBytes, writeFiles } from '../../system/files.js';
import type { Finished } from '../../system/sandbox.js';
import { findSystemProgram } from '../../system/toolchain.js';
import { type BuildWorkspace, succeeded } from './system.js';

const EXTRA =
  /(^|_)(TESTS?|TESTING|UNIT_?TESTS?|BENCH(MARKS?)?|EXAMPLES?|SAMPLES?|DEMOS?|DOCS?|DOCUMENTATION|FUZZ\w*|TOOLS|TESTBED|PYTHON)(_|$)/i;
const REFUSAL = /(^|_)(NO|DISABLE|SKIP|WITHOUT)(_|$)/i;
/** An option that comes after the fault in CMakeLists.txt is not seen until the fault is passed. */
const MOST_ATTEMPTS = 4;

/** Turns off the options that add something other than the library, or that name a package which was not found. */
function extrasOff({ build }: BuildWorkspace, { output }: Finished): string[] {
  const [, absent] = /^CMake Error.*\s+(?:Could NOT find |By not providing "Find)([a-z\d]+)/im.exec(output) ?? [];
  const isExtra = (name: string): boolean =>
    EXTRA.test(name) ||
    name
      .toUpperCase()
      .split('_')
      .includes(absent?.toUpperCase() ?? '_');
  return [...readBytes(join(build, 'CMakeCache.txt')).matchAll(/^(\w+):BOOL=(?:ON|TRUE|YES|1)$/gim)]
    .map(([, name = '']) => name)
    .filter((name) => isExtra(name) && !REFUSAL.test(name))
    .map((name) => `-D${name}=OFF`);
}

async function attempt(workspace: BuildWorkspace, options: readonly string[]): Promise<Finished> {
  await rm(workspace.build, { recursive: true, force: true });
  await writeFiles(join(workspace.build, '.cmake/api/v1/query'), { 'codemodel-v2': '' });
  const usual = ['-Wno-dev', '-DCMAKE_POLICY_VERSION_MINIMUM=3.5', '-DBUILD_TESTING=OFF'];
  return workspace.run(
    ['cmake', '-S', workspace.top, '-B', workspace.build, ...usual, ...options, ...workspace.options],
    workspace.build,
  );
}

/**
 * Configures with the project's defaults. If that fails, it goes without the tests and examples, which often need what
 * a source archive lacks, without an optional package that is missing, and without Ninja, which refuses some builds
 * that make accepts.
 */
export async function configureCMake(workspace: BuildWorkspace): Promise<void> {
  let options = findSystemProgram('ninja') ? ['-GNinja'] : [];
  let result = await attempt(workspace, options);
  for (let count = 1; !result.ok && !result.timedOut && count < MOST_ATTEMPTS; count++) {
    const isRefused = /ninja: error/.test(result.output);
    const next = [...new Set([...options, ...extrasOff(workspace, result)])].filter(
      (each) => !isRefused || each !== '-GNinja',
    );
    if (next.join() === options.join()) break;
    options = next;
    result = await attempt(workspace, options);
  }
  succeeded(result);
}
