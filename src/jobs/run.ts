import { join, relative } from 'node:path';
import type { Author } from '../author/author.js';
import type { Premises } from '../author/desk.js';
import { withProposalsJudged } from '../author/proposals.js';
import { chooseFramework } from '../emit/frameworks/choose.js';
import { printKnowledgeBase } from '../findings/knowledge-base.js';
import type { ModelFlags } from '../llm/endpoint.js';
import { draftTests } from '../oracle/draft.js';
import { verify } from '../oracle/verify.js';
import { plural } from '../program/words.js';
import { libraryFolder } from '../project/discover.js';
import { uses } from '../project/llm-settings.js';
import { loadSettings, MOST_TESTS, mostTests, type Settings } from '../project/settings.js';
import { readSources } from '../report/sources.js';
import { measureCoverage, totalCoverage } from '../runner/coverage.js';
import { withRunner } from '../runner/runner.js';
import { Docket } from '../search/attack/docket.js';
import { search } from '../search/search.js';
import type { Searched } from '../search/searched.js';
import { select } from '../search/select.js';
import { sharpen } from '../search/sharpen/sharpen.js';
import { withScratch } from '../system/cache.js';
import { JobError } from '../system/errors.js';
import { writeFiles } from '../system/files.js';
import { type Authorship, engageModel, hire, searchWith, withAuthored } from './authorship.js';
import { saveCorpus } from './corpus-file.js';
import { investigate } from './investigate.js';
import { heldOut, Mutation, type MutationFlags } from './mutation.js';
import { type Opening, openSites, openSubject, planFor, type Subject } from './open.js';
import { checkOutputFolder, realPath, saveSuite, saveSummary } from './output.js';
import { publish } from './publish.js';
import { reportedFunctions, reportedTests } from './report-data.js';
import { saveFindings, saveKnowledgeBase, saveReport } from './results.js';
import { Stages } from './stages.js';
import { countGrounds, listed, type Summary, type Unreached, unreachedFunctions } from './summary.js';

export interface RunOptions extends Omit<Opening, 'excluded'> {
  readonly out: string;
  readonly flags?: Opening['flags'] & ModelFlags & MutationFlags;
  /** An author other than the model that the flags name. */
  readonly authorship?: Authorship;
  /** Called when the search begins. The signal that it returns ends the search early, and what was found is still written. */
  readonly onSearch?: () => AbortSignal;
}

/** Runs spent on shrinking each test. */
const EFFORT = { usual: 200, hurried: 15 };

/** Shares of the suite for tests that add no coverage: those of relations, and each sort that sharpening adds. */
const SPARED = { all: 0.2, sharpened: 0.05 };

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
): Promise<{ searched: Searched; author: Author | undefined; signal: AbortSignal | undefined }> {
  const { progress } = options;
  progress.status('Learning valid use by experiment');
  const signal = options.onSearch?.();
  const author = authorship && (await hire(authorship, subject, sites, signal));
  const tally = ({ run: count, corpus }: Searched): string =>
    [
      `${plural(count, 'sequence')}, ${plural(corpus.edgeCount, 'edge')}, ${corpus.entries.length} kept`,
      ...(author ? [`${author.figures.valid} of the model's ${plural(author.figures.proposed, 'program')} valid`] : []),
    ].join('; ');
  const plan = {
    ...planFor(subject),
    signal,
    onProgress: (state: Searched) => progress.status(`Searching: ${tally(state)}`),
  };
  const raw = author ? await searchWith(author, authorship, subject, plan) : await search(subject.model, plan);
  const searched = { ...raw, model: withProposalsJudged(raw.model, raw.ledger) };
  progress.note(`Searched ${tally(searched)}`);
  for (const warning of author?.figures.warnings ?? []) progress.note(`Warning: ${warning}`);
  return { searched, author, signal };
}

/** The findings that a run would give, without the time that its suite takes. */
export function findBugs(options: RunOptions): Promise<Pick<Summary, 'findings'>> {
  return withScratch(async (scratch) => {
    const { progress, flags = {} } = options;
    const out = realPath(options.out);
    const authorship = await engageModel(flags, loadSettings(libraryFolder(options.folder), flags));
    const subject = await openSubject({ ...options, excluded: [out] });
    const sites = await openSites(subject, scratch, progress);
    const { searched, author } = await explore(options, subject, sites, authorship);
    const authored = (await author?.results()) ?? { tests: [], findings: [] };
    const inquiry = { subject, searched, sites, progress, drafts: [], suite: join(out, 'suite'), isHurried: false };
    const found = withAuthored(await investigate(inquiry), authored, subject);
    return { findings: (await saveFindings(out, subject, found, false)).findings.map(listed) };
  });
}

