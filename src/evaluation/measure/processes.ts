// Starts Holdfast's command as a user would, and a real Redis on loopback. The tests of --queue use these too.
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { packageFile } from '../../system/files.js';

interface ProcessEnd {
  readonly exitCode?: number;
  readonly isTerminated: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

export interface WatchedProcess {
  readonly pid: number | undefined;
  readonly ended: Promise<ProcessEnd>;
  /** Both streams, so far. */
  output(): string;
  /** Waits until the output matches or the condition holds. Throws if the process ends first. */
  until(condition: RegExp | (() => boolean | Promise<boolean>)): Promise<void>;
  stop(signal?: NodeJS.Signals): Promise<ProcessEnd>;
}

export interface ProcessOptions {
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  /** The one core on which it may run. */
  readonly core?: number;
  /** Flags for Node. */
  readonly node?: readonly string[];
}

const POLL_MS = 25;
const LARGEST_OUTPUT = 1 << 28;

function startProcess(command: readonly string[], { cwd, env, core }: ProcessOptions = {}): WatchedProcess {
  const [file = '', ...args] = core === undefined ? command : ['taskset', '-c', String(core), ...command];
  const child = execa(file, args, { reject: false, all: true, maxBuffer: LARGEST_OUTPUT, cwd, env });
  let [output, hasEnded] = ['', false];
  child.all.on('data', (text: Buffer) => (output += text.toString()));
  const ended = child.finally(() => (hasEnded = true));
  return {
    pid: child.pid,
    ended,
    output: () => output,
    async until(condition) {
      const holds = typeof condition === 'function' ? condition : () => condition.test(output);
      for (; !(await holds()); await setTimeout(POLL_MS))
        if (hasEnded && !(await holds())) throw new Error(`${file} ended before ${String(condition)}:\n${output}`);
    },
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
}

export const startHoldfast = (args: readonly string[], options: ProcessOptions = {}): WatchedProcess =>
  startProcess([process.execPath, ...(options.node ?? []), packageFile('dist/cli/main.js'), ...args], options);

/** What a command printed for --json. Exit code 1 means findings or failed tests, which is a result too. */
export async function jsonFrom<T>(command: WatchedProcess): Promise<T> {
  const { exitCode = 2, stdout, stderr } = await command.ended;
  if (exitCode > 1 || stdout === '') throw new Error(stderr.split('\n').slice(-12).join('\n'));
  return JSON.parse(stdout) as T;
}

export const holdfast = <T>(...args: readonly string[]): Promise<T> => jsonFrom(startHoldfast([...args, '--json']));

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** With its append-only file in `folder`. Started again with the same folder and port, it has what it had. */
export async function startRedis(
  folder: string,
  port: number,
  ...settings: readonly string[]
): Promise<WatchedProcess> {
  mkdirSync(folder, { recursive: true });
  const usual = ['--port', String(port), '--bind', '127.0.0.1', '--dir', folder, '--appendonly', 'yes', '--save', ''];
  const server = startProcess(['redis-server', ...usual, ...settings]);
  await server.until(/Ready to accept/i);
  return server;
}

export async function startWorker(url: string, cache: string, options: ProcessOptions = {}): Promise<WatchedProcess> {
  const env = { HOLDFAST_CACHE: cache, ...options.env };
  const worker = startHoldfast(['worker', '--queue', url, '--jobs', '1'], { ...options, env });
  await worker.until(/^Worker .* at /m);
  return worker;
}
