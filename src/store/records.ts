// All that an output folder may hold: which commands write each record, and how Holdfast's own is told from the user's.
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { DRAFT_SUFFIX, filesUnder, isFolder, readBytes } from '../system/files.js';
import { copiesIn } from './copies.js';

export type WritingCommand = 'run' | 'unit' | 'diff' | 'witness' | 'gym' | 'history' | 'mcp';

interface FileRecord {
  readonly writers: readonly WritingCommand[];
  /** Matches the file as any release has written it. */
  readonly mark: RegExp;
}

/** Matches JSON that opens with its format, and then with this key. */
const json = (key: string): RegExp => new RegExp(`^(\xef\xbb\xbf)?\\{\\s*"format":\\s*\\d+,\\s*"(${key})"`);
const SARIF = /"driver":\s*\{\s*"name":\s*"Holdfast"/;

/** Git ignores these. */
export const FILES = {
  'summary.json': { writers: ['run', 'unit', 'diff', 'witness', 'gym'], mark: /"format":[^]*"(sequences|gym)":/ },
  'findings.json': { writers: ['run', 'unit', 'diff', 'witness'], mark: json('library') },
  'run.json': { writers: ['run', 'unit'], mark: json('folder') },
  'report.html': { writers: ['run', 'unit', 'gym'], mark: /Holdfast report<\/title>/ },
  'corpus.json': { writers: ['run'], mark: json('library') },
  'suspects.json': { writers: ['run'], mark: json('search') },
  'findings.sarif': { writers: ['run'], mark: SARIF },
  'coverage.lcov': { writers: ['run'], mark: /^TN:Holdfast/ },
  'coverage.xml': { writers: ['run'], mark: /<!-- Written by Holdfast -->/ },
  'aimed.json': { writers: ['unit', 'diff', 'witness'], mark: json('search') },
  'diff.md': { writers: ['diff'], mark: /^## Holdfast: / },
  'diff.sarif': { writers: ['diff'], mark: SARIF },
  // No writer is listed, since loading it already refuses a file of the user's, and says what is wrong with it.
  'submissions.json': { writers: [], mark: json('programs|contracts') },
  'history.json': { writers: ['history'], mark: json('set') },
  'realism.json': { writers: ['gym'], mark: json('gym') },
} as const satisfies Record<string, FileRecord>;
export type FileName = keyof typeof FILES;

/** Picks Holdfast's own from among the names in a folder. */
type Picker = (folder: string, names: readonly string[]) => string[];

/** The names of witnesses and of tests that were set aside end in a hash. Git needs no list of them, which would name faults. */
export const STAMPED_GLOB = `*-${'[0-9a-f]'.repeat(6)}.*`;
const STAMPED = /-[0-9a-f]{6}\.[^/]*$/;

const holding =
  (file: string): Picker =>
  (folder, names) =>
    names.filter((name) => existsSync(join(folder, name, file)));
const namedByHash: Picker = (_, names) => names.filter((name) => /^[0-9a-f]{10}$/.test(name));
const copied: Picker = (folder, names) => {
  const { foreign } = copiesIn(folder);
  return names.filter((name) => !foreign.some((file) => `${file}/`.startsWith(`${name}/`)));
};

/**
 * Git ignores these too. The user may keep files of their own in them, which stay visible. With no `pick`, Holdfast's files
 * are those whose names end in a hash.
 */
export const FOLDERS = {
  findings: { writers: ['run', 'unit', 'diff', 'witness'], pick: undefined },
  review: { writers: ['unit'], pick: undefined },
  'suite.previous': { writers: ['run', 'unit'], pick: copied },
  'suite.interrupted': { writers: ['run', 'unit'], pick: copied },
  'suite.proposed': { writers: ['unit'], pick: copied },
  cases: { writers: ['gym'], pick: holding('case.json') },
  projects: { writers: ['gym'], pick: holding('project.json') },
  evaluations: { writers: ['gym'], pick: namedByHash },
  history: { writers: ['history'], pick: namedByHash },
} as const satisfies Record<string, { readonly writers: readonly WritingCommand[]; readonly pick: Picker | undefined }>;
type FolderName = keyof typeof FOLDERS;
export const FOLDER_NAMES = Object.keys(FOLDERS) as FolderName[];

/** Whether something stands under a file's name that Holdfast did not write. An empty file holds nothing to lose. */
export function isForeignFile(out: string, name: string, mark: RegExp): boolean {
  const path = join(out, name);
  const found = lstatSync(path, { throwIfNoEntry: false });
  return found !== undefined && (!found.isFile() || (found.size > 0 && !mark.test(readBytes(path))));
}

/** The names in one of the folders, divided into Holdfast's and the user's. */
export function entriesIn(out: string, name: FolderName): { own: string[]; foreign: string[] } {
  const folder = join(out, name);
  const { pick } = FOLDERS[name];
  const names = pick && isFolder(folder) ? readdirSync(folder).sort() : filesUnder(folder);
  const own = pick ? pick(folder, names) : names.filter((each) => STAMPED.test(each) || each.endsWith(DRAFT_SUFFIX));
  return { own, foreign: names.filter((each) => !own.includes(each)) };
}
