// Finds the toolchain and a sandbox that works.
import { dirname } from 'node:path';
import { bubblewrap } from './bubblewrap.js';
import { JobError, UsageError } from './errors.js';
import { isInside } from './files.js';
import { landlock, unconfined } from './landlock.js';
import { runConfined, type Sandbox } from './sandbox.js';
import { findToolchain, type Toolchain } from './toolchain.js';
import { buildWarden } from './warden.js';

/** What every job needs of the computer that it runs on. */
export interface Machine {
  readonly toolchain: Toolchain;
  readonly sandbox: Sandbox;
  readonly jobs: number;
}

type Opener = (warden: string, tools: readonly string[]) => Sandbox | Promise<Sandbox>;

/** What each value of --sandbox tries, in order. */
const CHOICES = new Map<string, readonly Opener[]>([
  ['auto', [bubblewrap, landlock]],
  ['bubblewrap', [bubblewrap]],
  ['landlock', [landlock]],
  ['none', [unconfined]],
]);

const REMEDIES: Readonly<Record<string, string>> = {
  bubblewrap:
    'bubblewrap comes with `holdfast doctor --install`, and needs user namespaces. In Docker, add `--security-opt seccomp=unconfined ' +
    '--security-opt apparmor=unconfined --security-opt systempaths=unconfined`. On Ubuntu 24.04 and later, allow them for bwrap in ' +
    'AppArmor, or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.',
  landlock: "Landlock needs Linux 5.19 or later, with `landlock` in the kernel's `lsm=` list.",
};
const LAST_RESORT =
  'On a machine that you can throw away, `--sandbox none` runs the library and generated code with your own rights.';

/** The first that can start an empty job. */
async function openSandbox(toolchain: Toolchain, openers: readonly Opener[]): Promise<Sandbox> {
  const { bin, clang, libclang, resourceDir } = toolchain;
  const tools = isInside('/usr', dirname(bin)) ? [] : [bin, dirname(libclang), resourceDir];
  const warden = await buildWarden(clang);
  const failures = new Map<string, string>();
  for (const open of openers) {
    const sandbox = await open(warden, tools);
    const { ok, output } = await runConfined(sandbox, { command: ['true'] }, 30);
    if (ok) return sandbox;
    failures.set(sandbox.name, output.includes('spawn bwrap ENOENT') ? 'it is not installed' : output.trim());
  }
  throw new JobError(
    ['The sandbox cannot start.', ...[...failures].map(([name, cause]) => `  ${name}: ${cause}`)].join('\n'),
    [
      ...[...failures.keys()].flatMap((name) => REMEDIES[name] ?? []),
      ...(openers.length > 1 ? [LAST_RESORT] : []),
    ].join('\n'),
  );
}

/** Only a flag or the environment chooses the sandbox, never a file of the project that is to be confined. */
export async function openMachine(jobs: number, choice = process.env.HOLDFAST_SANDBOX || 'auto'): Promise<Machine> {
  const openers = CHOICES.get(choice);
  if (!openers)
    throw new UsageError(
      `There is no sandbox "${choice}".`,
      `--sandbox and HOLDFAST_SANDBOX take one of ${[...CHOICES.keys()].join(', ')}.`,
    );
  const toolchain = await findToolchain();
  return { toolchain, sandbox: await openSandbox(toolchain, openers), jobs };
}
