import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { access, constants, cp, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { PROGRAMS_FOLDER, SUITE_FORMAT, SUITE_MARK, type Suite } from '../emit/suite.js';
import { KNOWN_FOLDER } from '../findings/known.js';
import { isSource } from '../program/language.js';
import { OUTPUT_MARK } from '../project/tree.js';
import { messageOf, UsageError } from '../system/errors.js';
import { freshFolder, isInside, readBytes, writeAtomically, writeFiles } from '../system/files.js';
import { exchange } from '../system/kernel.js';
import type { Progress } from './progress.js';
import { SUITE_RECORD } from './suite-record.js';
import { checksumOf, loadUnitRecord } from './unit-record.js';

export const DEFAULT_OUT = 'holdfast-out';
const MANIFEST = 'generated.sha256';
const EDITED = 'suite.edited';
const OWN_ENTRIES = [
  EDITED,
  'suite.previous',
  'suite.interrupted',
  'suite.proposed',
  'review',
  'suite.draft-*',
  'summary.json',
  'findings',
  'report.html',
  'run.json',
  'corpus.json',
  'suspects.json',
  'aimed.json',
  'diff.md',
  'diff.sarif',
  'findings.sarif',
  'coverage.lcov',
  'coverage.xml',
  'history',
  'history.json',
  'submissions.json',
  'cases',
  'case.draft-*',
  'projects',
  'evaluations',
  'realism.json',
];

/** The path with its links resolved, as far as it exists. */
export function realPath(path: string): string {
  const whole = resolve(path);
  return existsSync(whole) ? realpathSync(whole) : join(realPath(dirname(whole)), whole.slice(dirname(whole).length));
}

export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
export const programsIn = (folder: string): string[] =>
  isFolder(folder) ? readdirSync(folder).filter(isSource).sort() : [];

export const testFilesIn = (suite: string): string[] =>
  ['', PROGRAMS_FOLDER].flatMap((folder) => programsIn(join(suite, folder)).map((file) => join(folder, file)));

const newer = (path: string, format: string, known: number): UsageError =>
  new UsageError(`${path} is in ${format}, and this release reads format ${known}.`, 'Upgrade Holdfast.');

export function refuseNewerSuite(suite: string): void {
  for (const file of programsIn(suite)) {
    const format = Number(SUITE_MARK.exec(readBytes(join(suite, file)))?.[1]);
    if (format > SUITE_FORMAT) throw newer(join(suite, file), `suite format ${format}`, SUITE_FORMAT);
  }
}

/** What a later release stored is neither read nor overwritten. */
function refuseNewerStores(out: string): void {
  for (const name of [
    'summary.json',
    'run.json',
    'corpus.json',
    'suspects.json',
    'aimed.json',
    `suite/${SUITE_RECORD}`,
  ]) {
    const path = join(out, name);
    const format = isFolder(path) ? 1 : Number(/"format"\s*:\s*(\d+)/.exec(readBytes(path))?.[1]);
    if (format > 1) throw newer(path, `format ${format}`, 1);
  }
  refuseNewerSuite(join(out, 'suite'));
}

/** Fails before any work is done if the results could not be saved. Creates nothing. `more` are further files that the job writes. */
export async function checkOutputFolder(
  out: string,
  library: string | undefined,
  ...more: readonly ('diff.md' | 'history.json')[]
): Promise<void> {
  const next = 'Choose another folder with --out.';
  if (library !== undefined && isInside(out, library))
    throw new UsageError(`The output folder ${out} holds the library itself.`, next);
  refuseNewerStores(out);
  const summary = join(out, 'summary.json');
  if (existsSync(summary) && !/"format":[^]*"(sequences|gym)":/.test(readBytes(summary)))
    throw new UsageError(`${summary} is not Holdfast's, and would be overwritten.`, next);
  for (const name of [
    'report.html',
    'run.json',
    'coverage.lcov',
    'coverage.xml',
    'findings.sarif',
    'diff.sarif',
    ...more,
  ])
    if (
      existsSync(join(out, name)) &&
      !/Holdfast|"format":1,"folder"|"format": 1,\s*"set"/.test(readBytes(join(out, name)))
    )
      throw new UsageError(`${join(out, name)} is not Holdfast's, and would be overwritten.`, next);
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

export async function writeIgnoreFile(out: string): Promise<void> {
  const entries = await readdir(out);
  if (entries.includes('.gitignore')) return;
  // In a folder that holds other things, those stay visible to git.
  const isOwn = entries.every(
    (entry) => entry === 'suite' || entry === 'contracts.toml' || OWN_ENTRIES.includes(entry),
  );
  const lines = isOwn
    ? [
        `${OUTPUT_MARK}. Only suite/ and the contracts are meant to be committed.`,
        '/*',
        '!/suite/',
        '!/contracts*.toml',
      ]
    : [OUTPUT_MARK, ...OWN_ENTRIES.map((entry) => `/${entry}`)];
  await writeAtomically(join(out, '.gitignore'), `${lines.join('\n')}\n`);
}

export function saveSummary(
  out: string,
  summary: { readonly format: 1 } & ({ readonly sequences: unknown } | { readonly gym: string }),
): Promise<void> {
  return writeAtomically(join(out, 'summary.json'), `${JSON.stringify(summary, null, 2)}\n`);
}

const checksum = (content: string): string => checksumOf(Buffer.from(content).toString('latin1'));

export interface Draft extends Pick<Suite, 'files'> {
  /** Those of the files that hold the user's edits. */
  readonly edited?: readonly string[];
}

/** In the format of sha256sum. It tells the files that Holdfast wrote from those that the user added or changed. */
function manifestOf({ files, edited = [] }: Draft): string {
  return Object.entries(files)
    .filter(([name]) => !edited.includes(name))
    .map(([name, content]) => `${checksum(content)}  ${name}\n`)
    .join('');
}

/** Whether `holdfast run` wrote the file as it stands. */
export function isListedByRun(suite: string, name: string): boolean {
  const sum = checksumOf(readBytes(join(suite, name)));
  return readBytes(join(suite, MANIFEST)).split(/\r?\n/).includes(`${sum}  ${name}`);
}

/** Carries the user's files, and the unit tests, into the draft. One whose name the new suite needs goes to a folder that no run removes. */
async function rescueUsersFiles(
  current: string,
  draft: string,
  { files, edited = [] }: Draft,
  progress: Progress,
): Promise<void> {
  const generated = readBytes(join(current, MANIFEST)).split(/\r?\n/);
  const ofUnits = loadUnitRecord(current).files;
  const entriesOf = async (folder: string): Promise<{ name: string; isFile: boolean }[]> =>
    (await readdir(join(current, folder), { withFileTypes: true })).map((entry) => ({
      name: join(folder, entry.name),
      isFile: entry.isFile(),
    }));
  const entries = [];
  for (const entry of await entriesOf('')) {
    const isOwnFolder = !entry.isFile && [KNOWN_FOLDER, PROGRAMS_FOLDER].includes(entry.name);
    entries.push(...(isOwnFolder ? await entriesOf(entry.name) : [entry]));
  }
  for (const { name, isFile } of entries) {
    const path = join(current, name);
    const sum = isFile ? checksumOf(readBytes(path)) : checksum(`${Date.now()}`);
    // `holdfast triage` adds a witness that the manifest does not list.
    const isWitness =
      name.startsWith(`${KNOWN_FOLDER}/`) && Object.values(files).some((text) => checksum(text) === sum);
    const isTaken = existsSync(join(draft, name));
    const isGenerated = generated.includes(`${sum}  ${name}`);
    const isOfUnits = isFile && ofUnits[name]?.sha256 === sum;
    // The unit tests may share a header with the old suite, and still need it.
    if ([MANIFEST, SUITE_RECORD, ...edited].includes(name) || isWitness || (isOfUnits ? isTaken : isGenerated))
      continue;
    const place = isTaken ? join(current, '..', EDITED, sum.slice(0, 8), name) : join(draft, name);
    await cp(path, place, { recursive: true, verbatimSymlinks: true });
    if (isTaken) progress.note(`Your own version of ${name} is replaced, and kept as ${place}`);
  }
}

/** Swaps the new suite in whole, and moves the old one to suite.previous. After an interruption an existing suite stays, being the better one. */
export async function saveSuite(
  out: string,
  suite: Draft,
  wasInterrupted: boolean,
  progress: Progress,
): Promise<string> {
  await mkdir(out, { recursive: true });
  await writeIgnoreFile(out);
  const current = join(out, 'suite');
  const workspace = await freshFolder(out, 'suite.draft-');
  try {
    const draft = join(workspace, 'suite');
    await writeFiles(draft, { ...suite.files, [MANIFEST]: manifestOf(suite) });
    const target = wasInterrupted && existsSync(current) ? join(out, 'suite.interrupted') : current;
    if (target !== current) await rm(target, { recursive: true, force: true });
    else if (existsSync(current)) {
      const previous = join(out, 'suite.previous');
      await rescueUsersFiles(current, draft, suite, progress);
      if (existsSync(previous)) await rename(previous, join(workspace, 'older'));
      // At no moment is there no suite, unless the file system cannot swap two folders.
      if (await exchange(draft, current)) return await rename(draft, previous).then(() => current);
      await rename(current, previous);
    }
    await rename(draft, target);
    return target;
  } finally {
    await rm(workspace, { recursive: true, force: true });
  }
}
