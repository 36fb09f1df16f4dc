// Keeps the cache under its cap, and clears it.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { cacheFolder, GROWN, holdCache, SCRATCH_PREFIX } from './cache.js';
import { JobError, UsageError } from './errors.js';
import { runOnHost } from './host-tool.js';
import { tryLock } from './kernel.js';

/** The parts that count against the cap, since this machine can make them again. A model's answers cost money, and Maven's files need the network. */
const CAPPED = ['builds', 'frameworks', 'gym', 'snapshots'];
const [SCRATCH, ANSWERS] = ['scratch', 'answers'];
const CLEARED = [...CAPPED, SCRATCH, 'warden'];
const USUAL_CAP = '5G';

export interface CacheState {
  readonly format: 1;
  readonly folder: string;
  /** In bytes: what counts against the cap, the cap, and a model's answers. */
  readonly size: number;
  readonly cap: number;
  readonly answers: number;
}

function cacheCap(): number {
  const typed = process.env.HOLDFAST_CACHE_SIZE || USUAL_CAP;
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?) ?([KMGT])(?:i?B)?$/i.exec(typed.trim()) ?? [];
  if (count === undefined)
    throw new UsageError(`HOLDFAST_CACHE_SIZE is ${typed}, which is no size.`, 'Give one such as 500M or 20G.');
  return Number(count) * 1024 ** (1 + 'KMGT'.indexOf(unit.toUpperCase()));
}

/** HOLDFAST_CACHE may name a folder where the user has a `scratch` or a `builds` of their own. */
function isOwnEntry(part: string, folder: string): boolean {
  if (part === SCRATCH) return basename(folder).startsWith(SCRATCH_PREFIX);
  return part === ANSWERS || existsSync(`${folder}.lock`) || existsSync(`${folder}.json`);
}

const foldersIn = (part: string, parent = join(cacheFolder(), part)): string[] =>
  (existsSync(parent) ? readdirSync(parent, { withFileTypes: true }) : [])
    .flatMap((entry) => (entry.isDirectory() ? join(parent, entry.name) : []))
    .filter((folder) => isOwnEntry(part, folder));

/** An entry's folder, with the record and the lock that `cached` keeps beside it. */
const pathsOf = (entry: string): string[] => [`${entry}.json`, entry, `${entry}.lock`];

/** The bytes of disk that each folder takes. */
async function sizesOf(folders: readonly string[]): Promise<Map<string, number>> {
  const { stdout } = await runOnHost('du', ['-s', '-B1', '-0', '--files0-from=-'], {
    input: folders.join('\0'),
  });
  return new Map([...stdout.matchAll(/(\d+)\t([^\0]*)\0/g)].map(([, size, path = '']) => [path, Number(size)]));
}

const sum = (sizes: ReadonlyMap<string, number>): number => [...sizes.values()].reduce((all, each) => all + each, 0);
const capped = (): Promise<Map<string, number>> => sizesOf(CAPPED.flatMap((name) => foldersIn(name)));

async function remove(...paths: readonly string[]): Promise<void> {
  for (const path of paths) await rm(path, { recursive: true, force: true });
}

/** Removes what killed jobs left, and then the entries that have gone unused for longest. */
async function trim(cap: number): Promise<void> {
  await remove(...foldersIn(SCRATCH));
  if (!existsSync(join(cacheFolder(), GROWN))) return;
  const sizes = await capped();
  const usedAt = (folder: string): number => statSync(`${folder}.json`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  let excess = sum(sizes) - cap;
  for (const [folder, size] of [...sizes].sort(([a], [b]) => usedAt(a) - usedAt(b))) {
    if (excess <= 0) break;
    await remove(...pathsOf(folder));
    excess -= size;
  }
  await remove(join(cacheFolder(), GROWN));
}

/** Runs a whole job. The last of those that share the cache trims it as it ends. */
export async function withCache<T>(job: () => Promise<T>): Promise<T> {
  const [cap, release] = [cacheCap(), await holdCache()];
  try {
    return await job();
  } finally {
    release();
    const alone = await tryLock(cacheFolder()).catch(() => undefined);
    // What cannot be removed must not cost the job its result.
    if (alone) await trim(cap).then(alone, alone);
  }
}

export async function cacheState(): Promise<CacheState> {
  const [size, answers] = [sum(await capped()), sum(await sizesOf(foldersIn(ANSWERS)))];
  return { format: 1, folder: cacheFolder(), size, cap: cacheCap(), answers };
}

/** Removes only Holdfast's own folders, since HOLDFAST_CACHE may name one that holds more. */
export async function clearCache(withAnswers: boolean): Promise<void> {
  if (!existsSync(cacheFolder())) return;
  const release = await tryLock(cacheFolder());
  if (!release) throw new JobError('Another Holdfast job is using the cache.', 'Clear it once that has ended.');
  const entries = [...CLEARED, ...(withAnswers ? [ANSWERS] : [])].flatMap((part) => foldersIn(part));
  await remove(...entries.flatMap(pathsOf), join(cacheFolder(), 'maven')).finally(release);
}
