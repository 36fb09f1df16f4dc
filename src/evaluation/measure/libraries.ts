// The libraries that a benchmark is given: folders, or Debian's source packages by name.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { z } from 'zod';
import { SETTINGS_FILE } from '../../build/settings.js';
import { copyTree, listTree } from '../../build/tree.js';
import { openProject, type Project } from '../../pipeline/stages/build.js';
import { packageFile } from '../../system/files.js';
import { SILENT } from '../../system/progress.js';
import { fetchSource, installPackages } from './debian.js';

const names = z.array(z.string());
const recipe = z.object({ source: z.string(), needs: names, remake: names, build: z.record(z.string(), z.unknown()) });
const { sets, recipes } = z
  .object({ sets: z.record(z.string(), names), recipes: z.record(z.string(), recipe.partial()) })
  .parse(parse(readFileSync(packageFile('benchmarks/debian.toml'), 'utf8')));

export const LIBRARIES_HELP = 'Debian source packages, or folders (with a slash, as in ./name)';

export const defaultLibraries = (benchmark: string): string[] => sets[benchmark] ?? [];

export interface LibraryCopy {
  readonly root: string;
  /** Its name, with the upstream version of a package. */
  readonly title: string;
  /** Whether the benchmark had to write settings for it. */
  readonly hasSettings: boolean;
}

/** Copies the library into `folder`, where a benchmark may change it. */
export async function copyLibrary(name: string, folder: string, version?: string): Promise<LibraryCopy> {
  const root = join(folder, 'source', basename(resolve(name)));
  if (name.includes('/')) {
    await copyTree(listTree(resolve(name)), root);
    return { root, title: basename(root), hasSettings: false };
  }
  if (!/^[a-z0-9][a-z0-9+.-]+$/.test(name)) throw new Error(`${name} is not the name of a Debian package.`);
  const { source = name, needs = [], remake, build } = recipes[name] ?? {};
  await installPackages(needs);
  const fetched = await fetchSource(source, remake, version);
  await copyTree(listTree(fetched.root), root);
  if (build) writeFileSync(join(root, SETTINGS_FILE), `${stringify({ build })}\n`);
  return { root, title: `${name} ${fetched.version.replace(/^\d+:|[-+].*/g, '')}`, hasSettings: build !== undefined };
}

export const buildLibrary = (folder: string): Promise<Project> => openProject({ folder, progress: SILENT });
