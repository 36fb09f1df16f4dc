import { existsSync, realpathSync } from 'node:fs';
import { access, constants, cp, mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { SUITE_MARK, type Suite } from '../emit/suite.js';
import { OUTPUT_MARK } from '../project/tree.js';
import { messageOf, UsageError } from '../system/errors.js';
import { freshFolder, isInside, readBytes, writeFiles } from '../system/files.js';

export const DEFAULT_OUT = 'holdfast-out';
const OWN_ENTRIES = ['suite.previous', 'suite.interrupted', 'suite.draft-*', 'summary.json'];

/** The path with its links resolved, as far as it exists. */
export function realPath(path: string): string {
  const whole = resolve(path);
  return existsSync(whole) ? realpathSync(whole) : join(realPath(dirname(whole)), whole.slice(dirname(whole).length));
}

/** Fails before any work is done if the results could not be saved. Creates nothing. */
export async function checkOutputFolder(out: string, library: string): Promise<void> {
  const next = 'Choose another folder with --out.';
  if (isInside(out, library)) throw new UsageError(`The output folder ${out} holds the library itself.`, next);
  let existing = join(out, 'suite');
  while (!existsSync(existing)) existing = dirname(existing);
  try {
    await readdir(existing);
    await access(existing, constants.W_OK);
  } catch (error) {
    throw new UsageError(`The output folder cannot be written: ${messageOf(error)}`, next);
  }
}

async function writeIgnoreFile(out: string): Promise<void> {
  const entries = await readdir(out);
  if (entries.includes('.gitignore')) return;
  // In a folder that holds other things, those stay visible to git.
  const isOwn = entries.every((entry) => entry === 'suite' || OWN_ENTRIES.includes(entry));
  const lines = isOwn
    ? [`${OUTPUT_MARK}. Only suite/ is meant to be committed.`, '/*', '!/suite/']
    : [OUTPUT_MARK, ...OWN_ENTRIES.map((entry) => `/${entry}`)];
  await writeFile(join(out, '.gitignore'), `${lines.join('\n')}\n`);
}

/**
 * Swaps the new suite in whole. The old one moves to suite.previous, and any file of it that Holdfast did not write
 * is carried over. After an interruption an existing suite stays in place, being the better one.
 */
export async function saveSuite(out: string, { files }: Suite, wasInterrupted: boolean): Promise<string> {
  await mkdir(out, { recursive: true });
  await writeIgnoreFile(out);
  const current = join(out, 'suite');
  const workspace = await freshFolder(out, 'suite.draft-');
  try {
    const draft = join(workspace, 'suite');
    await writeFiles(draft, files);
    const target = wasInterrupted && existsSync(current) ? join(out, 'suite.interrupted') : current;
    if (target !== current) await rm(target, { recursive: true, force: true });
    else if (existsSync(current)) {
      for (const entry of await readdir(current, { withFileTypes: true })) {
        const path = join(current, entry.name);
        const isGenerated =
          Object.hasOwn(files, entry.name) || (entry.isFile() && SUITE_MARK.test(readBytes(path).slice(0, 300)));
        if (!isGenerated) await cp(path, join(draft, entry.name), { recursive: true, verbatimSymlinks: true });
      }
      await rm(join(out, 'suite.previous'), { recursive: true, force: true });
      await rename(current, join(out, 'suite.previous'));
    }
    await rename(draft, target);
    return target;
  } finally {
    await rm(workspace, { recursive: true, force: true });
  }
}
