// Which of the files that a build reads are the library's own text.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { withoutComments } from '../program/c-source.js';
import { isSource } from '../program/language.js';
import { isInside, readBytes } from '../system/files.js';
import { partOfFolder } from './classify.js';
import { type Unit, valuesOf } from './flags.js';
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

const INCLUDE = /^\s*#\s*include\s*["<]([^">]+)[">]/;

/** Each line of a file's code, with the file that it includes if that is found beside it or through `flags`. */
function linesOf({ file, flags }: Pick<Unit, 'file' | 'flags'>): { text: string; included?: string }[] {
  const folders = [dirname(file), ...valuesOf('-I', flags)];
  return withoutComments(readBytes(file))
    .split('\n')
    .map((bytes) => {
      const text = Buffer.from(bytes, 'latin1').toString().trim();
      const name = INCLUDE.exec(text)?.[1];
      return { text, included: name && folders.map((folder) => resolve(folder, name)).find(existsSync) };
    })
    .filter(({ text }) => text !== '');
}

export const includedSources = (unit: Pick<Unit, 'file' | 'flags'>): string[] =>
  linesOf(unit).flatMap(({ included }) => (included && isSource(included) ? included : []));

/**
 * The lines of a unit that the build generated only to join source files of the project, as a unity build does. A line
 * that includes a file of the project has that file's path from the root. Undefined for any other unit.
 */
export function joiningLines({ root, files }: Library, unit: Unit): { text: string; path?: string }[] | undefined {
  const pathOf = (file?: string): string | undefined =>
    file && files.includes(relative(root, file)) ? relative(root, file) : undefined;
  if (pathOf(unit.file)) return undefined;
  const lines = linesOf(unit).map(({ text, included }) => ({ text, path: pathOf(included) }));
  const isPortable = lines.every(({ text, path }) => path ?? (text.startsWith('#') && !/["<]\//.test(text)));
  return isPortable && lines.some(({ path = '' }) => isSource(path)) ? lines : undefined;
}

/** The library's source files: those that are compiled, and those that they include. A unity build's own file is none. */
export function sourceFiles(library: Library): Set<string> {
  const pathOf = ownPaths(library);
  const files = new Map(library.units.filter(({ own }) => own).map(({ file, flags }) => [file, flags]));
  const wrappers: string[] = [];
  for (const [file, flags] of files) {
    const included = includedSources({ file, flags }).filter((each) => pathOf(each) !== undefined);
    for (const each of included) files.set(each, flags);
    if (included.length > 0 && !library.files.includes(relative(library.root, file))) wrappers.push(file);
  }
  return new Set([...files.keys()].filter((file) => !wrappers.includes(file)));
}
