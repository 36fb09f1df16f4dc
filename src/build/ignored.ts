// What Holdfast learns from a project's files ends up in committed tests, in prompts and in a queue. So it learns from none
// that git ignores. The build still sees them, since it may need a generated file.
import { relative } from 'node:path';
import { isHeader, isSource } from '../program/language.js';
import { ignoredFiles } from '../system/git.js';
import { partOf } from './classify.js';
import type { Library } from './library.js';

export async function withoutIgnored(library: Library, folder: string): Promise<Library> {
  const ignored = new Set(await ignoredFiles(folder));
  // The whole folder may lie in an ignored part of another project's repository.
  if (library.files.every((file) => ignored.has(file))) return library;
  const built = new Set(library.units.map(({ file }) => relative(library.root, file)));
  const isCode = (file: string): boolean =>
    isHeader(file) || built.has(file) || (isSource(file) && partOf(file) !== 'usage');
  return { ...library, files: library.files.filter((file) => !ignored.has(file) || isCode(file)) };
}
