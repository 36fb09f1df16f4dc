// Hides a project's tests, examples, fuzzers and sample files. docs/howto/measure.md states the rule.
import { statSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isHeader, isSource } from '../../program/language.js';
import { partOf } from '../../build/classify.js';
import type { Library } from '../../build/library.js';
import { listTree } from '../../build/tree.js';
import { readBytes } from '../../system/files.js';

const BUILD_FILE =
  /^(CMakeLists\.txt|meson\.build|meson_options\.txt|(GNU)?makefile.*|configure.*|holdfast\.toml)$|\.(cmake|am|ac|m4|mk|in)$/i;
const BUILD_FOLDER = /^(scripts|cmake)\//;
const MANUAL_FOLDER = /(^|\/)(docs?|man|www)\//i;
const MANUAL = /\.(md|rst|txt|html?|xml|pdf|tex|texi|adoc|pod|dox|\d\w*)$|\/readme[^/]*$/i;
/** Wider than the engine's own idea of a test, so that the row stays fair when that improves. */
const TEST_FOLDER = /(^|\/)[^/]*(test|example|sample|fuzz|corpus|fixture)[^/]*\//i;
const SAMPLE = /\.(json|xml|ya?ml|sql|csv|tsv|svg|dat|dict|ini|p[bgpa]m|it8|eps|ps)$/i;
const MAIN = /\bmain\s*\(/;
const STUB = 'int main(void) { return 0; }\n';
/** Shorter lines are too common to show that one file was merged into another. */
const TELLING_LINE = 30;

type FileTest = (file: string, text: string) => boolean;

const isCode = (file: string): boolean => [isSource, isHeader].some((is) => is(file.replace(/\.in$/, '')));
const includedBy = (text: string): string[] =>
  [...text.matchAll(/^\s*#\s*include\s*[<"]([^>"]+)/gm)].map(([, name = '']) => basename(name));
const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.length >= TELLING_LINE);

/** Tells the files that the library is compiled from: its units and headers, what they include, and what was merged into them. */
function libraryCode(library: Library, root: string, files: readonly string[]): FileTest {
  const own = new Set([...library.units, ...library.headers].map(({ file }) => relative(library.root, file)));
  const texts = [...own].map((file) => readBytes(join(library.root, file)));
  const lines = new Set(texts.flatMap(linesOf));
  const names = new Set(texts.flatMap(includedBy));
  for (const name of names) {
    const matches = files.filter((file) => basename(file) === name);
    const plain = matches.filter((file) => partOf(file) !== 'usage' && !TEST_FOLDER.test(file));
    for (const file of plain.length > 0 ? plain : matches) {
      own.add(file);
      for (const next of includedBy(readBytes(join(root, file)))) names.add(next);
    }
  }
  return (file, text) => {
    const telling = linesOf(text);
    return (
      own.has(file) || (telling.length > 0 && telling.filter((line) => lines.has(line)).length > telling.length * 0.8)
    );
  };
}

/** The names of the public headers and the library's sources, and of the headers outside the library that bring one in. */
function entryFiles(library: Library, root: string, files: readonly string[], isLibrary: FileTest): Set<string> {
  const others = files
    .filter(isHeader)
    .map((file) => ({ file, text: readBytes(join(root, file)) }))
    .filter(({ file, text }) => !isLibrary(file, text))
    .map(({ file, text }) => ({ name: basename(file), includes: includedBy(text) }));
  const names = new Set([...library.headers, ...library.units].map(({ file }) => basename(file)));
  for (const known of names) for (const { name, includes } of others) if (includes.includes(known)) names.add(name);
  return names;
}

/** Empties files in `root`, a copy of the project from which `library` was built, and returns their paths. */
export function hideUsage(root: string, library: Library): string[] {
  const { files } = listTree(root);
  const isLibrary = libraryCode(library, root, files);
  const headers = entryFiles(library, root, files, isLibrary);
  const folders = new Set(library.units.map(({ file }) => dirname(relative(library.root, file))));
  // A file with no main beside the library's sources is one for another platform or option, and one among the build's scripts is theirs.
  const isCaller: FileTest = (file, text) =>
    isSource(file.replace(/\.in$/, '')) &&
    includedBy(text).some((name) => headers.has(name)) &&
    (MAIN.test(text) || !(folders.has(dirname(file)) || BUILD_FOLDER.test(file)));
  const isHidden: FileTest = (file, text) => {
    const isTest = partOf(file) === 'usage' || TEST_FOLDER.test(file);
    if (isCode(file)) return (isTest || isCaller(file, text)) && !isLibrary(file, text);
    const isManual = MANUAL_FOLDER.test(file) && MANUAL.test(file) && !TEST_FOLDER.test(file);
    if (BUILD_FILE.test(basename(file)) || isManual) return false;
    return isTest || SAMPLE.test(file) || (text.includes('\0') && !file.endsWith('.pdf'));
  };
  return files.filter((file) => {
    const path = join(root, file);
    const text = readBytes(path);
    if (text === '' || !isHidden(file, text)) return false;
    // With its old time, make regenerates nothing. With a main, the program still links.
    const { atime, mtime } = statSync(path);
    writeFileSync(path, isSource(file.replace(/\.in$/, '')) && MAIN.test(text) ? STUB : '');
    utimesSync(path, atime, mtime);
    return true;
  });
}

/** Throws unless both builds have the same sources and public headers. */
export function checkSameLibrary(plain: Library, hidden: Library): void {
  const [before = [], after = []] = [plain, hidden].map(({ units, headers, root }) =>
    [...units, ...headers].map(({ file }) => relative(root, file)),
  );
  const changed = [...before, ...after].filter((file) => !before.includes(file) || !after.includes(file));
  if (changed.length > 0)
    throw new Error(`Hiding the tests changed what the library is built from: ${changed.join(', ')}`);
}
