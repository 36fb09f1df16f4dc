// Two calls of Linux that Node lacks.
import { closeSync, fstatSync, openSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { throwIfCancelled } from './cancel.js';

/** Each gives errno, or 0 on success. */
interface Calls {
  flock(descriptor: number, operation: number): number;
  exchange(one: string, other: string): number;
}

const [SHARED, EXCLUSIVE, AT_ONCE, WOULD_BLOCK] = [1, 2, 4, 11];
const [CURRENT_FOLDER, EXCHANGE] = [-100, 2];
const RETRY_MS = 50;

let loaded: Promise<Calls> | undefined;

async function load(): Promise<Calls> {
  const { default: koffi } = await import('koffi');
  const libc = koffi.load('libc.so.6');
  const flock = libc.func('int flock(int, int)');
  const rename = libc.func('int renameat2(int, const char *, int, const char *, unsigned int)');
  return {
    flock: (descriptor, operation) => (flock(descriptor, operation) === 0 ? 0 : koffi.errno()),
    exchange: (one, other) => (rename(CURRENT_FOLDER, one, CURRENT_FOLDER, other, EXCHANGE) === 0 ? 0 : koffi.errno()),
  };
}

export type Unlock = () => void;

/**
 * Locks a file or folder, or gives undefined if another holds it. The kernel lets go when the process dies, so no lock
 * is ever stale. On a file system with no locks, nobody is kept out.
 */
export async function tryLock(path: string, isShared = false): Promise<Unlock | undefined> {
  const calls = await (loaded ??= load());
  const descriptor = openSync(path, 'r');
  const isBusy = calls.flock(descriptor, (isShared ? SHARED : EXCLUSIVE) | AT_ONCE) === WOULD_BLOCK;
  // Its last holder may have removed it.
  if (!isBusy && statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(descriptor).ino)
    return () => closeSync(descriptor);
  closeSync(descriptor);
  return undefined;
}

/** Waits for the lock. `prepare` makes the path before each try, and is told how many tries have failed. */
export async function lock(path: string, prepare: (tries: number) => void, isShared = false): Promise<Unlock> {
  for (let tries = 0; ; tries++) {
    prepare(tries);
    const release = await tryLock(path, isShared);
    if (release) return release;
    await setTimeout(RETRY_MS);
    throwIfCancelled();
  }
}

/** Swaps two folders in one step. False if the file system cannot. */
export async function exchange(one: string, other: string): Promise<boolean> {
  return (await (loaded ??= load())).exchange(one, other) === 0;
}
