// The part of a folder that a build was seen to use.
import { lstatSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isInside } from '../system/files.js';
import { isSystemPath } from '../system/warden.js';
import type { Uses } from '../system/watch.js';
import type { Tree } from './tree.js';

export interface UsedPart extends Omit<Tree, 'outputs'> {
  /** The files that the build only asked about, so that their content need not be sent. */
  readonly blanks?: readonly string[];
}

function attempt<T>(ask: () => T): T | undefined {
  try {
    return ask();
  } catch {
    // A build asks for many paths that do not exist.
    return undefined;
  }
}

/** Includes the folders and links that lead to each used file. A link into the system's folders counts as what it leads to. */
export function usedPart(folder: string, { read, seen }: Uses): UsedPart {
  const root = realpathSync(folder);
  const [folders, links] = [new Set<string>(), new Set<string>()];
  const addFolder = (path: string): void => {
    for (let each = path; each !== '.' && each !== ''; each = dirname(each)) folders.add(each);
  };
  const fileAt = (spelled: string): string[] => {
    let path = '';
    for (const name of spelled.split('/')) {
      path = join(path, name || '.');
      const whole = join(root, path);
      const real = attempt(() => realpathSync(whole));
      if (real === undefined || !isInside(root, whole) || !(isInside(root, real) || isSystemPath(real))) return [];
      if (isInside(root, real) && lstatSync(whole).isSymbolicLink()) {
        links.add(path);
        path = relative(root, real);
      }
      addFolder(statSync(real).isDirectory() ? path : dirname(path));
    }
    return statSync(join(root, path)).isFile() ? [path] : [];
  };
  const whole = new Set(read.flatMap(fileAt));
  const blanks = [...new Set(seen.flatMap(fileAt))].filter((file) => !whole.has(file));
  return { root, blanks, files: [...whole, ...blanks].sort(), links: [...links].sort(), folders: [...folders].sort() };
}

/** Keeps only what is in the tree, since a build also uses files that it made itself. */
export function within(tree: Tree, part: UsedPart): UsedPart {
  const known = new Set([...tree.files, ...tree.links, ...tree.folders]);
  const kept = (paths: readonly string[]): string[] => paths.filter((path) => known.has(path));
  return { ...part, files: kept(part.files), links: kept(part.links), folders: kept(part.folders) };
}
