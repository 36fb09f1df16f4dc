// Which of the files that a build reads are the library's own text.
import { basename, dirname, join, relative, resolve } from 'node:path';
import { withoutComments } from '../program/c-source.js';
import { isSource } from '../program/language.js';
import { isInside, readBytes } from '../system/files.js';
import { partOfFolder } from './classify.js';
import type { Library } from './library.js';

/**
 * Gives a function from a file that the compiler read to its path from the root, or to undefined for system, vendored
 * and test code. It is asked about what the library's sources and headers include, so the file's name says nothing:
 * a `sample.c` that a unity build includes is part of the library. A copy that the build made stands for its original.
 */
export function ownPaths({ root, home, files, units, headers }: Library): (file: string) => string | undefined {
  const chosen = new Set([...units.filter(({ own }) => own), ...headers].map(({ file }) => file));
  const folders = new Set([...chosen].map((file) => dirname(file)));
  const foreign = new Set(units.filter(({ own }) => !own).map(({ file }) => file));
  const written = new Set(files.map((path) => join(root, path)));
  const isOwn = (file: string): boolean =>
    chosen.has(file) ||
    (written.has(file) &&
      !foreign.has(file) &&
      (folders.has(dirname(file)) || partOfFolder(relative(root, file), true) === 'library'));
  const originalOf = (file: string): string | undefined =>
    written.has(file) || !isInside(home, file)
      ? undefined
      : [...written].find((each) => basename(each) === basename(file) && readBytes(each) === readBytes(file));

  const known = new Map<string, string | undefined>();
  return (given) => {
    if (!known.has(given)) {
      const file = resolve(root, given);
      const own = [originalOf(file), file].find((each) => each !== undefined && isOwn(each));
      known.set(given, own && relative(root, own));
    }
    return known.get(given);
  };
}

/** The library's source files: those that are compiled, and those that they include. A unity build's own file is none. */
export function sourceFiles(library: Library): Set<string> {
  const pathOf = ownPaths(library);
  const files = new Set(library.units.flatMap(({ own, file }) => (own ? file : [])));
  const wrappers: string[] = [];
  for (const file of files) {
    const code = withoutComments(readBytes(file));
    const included = [...code.matchAll(/^\s*#\s*include\s*["<]([^">]+)/gm)]
      .map(([, name = '']) => resolve(dirname(file), name))
      .filter((each) => isSource(each) && pathOf(each) !== undefined);
    for (const each of included) files.add(each);
    if (included.length > 0 && !isInside(library.root, file)) wrappers.push(file);
  }
  return new Set([...files].filter((file) => !wrappers.includes(file)));
}
