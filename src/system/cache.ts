import { existsSync, rmSync } from 'node:fs';
import { mkdir, readFile, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { lock } from 'proper-lockfile';
import { JobError, messageOf } from './errors.js';
import { freshFolder, writeAtomically } from './files.js';

export function cacheFolder(): string {
  const { HOLDFAST_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(HOLDFAST_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'holdfast'));
}

/**
 * Fills `folder` once and remembers what `make` returned. Builds hold absolute paths, so they are made
 * in place under a lock, and one that was cut short is made again from nothing.
 */
export async function cached<T>(folder: string, make: () => Promise<T>): Promise<T> {
  const record = `${folder}.json`;
  const isMade = (): boolean => existsSync(record) && existsSync(folder);
  if (!isMade()) {
    await mkdir(folder, { recursive: true }).catch(unwritable);
    const release = await lock(folder, {
      stale: 30_000,
      retries: { forever: true, minTimeout: 200, maxTimeout: 1000 },
    });
    try {
      if (!isMade()) {
        await rm(folder, { recursive: true, force: true });
        await mkdir(folder);
        await writeAtomically(record, JSON.stringify(await make()));
      }
    } finally {
      await release();
    }
  }
  try {
    return JSON.parse(await readFile(record, 'utf8')) as T;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    await rm(record);
    return cached(folder, make);
  }
}

/** Lends `use` an empty folder, and removes it afterwards, also when the process is ended. */
export async function withScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await freshFolder(join(cacheFolder(), 'scratch'), 'job-').catch(unwritable);
  const remove = (): void => {
    try {
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    } catch {
      // A child that is being ended may still write there. The cache is safe to delete.
    }
  };
  process.once('exit', remove);
  try {
    return await use(folder);
  } finally {
    process.off('exit', remove);
    remove();
  }
}

function unwritable(error: unknown): never {
  throw new JobError(
    `The cache cannot be written: ${messageOf(error)}`,
    'Set HOLDFAST_CACHE to a folder that you can write.',
  );
}