/** The main job: build, learn, search, choose, assert, triage, verify, write. */
export function run(options: RunOptions): Promise<Summary> {
  return withScratch(async (scratch) => {
    const { progress } = options;
    const stages = new Stages();
    const out = realPath(options.out);
    await checkOutputFolder(out, libraryFolder(options.folder));
    const settings = loadSettings(libraryFolder(options.folder), options.flags);
    heldOut(options.flags ?? {});
    const authorship = options.authorship ?? (await engageModel(options.flags ?? {}, settings));
    const subject = await openSubject({ ...options, excluded: [out] });
    const { harness, machine, neverPin } = subject;
    const available = chooseFramework(subject.library, settings.suite.framework, (line) => progress.note(line));
    const sites = await openSites(subject, scratch, progress);
    const mutation = await Mutation.open(subject, options.flags ?? {}, scratch, progress);
    stages.end('build');

    const { searched, author, signal } = await explore(options, subject, sites, authorship);
    const { model, corpus } = searched;
    stages.end('search');

    progress.status('Choosing and shrinking tests');
    const authored = (await author?.results()) ?? { tests: [], findings: [] };
    const effort = signal?.aborted ? EFFORT.hurried : EFFORT.usual;
    const usual = mostTests(settings, corpus.edgeCount);
    const sequences = await select(
      model,
      corpus.entries.map(({ sequence }) => sequence),
      { harness, effort, jobs: machine.jobs, room: usual - authored.tests.length, spared: usual * SPARED.all },
    );
    progress.status('Adding assertions');
    const { seed } = settings.search;
    const sharpening = {
      docket: new Docket(model, subject.choices),
      hints: subject.hints,
      neverPin,
      seed,
      room: usual * SPARED.sharpened,
    };
    const most = settings.suite.max_tests ?? MOST_TESTS;
    const { chosen, kept } = await withRunner(harness, async (runner) => {
      const sharp = signal?.aborted ? [...sequences] : await sharpen(sharpening, runner, sequences);
      // Those for which there is no room come last, and stand in for any that prove unstable.
      const reserve = sharp.splice(usual, Math.max(0, sequences.length - usual));
      const all = await draftTests(model, runner, [...sharp, ...reserve], neverPin);
      return { chosen: all, kept: Math.min(most, Math.max(usual, sharp.length)) };
    });
    const spare = most - Math.min(kept, chosen.length);
    const added = (await mutation?.strengthen(searched, chosen.slice(0, kept), spare, signal)) ?? [];
    const [drafts, room] = [chosen.toSpliced(kept, 0, ...added), Math.min(most, kept + added.length)];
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
    const tests = (await mutation?.keep(found.model, found.tests.slice(0, room))) ?? found.tests.slice(0, room);
    progress.status('Compiling and running the suite');
    const { framework: asked, promises_only: isStrict } = settings.suite;
    const verified = await publish(
      {
        model: found.model,
        site: sites.sanitized,
        available,
        isAskedFor: asked !== undefined,
        witnesses: found.knowledge.files,
        progress,
      },
      await verify(found.model, [sites.sanitized, sites.optimized], tests),
    );
    const unreached = unreachedFunctions(searched, verified, {
      cut: found.tests.slice(room),
      needless: found.tests.slice(0, room).filter((test) => !tests.includes(test)),
      tainted: found.tainted,
      unpromised: isStrict ? drafts : [],
    });
    if (verified.suite.tests.length + found.findings.length === 0 && tests.length === found.tests.slice(0, room).length)
      throw nothingWritten(unreached, settings);
    await writeFiles(sites.measured.folder, verified.plain.files);
    const measures = await measureCoverage(sites.measured, verified.plain.programs);
    const files = Object.fromEntries(
      Object.entries(measures).map(([path, { lines, branches }]) => [path, { lines, branches }]),
    );

    const suite = relative(out, await saveSuite(out, verified.suite, interrupted, progress));
    const lists = await saveFindings(out, subject, found, interrupted);
    if (!interrupted) await saveCorpus(out, subject.library, corpus);
    await saveKnowledgeBase(out, printKnowledgeBase({ ...found, ledger: searched.ledger }), progress);
    const [assertions, coverage] = [verified.assertions, totalCoverage(Object.values(files))];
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
    stages.end('finish');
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
      seconds: stages.seconds,
      seed,
      suite,
      framework: verified.framework,
      interrupted,
      files,
      unreached,
      ...mutation?.figures,
      ...(author && {
        llm: {
          ...author.figures,
          published: verified.suite.tests.filter(({ test }) => test.kind === 'source' && authored.tests.includes(test))
            .length,
        },
      }),
    };
    await saveSummary(out, summary);
    return summary;
  });
}
