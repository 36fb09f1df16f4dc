// The files that hold the user's properties. They are kept out of the copy that is built, so no build system takes one
// for a source of the library, and an edit to one does not build the library again.
import { realpathSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, normalize } from 'node:path';
import picomatch from 'picomatch';
import { contentId } from '../program/content-id.js';
import { isSource } from '../program/language.js';
import { cached } from '../system/cache.js';
import { UsageError } from '../system/errors.js';
import { isInside, readBytes } from '../system/files.js';
import type { Library } from './library.js';
import type { Settings } from './settings.js';
import { readable, type Tree } from './tree.js';

const USUAL = /^holdfast\.properties\.(c|cc|cpp|cxx)$/i;
const NEAR_MISS = /^holdfast[ ._-]?propert(y|ies)\.(c|cc|cpp|cxx)(\.txt)?$/i;
const BUILD_FILE = /(^|\/)(CMakeLists\.txt|meson\.build|(GNU)?makefile(\.\w+)?)$|\.(cmake|mk)$/i;

function matching({ root, files, links }: Tree, isWanted: (path: string) => boolean): string[] {
  const isOwnFile = (link: string): boolean =>
    statSync(join(root, link), { throwIfNoEntry: false })?.isFile() === true &&
    isInside(root, realpathSync(join(root, link)));
  return [...files.filter(isWanted), ...links.filter(isWanted).filter(isOwnFile)];
}

function namedBy(tree: Tree, pattern: string): string[] {
  const isMatch = picomatch(normalize(pattern));
  return matching(tree, (path) => isSource(path) && (path === normalize(pattern) || isMatch(path)));
}

/** By their paths from the root. */
export function propertyFilesIn(tree: Tree, settings: Settings): string[] {
  const usual = matching(tree, (path) => USUAL.test(path) && isSource(path));
  return [...new Set([...usual, ...settings.properties.files.flatMap((pattern) => namedBy(tree, pattern))])];
}

/** Throws if a file that was meant to hold properties would be passed over. */
export function checkPropertyFiles(tree: Tree, settings: Settings): void {
  for (const pattern of settings.properties.files)
    if (namedBy(tree, pattern).length === 0)
      throw new UsageError(
        `${settings.locate('properties', 'files', pattern)}: no C or C++ source file matches "${pattern}"`,
        "Give paths from the library's root.",
      );
  const taken = propertyFilesIn(tree, settings);
  const near = tree.files.find((path) => NEAR_MISS.test(path) && !taken.includes(path));
  if (near !== undefined)
    throw new UsageError(
      `${join(tree.root, near)} is not a name that Holdfast reads.`,
      'Rename it to holdfast.properties.c or holdfast.properties.cpp.',
    );
}

/** Those of the files that the project's build names. It may need them, so they are in its copy, but are no units. */
export function namedByBuild({ root, files }: Tree, properties: readonly string[]): string[] {
  if (properties.length === 0) return [];
  const texts = files.filter((file) => BUILD_FILE.test(file)).map((file) => readBytes(join(root, file)));
  const stemOf = (file: string): string => basename(file).replace(/\w+$/, '');
  return properties.filter((file) => texts.some((text) => text.includes(stemOf(file))));
}

/** Copies the files, byte for byte, to a folder that is named after their content. */
export async function withPropertyFiles(library: Library, root: string, files: readonly string[]): Promise<Library> {
  if (files.length === 0) return library;
  const texts = files.map((file) => [file, readable(() => readBytes(join(root, file)))] as const);
  const folder = join(library.home, `properties-${contentId(texts)}`);
  await cached(folder, async () => {
    for (const [file, text] of texts) {
      await mkdir(dirname(join(folder, file)), { recursive: true });
      await writeFile(join(folder, file), text, 'latin1');
    }
    return true;
  });
  return { ...library, properties: { folder, files } };
}
