// Saves the results of a job in the formats that CI systems read.
import { existsSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { lineAt } from '../../program/text-edit.js';
import type { Library } from '../../build/library.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { Place } from '../../program/api.js';
import { withoutComments } from '../../program/c-source.js';
import { coberturaReport, lcovReport, type TalliedFiles } from './coverage.js';
import { type SarifFinding, sarifReport } from './sarif.js';
import { save } from '../../store/folder.js';
import type { FileName } from '../../store/records.js';
import { readBytes, readText } from '../../system/files.js';
import { Repository } from '../../system/git.js';
import { release } from '../../system/release.js';

/** The library that findings are about. */
interface Checkout {
  /** The library's folder in the user's repository. */
  readonly folder: string;
  readonly library: Library;
  readonly spec: ApiSpec;
}

/** A file that the build generates has no place in the repository. */
const isTracked = (file: string): boolean => !file.startsWith('../');

export async function saveCoverage(out: string, folder: string, all: TalliedFiles): Promise<void> {
  const files = all.filter(([file]) => isTracked(file));
  await save(out, 'coverage.lcov', lcovReport(files));
  await save(out, 'coverage.xml', await coberturaReport(files, folder, release().version));
}

/** Where a function is defined, and then where it is declared. */
function placesOf({ spec, library }: Checkout, name: string): Place[] {
  const operation = spec.find(name)?.operation;
  if (operation?.kind === 'property') return [operation.source];
  if (operation?.kind !== 'call') return operation && 'record' in operation ? [operation.record] : [];
  const { definedIn, file, line } = operation.source;
  const code =
    definedIn !== undefined && /^\w+$/.test(name) ? withoutComments(readBytes(join(library.root, definedIn))) : '';
  const at = code === '' ? -1 : code.search(new RegExp(`\\b${name}\\s*\\([^;{}]*\\)\\s*\\{`));
  return [...(definedIn !== undefined && at >= 0 ? [{ file: definedIn, line: lineAt(code, at) }] : []), { file, line }];
}

/** The place as a path in the repository, with links followed, since GitHub shows no result in a link. Undefined for a generated file. */
function located(
  { library, folder }: Checkout,
  prefix: string,
  { file, line }: Place,
): SarifFinding['place'] | undefined {
  const copy = library.properties?.files.includes(file) ? library.properties.folder : undefined;
  if (!copy && !library.files.includes(file)) return undefined;
  const own = join(folder, file);
  const target = join(prefix, existsSync(own) ? relative(realpathSync(folder), realpathSync(own)) : file);
  const text = readText(join(copy ?? library.root, file)).split(/\r?\n/)[line - 1];
  return {
    file: isTracked(target) ? target : join(prefix, file),
    line: text === undefined ? 1 : line,
    length: text?.length ?? 0,
  };
}

export type Placeable = Omit<SarifFinding, 'place' | 'level'> & {
  readonly level?: SarifFinding['level'];
  readonly place?: Place;
  readonly functions: readonly string[];
};

export async function saveSarif(
  out: string,
  name: FileName,
  checkout: Checkout,
  findings: readonly Placeable[],
): Promise<void> {
  const prefix = findings.length > 0 ? ((await Repository.at(checkout.folder))?.prefix ?? '') : '';
  const { headers, units, root, files } = checkout.library;
  // Every result needs a place, even one about generated or deleted code.
  const own = [...headers, ...units].map(({ file }) => relative(root, file)).find((file) => files.includes(file));
  const lastResort = { file: join(prefix, own ?? files[0] ?? ''), line: 1, length: 0 };
  const placed = findings.map(({ level = 'error', functions, place, ...finding }): SarifFinding => {
    const places = [...(place ? [place] : []), ...functions.flatMap((name) => placesOf(checkout, name))];
    return {
      ...finding,
      level,
      place: places.map((each) => located(checkout, prefix, each)).find(Boolean) ?? lastResort,
    };
  });
  await save(out, name, sarifReport(placed, release().version));
}
