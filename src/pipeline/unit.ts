// `holdfast unit`: tests for chosen methods, by a model and then by the engine for what the model left.
import { relative } from 'node:path';
import { formatSuite } from '../emit/format.js';
import { printSuite, type Suite } from '../emit/suite.js';
import type { ProgramBuilder } from '../exec/programs/build.js';
import { embedderFrom, type EmbeddingFlags } from '../llm/client/embedder.js';
import { endpointsFrom, type ModelFlags } from '../llm/client/endpoint.js';
import { totalCoverage } from '../program/share.js';
import { openBuilder } from '../suite/unit/builder.js';
import { port } from '../suite/verify/port.js';
import type { SequenceTest } from '../program/test-case.js';
import { plural } from '../program/words.js';
import { libraryFolder } from '../build/discover.js';
import { uses } from '../build/llm-settings.js';
import { loadSettings, type Settings } from '../build/settings.js';
import { WITH_COVERAGE } from '../build/variants.js';
import { saveSummary } from '../store/folder.js';
import { withOutput } from '../store/lock.js';
import { checkOutputFolder } from '../store/preflight.js';
import { withScratch } from '../system/cache.js';
import { firstError } from '../system/diagnostics.js';
import { JobError, UsageError } from '../system/errors.js';
import { realPath } from '../system/files.js';
import { keepByCoverage, keepByKills, probeSuite } from '../suite/unit/keep.js';
import type { PassingTest } from '../suite/unit/attempt.js';
import { CoveredSoFar, type KeptCoverage } from '../suite/unit/coverage.js';
import { withModelTests } from '../llm/tasks/unit-tests/merge.js';
import { unitMeasures } from './unit/measures.js';
import { writeWithModel } from '../llm/tasks/unit-tests/write-all.js';
import { emptyTestFile } from '../llm/tasks/unit-tests/print.js';
import type { UnitTarget } from '../suite/unit/target.js';
import { connectModel } from './stages/model.js';
import { blankModel, type DryRun } from './dry-run.js';
import { sharedFixer } from './tasks/methods.js';
import { Stopwatch } from './stages/stage.js';
import { type EngineWork, noteDropped, writeWithEngine } from './unit/engine.js';
import { type FocusOptions, openFocus } from './unit/focus.js';
import { saveResults, type UnitSummary } from './unit/results.js';
import { openStage } from './unit/prepare.js';
import { UnitSuite } from './unit/suite.js';

export interface UnitOptions extends Omit<FocusOptions, 'excluded'> {
  readonly out: string;
  readonly flags?: FocusOptions['flags'] & ModelFlags & EmbeddingFlags;
  /** Called when tests begin to be written. The signal that it returns ends that early, and what was found is still saved. */
  readonly onSearch?: () => AbortSignal;
}

const NOTHING: Suite = { files: {}, programs: [], tests: [] };
const MOST_REASONS = 8;

function checkModelUse({ llm }: Settings, hasModel: boolean, flags: UnitOptions['flags']): void {
  if (hasModel && llm.public_only)
    throw new UsageError(
      "Unit tests from a model need the methods' own code, and public_only forbids sending that.",
      'Leave out the model, or that setting.',
    );
  if (!hasModel && flags?.embeddings !== undefined)
    throw new UsageError(
      'Embeddings choose the passages that a language model is shown, and there is none.',
      'Name one with --model PROVIDER:NAME.',
    );
}

/** The engine's kept tests, in the project's framework. */
async function engineSuite(
  { library, available, sites }: UnitTarget,
  work: EngineWork | undefined,
  tests: readonly SequenceTest[],
): Promise<Suite> {
  if (!work || tests.length === 0) return NOTHING;
  const suite = printSuite(work.found.spec, library, tests);
  if (!available) return suite;
  const ported = await port(work.found.spec, sites.sanitized, available, { suite, dropped: [] });
  noteDropped(work.attempts, ported.dropped);
  return ported.suite;
}

async function measure(
  { library, api, focalCoverage: gauge }: UnitTarget,
  builder: ProgramBuilder,
  kept: readonly PassingTest<unknown>[],
): Promise<KeptCoverage> {
  const text = emptyTestFile({ library, api, available: undefined }, { subject: '', includes: api.includes });
  const { output, program } = await builder.buildWhole(builder.freshFile(), { text, flags: ['-w', ...WITH_COVERAGE] });
  const blank = program && (await gauge.probe(program, []));
  if (!blank)
    throw new JobError(
      `A program that includes the project's headers does not ${program ? 'run' : `build: ${firstError(output)}`}`,
      'Name what it lacks under [build] in holdfast.toml.',
    );
  return gauge.measure(
    blank,
    kept.map(({ probed }) => probed),
  );
}

function unchanged({ search: { seed } }: Settings, { seconds }: Stopwatch): UnitSummary {
  return {
    format: 1,
    api: { functions: 0, called: 0 },
    sequences: { run: 0, kept: 0 },
    ...{
      tests: 0,
      assertions: 0,
      coverage: totalCoverage([]),
      findings: [],
      doubtful: [],
      known: [],
      failures: [],
      written: [],
      review: [],
    },
    ...{ seconds, seed, suite: 'suite', framework: 'plain', interrupted: false, unit: unitMeasures([]) },
  };
}

