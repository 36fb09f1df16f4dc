// The project as its own tests may see it: with its internal headers.
import { dirname, join, relative } from 'node:path';
import { isHeader } from '../../program/language.js';
import { valuesOf } from '../../build/flags.js';
import type { Header, Library } from '../../build/library.js';
import { isInside } from '../../system/files.js';
import type { Method } from '../../source/index/facts.js';
import type { SourceIndex } from '../../source/index/source-index.js';

/** With every folder that one of its sources searches for headers, and its root. */
export function withOwnIncludes(library: Library): Library {
  const own = library.units.filter((unit) => unit.own);
  const searched = own.flatMap(({ flags }) => [...valuesOf('-I', flags), ...valuesOf('-isystem', flags)]);
  return { ...library, includes: [...new Set([...library.includes, ...searched, library.root])], showsInternals: true };
}

/** As the project most often spells it, if a test can find it so, or else by its shortest path. */
function spelled({ root, includes, files }: Library, path: string, spellings: readonly string[]): Header {
  const file = join(root, path);
  const uses = (spelling: string): number => spellings.filter((each) => each === spelling).length;
  const isFoundFirst = ({ spelling, folder }: Header): boolean =>
    includes.find((each) => files.includes(relative(root, join(each, spelling)))) === folder;
  const choices = includes
    .filter((folder) => isInside(folder, file))
    .map((folder) => ({ file, folder, spelling: relative(folder, file) }))
    .filter(isFoundFirst)
    .sort((a, b) => uses(b.spelling) - uses(a.spelling) || a.spelling.length - b.spelling.length);
  return choices[0] ?? { file, folder: dirname(file), spelling: relative(root, file) };
}

/** The headers that define a function which the library has too, so that a test which included one would not link. */
export function onceOnly(library: Library, index: SourceIndex): Set<string> {
  const isAllMains = library.units.every(({ file }) => library.mains.includes(file));
  return new Set(
    index.methods.flatMap(({ file, isUnique }) => (isUnique && isHeader(file) && !isAllMains ? file : [])),
  );
}

/**
 * Adds the internal headers to the public ones. What a program's main file defines is declared nowhere else, so that file
 * counts as a header when it holds a focal method.
 */
export function seenFromInside(library: Library, index: SourceIndex, focal: readonly Method[]): Library {
  const mains = library.mains
    .map((file) => relative(library.root, file))
    .filter((path) => focal.some(({ declared }) => declared.file === path));
  const known = library.headers;
  const unincludable = onceOnly(library, index);
  const inner = [...index.headers, ...mains.map((path) => [path, []] as const)]
    .filter(([path]) => library.files.includes(path) && !known.some(({ file }) => file === join(library.root, path)))
    .filter(([path]) => !unincludable.has(path))
    .map(([path, spellings]) => spelled(library, path, spellings));
  const ofMains = library.units
    .filter(({ file }) => mains.includes(relative(library.root, file)))
    .flatMap(({ flags }) => valuesOf('-D', flags).filter((define) => !define.startsWith('main=')));
  const defines = new Map([...library.defines, ...ofMains].map((define) => [define.split('=')[0], define]));
  return { ...library, headers: [...known, ...inner], defines: [...defines.values()] };
}
