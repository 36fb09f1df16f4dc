// Which framework a project uses, and where a copy of it is.
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { isHeader, isSource } from '../../program/language.js';
import { partOf } from '../../build/classify.js';
import type { Library } from '../../build/library.js';
import type { FrameworkName } from '../../build/settings.js';
import type { FrameworkCopy } from '../../exec/programs/framework.js';
import { JobError } from '../../system/errors.js';
import { readBytes } from '../../system/files.js';
import { CATCH2_V2, CATCH2_V3 } from './catch2.js';
import { DOCTEST } from './doctest.js';
import type { Framework, Vendored } from './framework.js';
import { GTEST } from './gtest.js';

/** Of two versions, the newer comes first. */
export const FRAMEWORKS: readonly Framework[] = [GTEST, CATCH2_V3, CATCH2_V2, DOCTEST];

/** A framework, with a copy of it that can be built with. */
export interface Available {
  readonly framework: Framework;
  /** The copy that Holdfast builds with. */
  readonly kit: FrameworkCopy;
  /** The project's own copy, if it has one. */
  readonly vendored?: Vendored;
}

type ProjectFiles = Pick<Library, 'root' | 'files'>;

const BUILD_FILE = /(^|\/)(CMakeLists\.txt|meson\.build|Makefile(\.am)?|configure\.ac|conanfile\.\w+|[\w.-]+\.cmake)$/;
/** Other projects' code, the frameworks' own included, says nothing of this project's tests. */
const FOREIGN =
  /(^|\/)(third[-_]?party|3rd[-_]?party|vendor(ed)?|extern(als?)?|_?deps|subprojects|(googletest|gtest|catch2|doctest)-[\d.]+)\//i;

function vendoredCopy(framework: Framework, { files }: ProjectFiles): Vendored | undefined {
  return files
    .toSorted((a, b) => a.length - b.length)
    .map((file) => framework.vendored(file))
    .find((copy) => copy?.sources.every((source) => files.includes(source)));
}

/** Those among `candidates` that the project shows the most signs of, if any. Its tests count for more than its build files. */
export function frameworksOf({ root, files }: ProjectFiles, candidates = FRAMEWORKS): Framework[] {
  const own = files.filter((file) => !FOREIGN.test(file));
  const read = (wanted: (file: string) => boolean): string[] =>
    own.filter(wanted).map((file) => readBytes(join(root, file)));
  const sources = read((file) => (isSource(file) || isHeader(file)) && partOf(file) !== 'vendored').filter(
    (text) => !/(Written|Machine-generated)[\s*]+by[\s*]+Holdfast/.test(text),
  );
  const builds = read((file) => BUILD_FILE.test(file))
    .filter((text) => !text.startsWith('# Written by Holdfast'))
    .map((text) => text.replace(/#.*/g, ''));
  const scored = candidates.map((framework) => ({
    framework,
    score:
      2 * sources.filter((text) => framework.inSource.test(text)).length +
      Number(builds.some((text) => framework.inBuild.test(text))),
  }));
  const best = Math.max(1, ...scored.map(({ score }) => score));
  return scored.filter(({ score }) => score === best).map(({ framework }) => framework);
}

function installedKit({ headers, libraries, mainMacro }: Framework, prefix: string): FrameworkCopy | undefined {
  if (!existsSync(join(prefix, 'include', headers[0]))) return undefined;
  const inLib = existsSync(join(prefix, 'lib')) ? readdirSync(join(prefix, 'lib')) : [];
  const folders = ['lib', 'lib64', ...inLib.filter((name) => name.includes('-linux-')).map((name) => `lib/${name}`)];
  const holds = (folder: string, name: string): boolean =>
    ['a', 'so'].some((ending) => existsSync(join(folder, `lib${name}.${ending}`)));
  const folder = folders
    .map((name) => join(prefix, name))
    .find((each) => libraries.length > 0 && libraries.every((name) => holds(each, name)));
  if (!folder && !mainMacro) return undefined;
  const isSystem = prefix === '/usr';
  return {
    headers,
    header: join(prefix, 'include', headers[0]),
    flags: isSystem ? [] : ['-isystem', join(prefix, 'include')],
    read: isSystem ? [] : [prefix],
    sources: [],
    mainMacro: folder ? undefined : mainMacro,
    link: folder ? [`-L${folder}`, `-Wl,-rpath,${folder}`, ...libraries.map((name) => `-l${name}`)] : [],
  };
}

function vendoredKit({ mainMacro }: Framework, { header, includes, sources }: Vendored, root: string): FrameworkCopy {
  return {
    headers: [header],
    header: join(root, includes[0] ?? '', header),
    flags: includes.flatMap((folder) => ['-isystem', join(root, folder)]),
    read: [],
    sources: sources.map((file) => join(root, file)),
    mainMacro,
    link: [],
  };
}

/** An installed copy is ready to link, so it goes before the project's own. */
export function locate(framework: Framework, project: ProjectFiles): Available | undefined {
  const named = (process.env.CMAKE_PREFIX_PATH ?? '').split(delimiter).filter(Boolean);
  const vendored = vendoredCopy(framework, project);
  const kit =
    [...named.map((prefix) => resolve(prefix)), '/usr/local', '/usr']
      .map((prefix) => installedKit(framework, prefix))
      .find(Boolean) ??
    (vendored && vendoredKit(framework, vendored, project.root));
  return kit && { framework, kit, vendored };
}

/** Undefined for a plain suite. `note` is told when that is for want of the project's own framework. */
export function chooseFramework(
  project: ProjectFiles,
  wanted: FrameworkName | undefined,
  note: (line: string) => void,
): Available | undefined {
  if (wanted === 'plain') return undefined;
  const named = FRAMEWORKS.filter(({ name }) => wanted === undefined || name === wanted);
  const used = frameworksOf(project, named);
  const candidates = used.length > 0 || wanted === undefined ? used : named;
  const found = candidates.map((framework) => locate(framework, project)).find(Boolean);
  const missing = candidates.at(-1);
  if (found || !missing) return found;
  const lack = `${missing.title} is not installed, and the project holds no copy of it.`;
  if (wanted) throw new JobError(lack, `${missing.remedy}, or choose another --framework.`);
  note(`The project uses ${missing.title}, but the suite will be plain: ${lack} ${missing.remedy}.`);
  return undefined;
}
