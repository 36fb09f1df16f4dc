import { join, relative } from 'node:path';
import type { Author } from '../llm/author/author.js';
import type { Premises } from '../llm/author/session.js';
import { withProposalsJudged } from '../llm/author/proposals.js';
import { chooseFramework } from '../emit/frameworks/choose.js';
import { printKnowledgeBase } from '../findings/knowledge-base.js';
import type { ModelFlags } from '../llm/client/endpoint.js';
import { withPlatformGuards } from '../suite/verify/portable.js';
import { verify } from '../suite/verify/verify.js';
import type { Step } from '../program/sequence.js';
import { plural } from '../program/words.js';
import { libraryFolder } from '../build/discover.js';
import { uses } from '../build/llm-settings.js';
import { loadSettings, type Settings } from '../build/settings.js';
import { withRunner } from '../exec/harness/runner.js';
import { search } from '../search/search.js';
import type { SearchResult } from '../search/result.js';
import { loadCorpus } from '../store/corpus.js';
import { listsOf } from '../store/finding-record.js';
import { saveFindings } from '../store/findings.js';
import { saveSummary } from '../store/folder.js';
import { saveKnowledgeBase } from '../store/knowledge-base.js';
import { withOutput } from '../store/lock.js';
import { checkOutputFolder } from '../store/preflight.js';
import { type RunRecord, saveRun } from '../store/run-record.js';
import { refuseForeignSuite, saveSuite } from '../store/suite.js';
import { JobError } from '../system/errors.js';
import { realPath } from '../system/files.js';
import { assemble } from './stages/assemble.js';
import { type Authorship, engageModel, hire, searchWith, withAuthored, withSubmissions } from './stages/authorship.js';
import { earlierOutcome, hasUnitTests, insideOf } from './check/suite.js';
import { Checkpoints } from './stages/checkpoints.js';
import { chooseTests } from './stages/choose.js';
import { saveCoverage, saveSarif } from './stages/ci-files.js';
import { EarlierSuite } from './stages/earlier-suite.js';
import { figuresOf, uncalled } from './stages/figures.js';
import { investigate } from './stages/investigate.js';
import { heldOut, Mutation, type MutationFlags } from './stages/mutation.js';
import { type Opening, openSites } from './stages/build.js';
import { openSubject, type Subject } from './stages/analyze.js';
import { planFor } from './stages/search.js';
import { reviewFindings } from './stages/open-findings.js';
import { publish } from './stages/publish.js';
import { reportedFunctions, reportedTests } from './stages/report-data.js';
import { sharedSearch, warmUp } from './tasks/search.js';
import { Stopwatch } from './stages/stage.js';
import { countGrounds, listed, type Summary, type Unreached, unreachedFunctions } from './stages/summary.js';

export interface RunOptions extends Omit<Opening, 'excluded'> {
  readonly out: string;
  readonly flags?: Opening['flags'] & ModelFlags & MutationFlags;
  /** Starts from nothing, and replaces the suite in `out` instead of extending it. */
  readonly fresh?: boolean;
  /** An author other than the model that the flags name. */
  readonly authorship?: Authorship;
  /** Called when the search begins. The signal that it returns ends the search early, and what was found is still written. */
  readonly onSearch?: () => AbortSignal;
}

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
  const reasons = unreached.slice(0, 5).map(({ name, reason }) => `\n  ${name}: ${reason}`);
  return new JobError(
    `No test could be written.${reasons.join('')}`,
    'Give the search more --time or --runs. `holdfast contracts` shows what was learned of each function.',
  );
}

