// findings.json, the one record of every open finding, and the files in findings/ that show them.
import { existsSync, lstatSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { makeFolder, writeAtomically } from '../system/files.js';
import { lineForFile, lineForText, nameInLine } from './checksums.js';
import { type FindingsRecord, recordSchema, type StoredFinding, textBeside } from './finding-record.js';
import { migrateFindings } from './findings-migration.js';
import { save } from './folder.js';
import { hideFromGit } from './ignore.js';
import { readStored } from './json.js';

const FILE = 'findings.json';

/** Gives an empty record for a folder in which nothing was ever found. */
export function loadFindings(out: string): FindingsRecord {
  const path = join(out, FILE);
  const remedy = 'Restore it, or delete it: the findings are then read from their files in findings/.';
  return existsSync(path) ? readStored(path, recordSchema, remedy) : migrateFindings(out);
}

const lineAt = (out: string, name: string): string | undefined =>
  lstatSync(join(out, name), { throwIfNoEntry: false })?.isFile() ? lineForFile(out, name) : undefined;

/** Whether the user has changed the witness of a stored finding, or the text beside it. */
export function isEdited(out: string, { written }: FindingsRecord, { witness }: StoredFinding): boolean {
  return [witness, textBeside(witness)]
    .map((name) => lineAt(out, name))
    .some((line) => line !== undefined && !written.findings.includes(line));
}

const saveRecord = (out: string, { format, library, ...rest }: FindingsRecord): Promise<void> =>
  save(out, FILE, JSON.stringify({ format, library, ...rest }));

/**
 * Saves the record, and makes `files` the only ones of their group. A file that the user has edited stays, under another name
 * if its place is needed. The old files go only after `replaceReports`, so that no report ever names one that is gone.
 */
async function replaceFiles(
  out: string,
  record: FindingsRecord,
  group: keyof FindingsRecord['written'],
  files: ReadonlyMap<string, string>,
  replaceReports: () => Promise<unknown>,
): Promise<void> {
  const [before, after] = [record.written[group], [...files].map(([name, text]) => lineForText(name, text))];
  const withLines = (lines: string[]): FindingsRecord => ({
    ...record,
    written: { ...record.written, [group]: lines },
  });
  // With both lists stored, a kill at any point leaves no file that looks like the user's.
  await saveRecord(out, withLines([...new Set([...before, ...after])]));
  await hideFromGit(out, [...files.keys()]);
  await makeFolder(join(out, 'findings'));
  for (const [name, text] of files) {
    const [wanted, present] = [lineForText(name, text), lineAt(out, name)];
    const isTheirs = present !== undefined && !before.includes(present);
    if (present === wanted || (isTheirs && before.includes(wanted))) continue;
    if (isTheirs) await rename(join(out, name), join(out, name.replace(/\.\w+$/, `.edited-${present.slice(0, 8)}$&`)));
    await writeAtomically(join(out, name), text);
  }
  await hideFromGit(out);
  await replaceReports();
  const stale = before.filter((line) => !files.has(nameInLine(line)));
  for (const line of stale) if (lineAt(out, nameInLine(line)) === line) await rm(join(out, nameInLine(line)));
  await saveRecord(out, withLines(after));
}

/** Saves the open findings, each with its witness and its text. */
export function saveFindings(
  out: string,
  record: FindingsRecord,
  replaceReports: () => Promise<unknown> = () => Promise.resolve(),
): Promise<void> {
  const shown = record.findings.filter((each) => record.findings.find(({ id }) => id === each.id) === each);
  const files = shown.flatMap(({ witness, source, text }): [string, string][] => [
    [witness, source],
    ...(text === '' ? [] : [[textBeside(witness), text] as [string, string]]),
  ]);
  return replaceFiles(out, record, 'findings', new Map(files), replaceReports);
}

/** Replaces the witnesses of the last `diff`, which are about one pair of versions. They are given by their paths from `out`. */
export function saveDifferences(out: string, witnesses: ReadonlyMap<string, string>): Promise<void> {
  return replaceFiles(out, loadFindings(out), 'differences', witnesses, () => Promise.resolve());
}
