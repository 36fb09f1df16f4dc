// One job at a time writes to an output folder.
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withScratch } from '../system/cache.js';
import { DRAFT_SUFFIX, filesUnder, isInside, realPath, sync } from '../system/files.js';
import type { Progress } from '../system/progress.js';
import { lock, type Unlock } from '../system/kernel.js';

/** The draft of a suite, which a killed job leaves behind. */
const DRAFT_FOLDER = /^suite\.draft-\w{6}$/;

async function claim(out: string, progress: Pick<Progress, 'note'>): Promise<Unlock> {
  let made: string | undefined;
  const release = await lock(out, (tries) => {
    made = mkdirSync(out, { recursive: true }) ?? made;
    if (tries === 1) progress.note(`Waiting for another Holdfast job to finish with ${out}`);
  });
  for (let folder = out; made !== undefined && isInside(made, folder); folder = dirname(folder))
    await sync(dirname(folder));
  return () => {
    try {
      // A job that wrote nothing leaves no folder.
      for (let folder = out; made !== undefined && isInside(made, folder); folder = dirname(folder)) rmdirSync(folder);
    } catch {
      // It is not empty.
    }
    release();
  };
}

/** Where a suite waits while it is replaced, on a file system that cannot swap two folders. */
export const REPLACED = 'replaced';

function removeDrafts(out: string): void {
  for (const name of readdirSync(out).filter((each) => DRAFT_FOLDER.test(each)))
    if (existsSync(join(out, name, REPLACED)) && !existsSync(join(out, 'suite')))
      renameSync(join(out, name, REPLACED), join(out, 'suite'));
  const inFindings = filesUnder(join(out, 'findings')).map((name) => join('findings', name));
  for (const name of [...readdirSync(out), ...inFindings])
    if (DRAFT_FOLDER.test(name) || name.endsWith(DRAFT_SUFFIX))
      rmSync(join(out, name), { recursive: true, force: true });
}

/** Waits for any other job on that folder. */
export async function withLock<T>(out: string, progress: Pick<Progress, 'note'>, use: () => Promise<T>): Promise<T> {
  // If the folder cannot be made, the job goes on without the lock, and its own check of the folder names the cause.
  const release = await claim(out, progress).catch((error: unknown) => {
    if (error instanceof Error && 'syscall' in error) return undefined;
    throw error;
  });
  try {
    if (release) removeDrafts(out);
    return await use();
  } finally {
    release?.();
  }
}

/** Holds the output folder, and lends `use` a scratch folder. */
export function withOutput<T>(
  { out, progress }: { readonly out: string; readonly progress: Pick<Progress, 'note'> },
  use: (scratch: string) => Promise<T>,
): Promise<T> {
  return withLock(realPath(out), progress, () => withScratch(use));
}
