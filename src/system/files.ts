import { existsSync, readFileSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LIMITS } from '../program/limits.js';
import { tooLargeText } from './errors.js';

/** A file that ships with Holdfast, by its path from the package's root. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** Readers see the old content or the new, never a part. */
export async function writeAtomically(path: string, content: string | Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}.holdfast-draft`;
  try {
    await writeFile(draft, content);
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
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
