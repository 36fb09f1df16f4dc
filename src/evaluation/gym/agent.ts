// Runs the user's agent in a copy of a project, and finds what it changed. It is the user's own command, so it is not sandboxed.
import { existsSync, rmSync, statSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { listTree } from '../../build/tree.js';
import { asJson } from '../../store/json.js';
import { UsageError } from '../../system/errors.js';
import { readBytes } from '../../system/files.js';
import { sourcesIn } from './cases/project.js';
import { copyFolder, decoded, readSource, writeTexts, type FileTexts } from './source/files.js';

interface AgentRun {
  readonly command: string;
  readonly seconds: number;
  /** Goes into the file that HOLDFAST_TASK names. */
  readonly task: object;
  /** The clean project, and how the copy differs from it. */
  readonly root: string;
  readonly files: FileTexts;
}

export interface AgentChanges {
  /** An empty text is a file that is gone. */
  readonly changed: FileTexts;
  readonly added: FileTexts;
  readonly timedOut: boolean;
  readonly exitCode: number;
  readonly output: string;
}

const LARGEST_FILE = 4 << 20;
const KEPT_OUTPUT = 20_000;
/** The shell's exit codes for a command that is not there or cannot be run. */
const UNSTARTED = [126, 127];
const LONGEST_MS = 2 ** 31 - 1;

export async function runAgent({ command, seconds, task, root, files }: AgentRun): Promise<AgentChanges> {
  // The agent must not find the cases, the cache or a git history by looking upwards.
  const place = await mkdtemp(join(tmpdir(), 'holdfast-task-'));
  const [copy, log] = [join(place, 'project'), join(place, 'output')];
  let group: number | undefined;
  const stop = (): void => {
    try {
      if (group !== undefined) process.kill(-group, 'SIGKILL');
    } catch {
      // It has ended, with all that it started.
    }
    group = undefined;
  };
  const tidy = (): void => {
    stop();
    rmSync(place, { recursive: true, force: true, maxRetries: 3 });
  };
  process.setMaxListeners(0).once('exit', tidy);
  try {
    await writeTexts(await copyFolder(root, copy), files);
    await writeFile(join(place, 'task.json'), asJson({ format: 1, ...task }));
    const before = new Set(listTree(copy).files);
    const child = execa('sh', ['-c', 'exec sh -c "$0" >>"$1" 2>&1', command, log], {
      cwd: copy,
      env: {
        HOLDFAST_TASK: join(place, 'task.json'),
        PWD: copy,
        OLDPWD: undefined,
        HOLDFAST_QUEUE_PASSWORD: undefined,
      },
      ...{ stdio: 'ignore', reject: false, detached: true, killSignal: 'SIGKILL' },
      timeout: Math.min(LONGEST_MS, Math.ceil(seconds * 1000)),
    });
    group = child.pid;
    const { timedOut, exitCode = 0 } = await child;
    stop();
    const isFile = (file: string): boolean => existsSync(join(copy, file)) && statSync(join(copy, file)).isFile();
    const now = (file: string): [string, string] => [file, isFile(file) ? readSource(copy, file) : ''];
    const fresh = existsSync(`${copy}/`) ? sourcesIn(copy).files.filter((file) => !before.has(file)) : [];
    const work = {
      timedOut,
      exitCode,
      changed: new Map(
        [...before].map(now).filter(([file, text]) => text !== (files.get(file) ?? readSource(root, file))),
      ),
      added: new Map(fresh.filter((file) => statSync(join(copy, file)).size <= LARGEST_FILE).map(now)),
      output: decoded(readBytes(log).slice(-KEPT_OUTPUT)),
    };
    if (UNSTARTED.includes(exitCode) && work.changed.size + work.added.size === 0 && work.output.startsWith('sh: '))
      throw new UsageError(
        `--agent does not start: ${work.output.trim().split('\n')[0]}`,
        'It runs in a copy of the project, so give its program by an absolute path.',
      );
    return work;
  } finally {
    process.off('exit', tidy);
    tidy();
  }
}
