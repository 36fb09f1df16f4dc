// The folder where builds and answers are kept between jobs, and scratch folders inside it.
import { chmodSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { mkdir, readFile, rm, utimes } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { JobError, messageOf } from './errors.js';
import { freshFolder, writeAtomically } from './files.js';
import { lock, type Unlock } from './kernel.js';

/** The name of a marker file. It says that something was added since the cache's size was last measured. */
export const GROWN = 'grown';

/** Everything in the cache lies in one of these folders. */
const PARTS = ['answers', 'builds', 'frameworks', 'gym', 'maven', 'scratch', 'snapshots', 'warden'];
export const SCRATCH_PREFIX = 'job-';
const [PRIVATE, OTHERS] = [0o700, 0o077];

export function cacheFolder(): string {
  const { HOLDFAST_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(HOLDFAST_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'holdfast'));
}

/** Closes each part to other users. An existing cache folder keeps its own mode, since it may hold other things. */
function makePrivateCache(): void {
  for (const folder of PARTS.map((part) => join(cacheFolder(), part))) {
    mkdirSync(folder, { recursive: true, mode: PRIVATE });
    if (statSync(folder).mode & OTHERS) chmodSync(folder, PRIVATE);
  }
}

function writing(write: () => void): void {
  try {
    write();
  } catch (error) {
    unwritable(error);
  }
}

/**
 * Fills `folder` once and remembers what `make` returned. Builds hold absolute paths, so they are made
 * in place under a lock, and one that was cut short is made again from nothing.
 */
export async function cached<T>(folder: string, make: () => Promise<T>): Promise<T> {
  const record = `${folder}.json`;
  const isMade = (): boolean => existsSync(record) && existsSync(folder);
  if (!isMade()) {
    const release = await lock(`${folder}.lock`, () =>
      writing(() => {
        makePrivateCache();
        mkdirSync(join(folder, '..'), { recursive: true });
        writeFileSync(`${folder}.lock`, '');
      }),
    );
    try {
      if (!isMade()) {
        for (const path of [record, folder]) await rm(path, { recursive: true, force: true });
        await mkdir(folder);
        writing(() => writeFileSync(join(cacheFolder(), GROWN), ''));
        await writeAtomically(record, JSON.stringify(await make()));
      }
    } finally {
      release();
    }
  }
  // The record's time tells which entry has gone unused for longest.
  await utimes(record, new Date(), new Date()).catch(() => {});
  try {
    return JSON.parse(await readFile(record, 'utf8')) as T;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    await rm(record);
    return cached(folder, make);
  }
}

/** Nothing is removed from the cache while anybody holds it. */
export function holdCache(): Promise<Unlock> {
  return lock(cacheFolder(), () => writing(makePrivateCache), true);
}

/** Lends `use` an empty folder, and removes it afterwards, also when the process is ended. */
export async function withScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const release = await holdCache();
  let folder: string | undefined;
  const remove = (): void => {
    try {
      if (folder !== undefined) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    } catch {
      // A child that is being ended may still write there. A later job removes what is left.
    }
  };
  process.once('exit', remove);
  try {
    folder = await freshFolder(join(cacheFolder(), 'scratch'), SCRATCH_PREFIX).catch(unwritable);
    return await use(folder);
  } finally {
    process.off('exit', remove);
    remove();
    release();
  }
}

function unwritable(error: unknown): never {
  throw new JobError(
    `The cache cannot be written: ${messageOf(error)}`,
    'Free some room with `holdfast cache --clear`, or set HOLDFAST_CACHE to a folder of your own.',
  );
}