async function explore(
  options: RunOptions,
  subject: Subject,
  sites: Premises['sites'],
  authorship: Authorship | undefined,
  { seeds, checkpoints }: { readonly seeds?: readonly Step[][]; readonly checkpoints?: Checkpoints } = {},
): Promise<{ searched: SearchResult; author: Author | undefined; signal: AbortSignal | undefined }> {
  const { progress } = options;
  progress.status('Learning valid use by experiment');
  const signal = options.onSearch?.();
  const author = authorship && (await hire(authorship, subject, sites, signal));
  const tally = ({ run: count, corpus }: SearchResult): string =>
    [
      `${plural(count, 'sequence')}, ${plural(corpus.edgeCount, 'edge')}, ${corpus.entries.length} kept`,
      ...(author ? [`${author.figures.valid} of the model's ${plural(author.figures.proposed, 'program')} valid`] : []),
    ].join('; ');
  const plan = {
    ...planFor(subject),
    signal,
    seeds,
    earlierViolations: options.fresh ? undefined : checkpoints?.earlier().earlierViolations,
    share: sharedSearch(subject, progress, { signal }),
    onProgress(state: SearchResult): void {
      progress.status(`Searching: ${tally(state)}`);
      checkpoints?.offer(state);
    },
  };
  const raw = author ? await searchWith(author, authorship, subject, plan) : await search(subject.spec, plan);
  const searched = { ...raw, spec: withProposalsJudged(raw.spec, raw.violationLog) };
  await checkpoints?.save(searched);
  progress.note(`Searched ${tally(searched)}`);
  for (const warning of author?.figures.warnings ?? []) progress.note(`Warning: ${warning}`);
  return { searched, author, signal };
}

/** The findings that a run would give, without the time that its suite takes. */
export function findBugs(options: RunOptions): Promise<Pick<Summary, 'findings'>> {
  return withOutput(options, async (scratch) => {
    const { progress, flags = {} } = options;
    const out = realPath(options.out);
    const authorship = await engageModel(flags, loadSettings(libraryFolder(options.folder), flags));
    const subject = await openSubject(options);
    const sites = await openSites(subject, scratch, progress);
    const { searched, author } = await explore(options, subject, sites, authorship);
    const authored = (await author?.results()) ?? { tests: [], findings: [] };
    const inquiry = { subject, searched, sites, progress, drafts: [], suite: join(out, 'suite'), isHurried: false };
    const found = withAuthored(await investigate(inquiry), authored, subject);
    const record = await reviewFindings({ ...subject, out, sites, found, progress, inside: insideOf(options) });
    await saveFindings(out, record);
    return { findings: listsOf(record).findings.map(listed) };
  });
}

