// What the library's text tells a comparison of builds: which answers are about the build, and which numbers matter.
import { join } from 'node:path';
import { partOf } from '../../build/classify.js';
import type { Library } from '../../build/library.js';
import { LARGEST_SOURCE, sizeIn } from '../../contracts/samples.js';
import { branchesIn } from '../../program/conditionals.js';
import { isHeader, isSource } from '../../program/language.js';
import { outline, type Passage } from '../../program/outline.js';
import { identifiersIn } from '../../program/words.js';
import { readBytes } from '../../system/files.js';

export interface LibraryText {
  /** The functions, macros and variables that say which compiler or options made them, or that use one which does. */
  readonly aboutBuild: ReadonlySet<string>;
  /** The decimal numbers in each function. */
  readonly numbers: ReadonlyMap<string, readonly bigint[]>;
}

/** As values. A test of gcc's version in an `#if` chooses between two ways to get one answer. */
const IDENTITY = /\b(__(GNUC|GNUG|clang|llvm|VERSION|OPTIMIZE|STDC_VERSION|PRETTY_FUNCTION|DATE|TIME)\w*__|typeid)\b/;
const TELLS_APART = /\b__(clang|llvm|OPTIMIZE|NO_INLINE)\w*__\b/;
/** Other macros under such a condition stand for attributes and builtins. */
const LITERAL_MACRO = /^\s*#\s*define\s+\w+\s+\(?\s*["\d]/;

function passagesIn(source: string, hasClasses: boolean): (Passage & { readonly isAboutBuild: boolean })[] {
  const arms = branchesIn(source).filter(({ conditions }) => conditions.some((each) => TELLS_APART.test(each)));
  return outline(source, hasClasses).map((passage) => {
    const { kind, code, first, last } = passage;
    const isChosen = arms.some((arm) => arm.first <= last && first <= arm.last);
    const values = kind === 'macro' ? code : code.replace(/^\s*#.*/gm, '');
    const isValue = kind === 'function' || (kind === 'macro' ? LITERAL_MACRO.test(code) : code.includes('='));
    return { ...passage, isAboutBuild: IDENTITY.test(values) || (isChosen && isValue) };
  });
}

export function libraryTextOf(sources: readonly string[], hasClasses: boolean): LibraryText {
  const passages = sources.flatMap((source) => passagesIn(source, hasClasses));
  const aboutBuild = new Set(passages.flatMap(({ isAboutBuild, names }) => (isAboutBuild ? names : [])));
  const uses = passages.map(({ names, code }) => ({ names, used: identifiersIn(code) }));
  for (let size = 0; size < aboutBuild.size; ) {
    size = aboutBuild.size;
    for (const { names, used } of uses)
      if (used.some((name) => aboutBuild.has(name))) for (const name of names) aboutBuild.add(name);
  }
  const numbers = new Map<string, bigint[]>();
  for (const { kind, names, code } of passages)
    for (const name of kind === 'function' ? names : [])
      numbers.set(name, [...new Set([...(numbers.get(name) ?? []), ...(code.match(/\b\d+\b/g) ?? []).map(BigInt)])]);
  return { aboutBuild, numbers };
}

export function readLibraryText(library: Library): LibraryText {
  const files = library.files.filter(
    (file) => (isSource(file) || isHeader(file)) && partOf(file) !== 'usage' && sizeIn(library, file) <= LARGEST_SOURCE,
  );
  return libraryTextOf(
    files.map((file) => readBytes(join(library.root, file))),
    library.language === 'c++',
  );
}
