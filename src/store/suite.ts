// Saves the suite of a run, with all that the user has put in its folder.
import { existsSync, lstatSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UsageError } from '../system/errors.js';
import { filesUnder, freshFolder, readBytes, realPath, sync, syncTree, writeFiles } from '../system/files.js';
import { exchange } from '../system/kernel.js';
import { checksumOf, checksumOfText, lineForText, printLines } from './checksums.js';
import { keepEdited, replaceCopies } from './copies.js';
import { hideFromGit } from './ignore.js';
import { REPLACED } from './lock.js';
import { KNOWN_FOLDER, MANIFEST, manifestOf, SUITE_MARK, testFilesIn } from './suite-files.js';
import { SUITE_RECORD } from './suite-record.js';
import { loadUnitRecord } from './unit-record.js';

export interface Draft {
  readonly files: Readonly<Record<string, string>>;
  /** Those of the files that hold the user's edits. */
  readonly edited?: readonly string[];
  /** The texts of the known findings' witnesses, which `holdfast triage` puts in the suite without listing them. */
  readonly witnesses?: readonly string[];
}

type Note = (line: string) => void;

/** A folder of the user's own tests may be called suite/ too, and a new suite would need the names of its files. */
export function refuseForeignSuite(suite: string): void {
  const isOwn =
    [MANIFEST, SUITE_RECORD].some((name) => existsSync(join(suite, name))) ||
    testFilesIn(suite).some((file) => SUITE_MARK.test(readBytes(join(suite, file))));
  const needed = filesUnder(suite).find((name) => /^(CMakeLists\.txt|test_\w+\.c(pp)?)$/.test(name));
  if (!isOwn && needed !== undefined)
    throw new UsageError(
      `${join(suite, needed)} is not Holdfast's, and a suite would need its place.`,
      'Choose another folder with --out.',
    );
}

/** Carries the user's files, and the unit tests, into the draft. One whose name the new suite needs goes to suite.edited/. */
async function carryOver(
  out: string,
  current: string,
  draft: string,
  { edited = [], witnesses = [] }: Draft,
  note: Note,
): Promise<void> {
  const [generated, ofUnits] = [manifestOf(current), loadUnitRecord(current).files];
  for (const name of filesUnder(current)) {
    const path = join(current, name);
    const sum = lstatSync(path).isFile() ? checksumOf(readBytes(path)) : '';
    const isWitness = name.startsWith(`${KNOWN_FOLDER}/`) && witnesses.some((text) => checksumOfText(text) === sum);
    const isTaken = existsSync(join(draft, name));
    // The unit tests may share a header with the old suite, and still need it.
    const isReplaced = ofUnits[name]?.sha256 === sum ? isTaken : generated.includes(`${sum}  ${name}`);
    if ([MANIFEST, SUITE_RECORD, ...edited].includes(name) || isWitness || isReplaced) continue;
    if (!isTaken) await cp(path, join(draft, name), { verbatimSymlinks: true, preserveTimestamps: true });
    else if (checksumOf(readBytes(join(draft, name))) !== sum)
      note(`Your own version of ${name} is replaced, and kept as ${await keepEdited(out, current, name)}`);
  }
}

/** Swaps the new suite in whole, and moves the old one to suite.previous. After an interruption an existing suite stays, being the better one. */
export async function saveSuite(out: string, suite: Draft, wasInterrupted: boolean, note: Note): Promise<string> {
  const current = realPath(join(out, 'suite'));
  const copies = existsSync(current) ? (wasInterrupted ? 'suite.interrupted' : 'suite.previous') : undefined;
  await hideFromGit(out, copies ? [copies] : []);
  const workspace = await freshFolder(out, 'suite.draft-');
  try {
    const draft = join(workspace, 'suite');
    const listed = Object.entries(suite.files).filter(([name]) => !suite.edited?.includes(name));
    const manifest = printLines(listed.map(([name, text]) => lineForText(name, text)));
    await writeFiles(draft, { ...suite.files, [MANIFEST]: manifest });
    if (copies === 'suite.interrupted') {
      await replaceCopies(join(out, copies), draft);
      return join(out, copies);
    }
    if (copies) await carryOver(out, current, draft, suite, note);
    await syncTree(draft);
    // At no moment is there no suite, unless the file system cannot swap two folders.
    const isSwapped = copies !== undefined && (await exchange(draft, current));
    if (copies) await replaceCopies(join(out, copies), isSwapped ? draft : await copyOf(current, workspace));
    if (copies && !isSwapped) await rename(current, join(workspace, REPLACED));
    if (!isSwapped) await rename(draft, current);
    await sync(dirname(current));
    return join(out, 'suite');
  } finally {
    await rm(workspace, { recursive: true, force: true });
  }
}

async function copyOf(folder: string, workspace: string): Promise<string> {
  await cp(folder, join(workspace, 'copy'), { recursive: true, verbatimSymlinks: true });
  return join(workspace, 'copy');
}
