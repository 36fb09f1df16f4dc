// The write stage of `holdfast unit`: the tests, the findings, failing tests for review, the report and the summary.
import { relative } from 'node:path';
import { loadUserContracts, verdictsOf } from '../../contracts/user-file.js';
import { retiredIds } from '../../findings/verdicts.js';
import type { Client } from '../../llm/client/client.js';
import { totalCoverage } from '../../program/share.js';
import { sumOf } from '../../program/lists.js';
import type { UnitMeasures } from '../../store/run-record.js';
import { readSources } from '../../report/sources.js';
import { type FindingsRecord, listsOf } from '../../store/finding-record.js';
import { saveFindings } from '../../store/findings.js';
import type { RunRecord } from '../../store/run-record.js';
import { saveRun } from '../../report/save.js';
import type { Configuration } from '../../llm/context/configuration.js';
import { type MethodOutcome, unitMeasures } from './measures.js';
import { reviewFindings } from '../stages/triage/open-findings.js';
import { reportedTests } from '../../report/entries.js';
import { listedFindings, type Summary } from '../../report/summary.js';
import type { Settings } from '../../build/settings.js';
import { NO_REQUESTS } from '../../llm/loop.js';
import { unitFiguresOf, type UnitModelFigures } from '../../llm/tasks/figures.js';
import { saveSummary } from '../../store/folder.js';
import { JobError } from '../../system/errors.js';
import type { Job } from '../job.js';
import { stage, type Stopwatch } from '../stage.js';
import type { UnitProject } from './analyze.js';
import { saveSetAside, type SetAsideEntry } from './set-aside.js';
import type { UnitSuite } from './suite.js';
import { type Generation, whyUntested } from './untested.js';
import type { VerifiedUnitSuite } from './verify.js';

export interface UnitSummary
  extends Pick<
    Summary,
    | 'format'
    | 'api'
    | 'sequences'
    | 'tests'
    | 'assertions'
    | 'coverage'
    | 'findings'
    | 'doubtful'
    | 'known'
    | 'failures'
    | 'seconds'
    | 'seed'
    | 'suite'
    | 'framework'
    | 'interrupted'
  > {
  /** The files of tests that were written, in the suite's folder. */
  readonly written: readonly string[];
  /** The failing tests that were set aside. */
  readonly review: readonly SetAsideEntry[];
  readonly configuration?: Configuration;
  readonly unit: UnitMeasures;
  readonly llm?: UnitModelFigures;
}

interface WriteUnitInput extends Omit<Job, 'scratch'>, Generation, VerifiedUnitSuite {
  readonly project: UnitProject;
  readonly earlier: UnitSuite;
  readonly client: Client | undefined;
}

const MOST_REASONS = 8;

/** For a diff that touches no method. */
export function emptySummary({ search: { seed } }: Settings, { seconds }: Stopwatch): UnitSummary {
  return {
    ...{ format: 1, api: { functions: 0, called: 0 }, sequences: { run: 0, kept: 0 } },
    ...{ tests: 0, assertions: 0, coverage: totalCoverage([]) },
    ...{ findings: [], doubtful: [], known: [], failures: [], written: [], review: [] },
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

/** Gives the folder that it wrote to. */
async function saveTests({ project, suite, kept, earlier, interrupted, progress }: WriteUnitInput): Promise<string> {
  const files = suite.programs.map((name) => ({
    name,
    text: suite.files[name] ?? '',
    methods: project.focal.filter((method) => project.testFiles.of(method).file === name),
    kept: kept.filter((attempt) => suite.tests.some((test) => test.file === name && test.name === attempt.name)),
  }));
  return files.length > 0 ? earlier.save({ ...project, files }, interrupted, progress) : earlier.folder;
}

/** The engine's findings and the model's, joined with those of earlier jobs. */
function openFindings({ project, engine, writers, out, progress }: WriteUnitInput): Promise<FindingsRecord> {
  const verdicts = verdictsOf(loadUserContracts(project.folder));
  const { findings = [], doubtful = [], known = [] } = engine?.found ?? {};
  const retired = retiredIds(verdicts);
  const byId = new Map(writers.flatMap((writer) => writer.findings).map((each) => [each.id, each]));
  const ofModel = [...byId.values()].filter(({ id }) => !retired.has(id));
  const isKnown = ({ id }: { id: string }): boolean => verdicts.get(id)?.verdict === 'known';
  const found = {
    ...engine?.found,
    findings: [...findings, ...ofModel.filter((each) => !isKnown(each))],
    doubtful,
    known: [...known, ...ofModel.filter(isKnown)],
  };
  return reviewFindings({ ...project, out, verdicts, found, progress, harness: engine?.subject.harness });
}

function outcomesOf(input: WriteUnitInput): MethodOutcome[] {
  const { project, writers, engine, measured } = input;
  const seconds = (engine?.seconds ?? 0) / project.focal.length;
  return [...measured.methods].map(([method, coverage]) => {
    const writer = writers.find((each) => each.method === method);
    const ofEngine = [...(engine?.attempts.values() ?? [])].filter((each) => each.method === method);
    return {
      ...{ method, coverage, file: project.testFiles.of(method).file },
      attempts: [...(writer?.attempts ?? []), ...ofEngine],
      spent: { ...(writer?.loop.spent ?? NO_REQUESTS), seconds: seconds + (writer?.seconds ?? 0) },
      reason: coverage.lines.covered === 0 ? whyUntested(input, method) : undefined,
    };
  });
}

export const writeUnit = stage('write', async (input: WriteUnitInput): Promise<UnitSummary> => {
  const { project, suite, writers, engine, measured, client, interrupted, out, stopwatch } = input;
  const { library, settings, configuration, available, focal, failures } = project;
  const place = await saveTests(input);
  const record = await openFindings(input);
  const [lists, unit, tests] = [listsOf(record), unitMeasures(outcomesOf(input)), reportedTests(suite)];
  const assertions = sumOf(suite.tests, (test) => test.assertions);
  const { run = 0, timeline = [], corpus } = engine?.searched ?? {};
  const shown = Object.entries(measured.files).filter(([file]) => focal.some((method) => method.file === file));
  const { seed } = settings.search;
  const figures: RunRecord = {
    format: 1,
    folder: relative(out, project.folder),
    library: library.name,
    sequences: run,
    ...{ seed, interrupted, assertions, timeline, tests, unit },
    coverage: unit.total.coverage,
    functions: [],
    sources: await readSources(library.root, Object.fromEntries(shown)),
  };
  await saveFindings(out, record, () => saveRun(out, figures, lists));
  const summary: UnitSummary = {
    format: 1,
    api: { functions: focal.length, called: unit.methods.filter(({ reason }) => reason === undefined).length },
    sequences: { run, kept: corpus?.entries.length ?? 0 },
    tests: tests.length,
    ...{ assertions, coverage: totalCoverage(Object.values(measured.files)), seed, interrupted, configuration },
    ...listedFindings(lists),
    framework: available?.framework.name ?? 'plain',
    written: suite.programs,
    review: await saveSetAside(out, writers),
    unit,
    ...(client && { llm: unitFiguresOf(client, unit.total.model) }),
    ...{ failures, suite: relative(out, place), seconds: stopwatch.seconds },
  };
  await saveSummary(out, summary);
  if (summary.tests + summary.findings.length + failures.length === 0 && !interrupted) throw nothingWritten(summary);
  return summary;
});
