import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { execa } from 'execa';

/** A command and all that it may see. It gets no network, no home folder and none of the caller's environment. */
export interface Confined {
  readonly command: readonly string[];
  /** Defaults to /tmp, which is private and starts empty. */
  readonly cwd?: string;
  readonly read?: readonly string[];
  readonly write?: readonly string[];
  /** Folders that it sees under other paths, in this order. */
  readonly mounts?: readonly { readonly from: string; readonly to: string; readonly isWritable?: boolean }[];
  /** Only for a package manager that fetches a clean project's dependencies. */
  readonly hasNetwork?: boolean;
  readonly env?: Readonly<Record<string, string>>;
  /** Address space in MiB. AddressSanitizer cannot start under such a limit, and has options of its own. */
  readonly memory?: number;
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

export async function runConfined(sandbox: Sandbox, job: Confined, seconds = 1800): Promise<Finished> {
  const { file, args } = sandbox.launch(job);
  // Detached, so that Ctrl-C reaches Holdfast alone. The sandbox still dies with its parent.
  const result = await execa(file, args, {
    reject: false,
    all: true,
    stdin: 'ignore',
    detached: true,
    timeout: seconds * 1000,
    killSignal: 'SIGKILL',
    maxBuffer: OUTPUT_LIMIT,
  });
  return {
    ok: !result.failed,
    timedOut: result.timedOut,
    exitCode: result.exitCode,
    stdout: result.stdout ?? '',
    output: result.all || (result.originalMessage ?? ''),
  };
}

export function start({ file, args }: Launch): ChildProcessWithoutNullStreams {
  return spawn(file, args, { detached: true });
}
