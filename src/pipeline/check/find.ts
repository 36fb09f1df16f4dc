// Finds the suite that a command is to run.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Library } from '../../build/library.js';
import { suiteOpening } from '../../emit/suite-file.js';
import { DEFAULT_OUT } from '../../store/folder.js';
import { programsIn, refuseNewerSuite, testFilesIn } from '../../store/suite-files.js';
import { SUITE_RECORD } from '../../store/suite-record.js';
import { UsageError } from '../../system/errors.js';
import { readBytes, realPath } from '../../system/files.js';

/** The folders with a suite, of those that the flags name or else of the usual ones. */
export function findSuites(
  { suite, out }: { readonly suite?: string; readonly out?: string },
  library: string,
): [string, ...string[]] {
  const outs = out === undefined ? [DEFAULT_OUT, join(library, DEFAULT_OUT)] : [out];
  const places = suite === undefined ? outs.map((folder) => join(folder, 'suite')) : [suite, join(suite, 'suite')];
  const [found, ...others] = places
    .filter((place) => testFilesIn(place).length > 0 || existsSync(join(place, SUITE_RECORD)))
    .map(realPath);
  if (found === undefined)
    throw new UsageError(
      `There is no suite in ${places[0]}`,
      "Write one with `holdfast run`, or name the suite's folder with --suite.",
    );
  refuseNewerSuite(found);
  return [found, ...others];
}

/** The one that was written for this library: the current folder may hold the suite of another. */
export function ownSuite(suites: readonly [string, ...string[]], { name }: Library): string {
  const isOwn = (folder: string): boolean =>
    programsIn(folder).some((file) => readBytes(join(folder, file)).startsWith(suiteOpening(name)));
  return suites.find(isOwn) ?? suites[0];
}
