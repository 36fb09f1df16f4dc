// The one writer of a suite's folder. Whatever the command, nothing that the user has put there is lost.
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UsageError } from '../system/errors.js';
import {
  filesUnder,
  freshFolder,
  readBytes,
  realPath,
  sync,
  syncTree,
  writeAtomically,
  writeFiles,
} from '../system/files.js';
import { exchange } from '../system/kernel.js';
import { checksumOf, checksumOfText, lineForFile, lineForText, nameInLine, printLines } from './checksums.js';
import { addCopy, keepEdited, replaceCopies } from './copies.js';
import { hideFromGit } from './ignore.js';
import { asJson } from './json.js';
import { REPLACED } from './lock.js';
import { CMAKE_LISTS, KNOWN_FOLDER, MANIFEST, SUITE_MARK, testFilesIn, UNIT_CMAKE } from './suite-files.js';
import { SuiteFolder } from './suite-folder.js';
import { loadSuiteRecord, printSuiteRecord, SUITE_RECORD } from './suite-record.js';
import { UNIT_RECORD, type UnitRecord } from './unit-record.js';

type UnitFiles = UnitRecord['files'];
type SuiteNote = (line: string) => void;

export interface SuiteDraft {
  /** By their paths in the suite's folder. */
  readonly files: Readonly<Record<string, string>>;
  /** Those of the files that hold the user's edits. */
  readonly edited?: readonly string[];
  /** The texts of the known findings' witnesses, which `holdfast triage` puts in the suite without listing them. */
  readonly witnesses?: readonly string[];
  /** Makes it a draft of unit tests, which join the suite instead of replacing it. Has an entry for each file of tests. */
  readonly units?: Readonly<Record<string, Omit<UnitFiles[string], 'sha256'>>>;
}

/** What `check --update` changed. */
interface SuiteUpdate {
  /** The new texts, with one character for each byte. */
  readonly files: ReadonlyMap<string, string>;
  /** The hashes of the statements that Holdfast wrote, for the recorded tests that changed. */
  readonly tests: readonly { readonly file: string; readonly name: string; readonly lines: string }[];
  /** The files that may lack their tests from now on. */
  readonly deleted: readonly string[];
}

const [PREVIOUS, INTERRUPTED, PROPOSED] = ['suite.previous', 'suite.interrupted', 'suite.proposed'] as const;

const printUnits = (files: UnitFiles): string => asJson({ format: 1, files });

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
  current: SuiteFolder,
  draft: string,
  { edited = [], witnesses = [] }: SuiteDraft,
  note: SuiteNote,
): Promise<void> {
  for (const name of filesUnder(current.path)) {
    const path = join(current.path, name);
    const sum = lstatSync(path).isFile() ? checksumOf(readBytes(path)) : undefined;
    const isWitness = name.startsWith(`${KNOWN_FOLDER}/`) && witnesses.some((text) => checksumOfText(text) === sum);
    const isTaken = existsSync(join(draft, name));
    // The unit tests may share a header with the old suite, and still need it.
    const isReplaced = sum !== undefined && (current.isByUnit(name) ? isTaken : current.isByRun(name));
    if ([MANIFEST, SUITE_RECORD, ...edited].includes(name) || isWitness || isReplaced) continue;
    if (!isTaken) await cp(path, join(draft, name), { verbatimSymlinks: true, preserveTimestamps: true });
    else if (checksumOf(readBytes(join(draft, name))) !== sum)
      note(`Your own version of ${name} is replaced, and kept as ${await keepEdited(out, current.path, name)}`);
  }
}

/** At no moment is there no suite, unless the file system cannot swap two folders. */
async function swapIn(out: string, draft: string, current: string): Promise<void> {
  if (await exchange(draft, current)) return replaceCopies(join(out, PREVIOUS), draft);
  const copy = join(dirname(draft), 'copy');
  await cp(current, copy, { recursive: true, verbatimSymlinks: true });
  await replaceCopies(join(out, PREVIOUS), copy);
  await rename(current, join(dirname(draft), REPLACED));
  await rename(draft, current);
}

/** Writes a run's suite aside, and then puts it in place whole. The old one goes to suite.previous. */
async function replaceSuite(out: string, suite: SuiteDraft, isApart: boolean, note: SuiteNote): Promise<void> {
  const current = realPath(join(out, 'suite'));
  const workspace = await freshFolder(out, 'suite.draft-');
  try {
    const draft = join(workspace, 'suite');
    const listed = Object.entries(suite.files).filter(([name]) => !suite.edited?.includes(name));
    const manifest = printLines(listed.map(([name, text]) => lineForText(name, text)));
    await writeFiles(draft, { ...suite.files, [MANIFEST]: manifest });
    if (isApart) return await replaceCopies(join(out, INTERRUPTED), draft);
    const hasOld = existsSync(current);
    if (hasOld) await carryOver(out, new SuiteFolder(current), draft, suite, note);
    await syncTree(draft);
    await (hasOld ? swapIn(out, draft, current) : rename(draft, current));
    await sync(dirname(current));
  } finally {
    await rm(workspace, { recursive: true, force: true });
  }
}

