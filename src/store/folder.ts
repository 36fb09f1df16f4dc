// The way into an output folder: every job checks it here before it works, and saves its files through here.
import { existsSync, lstatSync } from 'node:fs';
import { access, constants, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../system/errors.js';
import { isFolder, isInside, readBytes, writeAtomically } from '../system/files.js';
import { hideFromGit } from './ignore.js';
import { asJson, newerFormat } from './json.js';
import { type FileName, FILES, FOLDERS, isForeignFile, type Writer } from './records.js';
import { refuseNewerSuite } from './suite-files.js';
import { SUITE_RECORD } from './suite-record.js';
import { loadUnitRecord } from './unit-record.js';

export const DEFAULT_OUT = 'holdfast-out';
const ELSEWHERE = 'Move it away, or choose another folder with --out.';

function refuseForeign(out: string, name: FileName): void {
  if (isForeignFile(out, name, FILES[name].mark))
    throw new UsageError(`${join(out, name)} is damaged or is not Holdfast's, and would be overwritten.`, ELSEWHERE);
}

/** Fails before any work is done if the job's results could not be saved. Creates nothing. */
export async function checkOutputFolder(out: string, library: string | undefined, writer: Writer): Promise<void> {
  const next = 'Choose another folder with --out.';
  if (library !== undefined && isInside(out, library))
    throw new UsageError(`The output folder ${out} holds the library itself.`, next);
  const names = (Object.keys(FILES) as FileName[]).filter((name) =>
    FILES[name].writers.some((each) => each === writer),
  );
  // What a later release stored is neither read nor overwritten.
  for (const path of [...names, `suite/${SUITE_RECORD}`].map((name) => join(out, name))) {
    const format = isFolder(path) ? 1 : Number(/^\W*"format"\s*:\s*(\d+)/.exec(readBytes(path))?.[1]);
    if (format > 1) throw newerFormat(path, `format ${format}`, 1);
  }
  refuseNewerSuite(join(out, 'suite'));
  for (const name of isFolder(out) ? names : []) refuseForeign(out, name);
  for (const [name, { writers }] of isFolder(out) ? Object.entries(FOLDERS) : [])
    if (
      writers.some((each) => each === writer) &&
      lstatSync(join(out, name), { throwIfNoEntry: false })?.isDirectory() === false
    )
      throw new UsageError(`${join(out, name)} is not a folder, and Holdfast needs that name for one.`, ELSEWHERE);
  loadUnitRecord(join(out, 'suite'));
  let existing = join(out, 'suite');
  while (!existsSync(existing)) existing = dirname(existing);
  try {
    await readdir(existing);
    await access(existing, constants.W_OK);
  } catch (error) {
    throw new UsageError(`The output folder cannot be written: ${messageOf(error)}`, next);
  }
}

/** Replaces one record, whole and synced, out of git's sight. */
export async function save(out: string, name: FileName, content: string): Promise<void> {
  refuseForeign(out, name);
  await hideFromGit(out, [name]);
  await writeAtomically(join(out, name), content);
}

export function saveSummary(
  out: string,
  summary: { readonly format: 1 } & ({ readonly sequences: unknown } | { readonly gym: string }),
): Promise<void> {
  return save(out, 'summary.json', asJson(summary));
}
