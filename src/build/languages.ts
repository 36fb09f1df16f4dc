// Whether a library is C or C++, and to which standard its tests are compiled.
import { join, resolve } from 'node:path';
import { withoutComments } from '../program/c-source.js';
import { isCppSource, isHeader, type Language } from '../program/language.js';
import { readBytes } from '../system/files.js';
import { partOf } from './classify.js';
import type { Unit } from './flags.js';
import type { Settings } from './settings.js';
import type { BuildWorkspace } from './systems/system.js';

/** What compilers take when no standard is named. */
const USUAL_CPP = 17;

export function languageOfUnits(units: readonly Unit[]): Language {
  const cpp = units.filter(({ file }) => isCppSource(file)).length;
  return cpp * 2 > units.length ? 'c++' : 'c';
}

export function languageOfHeaders({ root, files }: BuildWorkspace): Language {
  const isCpp = (file: string): boolean =>
    !file.endsWith('.h') ||
    /^\s*(namespace \w|template\s*<|class \w)/m.test(withoutComments(readBytes(join(root, file))));
  return files.some((file) => isHeader(file) && partOf(file) === 'library' && isCpp(file)) ? 'c++' : 'c';
}

/** A unit with no file, which carries the flags of a header-only library. */
export function headerOnlyUnit({ root }: BuildWorkspace, { build: { include, defines, standard } }: Settings): Unit {
  const flags = [
    ...include.map((folder) => `-I${resolve(root, folder)}`),
    ...defines.map((define) => `-D${define}`),
    ...(standard ? [`-std=${standard}`] : []),
  ];
  return { file: '', flags, warnings: [] };
}

/** The C++ standard that the build files require of users. A header-only library has no compile command to show it. */
function requiredStandard({ root, files }: BuildWorkspace): string | undefined {
  const years = files
    .filter((file) => /^(CMakeLists\.txt|meson\.build)$/.test(file))
    .flatMap((file) => [...readBytes(join(root, file)).matchAll(/(?:cxx_std_|CXX_STANDARD |cpp_std=c\+\+)(\d\d)\b/g)])
    .map(([, year]) => Number(year) % 98);
  return years.length > 0 && Math.min(...years) > USUAL_CPP ? `c++${Math.min(...years)}` : undefined;
}

export function standardOf(language: Language, { file, flags }: Unit, workspace: BuildWorkspace): string | undefined {
  const named = flags.findLast((flag) => flag.startsWith('-std='))?.slice('-std='.length);
  if (language === 'c') return named;
  return (
    named?.replace(/\+\+(98|03)$/, '++11') ??
    (file === '' ? requiredStandard(workspace) : undefined) ??
    `gnu++${USUAL_CPP}`
  );
}
