// One job at a time writes to an output folder.
import { mkdirSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withScratch } from '../system/cache.js';
import { isInside } from '../system/files.js';
import { lock, type Release } from '../system/kernel.js';
import { realPath } from './output.js';
import type { Progress } from './progress.js';

/** What a killed job leaves behind. */
const DRAFT = /^suite\.draft-\w{6}$|\.\d+\.holdfast-draft$/;

async function claim(out: string, progress: Progress): Promise<Release> {
  let made: string | undefined;
  const release = await lock(out, (tries) => {
    made = mkdirSync(out, { recursive: true }) ?? made;
    if (tries === 1) progress.note(`Waiting for another Holdfast job to finish with ${out}`);
  });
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

function removeDrafts(out: string): void {
  for (const name of readdirSync(out)) if (DRAFT.test(name)) rmSync(join(out, name), { recursive: true, force: true });
}

/** Waits for any other job on that folder, and lends `use` a scratch folder. */
export async function withOutput<T>(
  { out: given, progress }: { readonly out: string; readonly progress: Progress },
  use: (scratch: string) => Promise<T>,
): Promise<T> {
  const out = realPath(given);
  // The job itself says what is wrong with a folder that cannot be made.
  const release = await claim(out, progress).catch((error: unknown) => {
    if (error instanceof Error && 'syscall' in error) return undefined;
    throw error;
  });
  try {
    if (release) removeDrafts(out);
    return await withScratch(use);
  } finally {
    release?.();
  }
}