/** The main job: build, learn, search, choose, assert, triage, verify, write. */
export function run(options: RunOptions): Promise<Summary> {
  return withOutput(options, async (scratch) => {
    const { progress } = options;
    const stopwatch = new Stopwatch();
    const out = realPath(options.out);
    await checkOutputFolder(out, libraryFolder(options.folder), 'run');
    refuseForeignSuite(join(out, 'suite'));
    const settings = loadSettings(libraryFolder(options.folder), options.flags);
    heldOut(options.flags ?? {});
    const authorship =
      options.authorship ?? withSubmissions(await engageModel(options.flags ?? {}, settings), out, settings);
    const subject = await openSubject(options);
    warmUp(subject);
    const { library } = subject;
    const earlier = options.fresh ? undefined : EarlierSuite.open(join(out, 'suite'), subject);
    const asked = earlier?.record.framework ?? settings.suite.framework;
    const available = chooseFramework(library, asked, (line) => progress.note(line));
    const kept = options.fresh ? [] : loadCorpus(out, library, subject.spec.constants, progress);
    if (earlier) progress.note(`Extending the suite of ${plural(earlier.size, 'test')}`);
    if (kept.length > 0) progress.note(`Resuming from ${plural(kept.length, 'sequence')} of an earlier search`);
    const seeds = [...(earlier?.sequences ?? []), ...kept];
    const sites = await openSites(subject, scratch, progress);
    const mutation = await Mutation.open(subject, options.flags ?? {}, scratch, progress);
    const inside = insideOf(options);
    const forSuite = hasUnitTests(join(out, 'suite')) ? inside : () => Promise.resolve(subject);
    if (earlier) progress.status('Running the suite as it is');
    const before = options.fresh
      ? undefined
      : await earlierOutcome(join(out, 'suite'), earlier !== undefined, forSuite, scratch);
    const { failures = [], skipped = [] } = before ?? {};
    stopwatch.end('build');

    const checkpoints = new Checkpoints(out, subject);
    const { searched, author, signal } = await explore(options, subject, sites, authorship, {
      seeds: seeds.length > 0 ? seeds : undefined,
      checkpoints,
    });
    const { spec, corpus } = searched;
    stopwatch.end('search');

    const authored = (await author?.results()) ?? { tests: [], findings: [] };
    const { drafts, room, added } = await chooseTests(
      { subject, searched, earlier, mutation, signal, progress },
      authored.tests.length,
    );
    const { seed } = settings.search;
    const interrupted = signal?.aborted ?? false;
    const investigation = await investigate({
      subject,
      searched,
      sites,
      drafts,
      progress,
      suite: join(out, 'suite'),
      isHurried: interrupted,
    });
    const found = withAuthored(investigation, authored, subject);
    const fit = earlier
      ? await withRunner(subject.harness, (runner) => earlier.additions(found.spec, runner, found.tests, added))
      : found.tests;
    const [placed, cut] = [fit.slice(0, room), fit.slice(room)];
    const tests = (await mutation?.keep(found.spec, placed)) ?? placed;
    const named = earlier?.reserving(found.spec) ?? found.spec;
    progress.status('Compiling and running the suite');
    const stable = await verify(named, [sites.sanitized, sites.optimized], tests);
    const published = await publish(
      {
        spec: named,
        site: sites.sanitized,
        available,
        isAskedFor: asked !== undefined,
        witnesses: found.knowledge.files,
        progress,
      },
      interrupted ? stable : await withPlatformGuards(named, sites.optimized, stable),
    );
    const verified = await assemble({ spec, sites, available, earlier, progress }, published);
    const leftOut = {
      cut,
      needless: placed.filter((test) => !tests.includes(test)),
      tainted: found.tainted,
      unpromised: settings.suite.promises_only ? drafts : [],
    };
    const isBarren = earlier
      ? corpus.entries.length + authored.tests.length === 0
      : verified.suite.tests.length === 0 && tests.length === placed.length;
    const record = await reviewFindings({ ...subject, out, sites, found, inside, progress });
    const [lists, note] = [listsOf(record), (line: string): void => progress.note(line)];
    if (isBarren && lists.findings.length + failures.length === 0)
      throw nothingWritten(uncalled(spec.api, unreachedFunctions(searched, published, leftOut)), settings);
    const unreached = unreachedFunctions(searched, verified, leftOut);
    const figures = await figuresOf(subject, verified, unreached);

    const witnesses = [...subject.verdicts.values()].flatMap(({ witness }) => witness ?? []);
    const { assertions } = verified;
    const runRecord: RunRecord = {
      format: 1,
      folder: relative(out, subject.folder),
      library: library.name,
      sequences: searched.run,
      ...{ seed, interrupted, assertions, ...figures.report },
      timeline: searched.timeline,
      functions: reportedFunctions(searched, found, verified.suite, [...unreached, ...figures.summary.unreached]),
      tests: reportedTests(verified.suite),
    };
    const suite = relative(out, await saveSuite(out, { ...verified.draft, witnesses }, interrupted, note));
    await saveFindings(out, record, async () => {
      await saveSarif(out, 'findings.sarif', subject, lists.findings);
      await saveRun(out, runRecord, lists);
    });
    await saveCoverage(out, subject.folder, figures.records);
    await saveKnowledgeBase(out, printKnowledgeBase({ ...found, violationLog: searched.violationLog }), note);
    stopwatch.end('finish');
    const summary: Summary = {
      format: 1,
      ...figures.summary,
      sequences: { run: searched.run, kept: corpus.entries.length },
      tests: verified.suite.tests.length,
      added: published.suite.tests.length,
      assertions,
      grounds: countGrounds(verified),
      findings: lists.findings.map(listed),
      doubtful: lists.doubtful.map(listed),
      known: lists.known.map(listed),
      failures,
      skipped,
      seconds: stopwatch.seconds,
      seed,
      suite,
      framework: published.framework,
      interrupted,
      ...mutation?.figures,
      ...(author && {
        llm: {
          ...author.figures,
          published: published.suite.tests.filter(({ test }) => test.kind === 'source' && authored.tests.includes(test))
            .length,
        },
      }),
    };
    await saveSummary(out, summary);
    if (!interrupted) await checkpoints.finish();
    return summary;
  });
}
