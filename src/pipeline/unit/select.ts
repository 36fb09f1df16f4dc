// The select stage of `holdfast unit`: of the tests that pass, keeps those that add coverage or kill a mutant.
import type { ProgramBuilder } from '../../exec/programs/build.js';
import type { SequenceTest } from '../../program/test-case.js';
import type { PassingTest } from '../../suite/unit/attempt.js';
import { openBuilder } from '../../suite/unit/builder.js';
import { keepByCoverage, keepByKills, probeSuite } from '../../suite/unit/keep.js';
import type { UnitTarget } from '../../suite/unit/target.js';
import type { Job } from '../job.js';
import { stage } from '../stage.js';
import type { EngineWork } from './engine.js';
import type { ByModel } from './model.js';

interface SelectUnitInput extends Pick<Job, 'progress'>, ByModel {
  readonly project: UnitTarget;
  readonly engine: EngineWork | undefined;
  readonly interrupted: boolean;
}

export interface SelectedUnitTests {
  /** The engine's tests that pass. Like the model's, each has its fate in its attempt. */
  readonly ofEngine: readonly PassingTest<SequenceTest>[];
  /** Builds plain programs with coverage. */
  readonly builder: ProgramBuilder;
}

export const selectUnitTests = stage('select', async (input: SelectUnitInput): Promise<SelectedUnitTests> => {
  const { project, engine, writers, covered, interrupted, progress } = input;
  progress.status('Measuring what each test adds');
  const builder = await openBuilder(project.sites.measured);
  const ofEngine = engine
    ? await probeSuite(project, builder, engine.verified.suite, ({ id }) => engine.attempts.get(id))
    : [];
  keepByCoverage(covered, ofEngine);
  if (!interrupted) await keepByKills(project, [...writers.flatMap(({ candidates }) => candidates), ...ofEngine]);
  return { ofEngine, builder };
});
