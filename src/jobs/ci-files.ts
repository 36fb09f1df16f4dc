// The results of a job in the formats that CI systems read.
import { join } from 'node:path';
import { lineAt } from '../emit/frameworks/code.js';
import type { Place } from '../program/api.js';
import { withoutComments } from '../program/c-source.js';
import { coberturaReport, lcovReport } from '../report/ci/coverage.js';
import { type SarifFinding, sarifReport } from '../report/ci/sarif.js';
import { save } from '../store/folder.js';
import type { FileName } from '../store/records.js';
import { readBytes } from '../system/files.js';
import { Repository } from '../system/git.js';
import { release } from '../system/release.js';
import type { Subject } from './open.js';

/** A file that the build generates has no place in the repository. */
const isTracked = (file: string): boolean => !file.startsWith('../');

export async function saveCoverage(out: string, folder: string, all: readonly [string, string][]): Promise<void> {
  const records = all.filter(([file]) => isTracked(file));
  await save(out, 'coverage.lcov', lcovReport(records));
  await save(out, 'coverage.xml', await coberturaReport(records, folder, release().version));
}

/** Its definition, or else its declaration. */
function placeOf({ model, library }: Subject, name: string): Place | undefined {
  const operation = model.find(name)?.operation;
  if (operation?.kind !== 'call') return undefined;
  const { definedIn, file, line } = operation.source;
  const code =
    definedIn !== undefined && /^\w+$/.test(name) ? withoutComments(readBytes(join(library.root, definedIn))) : '';
  const at = code === '' ? -1 : code.search(new RegExp(`\\b${name}\\s*\\([^;{}]*\\)\\s*\\{`));
  return definedIn !== undefined && at >= 0 ? { file: definedIn, line: lineAt(code, at) } : { file, line };
}

type Placeable = Omit<SarifFinding, 'place' | 'level'> &
  Partial<SarifFinding> & { readonly functions: readonly string[] };

/** `subject.folder` is the library's folder in the user's checkout. */
export async function saveSarif(
  out: string,
  name: FileName,
  subject: Subject,
  findings: readonly Placeable[],
): Promise<void> {
  const prefix = findings.length > 0 ? ((await Repository.at(subject.folder))?.prefix ?? '') : '';
  const placed = findings.map(({ level = 'error', functions, ...finding }): SarifFinding => {
    const place = finding.place ?? placeOf(subject, functions[0] ?? '');
    return {
      ...finding,
      level,
      place: place && isTracked(place.file) ? { ...place, file: join(prefix, place.file) } : undefined,
    };
  });
  await save(out, name, sarifReport(placed, release().version));
}
