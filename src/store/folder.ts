// Saves the single files of an output folder.
import { join } from 'node:path';
import { UsageError } from '../system/errors.js';
import { writeAtomically } from '../system/files.js';
import { hideFromGit, isHidden } from './ignore.js';
import { asJson } from './json.js';
import { type FileName, FILES, isForeignFile } from './records.js';

export const DEFAULT_OUT = 'holdfast-out';
export const ELSEWHERE = 'Move it away, or choose another folder with --out.';

export function refuseForeign(out: string, name: FileName): void {
  if (isForeignFile(out, name, FILES[name].mark))
    throw new UsageError(`${join(out, name)} is damaged or is not Holdfast's, and would be overwritten.`, ELSEWHERE);
}

/** Replaces one record, whole and synced, out of git's sight. */
export async function save(out: string, name: FileName, content: string): Promise<void> {
  refuseForeign(out, name);
  // Scanning the folder is too slow for each checkpoint of a search. Every job ends with its summary, so it is done then.
  if (name === 'summary.json' || !isHidden(out, name)) await hideFromGit(out, [name]);
  await writeAtomically(join(out, name), content);
}

export function saveSummary(
  out: string,
  summary: { readonly format: 1 } & ({ readonly sequences: unknown } | { readonly gym: string }),
): Promise<void> {
  return save(out, 'summary.json', asJson(summary));
}
