// Finds a library's public headers, and the macros that switch parts of them on.
import { existsSync } from 'node:fs';
import { basename, dirname, join, parse, relative } from 'node:path';
import { withoutComments } from '../program/c-source.js';
import { type Branch, branchesIn } from '../program/conditionals.js';
import { isHeader, isSource, type Language } from '../program/language.js';
import { identifiersIn } from '../program/words.js';
import { isInside, readBytes } from '../system/files.js';
import { isSystemPath } from '../system/warden.js';
import { isPrivateHeader, partOf } from './classify.js';
import type { Header } from './library.js';
import type { InstalledHeader } from './systems/system.js';

/** Spells a header by as much of its installed path as the source tree has too, so the spelling works in both. */
function spell(file: string, installedAs = file): Header {
  const source = file.split('/');
  const installed = (/(?:^|.*\/)include\/(.*)/.exec(installedAs)?.[1] ?? basename(installedAs)).split('/');
  let shared = 1;
  while (shared < installed.length && source.at(-shared - 1) === installed.at(-shared - 1)) shared++;
  return { file, spelling: source.slice(-shared).join('/'), folder: source.slice(0, -shared).join('/') };
}

function includedBy(root: string, files: readonly string[]): Set<string> {
  const names = files.flatMap((file) =>
    [...readBytes(join(root, file)).matchAll(/#\s*include\s*[<"]([^>"]+)/g)].map(([, name = '']) => basename(name)),
  );
  return new Set(names);
}

/** Without an install rule: the include folder, else what the project's own callers include, else every header that is not private. */
function guess({ root, files, name, sources }: HeaderSources, isOwnHeader: (file: string) => boolean): string[] {
  const own = files.filter((file) => isOwnHeader(file) && partOf(file) === 'library');
  const open = own.filter((file) => !isPrivateHeader(file));
  const inIncludeFolder = open.filter((file) => /(^|\/)(include|inc)\//.test(file));
  if (inIncludeFolder.length > 0) return inIncludeFolder;

  const callers = files.filter(
    (file) =>
      ((isSource(file) || isHeader(file) || file.endsWith('.md')) && partOf(file) === 'usage') || /^readme/i.test(file),
  );
  const shown = includedBy(root, callers);
  const folders = new Set(sources.map((file) => dirname(relative(root, file))));
  const nearby = open.filter((file) => folders.has(dirname(file)) || dirname(file) === '.');
  const named = (file: string): boolean =>
    parse(file).name.toLowerCase().replace(/^lib/, '') === name.toLowerCase().replace(/^lib/, '');
  const advertised = nearby.filter((file) => shown.has(basename(file)) || named(file));
  return [advertised, nearby, open, own].find((choice) => choice.length > 0) ?? [];
}

/** Macros that a build defines only to compile the library, and that no user would define. */
const BUILD_ONLY =
  /^_|BUILD|COMPIL|EXPORT|INTERN|PRIV|IMPL|TEST|DEBUG|SOURCE|CORE|STATIC|SHARED|DLL|INLINE|CONFIG|INSIDE|PIC|\//i;

/** The macros on which a public header makes the declaration of a function depend. The user's `chosen` ones are never taken for the build's own. */
export function featuresAmong(
  defines: readonly string[],
  headers: readonly Header[],
  chosen: readonly string[],
): string[] {
  const candidates = defines.filter((define) => chosen.includes(define) || !BUILD_ONLY.test(define));
  const conditions = (candidates.length > 0 ? headers : []).flatMap(({ file }) => {
    const source = readBytes(file);
    const lines = withoutComments(source).split('\n');
    const declares = ({ first, last }: Branch): boolean =>
      lines.slice(first, last - 1).some((line) => /^\s*[^#\s][^(]*\w\s*\(/.test(line));
    return branchesIn(source)
      .filter(declares)
      .flatMap((each) => each.conditions);
  });
  const asked = new Set(identifiersIn(conditions.join(' ')));
  return candidates.filter((define) => asked.has(define.replace(/=.*/s, '')));
}

export interface HeaderSources {
  readonly root: string;
  readonly files: readonly string[];
  readonly name: string;
  readonly language: Language;
  readonly sources: readonly string[];
  readonly installed: readonly InstalledHeader[];
}

export function publicHeaders(project: HeaderSources, chosen: readonly string[] | undefined): Header[] {
  const { root, installed, language } = project;
  const isOwnHeader = (file: string): boolean => (language === 'c' ? file.endsWith('.h') : isHeader(file));
  // An install rule may name any path, also one that the sandbox hid from the build.
  const isInReach = (file: string): boolean => isInside(dirname(root), file) || isSystemPath(file);
  const shipped = installed.filter(({ file }) => isOwnHeader(file) && isInReach(file) && existsSync(file));
  const spelled = (file: string): Header =>
    spell(join(root, file), shipped.find((each) => each.file === join(root, file))?.installedAs ?? file);
  if (chosen) return chosen.map(spelled);
  const own = shipped.filter(({ file }) => partOf(relative(root, file)) === 'library');
  const headers =
    own.length > 0
      ? own.map(({ file, installedAs }) => spell(file, installedAs))
      : guess(project, isOwnHeader).map(spelled);
  return [...new Map(headers.map((header) => [header.spelling, header])).values()].sort((a, b) =>
    a.spelling < b.spelling ? -1 : 1,
  );
}
