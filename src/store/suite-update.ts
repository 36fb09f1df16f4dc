// Saves what `check --update` changed, and keeps the suite's records in step.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readBytes, realPath, writeAtomically } from '../system/files.js';
import { checksumOf, lineForFile, nameInLine, printLines } from './checksums.js';
import { isListedByRun, MANIFEST, manifestOf } from './suite-files.js';
import { loadSuiteRecord, printSuiteRecord, SUITE_RECORD } from './suite-record.js';
import { loadUnitRecord, saveUnitRecord, UNIT_RECORD } from './unit-record.js';

export interface SuiteUpdate {
  /** The new texts, with one character for each byte. */
  readonly files: ReadonlyMap<string, string>;
  /** The hashes of the statements that Holdfast wrote, for the recorded tests that changed. */
  readonly tests: readonly { readonly file: string; readonly name: string; readonly lines: string }[];
  /** The files that may lack their tests from now on. */
  readonly deleted: readonly string[];
}

export async function saveUpdate(suite: string, { files, tests, deleted }: SuiteUpdate): Promise<void> {
  const [record, units, manifest] = [loadSuiteRecord(suite), loadUnitRecord(suite), manifestOf(suite)];
  const linesOf = (file: string, name: string): string | undefined =>
    tests.find((each) => each.file === file && each.name === name)?.lines;
  const wasListed = [...files.keys(), SUITE_RECORD].filter((file) => isListedByRun(suite, file));
  const ofUnits = Object.entries(units.files).flatMap(([file, entry]) => {
    const text = files.get(file);
    const sha256 =
      text !== undefined && entry.sha256 === checksumOf(readBytes(join(suite, file))) ? checksumOf(text) : entry.sha256;
    const own = Object.entries(entry.tests ?? {}).map(
      ([name, test]) => [name, { ...test, lines: linesOf(file, name) ?? test.lines }] as const,
    );
    return deleted.includes(file)
      ? []
      : [[file, { ...entry, sha256, tests: entry.tests && Object.fromEntries(own) }] as const];
  });

  // If this is cut short, the new statements count as the user's, and so are left alone.
  for (const [file, text] of files) await writeAtomically(realPath(join(suite, file)), Buffer.from(text, 'latin1'));
  if (ofUnits.length + deleted.length > 0 && existsSync(join(suite, UNIT_RECORD)))
    await saveUnitRecord(suite, { format: 1, files: Object.fromEntries(ofUnits) });
  if (!record) return;
  const text = printSuiteRecord({
    ...record,
    deleted: [...record.deleted, ...deleted.filter((file) => record.tests.some((test) => test.file === file))],
    tests: record.tests.map((test) => ({ ...test, lines: linesOf(test.file, test.name) ?? test.lines })),
  });
  await writeAtomically(join(suite, SUITE_RECORD), text);
  const lines = manifest
    .filter((line) => existsSync(join(suite, nameInLine(line))) || !deleted.includes(nameInLine(line)))
    .map((line) => (wasListed.includes(nameInLine(line)) ? lineForFile(suite, nameInLine(line)) : line));
  await writeAtomically(join(suite, MANIFEST), printLines(lines));
}
