// What `holdfast unit` writes besides its tests: findings, failing tests for review, the report and the summary.
import { existsSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { loadUserContracts, verdictsOf } from '../../contracts/user-file.js';
import type { Suite } from '../../emit/suite.js';
import { wrap } from '../../emit/witness.js';
import { retiredIds } from '../../findings/verdicts.js';
import type { Client } from '../../llm/client/client.js';
import { commentText } from '../../program/c-text.js';
import { contentId } from '../../program/content-id.js';
import { isSource } from '../../program/language.js';
import { totalCoverage } from '../../program/share.js';
import { identifiersIn } from '../../program/words.js';
import type { UnitMeasures } from '../../store/run-record.js';
import { readSources } from '../../report/sources.js';
import { listsOf } from '../../store/finding-record.js';
import { saveFindings } from '../../store/findings.js';
import { hideFromGit } from '../../store/ignore.js';
import type { RunRecord } from '../../store/run-record.js';
import { saveRun } from '../../report/save.js';
import { writeAtomically } from '../../system/files.js';
import type { Configuration } from '../../llm/context/configuration.js';
import type { KeptCoverage } from '../../suite/unit/coverage.js';
import { onceOnly } from '../../suite/unit/inside.js';
import { type MethodOutcome, unitMeasures } from './measures.js';
import { bareCode } from '../../program/c-source.js';
import { assertionsIn } from '../../llm/answers/assertions.js';
import type { UnitTestWriter } from '../../llm/tasks/unit-tests/writer.js';
import { type Method, titleOf } from '../../source/index/facts.js';
import type { UnitTarget } from '../../suite/unit/target.js';
import type { Project } from '../stages/build.js';
import { reviewFindings } from '../stages/open-findings.js';
import type { Progress } from '../../system/progress.js';
import { reportedTests } from '../../report/entries.js';
import { listedFindings, type Summary } from '../../report/summary.js';
import type { EngineWork } from './engine.js';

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
  /** The failing tests that were set aside. `file` is relative to the output folder. */
  readonly review: readonly {
    readonly method: string;
    readonly test: string;
    readonly file: string;
    readonly happened: string;
  }[];
  readonly configuration?: Configuration;
  readonly unit: UnitMeasures;
  readonly llm?: {
    readonly requests: number;
    readonly cached: number;
    readonly inputTokens: number;
    readonly outputTokens: number;
    readonly cost: number;
    readonly proposed: number;
    readonly valid: number;
    readonly warnings: readonly string[];
  };
}

export interface Results {
  readonly stage: UnitTarget & Project;
  readonly suite: Suite;
  readonly writers: readonly UnitTestWriter[];
  readonly work: EngineWork | undefined;
  readonly measured: KeptCoverage;
  readonly client: Client | undefined;
  readonly interrupted: boolean;
  readonly searchSeconds: number;
  readonly progress: Progress;
}

const REVIEW = 'review';
const REVIEW_MARK = 'Set aside by Holdfast: a failing test of';

/** Why no test runs the method. */
function reasonFor(
  { stage: { entries, index, library, settings }, work, writers, interrupted }: Results,
  method: Method,
): string {
  const writer = writers.find((each) => each.method === method);
  const ofModel =
    writer &&
    (writer.whyNoTests ??
      `no test of the model's could be kept${writer.attempts[0]?.reason ? ` (${writer.attempts[0].reason})` : ''}`);
  const unreached = (name: string | undefined): string | undefined =>
    work?.unreached.find((each) => each.name === name)?.reason;
  const ofEngine = (): string | undefined => {
    const [[own], [way]] = [entries.namesOf(method), entries.to(method)];
    const [leftOut, isInMain] = [entries.whyLeftOut(method), library.mains.includes(join(library.root, method.file))];
    if (leftOut && isInMain && way === undefined) return leftOut;
    const unnamed = onceOnly(library, index).has(method.declared.file)
      ? `a test cannot include ${method.declared.file}, which defines a function that is not inline`
      : method.name.includes('<')
        ? 'the engine has no instance of its template'
        : 'a test cannot name it';
    const hidden =
      method.access === 'public'
        ? (leftOut ?? unnamed)
        : `it is ${method.access === 'local' ? 'local to its source file' : method.access}`;
    if (way === undefined)
      return `${hidden}, and ${index.callersOf(method).length > 0 ? 'a test can call none of its callers' : 'nothing in the project calls it'}`;
    if (settings.llm.without.includes('engine')) return undefined;
    if (interrupted) return 'the run was interrupted';
    if (own !== undefined) return unreached(own) ?? 'no test of it asserted anything stable';
    return `${hidden}, and ${unreached(way) ? `its caller ${way} has no test: ${unreached(way)}` : `the search found no way to it through ${way}`}`;
  };
  return [ofEngine(), ofModel].filter(Boolean).join('; and ');
}

export function outcomesOf(results: Results): MethodOutcome[] {
  const { stage, writers, work, measured, searchSeconds } = results;
  const searched = { requests: 0, inputTokens: 0, outputTokens: 0, seconds: searchSeconds / stage.focal.length };
  return [...measured.methods].map(([method, coverage]) => {
    const own = writers.filter((writer) => writer.method === method);
    return {
      method,
      coverage,
      file: stage.testFiles.of(method).file,
      attempts: [
        ...own.flatMap(({ attempts }) => attempts),
        ...[...(work?.attempts.values() ?? [])].filter((each) => each.method === method),
      ],
      spent: [...own.map(({ loop, seconds }) => ({ ...loop.spent, seconds })), searched],
      reason: coverage.lines.covered === 0 ? reasonFor(results, method) : undefined,
    };
  });
}

