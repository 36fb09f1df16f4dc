// Learns which files a build uses, from the log of runtime/sandbox/watch.c.
import { existsSync, realpathSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withScratch } from './cache.js';
import { JobError } from './errors.js';
import type { Machine } from './machine.js';
import { runConfined, type Sandbox } from './sandbox.js';

/** Paths as jobs spelled them. Some do not exist, and some hold `..` or lead through links. */
export interface Uses {
  /** Their content was read. */
  readonly read: readonly string[];
  /** They were only asked about, as make asks for a prerequisite's time. */
  readonly seen: readonly string[];
}

/**
 * Gives the paths under `folder`, and from it, that sandboxed jobs use while `work` runs them on the machine that it is
 * given. `folder` is as those jobs see it. What comes from the cache runs no job, and so is not noticed.
 */
export function usesOf(machine: Machine, folder: string, work: (watched: Machine) => Promise<unknown>): Promise<Uses> {
  return withScratch(async (scratch) => {
    const log = join(scratch, 'uses');
    await writeFile(log, '');
    const folders = [...new Set([folder, existsSync(folder) ? realpathSync(folder) : folder])].map(
      (each) => `${each}/`,
    );
    const sandbox: Sandbox = {
      name: machine.sandbox.name,
      launch: (job) => machine.sandbox.launch({ ...job, write: [...(job.write ?? []), log], watch: { folders, log } }),
    };
    // Tries the watching first. Otherwise a machine that cannot watch would look like a build that reads nothing.
    const trial = await runConfined(sandbox, { command: ['sh', '-c', 'test -e "$0"', join(folder, 'trial')] });
    if (!(await readFile(log, 'utf8')).includes('/trial\0'))
      throw new JobError(
        `This machine does not let Holdfast see which files the build reads: ${trial.output.trim()}`,
        '--queue needs Linux 5.5 or later with seccomp, on x86-64 or AArch64.',
      );
    await writeFile(log, '');
    await work({ ...machine, sandbox });
    const records = [...new Set((await readFile(log, 'utf8')).split('\0'))].sort();
    const marked = (letter: string): string[] =>
      records.flatMap((record) =>
        folders.flatMap((each) => (record.startsWith(letter + each) ? record.slice(1 + each.length) : [])),
      );
    return { read: marked('R'), seen: marked('S') };
  });
}

/** The uses inside a subfolder, by their paths from it. */
export function usesUnder(folder: string, { read, seen }: Uses): Uses {
  const within = (paths: readonly string[]): string[] =>
    paths.flatMap((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : []));
  return { read: within(read), seen: within(seen) };
}
