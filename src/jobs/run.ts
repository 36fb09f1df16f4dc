import { join, relative } from 'node:path';
import { printKnowledgeBase } from '../findings/knowledge-base.js';
import { draftTests } from '../oracle/draft.js';
import { verify } from '../oracle/verify.js';
import { plural } from '../program/words.js';
import { libraryFolder } from '../project/discover.js';
import { BuildFailure } from '../project/systems/system.js';
import { buildVariant, type VariantName } from '../project/variants.js';
import { readSources } from '../report/sources.js';
import { measureCoverage, totalCoverage } from '../runner/coverage.js';
import { withRunner } from '../runner/runner.js';
import type { TestSite } from '../runner/test-program.js';
import { type Searched, search } from '../search/search.js';
import { select } from '../search/select.js';
import { withScratch } from '../system/cache.js';
import { JobError } from '../system/errors.js';
import { writeAtomically } from '../system/files.js';
import { investigate } from './investigate.js';
import { type Opening, openSubject, planFor, type Subject } from './open.js';
import { checkOutputFolder, realPath, saveSuite } from './output.js';
import { reportedFunctions, reportedTests } from './report-data.js';
import { saveFindings, saveKnowledgeBase, saveReport } from './results.js';
import { countAssertions, countGrounds, listed, type Summary, type Unreached, unreachedFunctions } from './summary.js';

export interface RunOptions extends Omit<Opening, 'excluded'> {
  readonly out: string;
  /** Called when the search begins. The signal that it returns ends the search early, and what was found is still written. */
  readonly onSearch?: () => AbortSignal;
}

/** Runs spent on shrinking each test. */
const EFFORT = { usual: 200, hurried: 15 };

/** No test took more than milliseconds in the harness. */
const SECONDS_PER_PROGRAM = 8;

function stopwatch(): () => number {
  let last = performance.now();
  return () => {
    const start = last;
    last = performance.now();
    return Math.round((last - start) / 100) / 10;
  };
}

async function siteFor({ machine, library }: Subject, name: VariantName, folder: string): Promise<TestSite> {
  try {
    return {
      machine,
      library,
      folder,
      seconds: SECONDS_PER_PROGRAM,
      variant: await buildVariant(machine, library, name),
    };
  } catch (error) {
    if (error instanceof BuildFailure)
      throw new JobError(`The library builds with sanitizers, but not ${name}: ${error.message}`, 'Mend that error.');
    throw error;
  }
}

function nothingWritten(unreached: readonly Unreached[], isStrict: boolean): JobError {
  if (isStrict)
    return new JobError(
      'No test could be written, since the docs promise nothing that can be checked.',
      'Leave out --promises-only, or add contracts to holdfast.contracts.toml.',
    );
  const reasons = unreached.slice(0, 5).map(({ name, reason }) => `\n  ${name}: ${reason}`);
  return new JobError(
    `No test could be written.${reasons.join('')}`,
    'Give the search more --time or --runs. `holdfast contracts` shows what was learned of each function.',
  );
}

/** The main job: build, learn, search, choose, assert, triage, verify, write. */
export function run(options: RunOptions): Promise<Summary> {
  return withScratch(async (scratch) => {
    const { progress } = options;
    const lap = stopwatch();
    const out = realPath(options.out);
    await checkOutputFolder(out, libraryFolder(options.folder));
    const subject = await openSubject({ ...options, excluded: [out] });
    const { harness, settings, machine, neverPin } = subject;
    progress.status('Building the library again, optimised and for coverage');
    const sites = {
      sanitized: await siteFor(subject, 'sanitized', scratch),
      optimized: await siteFor(subject, 'optimized', scratch),
    };
    const measured = await siteFor(subject, 'measured', scratch);
    const build = lap();

    progress.status('Learning valid use by experiment');
    const signal = options.onSearch?.();
    const tally = ({ run: count, corpus }: Searched): string =>
      `${plural(count, 'sequence')}, ${plural(corpus.edgeCount, 'edge')}, ${corpus.entries.length} kept`;
    const searched = await search(subject.model, {
      ...planFor(subject),
      signal,
      onProgress: (state) => progress.status(`Searching: ${tally(state)}`),
    });
    const { model, corpus } = searched;
    progress.note(`Searched ${tally(searched)}`);
    const searching = lap();

    progress.status('Choosing and shrinking tests');
    const effort = signal?.aborted ? EFFORT.hurried : EFFORT.usual;
    const sequences = await select(
      model,
      corpus.entries.map(({ sequence }) => sequence),
      { harness, effort, jobs: machine.jobs, room: settings.suite.max_tests },
    );
    progress.status('Adding assertions');
    const drafts = await withRunner(harness, (runner) => draftTests(model, runner, sequences, neverPin));
    const interrupted = signal?.aborted ?? false;
    const found = await investigate({
      subject,
      searched,
      sites,
      drafts,
      progress,
      suite: join(out, 'suite'),
      isHurried: interrupted,
    });
    progress.status('Compiling and running the suite');
    const { max_tests: room, promises_only: isStrict } = settings.suite;
    const verified = await verify(found.model, [sites.sanitized, sites.optimized], found.tests.slice(0, room));
    const unreached = unreachedFunctions(searched, verified, {
      cut: found.tests.slice(room),
      tainted: found.tainted,
      unpromised: isStrict ? drafts : [],
    });
    if (verified.suite.tests.length + found.findings.length === 0) throw nothingWritten(unreached, isStrict);
    const measures = await measureCoverage(measured, verified.suite.programs);
    const files = Object.fromEntries(
      Object.entries(measures).map(([path, { lines, branches }]) => [path, { lines, branches }]),
    );

    const written = { ...verified.suite, files: { ...verified.suite.files, ...found.knowledge.files } };
    const suite = relative(out, await saveSuite(out, written, interrupted, progress));
    const lists = await saveFindings(out, subject, found, interrupted);
    await saveKnowledgeBase(out, printKnowledgeBase({ ...found, ledger: searched.ledger }), progress);
    const { seed } = settings.search;
    const [assertions, coverage] = [countAssertions(verified), totalCoverage(Object.values(files))];
    await saveReport(out, {
      format: 1,
      folder: relative(out, subject.folder),
      library: subject.library.name,
      sequences: searched.run,
      ...{ seed, interrupted, assertions, coverage, ...lists },
      timeline: searched.timeline,
      functions: reportedFunctions(searched, found, verified.suite, unreached),
      sources: await readSources(subject.library.root, measures),
      tests: reportedTests(verified.suite),
    });
    const functions = model.api.functions.length;
    const summary: Summary = {
      format: 1,
      api: { functions, called: functions - unreached.length },
      sequences: { run: searched.run, kept: corpus.entries.length },
      tests: verified.suite.tests.length,
      assertions,
      grounds: countGrounds(verified),
      coverage,
      findings: lists.findings.map(listed),
      doubtful: lists.doubtful.map(listed),
      known: lists.known.map(listed),
      seconds: { build, search: searching, finish: lap() },
      seed,
      suite,
      interrupted,
      files,
      unreached,
    };
    await writeAtomically(join(out, 'summary.json'), `${JSON.stringify(summary, null, 2)}\n`);
    return summary;
  });
}
