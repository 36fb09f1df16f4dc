// Runs the witnesses of the findings that the user knows of.
import { dirname, join, parse } from 'node:path';
import pMap from 'p-map';
import { loadUserContracts, verdictsOf } from '../../contracts/user-file.js';
import { knownFile, regressionTestIn } from '../../findings/known.js';
import { runWitness } from '../../findings/run-witness.js';
import { statusOf, type WitnessStatus } from '../../findings/witness-outcome.js';
import { witnessExtension } from '../../build/property-programs.js';
import { loadFindings } from '../../store/findings.js';
import { KNOWN_FOLDER, programsIn } from '../../store/suite-files.js';
import { writeFiles } from '../../system/files.js';
import type { OpenSuite } from './suite.js';

export interface KnownResult {
  readonly id: string;
  readonly status: WitnessStatus;
}

/** The witnesses in the suite, and those of known crashes, which only the output folder has. */
export async function runKnown({
  project,
  suite,
  site,
}: Pick<OpenSuite, 'project' | 'suite' | 'site'>): Promise<KnownResult[]> {
  const verdicts = verdictsOf(loadUserContracts(project.folder));
  const unpublished = Object.entries(loadFindings(dirname(suite)).privateWitnesses)
    .filter(([id]) => verdicts.get(id)?.verdict === 'known' && !regressionTestIn(suite, id, site.library))
    .map(([id, witness]) => [knownFile(id, witnessExtension(site.library, witness ?? '')), witness] as const);
  await writeFiles(site.folder, Object.fromEntries(unpublished));
  return pMap(
    programsIn(join(site.folder, KNOWN_FOLDER)),
    async (file) => ({
      id: parse(file).name,
      status: statusOf(await runWitness(site, { file: join(KNOWN_FOLDER, file) })),
    }),
    { concurrency: site.machine.jobs },
  );
}
