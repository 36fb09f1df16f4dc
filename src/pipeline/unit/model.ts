// The model's part of `holdfast unit`. It comes first, so that the engine searches only for what it leaves.
import type { Client } from '../../llm/client/client.js';
import type { Embedder } from '../../llm/client/embedder.js';
import { writeWithModel } from '../../llm/tasks/unit-tests/write-all.js';
import type { UnitTestWriter } from '../../llm/tasks/unit-tests/writer.js';
import { plural } from '../../program/words.js';
import { CoveredSoFar } from '../../suite/unit/coverage.js';
import { keepByCoverage } from '../../suite/unit/keep.js';
import type { Job } from '../job.js';
import { stage } from '../stage.js';
import { sharedFixer } from '../tasks/methods.js';
import type { UnitProject } from './analyze.js';

interface ByModelInput extends Pick<Job, 'progress'> {
  readonly project: UnitProject;
  readonly client: Client | undefined;
  readonly embed: Embedder | undefined;
  readonly signal: AbortSignal | undefined;
}

export interface ByModel {
  /** One for each focal method that the model came to, with its tests and findings. */
  readonly writers: readonly UnitTestWriter[];
  /** By the tests that are kept. */
  readonly covered: CoveredSoFar;
}

export const generateByModel = stage('search', async (input: ByModelInput): Promise<ByModel> => {
  const { project, client, embed, signal, progress } = input;
  const covered = new CoveredSoFar();
  if (!client) return { writers: [], covered };
  const onProgress = (done: number): void =>
    progress.status(`Writing tests with the model: ${done} of ${plural(project.focal.length, 'method')}`);
  onProgress(0);
  const remoteFixer = await sharedFixer(project);
  const writers = await writeWithModel(project, { client, embed, remoteFixer, signal, onProgress });
  keepByCoverage(
    covered,
    writers.flatMap(({ candidates }) => candidates),
  );
  return { writers, covered };
});
