// One version of a library, named by a revision or a folder.
import { existsSync } from 'node:fs';
import { copyFile, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { stringify } from 'smol-toml';
import { CONTRACTS_FILE } from '../../contracts/user-file.js';
import { libraryFolder } from '../../build/discover.js';
import { loadSettings, SETTINGS_FILE } from '../../build/settings.js';
import { userFile } from '../../build/user-files.js';
import { checkOutputFolder } from '../../store/preflight.js';
import { HoldfastError, UsageError } from '../../system/errors.js';
import { freshFolder, isFolder } from '../../system/files.js';
import { Repository } from '../../system/git.js';
import type { Job } from '../job.js';
import type { Opening } from '../stages/build.js';
import { openSubject, type Subject } from '../stages/analyze.js';

export interface Side {
  /** The argument that named it, such as BASE. */
  readonly role: string;
  /** As the user knows it. */
  readonly label: string;
  readonly folder: string;
  readonly commit?: string;
  /** The submodules that could not be filled. */
  readonly missing: readonly string[];
  /** The files of settings and contracts that it lacks, and was lent. */
  readonly borrowed: readonly string[];
}

/** The settings in `home` serve a revision that has none of its own. */
export async function exportSide(
  repository: Repository,
  commit: string,
  scratch: string,
  home = repository.folder,
): Promise<Pick<Side, 'folder' | 'commit' | 'missing' | 'borrowed'>> {
  const top = join(await freshFolder(scratch, 'side-'), basename(repository.folder));
  const missing = await repository.export(commit, top);
  const folder = join(top, repository.prefix);
  if (!isFolder(folder))
    throw new UsageError(
      `${commit.slice(0, 12)} has no folder ${repository.prefix}`,
      'Give a later revision, or a folder further up.',
    );
  const borrowed: string[] = [];
  for (const file of [SETTINGS_FILE, CONTRACTS_FILE]) {
    const [from, to] = [userFile(home, file), userFile(folder, file)];
    if (existsSync(to)) continue;
    // It may be a link to nowhere, which a copy would follow.
    await rm(to, { force: true });
    if (!existsSync(from)) continue;
    await copyFile(from, to);
    borrowed.push(file);
  }
  return { folder, commit, missing, borrowed };
}

/**
 * A folder with what BASE may borrow from `home`. A file that HEAD has and BASE lacks is part of the change, and must
 * not excuse it. So BASE gets a file whole only if HEAD borrowed it too, and otherwise only the settings of the build.
 */
async function lentToBase(home: string, { borrowed }: Side, scratch: string): Promise<string> {
  const [from, folder] = [libraryFolder(home), await freshFolder(scratch, 'lent-')];
  if (existsSync(userFile(from, SETTINGS_FILE)))
    await writeFile(join(folder, SETTINGS_FILE), stringify({ build: loadSettings(from).build }));
  for (const file of borrowed) await copyFile(userFile(from, file), join(folder, file));
  return folder;
}

/**
 * A name that is both a revision of `home` and a folder is the revision, and `./name` is the folder. With no name, it
 * is `home` as it sites. A revision with no settings of its own gets those in `lender`, by default `home`.
 */
export async function findSide(
  role: string,
  name: string | undefined,
  home: string,
  scratch: string,
  lender?: string,
): Promise<Side> {
  const folder = libraryFolder(home);
  if (name === undefined) return { role, label: 'the working tree', folder, missing: [], borrowed: [] };
  const repository = await Repository.at(folder);
  if (isFolder(name) && (await repository?.find(name)) === undefined)
    return { role, label: name, folder: libraryFolder(name), missing: [], borrowed: [] };
  if (!repository)
    throw new UsageError(
      `${role}: ${name} is not a folder, and ${folder} is not in a git repository.`,
      'Give a folder, or name the repository.',
    );
  return {
    role,
    label: name,
    ...(await exportSide(repository, await repository.commit(name, role), scratch, lender)),
  };
}

export interface SideNames {
  readonly folder: string;
  /** Each is a revision of `folder`, or a folder. With no `head`, it is `folder` as it is now. */
  readonly base: string;
  readonly head?: string;
  /** Builds HEAD, and searches its new functions, under BASE's settings and contracts. The comparison uses those anyway. */
  readonly baseSettings?: boolean;
}

export type DiffSides = Readonly<Record<'base' | 'head', Side>>;

/** Finds BASE and HEAD, and fails on any mistake that can be seen before the build. */
export async function findSides(input: SideNames & Omit<Job, 'stopwatch'>): Promise<DiffSides> {
  const { folder, out, scratch, progress } = input;
  const head = await findSide('HEAD', input.head, folder, scratch);
  const lender = input.baseSettings ? scratch : await lentToBase(folder, head, scratch);
  const base = await findSide('BASE', input.base, folder, scratch, lender);
  for (const side of [base, head]) await checkOutputFolder(out, libraryFolder(side.folder), 'diff');
  const [from, to] = [base.commit, input.head === undefined ? 'HEAD' : head.commit];
  if (
    from !== undefined &&
    to !== undefined &&
    (await (await Repository.at(libraryFolder(folder)))?.hasMovedOn(from, to))
  )
    progress.note(
      'BASE has commits that HEAD lacks, and their effects count as differences. To see only your own, take BASE from `git merge-base`.',
    );
  return { base, head };
}

/** Builds and analyzes one side. Its messages and errors say which side they are about. */
export async function openSide(
  { role, label, folder, missing }: Side,
  opening: Omit<Opening, 'folder'> & Pick<Job, 'stopwatch'>,
): Promise<Subject> {
  const progress = {
    note: (line: string) => opening.progress.note(`${role}: ${line}`),
    status: (line: string) => opening.progress.status(`${line}, for ${role}`),
  };
  try {
    return await openSubject({ ...opening, folder, progress });
  } catch (error) {
    if (!(error instanceof HoldfastError)) throw error;
    const lack =
      missing.length > 0
        ? `It lacks the submodule ${missing.join(' and ')}: run \`git submodule update --init --recursive\`. `
        : '';
    throw new HoldfastError(
      `${role} (${label}): ${error.message.replaceAll(`${folder}/`, '')}`,
      lack + error.next,
      error.exitCode,
    );
  }
}