/** Unit tests replace only their own files. Where the user's file has the name, Holdfast's goes to suite.proposed. */
async function addUnitTests(out: string, draft: SuiteDraft, isApart: boolean, note: SuiteNote): Promise<void> {
  const current = new SuiteFolder(join(out, 'suite'));
  const entries = isApart ? {} : { ...current.units };
  for (const [name, text] of Object.entries(draft.files)) {
    const [path, sha256, tests] = [join(current.path, name), checksumOfText(text), draft.units?.[name]];
    if (isApart) await addCopy(join(out, INTERRUPTED), name, text);
    else if (draft.edited?.includes(name)) {
      await writeAtomically(realPath(path), text);
      continue;
      // A header that a run of an earlier release wrote may lack what these tests need.
    } else if (!current.has(name) || current.isByUnit(name) || (name.endsWith('.h') && current.isByRun(name))) {
      if (tests && current.has(name)) await addCopy(join(out, PREVIOUS), name, readFileSync(path));
      await writeAtomically(path, text);
    } else if (sha256 !== checksumOf(current.read(name))) {
      if (current.isByRun(name) || (name === CMAKE_LISTS && current.read(name).includes(UNIT_CMAKE))) continue;
      await addCopy(join(out, PROPOSED), name, text);
      note(`${name} is yours, and stays. What Holdfast would have written is in ${join(out, PROPOSED)}`);
      continue;
    }
    entries[name] = { sha256, ...tests };
  }
  if (isApart) await addCopy(join(out, INTERRUPTED), UNIT_RECORD, printUnits(entries));
  else await writeAtomically(join(current.path, UNIT_RECORD), printUnits(entries));
}

/** Gives the folder that it wrote to. After an interruption the tests that are there stay, being the better ones. */
export async function saveSuite(
  out: string,
  draft: SuiteDraft,
  wasInterrupted: boolean,
  note: SuiteNote,
): Promise<string> {
  const suite = join(out, 'suite');
  const replaced = draft.units ? Object.keys(draft.units).map((name) => join(suite, name)) : [suite];
  const replaces = replaced.some((path) => existsSync(path));
  const isApart = replaces && wasInterrupted;
  await hideFromGit(out, replaces ? [isApart ? INTERRUPTED : PREVIOUS] : []);
  await (draft.units ? addUnitTests : replaceSuite)(out, draft, isApart, note);
  return isApart ? join(out, INTERRUPTED) : suite;
}

/** Rewrites files where they are, also through links, and keeps the records in step. A file that was the user's stays theirs. */
export async function saveUpdate(suite: string, { files, tests, deleted }: SuiteUpdate): Promise<void> {
  const [current, record] = [new SuiteFolder(suite), loadSuiteRecord(suite)];
  const rehashed = <T extends { lines?: string }>(file: string, name: string, test: T): T => ({
    ...test,
    lines: tests.find((each) => each.file === file && each.name === name)?.lines ?? test.lines,
  });
  const byRun = [...files.keys(), SUITE_RECORD].filter((file) => current.isByRun(file));
  const units: UnitFiles = {};
  for (const [file, entry] of Object.entries(current.units).filter(([name]) => !deleted.includes(name))) {
    const text = current.isByUnit(file) ? files.get(file) : undefined;
    const own = Object.entries(entry.tests ?? {}).map(([name, test]) => [name, rehashed(file, name, test)] as const);
    const sha256 = text === undefined ? entry.sha256 : checksumOf(text);
    units[file] = { ...entry, sha256, tests: entry.tests && Object.fromEntries(own) };
  }

  // If this is cut short, the new statements count as the user's, and so are left alone.
  for (const [file, text] of files) await writeAtomically(realPath(join(suite, file)), Buffer.from(text, 'latin1'));
  if (current.has(UNIT_RECORD)) await writeAtomically(join(suite, UNIT_RECORD), printUnits(units));
  if (!record) return;
  const text = printSuiteRecord({
    ...record,
    deleted: [...record.deleted, ...deleted.filter((file) => record.tests.some((test) => test.file === file))],
    tests: record.tests.map((test) => rehashed(test.file, test.name, test)),
  });
  await writeAtomically(join(suite, SUITE_RECORD), text);
  const lines = current.manifest
    .filter((line) => current.has(nameInLine(line)) || !deleted.includes(nameInLine(line)))
    .map((line) => (byRun.includes(nameInLine(line)) ? lineForFile(suite, nameInLine(line)) : line));
  await writeAtomically(join(suite, MANIFEST), printLines(lines));
}
