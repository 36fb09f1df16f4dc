// A finding that the user knows of is an expected failure, until its witness passes. Then it is a regression test.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { PROGRAMS_FOLDER, sourceTestFile } from '../emit/suite.js';
import { PASSED } from '../emit/witness.js';
import { extensionOf } from '../program/language.js';
import type { SourceTest } from '../program/test-case.js';
import { LENIENT } from '../project/flags.js';
import { TestProgram, type TestSite } from '../runner/test-program.js';
import type { Verdicts } from './verdicts.js';

export const KNOWN_FOLDER = 'known';

export interface Knowledge {
  /** The ids of the rules broken by the faults that have never been seen fixed. */
  readonly present: ReadonlySet<string>;
  /** Their witnesses, by the path from the suite's folder. */
  readonly files: Readonly<Record<string, string>>;
  readonly fixed: readonly SourceTest[];
  /** The ids whose witness no longer builds. */
  readonly stale: readonly string[];
}

export type WitnessStatus = 'passes' | 'fails' | 'does not apply' | 'does not build';

export const knownFile = (id: string, extension = '.c'): string => `${KNOWN_FOLDER}/${id}${extension}`;

export async function statusOfWitness(site: TestSite, file: string): Promise<WitnessStatus> {
  const program = new TestProgram(site, file);
  if (!(await program.compile([...LENIENT, '-Werror=implicit-function-declaration'])).ok) return 'does not build';
  const { ok, stdout } = await program.execute([]);
  return ok ? (stdout.includes(PASSED) ? 'passes' : 'does not apply') : 'fails';
}

/** Runs the witness of each known finding. `suite` is the folder of the suite that this run will replace. */
export async function reviewKnown(verdicts: Verdicts, site: TestSite, suite: string): Promise<Knowledge> {
  const known = [...verdicts.values()].filter(({ verdict }) => verdict === 'known');
  const extension = extensionOf(site.library);
  const reviewed = await pMap(
    known,
    async ({ id, witness, also = [] }) => {
      const test: SourceTest = {
        kind: 'source',
        id: id.slice(-6),
        name: `fixed_${id.slice(0, -7).replaceAll('-', '_')}`,
        text: witness ?? '',
      };
      if (witness !== undefined) await writeFile(join(site.folder, `known_${id}${extension}`), witness);
      const status = witness === undefined ? 'fails' : await statusOfWitness(site, `known_${id}${extension}`);
      const wasFixed = ['', PROGRAMS_FOLDER].some((folder) =>
        existsSync(join(suite, folder, sourceTestFile(test, extension))),
      );
      return { id, also, test, status, wasFixed };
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
        .filter(({ test, status }) => test.text !== '' && status !== 'does not build')
        .map(({ id, test }) => [knownFile(id, extension), test.text]),
      ...relapsed.map(({ test }) => [sourceTestFile(test, extension), test.text]),
    ]) as Record<string, string>,
    fixed: reviewed.filter(({ status }) => status === 'passes').map(({ test }) => test),
    stale: reviewed.filter(({ status }) => status === 'does not build').map(({ id }) => id),
  };
}
