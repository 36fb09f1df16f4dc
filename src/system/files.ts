import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LIMITS } from '../program/limits.js';
import { tooLargeText } from './errors.js';

/** A file that ships with Holdfast, by its path from the package's root. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** The path with its links resolved, as far as it exists. */
export function realPath(path: string): string {
  const whole = resolve(path);
  return existsSync(whole) ? realpathSync(whole) : join(realPath(dirname(whole)), whole.slice(dirname(whole).length));
}

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** The paths, from `folder`, of all that lies under it and is no folder. Links are not followed. */
export function filesUnder(folder: string): string[] {
  return (isFolder(folder) ? readdirSync(folder, { withFileTypes: true }) : []).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(join(folder, entry.name)).map((file) => join(entry.name, file)) : entry.name,
  );
}

/** Waits until a file's content, or a folder's list of names, is on the disk. */
export async function sync(path: string): Promise<void> {
  const handle = await open(path, 'r');
  try {
    await handle.sync();
  } catch (error) {
    // Some network and shared file systems cannot sync a folder.
    if (!(error instanceof Error && 'code' in error && error.code === 'EINVAL')) throw error;
  } finally {
    await handle.close();
  }
}

/** Syncs a folder with all that it holds. */
export async function syncTree(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true }))
    if (!entry.isSymbolicLink()) await (entry.isDirectory() ? syncTree : sync)(join(folder, entry.name));
  await sync(folder);
}

/** Makes a folder and any above it, so that they outlast a power cut. */
export async function makeFolder(folder: string): Promise<void> {
  const first = await mkdir(folder, { recursive: true });
  for (let made = folder; first !== undefined && isInside(first, made); made = dirname(made)) await sync(dirname(made));
}

/** Gives a finished folder its place, so that it is there whole or not at all, also after a power cut. */
export async function moveIntoPlace(draft: string, place: string): Promise<void> {
  await syncTree(draft);
  await makeFolder(dirname(place));
  await rename(draft, place);
  await sync(dirname(place));
}

/** Ends the name of a file that is being written. */
export const DRAFT_SUFFIX = '.holdfast-draft';
let drafts = 0;

/** Readers see the old content or the new, never a part, and the new is on the disk when this ends. The mode is kept. */
export async function writeAtomically(path: string, content: string | Buffer): Promise<void> {
  await makeFolder(dirname(path));
  const draft = `${path}.${process.pid}-${drafts++}${DRAFT_SUFFIX}`;
  try {
    await writeFile(draft, content, { flush: true, mode: statSync(path, { throwIfNoEntry: false })?.mode });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  await sync(dirname(path));
}

export async function writeFiles(folder: string, files: Readonly<Record<string, string>>): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    if (name.includes('/')) await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
}

export async function freshFolder(parent: string, prefix: string): Promise<string> {
  await mkdir(parent, { recursive: true });
  return mkdtemp(join(parent, prefix));
}

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith('../') && !isAbsolute(route);
}

/** Empty if the file is missing. */
export const readText = (path: string): string => Buffer.from(readBytes(path), 'latin1').toString('utf8');

/** One character per byte, so that offsets agree with the compiler's. Empty if the file is missing. */
export function readBytes(path: string): string {
  if (!existsSync(path)) return '';
  const { size } = statSync(path);
  if (size > LIMITS.textBytes) throw tooLargeText(path, size);
  return readFileSync(path, 'latin1');
}

/** Text as `readBytes` would give it once it is written. */
export const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