/** A file's name ends in this, which shows whether the user has changed it. */
const stampOf = (text: string): string => `-${contentId(text.replaceAll('\r\n', '\n')).slice(0, 6)}.`;

/** They replace those that were set aside for the same methods before, unless those were edited. */
async function saveReview(out: string, writers: readonly UnitTestWriter[]): Promise<UnitSummary['review']> {
  const folder = join(out, REVIEW);
  const marks = new Set(writers.map(({ method }) => ` * ${REVIEW_MARK} ${commentText(titleOf(method))}`));
  for (const name of existsSync(folder) ? (await readdir(folder)).filter(isSource) : []) {
    const text = await readFile(join(folder, name), 'utf8');
    if (marks.has(text.split('\n')[1] ?? '') && name.includes(stampOf(text))) await rm(join(folder, name));
  }
  const all = writers
    .flatMap(({ setAside }) => setAside)
    .map((each) => {
      const { name, method, home, happened, why, text } = each;
      const lines = [
        `What happened: ${happened}.`,
        `Either the test or the code is wrong. It is no finding, since ${why}.`,
      ].flatMap((line) => wrap(commentText(line), 110));
      const heading = [
        '/*',
        ` * ${REVIEW_MARK} ${commentText(titleOf(method))}`,
        ...lines.map((line) => ` * ${line}`),
        ' */',
      ];
      const whole = [...heading, text.slice(text.indexOf('\n') + 1)].join('\n');
      const file = `${identifiersIn(name).join('_').slice(0, 80)}${stampOf(whole)}${home.file.split('.').at(-1)}`;
      return { ...each, file: join(REVIEW, file), text: whole };
    });
  const fresh = all.filter(({ file }) => !existsSync(join(out, file)));
  await hideFromGit(
    out,
    fresh.map(({ file }) => file),
  );
  for (const { file, text } of fresh) await writeAtomically(join(out, file), text);
  return all.map(({ method, name, file, happened }) => ({ method: titleOf(method), test: name, file, happened }));
}

function modelFigures(
  { budget, cached, lost, lastFailure, cutPrompt }: Client,
  { total: { model } }: UnitMeasures,
): UnitSummary['llm'] {
  const { requests, inputTokens, outputTokens, cost, spent } = budget;
  const warnings = [
    ...(spent ? [`the model's budget of ${spent} was spent`] : []),
    ...(cutPrompt ? [`an answer was dropped, and prompts were shortened: ${cutPrompt.cause}`] : []),
    ...(lost ? [`the model was lost: ${lost.cause}`] : lastFailure ? [`a request failed: ${lastFailure.cause}`] : []),
  ];
  return { requests, cached, inputTokens, outputTokens, cost, proposed: model.proposed, valid: model.passed, warnings };
}

export async function saveResults(
  out: string,
  results: Results,
): Promise<Omit<UnitSummary, 'seconds' | 'suite' | 'failures'>> {
  const { stage, suite, writers, work, measured, client, interrupted, progress } = results;
  const { library, settings, configuration, available, focal } = stage;
  const verdicts = verdictsOf(loadUserContracts(stage.folder));
  const { findings = [], doubtful = [], known = [] } = work?.found ?? {};
  const retired = retiredIds(verdicts);
  const ofModel = [
    ...new Map(writers.flatMap((writer) => writer.findings).map((each) => [each.id, each])).values(),
  ].filter(({ id }) => !retired.has(id));
  const isKnown = ({ id }: { id: string }): boolean => verdicts.get(id)?.verdict === 'known';
  const found = {
    ...work?.found,
    findings: [...findings, ...ofModel.filter((each) => !isKnown(each))],
    doubtful,
    known: [...known, ...ofModel.filter(isKnown)],
  };
  const record = await reviewFindings({ ...stage, out, verdicts, found, progress, harness: work?.subject.harness });
  const lists = listsOf(record);
  const unit = unitMeasures(outcomesOf(results));
  const tests = reportedTests(suite);
  const assertions = tests.reduce((sum, { text }) => sum + assertionsIn(bareCode(text)).length, 0);
  const coverage = totalCoverage(Object.values(measured.files));
  const { run = 0, timeline = [], corpus } = work?.searched ?? {};
  const shown = Object.entries(measured.files).filter(([file]) => focal.some((method) => method.file === file));
  const { seed } = settings.search;
  const figures: RunRecord = {
    format: 1,
    folder: relative(out, stage.folder),
    library: library.name,
    sequences: run,
    ...{ seed, interrupted, assertions, timeline, tests, unit },
    coverage: unit.total.coverage,
    functions: [],
    sources: await readSources(library.root, Object.fromEntries(shown)),
  };
  await saveFindings(out, record, () => saveRun(out, figures, lists));
  return {
    format: 1,
    api: { functions: focal.length, called: unit.methods.filter(({ reason }) => reason === undefined).length },
    sequences: { run, kept: corpus?.entries.length ?? 0 },
    tests: tests.length,
    ...{ assertions, coverage, seed, interrupted, configuration },
    ...listedFindings(lists),
    framework: available?.framework.name ?? 'plain',
    written: suite.programs,
    review: await saveReview(out, writers),
    unit,
    ...(client && { llm: modelFigures(client, unit) }),
  };
}
