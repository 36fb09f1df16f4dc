// Lists, hashes and copies a project's files.
import { createHash } from 'node:crypto';
import {
  closeSync,
  constants,
  existsSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  realpathSync,
  statSync,
  unlinkSync,
} from 'node:fs';
import { chmod, copyFile, mkdir, rm, symlink, utimes } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import pMap from 'p-map';
import { isHeader, isSource } from '../program/language.js';
import { LIMITS } from '../program/limits.js';
import { plural } from '../program/words.js';
import { sum } from '../program/lists.js';
import { JobError, messageOf, tooLargeText, UsageError } from '../system/errors.js';
import { isInside } from '../system/files.js';
import { isSystemPath } from '../system/warden.js';
import { recordsIn } from './outputs.js';

/** A project's files as the user has them, by their paths from its root. */
export interface Tree {
  readonly root: string;
  readonly files: readonly string[];
  readonly links: readonly string[];
  readonly folders: readonly string[];
  /** The output folders whose suite is left out, though the build may name it. */
  readonly outputs: readonly string[];
}

const SKIPPED_FOLDERS = /^(\.git|\.hg|\.svn|\.pc|\.libs|\.deps|node_modules|CMakeFiles|autom4te\.cache)$/;
/** What an earlier build left would make the next one skip its work. Holdfast's settings are no part of a build. */
const SKIPPED_FILES =
  /\.(o|lo|a|la|so(\.\d+)*|gcda|gcno|profraw)$|^(\.git|CMakeCache\.txt|config\.(status|cache)|holdfast(\.contracts)?\.toml)$/;

const USUAL_OUTPUT = 'holdfast-out';

const tooLarge = (root: string, what: string): JobError =>
  new JobError(
    `${root} holds ${what}, which is more than Holdfast copies.`,
    "Give the library's own folder, or a clean checkout of it.",
  );

export function listTree(root: string, excluded: readonly string[] = []): Tree {
  const tree = { root, files: [] as string[], links: [] as string[], folders: [] as string[], outputs: [USUAL_OUTPUT] };
  const visit = (folder: string, isOuterRecord: (path: string) => boolean): void => {
    if (folder.split('/').length > LIMITS.folderDepth) throw tooLarge(root, `folders over ${LIMITS.folderDepth} deep`);
    if (tree.files.length > LIMITS.files) throw tooLarge(root, `over ${plural(LIMITS.files, 'file')}`);
    const isOwn = folder === '' ? undefined : recordsIn(join(root, folder));
    if (isOwn?.('suite')) tree.outputs.push(folder);
    const isRecord = isOwn ? (path: string): boolean => isOwn(relative(folder, path)) : isOuterRecord;
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true }).sort((a, b) =>
      a.name < b.name ? -1 : 1,
    )) {
      const path = join(folder, entry.name);
      const whole = join(root, path);
      if (isRecord(path)) continue;
      if (entry.isDirectory()) {
        if (entry.name === USUAL_OUTPUT) tree.outputs.push(path);
        if (entry.name === USUAL_OUTPUT || excluded.includes(whole) || SKIPPED_FOLDERS.test(entry.name)) continue;
        tree.folders.push(path);
        visit(path, isRecord);
      } else if (SKIPPED_FILES.test(entry.name)) continue;
      else if (entry.isFile()) tree.files.push(path);
      else if (entry.isSymbolicLink()) tree.links.push(path);
    }
  };
  readable(() => visit('', () => false));
  return tree;
}

export function readable<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof JobError) throw error;
    throw new UsageError(
      `The library cannot be read: ${messageOf(error)}`,
      'Make that path readable, or move it out of the folder.',
    );
  }
}

export function hashTree({ root, files, links }: Tree): string {
  const hash = createHash('sha256');
  const sizes = files.map((file) => readable(() => statSync(join(root, file))).size);
  if (sum(sizes) > LIMITS.treeBytes) throw tooLarge(root, `over ${LIMITS.treeBytes / 2 ** 30} GiB`);
  const chunk = Buffer.allocUnsafe(2 ** 20);
  for (const file of files) {
    const { mode, size } = statSync(join(root, file));
    if (size > LIMITS.textBytes && (isSource(file) || isHeader(file))) throw tooLargeText(join(root, file), size);
    hash.update(`${file}\0${mode & 0o100}\0${size}\0`);
    // Node reads no file of over 2 GiB at once.
    const descriptor = readable(() => openSync(join(root, file), 'r'));
    for (let count: number; (count = readSync(descriptor, chunk)) > 0; ) hash.update(chunk.subarray(0, count));
    closeSync(descriptor);
  }
  for (const link of links) hash.update(`${link}\0${readlinkSync(join(root, link))}\0`);
  return hash.digest('hex');
}

/** The links that lead to code outside the project, which `copyTree` leaves out. */
export function strayLinks({ root, links }: Tree): string[] {
  return links.filter((link) => {
    const path = join(root, link);
    if (!existsSync(path) || isInside(root, realpathSync(path))) return false;
    return isSource(link) || isHeader(link) || statSync(path).isDirectory();
  });
}

/** A link that a build made leads nowhere in the sandbox, but Holdfast would follow it to a file of the user's. */
export function removeEscapingLinks(folder: string): void {
  const root = realpathSync(folder);
  const visit = (parent: string): void => {
    for (const entry of readdirSync(parent, { withFileTypes: true })) {
      const path = join(parent, entry.name);
      if (entry.isDirectory()) visit(path);
      const target = entry.isSymbolicLink() && existsSync(path) ? realpathSync(path) : root;
      if (!isInside(root, target) && !isSystemPath(target)) unlinkSync(path);
    }
  };
  visit(root);
}

/** Times are kept, or make would regenerate files with tools that the user may lack. */
export async function copyTree({ root, files, links, folders }: Tree, to: string): Promise<void> {
  await rm(to, { recursive: true, force: true });
  for (const folder of ['', ...folders]) await mkdir(join(to, folder), { recursive: true });
  const copy = async (file: string): Promise<void> => {
    const { atime, mtime, mode } = statSync(join(root, file));
    await copyFile(join(root, file), join(to, file), constants.COPYFILE_FICLONE);
    await chmod(join(to, file), mode | 0o600);
    await utimes(join(to, file), atime, mtime);
  };
  await pMap(files, copy, { concurrency: 16 });
  // A link that leaves the project is left out: it would show the sandbox's files, or the user's.
  for (const link of links.filter((each) => existsSync(join(root, each)))) {
    const target = realpathSync(join(root, link));
    if (isInside(root, target)) await symlink(relative(dirname(join(root, link)), target) || '.', join(to, link));
  }
}
