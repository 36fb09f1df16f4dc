import { existsSync, readdirSync, statSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, parse } from 'node:path';
import pMap from 'p-map';
import { PROGRAMS_FOLDER, SUITE_FORMAT, SUITE_MARK, suiteOpening } from '../emit/suite.js';
import { KNOWN_FOLDER, statusOfWitness, type WitnessStatus } from '../findings/known.js';
import { isSource } from '../program/language.js';
import { libraryFolder } from '../project/discover.js';
import type { Library } from '../project/library.js';
import { buildVariant } from '../project/variants.js';
import type { Failure } from '../runner/test-output.js';
import { withScratch } from '../system/cache.js';
import { UsageError } from '../system/errors.js';
import { readBytes } from '../system/files.js';
import { withOwnIncludes } from '../unit/inside.js';
import { checkFiles } from './check-programs.js';
import { type Opening, openProject } from './open.js';
import { DEFAULT_OUT, realPath } from './output.js';
import { UNIT_RECORD } from './unit-record.js';

export interface CheckOptions extends Omit<Opening, 'excluded'> {
  readonly suite?: string;
  readonly out?: string;
}

export interface CheckResult {
  readonly format: 1;
  readonly suite: string;
  readonly tests: number;
  readonly passed: number;
  readonly failed: number;
  readonly failures: readonly Failure[];
  /** The expected failures. None of them fails the check. */
  readonly known: readonly { readonly id: string; readonly status: WitnessStatus }[];
}

const SECONDS_PER_PROGRAM = 10;

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
const programsIn = (folder: string): string[] => (isFolder(folder) ? readdirSync(folder).filter(isSource).sort() : []);
export const testFilesIn = (suite: string): string[] =>
  ['', PROGRAMS_FOLDER].flatMap((folder) => programsIn(join(suite, folder)).map((file) => join(folder, file)));

export function findSuites({ suite, out }: CheckOptions, library: string): [string, ...string[]] {
  const outs = out === undefined ? [DEFAULT_OUT, join(library, DEFAULT_OUT)] : [out];
  const places = suite === undefined ? outs.map((folder) => join(folder, 'suite')) : [suite, join(suite, 'suite')];
  const [found, ...others] = places.filter((place) => testFilesIn(place).length > 0).map(realPath);
  if (found === undefined)
    throw new UsageError(
      `There is no suite in ${places[0]}`,
      "Write one with `holdfast run`, or name the suite's folder with --suite.",
    );
  for (const file of programsIn(found)) {
    const format = Number(SUITE_MARK.exec(readBytes(join(found, file)))?.[1]);
    if (format > SUITE_FORMAT)
      throw new UsageError(
        `${join(found, file)} is in suite format ${format}, and this release reads format ${SUITE_FORMAT}.`,
        'Upgrade Holdfast.',
      );
  }
  return [found, ...others];
}

/** The current folder may hold the suite of another library. */
export function ownSuite(suites: readonly [string, ...string[]], { name }: Library): string {
  const isOwn = (folder: string): boolean =>
    programsIn(folder).some((file) => readBytes(join(folder, file)).startsWith(suiteOpening(name)));
  return suites.find(isOwn) ?? suites[0];
}

/** Builds the library as it is now, and runs a written suite against it under the sanitizers. */
export async function check(options: CheckOptions): Promise<CheckResult> {
  const suites = findSuites(options, libraryFolder(options.folder));
  const withPrograms = suites.some((each) => existsSync(join(each, UNIT_RECORD)));
  const { machine, library: built } = await openProject({ ...options, excluded: suites, withPrograms });
  const library = withPrograms ? withOwnIncludes(built) : built;
  const suite = ownSuite(suites, library);
  options.progress.status(`Compiling and running ${suite}`);
  return withScratch(async (folder) => {
    await cp(suite, folder, { recursive: true });
    const site = {
      machine,
      library,
      folder,
      seconds: SECONDS_PER_PROGRAM,
      variant: await buildVariant(machine, library, 'sanitized'),
    };
    const results = await checkFiles(site, testFilesIn(suite));
    const known = await pMap(
      programsIn(join(suite, KNOWN_FOLDER)),
      async (file) => ({ id: parse(file).name, status: await statusOfWitness(site, join(KNOWN_FOLDER, file)) }),
      { concurrency: machine.jobs },
    );
    const [tests, failed] = [
      results.reduce((sum, each) => sum + each.tests, 0),
      results.reduce((sum, each) => sum + each.failed, 0),
    ];
    return {
      format: 1,
      suite,
      tests,
      passed: tests - failed,
      failed,
      failures: results.flatMap(({ failures }) => failures),
      known,
    };
  });
}
