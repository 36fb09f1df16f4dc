// Checks, before a job starts, that it will be able to save its results in the output folder.
import { existsSync, lstatSync } from 'node:fs';
import { access, constants, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../system/errors.js';
import { isFolder, isInside, readBytes } from '../system/files.js';
import { loadFindings } from './findings.js';
import { ELSEWHERE, refuseForeign } from './folder.js';
import { IGNORE } from './ignore.js';
import { newerFormat } from './json.js';
import { type FileName, FILES, FOLDERS, type WritingCommand } from './records.js';
import { refuseNewerSuite } from './suite-files.js';
import { SUITE_RECORD } from './suite-record.js';
import { loadUnitRecord } from './unit-record.js';

/** Fails before any work is done if the job's results could not be saved. Creates nothing. */
export async function checkOutputFolder(
  out: string,
  library: string | undefined,
  writer: WritingCommand,
): Promise<void> {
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
  if (isFolder(out) && lstatSync(join(out, IGNORE), { throwIfNoEntry: false })?.isFile() === false)
    throw new UsageError(
      `${join(out, IGNORE)} is no plain file, so git could not be told to ignore the findings.`,
      ELSEWHERE,
    );
  loadUnitRecord(join(out, 'suite'));
  if (names.includes('findings.json')) loadFindings(out);
  let existing = join(out, 'suite');
  while (!existsSync(existing)) existing = dirname(existing);
  try {
    await readdir(existing);
    await access(existing, constants.W_OK);
  } catch (error) {
    throw new UsageError(`The output folder cannot be written: ${messageOf(error)}`, next);
  }
}
