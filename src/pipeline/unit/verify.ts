// The verify stage of `holdfast unit`: joins the engine's tests and the model's into files, runs those, and measures them.
import { WITH_COVERAGE } from '../../build/variants.js';
import { formatSuite } from '../../emit/format.js';
import { printSuite, type Suite } from '../../emit/suite.js';
import type { ProgramBuilder } from '../../exec/programs/build.js';
import { withModelTests } from '../../llm/tasks/unit-tests/merge.js';
import { emptyTestFile } from '../../llm/tasks/unit-tests/print.js';
import type { SequenceTest } from '../../program/test-case.js';
import type { PassingTest, TestAttempt } from '../../suite/unit/attempt.js';
import type { KeptCoverage, TestCoverage } from '../../suite/unit/coverage.js';
import type { UnitTarget } from '../../suite/unit/target.js';
import { port } from '../../suite/verify/port.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import type { Job } from '../job.js';
import { stage } from '../stage.js';
import { type EngineWork, noteDropped } from './engine.js';
import type { ByModel } from './model.js';
import type { SelectedUnitTests } from './select.js';

interface VerifyUnitInput extends Pick<Job, 'progress'>, Pick<ByModel, 'writers'>, SelectedUnitTests {
  readonly project: UnitTarget;
  readonly engine: EngineWork | undefined;
}

export interface VerifiedUnitSuite {
  readonly suite: Suite;
  readonly kept: readonly TestAttempt[];
  readonly measured: KeptCoverage;
}

const keptOf = <T>(tests: readonly PassingTest<T>[]): PassingTest<T>[] =>
  tests.filter(({ attempt }) => attempt.fate === 'kept');

/** The engine's kept tests, in the project's framework. */
async function engineSuite(
  { library, available, sites }: UnitTarget,
  engine: EngineWork | undefined,
  tests: readonly SequenceTest[],
): Promise<Suite> {
  if (!engine || tests.length === 0) return { files: {}, programs: [], tests: [] };
  const suite = printSuite(engine.found.spec, library, tests);
  if (!available) return suite;
  const ported = await port(engine.found.spec, sites.sanitized, available, { suite, dropped: [] });
  noteDropped(engine.attempts, ported.dropped);
  return ported.suite;
}

/** A program that calls nothing, whose counts show the code that no test reaches. */
async function emptyRun({ library, api, focalCoverage }: UnitTarget, builder: ProgramBuilder): Promise<TestCoverage> {
  const text = emptyTestFile({ library, api, available: undefined }, { subject: '', includes: api.includes });
  const { output, program } = await builder.buildWhole(builder.freshFile(), { text, flags: ['-w', ...WITH_COVERAGE] });
  const counts = program && (await focalCoverage.probe(program, []));
  if (counts) return counts;
  throw new JobError(
    `A program that includes the project's headers does not ${program ? 'run' : `build: ${firstError(output)}`}`,
    'Name what it lacks under [build] in holdfast.toml.',
  );
}

export const verifyUnitSuite = stage('verify', async (input: VerifyUnitInput): Promise<VerifiedUnitSuite> => {
  const { project, engine, writers, ofEngine, builder, progress } = input;
  progress.status('Compiling and running the files as they will be written');
  const own = await engineSuite(
    project,
    engine,
    keptOf(ofEngine).map(({ test }) => test),
  );
  for (const { test, name } of own.tests) Object.assign(engine?.attempts.get(test.id) ?? {}, { name });
  const ofModel = writers
    .map(({ testFile, candidates }) => ({ testFile, drafts: keptOf(candidates).map(({ test }) => test) }))
    .filter(({ drafts }) => drafts.length > 0);
  const joined = await withModelTests(project, own, ofModel);
  const suite = await formatSuite(project.sites.sanitized, joined, (line) => progress.note(line));
  const kept = keptOf<unknown>([...writers.flatMap(({ candidates }) => candidates), ...ofEngine]);
  const measured = await project.focalCoverage.measure(
    await emptyRun(project, builder),
    kept.map(({ probed }) => probed),
  );
  return { suite, measured, kept: kept.map(({ attempt }) => attempt) };
});
