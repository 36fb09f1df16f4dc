// `holdfast doctor`: checks the compiler, the sandbox, the sanitizers and the build tools.
import { join } from 'node:path';
import { withScratch } from '../system/cache.js';
import { firstError } from '../system/diagnostics.js';
import { HoldfastError, JobError } from '../system/errors.js';
import { writeFiles } from '../system/files.js';
import { BUILD_TOOLS, missingBuildTools } from '../system/install.js';
import { type Machine, openMachine } from '../system/machine.js';
import { runConfined } from '../system/sandbox.js';
import { findClangFormat, findToolchain } from '../system/toolchain.js';

export interface Diagnosis {
  readonly name: string;
  /** With a `warning` some libraries cannot be handled, and with a `failure` none can. */
  readonly state: 'ok' | 'warning' | 'failure';
  readonly detail: string;
  readonly remedy?: string;
}

const INSTALL = 'Run `holdfast doctor --install`.';
const OVERFLOW =
  '#include <stdlib.h>\nint main(int count, char **args) { char *volatile one = malloc(1); return one[count] && args; }\n';

async function diagnose(name: string, test: () => Promise<string>): Promise<Diagnosis> {
  try {
    return { name, state: 'ok', detail: await test() };
  } catch (error) {
    if (error instanceof HoldfastError) return { name, state: 'failure', detail: error.message, remedy: error.next };
    throw error;
  }
}

function trySanitizers({ sandbox, toolchain }: Machine): Promise<string> {
  return withScratch(async (folder) => {
    await writeFiles(folder, { 'trial.c': OVERFLOW });
    const command = [
      toolchain.clang,
      '-fsanitize=address,undefined',
      '-fprofile-instr-generate',
      '-fuse-ld=lld',
      '-no-pie',
      'trial.c',
      '-o',
      'trial',
    ];
    const built = await runConfined(sandbox, { command, cwd: folder, write: [folder] });
    if (!built.ok) throw new JobError(`a trial program does not build: ${firstError(built.output)}`, INSTALL);
    const { output } = await runConfined(
      sandbox,
      { command: [join(folder, 'trial')], read: [folder], env: { ASAN_OPTIONS: 'symbolize=0' } },
      60,
    );
    if (output.includes('heap-buffer-overflow')) return 'a trial overflow was built and caught in the sandbox';
    throw new JobError(
      `AddressSanitizer does not work here: ${firstError(output)}`,
      'Lift any `ulimit -v`, or try a newer clang.',
    );
  });
}

async function formatter(): Promise<Diagnosis> {
  const [name, path] = ['clang-format', findClangFormat(await findToolchain())];
  return path
    ? { name, state: 'ok', detail: path }
    : { name, state: 'warning', detail: "without it, tests are not formatted in a project's style", remedy: INSTALL };
}

export async function doctor(sandbox?: string): Promise<Diagnosis[]> {
  const open = (): Promise<Machine> => openMachine(1, sandbox);
  const compiler = await diagnose('clang', async () => {
    const { version, clang } = await findToolchain();
    return `${version} at ${clang}, with its LLVM tools, lld and libclang`;
  });
  // The sandbox is tried only with a compiler, since a part of it is compiled on first use.
  const basics = [
    compiler,
    ...(compiler.state === 'ok' ? [await diagnose('sandbox', async () => (await open()).sandbox.name)] : []),
  ];
  const trial = basics.every(({ state }) => state === 'ok')
    ? [await diagnose('sanitizers', async () => trySanitizers(await open())), await formatter()]
    : [];
  const missing = missingBuildTools();
  const tools: Diagnosis =
    missing.length === 0
      ? { name: 'build tools', state: 'ok', detail: Object.keys(BUILD_TOOLS).join(', ') }
      : { name: 'build tools', state: 'warning', detail: `some libraries need ${missing.join(', ')}`, remedy: INSTALL };
  return [...basics, ...trial, tools];
}
