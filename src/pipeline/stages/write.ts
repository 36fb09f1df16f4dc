// The write stage of a run: works out its figures, and saves the suite, the findings, the reports and the summary.
import { relative } from 'node:path';
import { uses } from '../../build/llm-settings.js';
import type { Settings } from '../../build/settings.js';
import { printKnowledgeBase } from '../../findings/knowledge-base.js';
import type { ModelFigures } from '../../llm/tasks/figures.js';
import type { SearchResult } from '../../search/result.js';
import { listsOf } from '../../store/finding-record.js';
import { saveFindings } from '../../store/findings.js';
import { saveSummary } from '../../store/folder.js';
import { saveKnowledgeBase } from '../../store/knowledge-base.js';
import type { RunRecord } from '../../store/run-record.js';
import { saveRun } from '../../report/save.js';
import { saveSuite } from '../../store/suite.js';
import { JobError } from '../../system/errors.js';
import type { Job } from '../job.js';
import type { Subject } from './analyze.js';
import type { Checkpoints } from './search/checkpoints.js';
import { saveCoverage, saveSarif } from '../../report/ci/files.js';
import type { EarlierSuite } from '../run/earlier-suite.js';
import { figuresOf, uncalled } from './write/figures.js';
import type { Mutation } from '../run/mutation.js';
import { reportedFunctions, reportedTests } from '../../report/entries.js';
import { reportedProperties } from '../../report/properties.js';
import type { ModelResults } from './search.js';
import { stage } from '../stage.js';
import { countGrounds, listedFindings, type Summary } from '../../report/summary.js';
import { type Unreached, unreachedFunctions } from '../../suite/unreached.js';
import type { TriagedSearch } from './triage.js';
import type { VerifiedSuite } from './verify.js';

interface WriteInput extends Pick<Job, 'out' | 'progress' | 'stopwatch'>, TriagedSearch, VerifiedSuite {
  readonly subject: Subject;
  readonly searched: SearchResult;
  readonly ofModel: Pick<ModelResults, 'tests'>;
  readonly modelFigures: ModelFigures | undefined;
  readonly earlier: EarlierSuite | undefined;
  readonly before: Pick<Summary, 'failures' | 'skipped'>;
  readonly mutation: Pick<Mutation, 'figures'> | undefined;
  readonly checkpoints: Pick<Checkpoints, 'finish'>;
  readonly interrupted: boolean;
}

const MOST_REASONS = 5;

function nothingWritten(unreached: readonly Unreached[], { suite, llm }: Settings): JobError {
  if (!uses(llm, 'engine'))
    return new JobError(
      "No test could be written, since none of the model's programs was fit to publish.",
      'Leave the engine on, or try a stronger model.',
    );
  if (suite.promises_only)
    return new JobError(
      'No test could be written, since the docs promise nothing that can be checked.',
      'Leave out --promises-only, or add contracts to holdfast.contracts.toml.',
    );
  const reasons = unreached.slice(0, MOST_REASONS).map(({ name, reason }) => `\n  ${name}: ${reason}`);
  return new JobError(
    `No test could be written.${reasons.join('')}`,
    'Give the search more --time or --runs. `holdfast contracts` shows what was learned of each function.',
  );
}

/** A run that has no test, no finding and no failure to show is an error. One that only had nothing to add is not. */
function refuseEmptyRun(input: WriteInput): void {
  const { subject, searched, ofModel, earlier, before, record, published, whole, leftOut } = input;
  const hasNoTests = earlier
    ? searched.corpus.entries.length + ofModel.tests.length === 0
    : whole.suite.tests.length + leftOut.needless.length === 0;
  if (hasNoTests && listsOf(record).findings.length + before.failures.length === 0)
    throw nothingWritten(
      uncalled(searched.spec.api, unreachedFunctions(searched, published, leftOut)),
      subject.settings,
    );
}

export const writeRun = stage('write', async (input: WriteInput): Promise<Summary> => {
  refuseEmptyRun(input);
  const { out, progress, subject, searched, found, record, published, whole, interrupted } = input;
  const [lists, note] = [listsOf(record), (line: string): void => progress.note(line)];
  const [{ seed }, { assertions }] = [subject.settings.search, whole];
  const unreached = unreachedFunctions(searched, whole, input.leftOut);
  const figures = await figuresOf(subject, whole, unreached);
  const properties = reportedProperties(searched, whole, [...lists.findings, ...lists.known]);
  const runRecord: RunRecord = {
    format: 1,
    folder: relative(out, subject.folder),
    library: subject.library.name,
    sequences: searched.run,
    ...{ seed, interrupted, assertions, properties, ...figures.report },
    timeline: searched.timeline,
    functions: reportedFunctions(searched, found, whole.suite, [...unreached, ...figures.summary.unreached]),
    tests: reportedTests(whole.suite),
  };

  const witnesses = [...subject.verdicts.values()].flatMap(({ witness }) => witness ?? []);
  const suite = await saveSuite(out, { ...whole.draft, witnesses }, interrupted, note);
  await saveFindings(out, record, async () => {
    await saveSarif(out, 'findings.sarif', subject, lists.findings);
    await saveRun(out, runRecord, lists);
  });
  await saveCoverage(out, subject.folder, figures.tallied);
  await saveKnowledgeBase(out, printKnowledgeBase({ ...found, violationLog: searched.violationLog }), note);

  const { ofModel, modelFigures } = input;
  const byModel = published.suite.tests.filter(({ test }) => test.kind === 'source' && ofModel.tests.includes(test));
  const summary: Summary = {
    format: 1,
    ...figures.summary,
    sequences: { run: searched.run, kept: searched.corpus.entries.length },
    tests: whole.suite.tests.length,
    added: published.suite.tests.length,
    assertions,
    grounds: countGrounds(whole.suite),
    ...listedFindings(lists),
    properties,
    ...input.before,
    seconds: input.stopwatch.seconds,
    seed,
    suite: relative(out, suite),
    framework: published.framework,
    interrupted,
    ...input.mutation?.figures,
    ...(modelFigures && { llm: { ...modelFigures, published: byModel.length } }),
  };
  await saveSummary(out, summary);
  if (!interrupted) await input.checkpoints.finish();
  return summary;
});