function nothingWritten({ unit: { methods }, review }: UnitSummary): JobError {
  const reasons = methods.slice(0, MOST_REASONS).map(({ name, reason }) => `\n  ${name}: ${reason}`);
  return new JobError(
    `No test could be written.${reasons.join('')}`,
    review.length > 0
      ? "The model's failing tests are in review/ in the output folder."
      : 'More --time, a wider --focus or a model may help. summary.json has every reason.',
  );
}

export function unit(options: UnitOptions): Promise<UnitSummary> {
  return withOutput(options, async (scratch) => {
    const { progress, flags = {} } = options;
    const [stopwatch, out, folder] = [new Stopwatch(), realPath(options.out), libraryFolder(options.folder)];
    await checkOutputFolder(out, folder, 'unit');
    const [settings, written, embed] = [loadSettings(folder, flags), new UnitSuite(out), embedderFrom(flags)];
    checkModelUse(settings, endpointsFrom(flags, process.env) !== undefined, flags);
    const { client } = (await connectModel(flags, settings)) ?? {};
    const focused = await openFocus(options);
    if (focused.focal.length === 0) return unchanged(settings, stopwatch);
    const stage = await openStage(focused, written, scratch, progress, client !== undefined);
    const { focal, entries, testFiles: homes } = stage;
    stopwatch.end('build');

    const [signal, covered] = [options.onSearch?.(), new CoveredSoFar()];
    const onProgress = (done: number): void =>
      progress.status(`Writing tests with the model: ${done} of ${plural(focal.length, 'method')}`);
    if (client) onProgress(0);
    const writers = client
      ? await writeWithModel(stage, client, embed, signal, onProgress, await sharedFixer(stage))
      : [];
    const accused = new Set(
      writers.flatMap(({ method, findings }) =>
        findings.length > 0 ? entries.to(method).slice(0, entries.namesOf(method).length || undefined) : [],
      ),
    );
    const ofModel = writers.flatMap(({ candidates }) => candidates);
    keepByCoverage(covered, ofModel);
    stopwatch.end('search');

    const modelSeconds = stopwatch.seconds.search;
    const targets =
      uses(settings.llm, 'engine') && !signal?.aborted ? focal.filter((method) => !covered.isWhole(method)) : [];
    const mission = {
      stage,
      targets,
      accused,
      signal,
      stopwatch,
      progress,
      out,
      project: stage,
      suite: written.folder,
      isTimeGiven: flags.time !== undefined,
    };
    const work = await writeWithEngine(mission);
    const interrupted = signal?.aborted === true;
    progress.status('Measuring what each test adds');
    const builder = await openBuilder(stage.sites.measured);
    const ofEngine = work
      ? await probeSuite(stage, builder, work.verified.suite, ({ id }) => work.attempts.get(id))
      : [];
    keepByCoverage(covered, ofEngine);
    if (!interrupted) await keepByKills(stage, [...ofModel, ...ofEngine]);
    const kept = <T>(some: readonly PassingTest<T>[]): PassingTest<T>[] =>
      some.filter(({ attempt }) => attempt.fate === 'kept');

    progress.status('Compiling and running the files as they will be written');
    const own = await engineSuite(
      stage,
      work,
      kept(ofEngine).map(({ test }) => test),
    );
    for (const { test, name } of own.tests) Object.assign(work?.attempts.get(test.id) ?? {}, { name });
    const contributions = writers.map(({ home, candidates }) => ({
      home,
      drafts: kept(candidates).map(({ test }) => test),
    }));
    const joined = await withModelTests(
      stage,
      own,
      contributions.filter(({ drafts }) => drafts.length > 0),
    );
    const suite = await formatSuite(stage.sites.sanitized, joined, (line) => progress.note(line));
    const measured = await measure(stage, builder, [...kept(ofModel), ...kept(ofEngine)]);

    const files = suite.programs.map((name) => ({
      name,
      text: suite.files[name] ?? '',
      methods: focal.filter((method) => homes.of(method).file === name),
      kept: [...kept(ofModel), ...kept(ofEngine)]
        .map(({ attempt }) => attempt)
        .filter((attempt) => suite.tests.some((test) => test.file === name && test.name === attempt.name)),
    }));
    const place = files.length > 0 ? await written.save({ ...stage, files }, interrupted, progress) : written.folder;
    const results = await saveResults(out, {
      stage,
      suite,
      writers,
      work,
      measured,
      client,
      interrupted,
      progress,
      searchSeconds: stopwatch.seconds.search - modelSeconds,
    });
    stopwatch.end('finish');
    const summary = { ...results, failures: stage.failures, suite: relative(out, place), seconds: stopwatch.seconds };
    await saveSummary(out, summary);
    if (summary.tests + summary.findings.length + summary.failures.length === 0 && !interrupted)
      throw nothingWritten(summary);
    return summary;
  });
}

/** What a model that answers nothing would be sent. */
export function unitDryRun(options: UnitOptions): Promise<DryRun> {
  return withScratch(async (scratch) => {
    const { flags = {}, progress } = options;
    const [out, settings] = [realPath(options.out), loadSettings(libraryFolder(options.folder), flags)];
    const { client, requests } = blankModel(flags, settings.llm);
    checkModelUse(settings, true, flags);
    // A provider of embeddings would be sent the passages.
    const embed = flags.embeddings?.startsWith('local:') ? embedderFrom(flags) : undefined;
    const stage = await openStage(await openFocus(options), new UnitSuite(out), scratch, progress);
    await client.greet();
    await writeWithModel(stage, client, embed, undefined, () => {});
    return { format: 1, requests };
  });
}
