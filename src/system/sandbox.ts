// What a sandbox is given, and how a job is run in one.
import { type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { statfsSync } from 'node:fs';
import { cancellation, throwIfCancelled } from './cancel.js';
import { fullDisk, messageOf } from './errors.js';

/** These hold for all of a job's processes together, and a job that goes past them is ended. Sizes are in MiB. */
export interface Limits {
  readonly processes: number;
  readonly memory: number;
  readonly disk: number;
}

/** For the harness and for test programs. */
export const FOR_TESTS: Limits = { processes: 256, memory: 3072, disk: 1024 };

/** A command and all that it may see. It gets no network, no home folder and none of the caller's environment. */
export interface Confined {
  readonly command: readonly string[];
  /** Defaults to the job's temporary folder, which is private and starts empty. */
  readonly cwd?: string;
  readonly read?: readonly string[];
  readonly write?: readonly string[];
  /** Folders that it sees under other paths, in this order. */
  readonly mounts?: readonly { readonly from: string; readonly to: string; readonly isWritable?: boolean }[];
  /** Symbolic links that it must find, where the sandbox would hide them. They give no access. */
  readonly links?: readonly { readonly path: string; readonly target: string }[];
  /** Its uses of paths in these folders are added to the file `log`. */
  readonly watch?: { readonly folders: readonly string[]; readonly log: string };
  /** Only for a package manager that fetches a clean project's dependencies. */
  readonly hasNetwork?: boolean;
  readonly env?: Readonly<Record<string, string>>;
  /** Address space in MiB. AddressSanitizer cannot start under such a limit, and has options of its own. */
  readonly memory?: number;
  /** By default, the wide limits for a build. */
  readonly limits?: Limits;
}

/** Plain data, so that a worker can be handed one. */
export interface Launch {
  readonly file: string;
  readonly args: readonly string[];
}

export interface Sandbox {
  readonly name: string;
  launch(job: Confined): Launch;
}

export interface Finished {
  readonly ok: boolean;
  readonly timedOut: boolean;
  readonly exitCode: number | undefined;
  readonly stdout: string;
  /** Standard output and standard error, interleaved. */
  readonly output: string;
}

const OUTPUT_LIMIT = 64 << 20;
const LONGEST_TIMER = 2 ** 31 - 1;

function textOf(chunks: readonly Buffer[]): string {
  const text = Buffer.concat(chunks).toString();
  return text.slice(0, text.length - (text.endsWith('\r\n') ? 2 : Number(text.endsWith('\n'))));
}

/** Detached, so that Ctrl-C reaches Holdfast alone. The sandbox still dies with its parent, and its environment holds no secret. */
const spawnOptions = (): SpawnOptionsWithoutStdio => ({ detached: true, env: { PATH: process.env.PATH } });

/** A job that fails for want of room must not be taken for a test that fails, or a library that does not build. */
function checkRoom({ write = [] }: Confined, output: string): void {
  for (const folder of write) {
    const { bavail, bsize, blocks } = statfsSync(folder);
    // A tool that runs out of room removes what it had written.
    const least = /No space left on device|Disk quota exceeded|Bus error/.test(output) ? 256 << 20 : 1 << 20;
    if (blocks > 0 && bavail * bsize < least) throw fullDisk(folder);
  }
}

export async function runConfined(sandbox: Sandbox, job: Confined, seconds = 1800): Promise<Finished> {
  throwIfCancelled();
  const { file, args } = sandbox.launch(job);
  const child = spawn(file, args, { ...spawnOptions(), stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, output] = [[] as Buffer[], [] as Buffer[]];
  const state = { size: 0, timedOut: false };
  const keep = (chunk: Buffer): void => {
    state.size += chunk.length;
    if (state.size > OUTPUT_LIMIT) return void child.kill();
    output.push(chunk);
  };
  child.stderr.on('data', keep);
  child.stdout.on('data', (chunk: Buffer) => {
    keep(chunk);
    if (state.size <= OUTPUT_LIMIT) stdout.push(chunk);
  });
  const timer = setTimeout(() => (state.timedOut = child.kill()), Math.min(seconds * 1000, LONGEST_TIMER));
  const [signal, stop] = [cancellation(), (): void => void child.kill()];
  signal?.addEventListener('abort', stop);
  const [exitCode] = (await once(child, 'close').catch((error: unknown) => {
    keep(Buffer.from(messageOf(error)));
    return [];
  })) as [(number | null)?];
  clearTimeout(timer);
  signal?.removeEventListener('abort', stop);
  throwIfCancelled();
  if (state.size > OUTPUT_LIMIT)
    output.push(Buffer.from(`\nsandbox: it went past its limit of ${OUTPUT_LIMIT >> 20} MiB of output`));
  if (exitCode !== 0) checkRoom(job, textOf(output));
  return {
    ok: exitCode === 0 && state.size <= OUTPUT_LIMIT,
    timedOut: state.timedOut,
    exitCode: exitCode ?? undefined,
    stdout: textOf(stdout),
    output: textOf(output),
  };
}

export function start({ file, args }: Launch): ChildProcessWithoutNullStreams {
  return spawn(file, args, spawnOptions());
}
