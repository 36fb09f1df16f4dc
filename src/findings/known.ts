// A finding that the user knows of is an expected failure, until its witness passes. Then it is a regression test.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import { sourceTestFile } from '../emit/suite.js';
import { PASSED } from '../emit/witness.js';
import { extensionOf } from '../program/language.js';
import type { SourceTest } from '../program/test-case.js';
import type { Library } from '../build/library.js';
import { witnessExtension } from '../build/property-programs.js';
import type { TestSite } from '../exec/programs/site.js';
import { KNOWN_FOLDER, PROGRAMS_FOLDER } from '../store/suite-files.js';
import { readText } from '../system/files.js';
import { runWitness } from './run-witness.js';
import type { UserVerdicts } from './verdicts.js';
import { statusOf } from './witness-outcome.js';

export interface KnownFindings {
  /** The ids of the rules broken by the faults that have never been seen fixed. */
  readonly present: ReadonlySet<string>;
  /** Their witnesses, by the path from the suite's folder. */
  readonly files: Readonly<Record<string, string>>;
  readonly fixed: readonly SourceTest[];
  /** The ids whose witness no longer builds. */
  readonly stale: readonly string[];
}

export const knownFile = (id: string, extension = '.c'): string => `${KNOWN_FOLDER}/${id}${extension}`;

/** A witness whose premise fails ends with 0, since it has shown no fault. A test must fail there, since it has shown no fix. */
function regressionTest(id: string, witness: string): SourceTest {
  const end = witness.lastIndexOf(PASSED);
  const text = witness.slice(0, end).replaceAll('_exit(0);', '_exit(2);') + witness.slice(end);
  return { kind: 'source', id: id.slice(-6), name: `fixed_${id.slice(0, -7).replaceAll('-', '_')}`, text };
}

/** The path of a finding's regression test, which the suite has if the finding was once seen fixed. */
export function regressionTestIn(suite: string, id: string, library: Library): string | undefined {
  // The witness of a property may be C++ beside a library in C.
  const files = [extensionOf(library), '.cpp'].map((extension) => sourceTestFile(regressionTest(id, ''), extension));
  return ['', PROGRAMS_FOLDER]
    .flatMap((folder) => files.map((file) => join(suite, folder, file)))
    .find((path) => existsSync(path));
}

/** Runs the witness of each known finding. `suite` is the folder of the suite that this run will replace. */
export async function reviewKnown(
  verdicts: UserVerdicts,
  privateWitnesses: Readonly<Record<string, string>>,
  site: TestSite,
  suite: string,
): Promise<KnownFindings> {
  const known = [...verdicts.values()].filter(({ verdict }) => verdict === 'known');
  const reviewed = await pMap(
    known,
    async ({ id, witness: published, also = [] }) => {
      const regression = regressionTestIn(suite, id, site.library);
      const witness = published ?? privateWitnesses[id] ?? (regression && readText(regression));
      const extension = witnessExtension(site.library, witness ?? '');
      const file = `known_${id}${extension}`;
      const status = witness === undefined ? 'fails' : statusOf(await runWitness(site, { file, source: witness }));
      const test = regressionTest(id, witness ?? '');
      return { id, also, extension, published, test, status, wasFixed: regression !== undefined };
    },
    { concurrency: site.machine.jobs },
  );
  const present = reviewed.filter(({ status, wasFixed }) => status !== 'passes' && !wasFixed);
  // A fault that has come back keeps its regression test, which now fails.
  const relapsed = reviewed.filter(
    ({ status, wasFixed }) => (status === 'fails' || status === 'does not apply') && wasFixed,
  );
  return {
    present: new Set(present.flatMap(({ id, also }) => [id, ...also])),
    files: Object.fromEntries([
      ...present
        .filter(({ published, status }) => published !== undefined && status !== 'does not build')
        .map(({ id, extension, published }) => [knownFile(id, extension), published]),
      ...relapsed.map(({ test, extension }) => [sourceTestFile(test, extension), test.text]),
    ]) as Record<string, string>,
    fixed: reviewed.filter(({ status }) => status === 'passes').map(({ test }) => test),
    stale: reviewed.filter(({ status }) => status === 'does not build').map(({ id }) => id),
  };
}
