import type { AimTarget } from '../search/aim/changes.js';
import { cluesIn, type ReportClues } from '../search/aim/clues.js';
import type { CodeMap } from '../search/aim/code-map.js';
import { hintsWith, type Lead, leadOf, specWith, targetsAt, withNulls } from '../search/aim/lead.js';
import { aimAt } from '../search/aim/steer.js';
import { withValuesFor } from '../search/aim/values.js';
import { ModelSession } from '../llm/author/session.js';
import { askForWitness, type Reproduction } from '../llm/author/reproduction.js';
import { triageAt } from '../findings/at-place.js';
import type { Finding } from '../findings/finding.js';
import { nullCrashes } from '../findings/null-crashes.js';
import { EFFORT, openTriageContext, triage } from '../findings/triage.js';
import { retiredIds } from '../findings/verdicts.js';
import type { Client } from '../llm/client/client.js';
import type { ModelFlags } from '../llm/client/endpoint.js';
import { ownName } from '../program/cpp-name.js';
import { identifiersIn, plural } from '../program/words.js';
import { libraryFolder } from '../build/discover.js';
import { loadSettings } from '../build/settings.js';
import { withRunner } from '../exec/harness/runner.js';
import { OracleSet } from '../search/oracles/oracle-set.js';
import { search } from '../search/search.js';
import type { SearchResult } from '../search/result.js';
import { loadCorpus } from '../store/corpus.js';
import { saveSummary } from '../store/folder.js';
import { withOutput } from '../store/lock.js';
import { checkOutputFolder } from '../store/preflight.js';
import { JobError, UsageError } from '../system/errors.js';
import { freshFolder, realPath } from '../system/files.js';
import { engageModel } from './stages/authorship.js';
import { afterDifference, compare, mapOf } from './diff/compare.js';
import { saveReported } from './stages/finding-entries.js';
import { contextOf, type Nearness, nearnessOf } from './witness/nearness.js';
import { type Opening, openSites, siteFor } from './stages/build.js';
import { openSubject, type Subject } from './stages/analyze.js';
import { searchAimed } from './stages/search.js';
import { findSide, openSide } from './diff/sides.js';
import { Stopwatch } from './stages/stage.js';
import type { ListedFinding } from '../report/summary.js';

export interface WitnessOptions extends Omit<Opening, 'excluded'> {
  readonly report: string;
  /** FUNCTION, FILE or FILE:LINE. */
  readonly at?: string;
  /** A revision or a folder in which the fault is mended. */
  readonly fixed?: string;
  /** Whether a doubtful witness will do, where there is no other. */
  readonly doubtful?: boolean;
  readonly out: string;
  readonly flags?: Opening['flags'] & ModelFlags;
  readonly onSearch?: () => AbortSignal;
}

/** summary.json */
export interface WitnessSummary {
  readonly format: 1;
  /** The witness, if one was found. */
  readonly findings: readonly (ListedFinding & {
    readonly happened: string;
    readonly command: string;
    readonly doubt?: string;
  })[];
  readonly sequences: { readonly run: number; readonly kept: number };
  readonly nearness: Nearness;
  readonly seconds: Stopwatch['seconds'];
  readonly seed: number;
  readonly interrupted: boolean;
}

interface Case {
  readonly options: WitnessOptions;
  readonly subject: Subject;
  readonly map: CodeMap;
  readonly clues: ReportClues;
  readonly lead: Lead;
  readonly out: string;
  readonly scratch: string;
  readonly stopwatch: Stopwatch;
}

interface Hunt {
  readonly searched: SearchResult;
  readonly found: readonly Finding[];
  readonly doubtful: readonly Finding[];
  readonly interrupted: boolean;
}

async function byPromises({ options, subject, map, clues, lead, out, scratch, stopwatch }: Case): Promise<Hunt> {
  const { progress } = options;
  const sites = {
    sanitized: await siteFor(subject, 'sanitized', scratch),
    optimized: await siteFor(subject, 'optimized', scratch),
  };
  stopwatch.end('build');
  const signal = options.onSearch?.();
  const offered = specWith(withValuesFor(subject.spec, map, lead.targets), clues);
  const plan = {
    ...{ signal, hints: hintsWith(subject.hints, clues), aim: aimAt(map, lead.targets, lead.functions) },
    seeds: loadCorpus(out, subject.library, subject.spec.constants, progress),
    onProgress: ({ run }: SearchResult) => progress.status(`Searching: ${plural(run, 'sequence')}`),
  };
  const searched = await searchAimed({
    out,
    progress,
    stopwatch,
    subject,
    plan,
    identity: [options.report, options.at],
    perform: (each) => search(offered, each),
  });
  progress.status('Shrinking and confirming what was broken');
  const interrupted = signal?.aborted ?? false;
  const trial = {
    ...searched,
    sites,
    retired: retiredIds(subject.verdicts),
    known: new Set<string>(),
    purpose: 'report' as const,
  };
  const all = await withRunner(subject.harness, async (runner) => {
    const effort = interrupted ? EFFORT.hurried : EFFORT.usual;
    const [aim, spans] = [aimAt(map, lead.given), lead.given.map(({ routine }) => routine)];
    const isNull = clues.isCrash && clues.speaksOfNull;
    const spec = isNull ? withNulls(searched.spec, aim.favourites) : searched.spec;
    const context = openTriageContext(new OracleSet(spec, subject.choices), runner, effort);
    if (spans.length > 0) {
      const nulls = isNull ? await nullCrashes(context, searched.corpus, aim) : [];
      return triageAt(context, trial, { aim, spans, nulls, isCrash: clues.isCrash });
    }
    const { findings, doubtful } = await triage(context, trial);
    return [...findings, ...doubtful];
  });
  return {
    searched,
    interrupted,
    found: all.filter(({ doubt }) => !doubt),
    doubtful: all.filter(({ doubt }) => doubt),
  };
}

async function byComparison(
  { options, subject, map, clues, lead, out, scratch, stopwatch }: Case,
  fixed: Subject,
): Promise<Hunt> {
  const below = new Set(
    map
      .rings(
        lead.targets.map(({ routine }) => routine),
        (each) => map.calleesOf(each),
        Number.POSITIVE_INFINITY,
      )
      .flat(),
  );
  const isReported = ({ routine }: AimTarget): boolean => below.has(routine);
  const { searched, differences, interrupted } = await compare({
    ...{
      base: fixed,
      head: subject,
      map,
      roles: ['the fixed version', 'this one'],
      purpose: 'a report,',
      out,
      scratch,
      stopwatch,
    },
    ...{ progress: options.progress, onSearch: options.onSearch },
    focus: ({ targets, spec, hints }) => ({
      targets: targets.some(isReported) ? targets.filter(isReported) : targets,
      named: lead.functions,
      spec: specWith(spec, clues),
      hints: hintsWith(hints, clues),
      isDone: afterDifference((name) => lead.functions.includes(name)),
    }),
  });
  if (!searched)
    throw new JobError(
      '--fixed names the same code as the library has now.',
      'Name a version in which the fault is mended.',
    );
  return { searched, found: differences, doubtful: [], interrupted };
}

/** Above 0 if it is about a function that the report leads to. */
function relevance({ functions: wanted }: Lead, { functions, also, source }: Finding, isCompared: boolean): number {
  const about = [...functions, ...also.flatMap((each) => each.functions)];
  const called = identifiersIn(source.slice(source.indexOf('int main')));
  // A difference shows in whichever call looks at the object afterwards.
  const worth = (name: string): number =>
    about.includes(name) ? 2 : isCompared && called.includes(ownName(name)) ? 1 : 0;
  return wanted.reduce((sum, name, index) => sum + worth(name) / (1 + index / 4), 0);
}

async function byModel(
  { options, subject, map, lead, scratch }: Case,
  searched: SearchResult,
  client: Client,
  fixed: Subject | undefined,
): Promise<Reproduction> {
  options.progress.status('Asking the model');
  const sites = await openSites(subject, scratch, options.progress);
  const site = fixed && (await siteFor(fixed, 'sanitized', await freshFolder(scratch, 'fixed-')));
  const session = await ModelSession.open({ ...subject, spec: searched.spec, sites }, client);
  return askForWitness(session, {
    ...contextOf(subject.library, map, lead, searched),
    report: options.report,
    fixed: site,
  });
}

/** From a report in plain words to a short program that shows the fault. */
export function witness(options: WitnessOptions): Promise<WitnessSummary> {
  return withOutput(options, async (scratch) => {
    const { report, at, flags, progress, queue } = options;
    if (!/[\p{L}\p{N}]/u.test(report))
      throw new UsageError(
        '--report: the report is empty.',
        'Say what was called, what happened and what should have.',
      );
    const [stopwatch, out, folder] = [new Stopwatch(), realPath(options.out), libraryFolder(options.folder)];
    await checkOutputFolder(out, folder, 'witness');
    const settings = loadSettings(folder, flags);
    const side = options.fixed === undefined ? undefined : await findSide('--fixed', options.fixed, folder, scratch);
    const authorship = await engageModel(flags ?? {}, settings);
    const opening = {
      flags,
      progress,
      queue,
      excluded: side && side.folder !== folder ? [side.folder] : [],
    };
    const subject = await openSubject({ ...opening, folder });
    const [map, clues] = [await mapOf(subject), cluesIn(subject.spec.api, report)];
    const lead = leadOf(map, clues, at === undefined ? [] : targetsAt(map, at));
    progress.note(
      lead.functions.length > 0
        ? `The report leads to ${lead.functions.slice(0, 6).join(', ')}`
        : 'The report leads to no function. --at can name one.',
    );
    const fixed = side && (await openSide(side, opening));

    const own = { options, subject, map, clues, lead, out, scratch, stopwatch };
    const { searched, found, doubtful, interrupted } = await (fixed ? byComparison(own, fixed) : byPromises(own));
    const scoreOf = (finding: Finding): number => relevance(lead, finding, fixed !== undefined);
    const isAboutIt = (finding: Finding): boolean =>
      scoreOf(finding) > 0 || (fixed ? clues.named.length === 0 && at === undefined : at !== undefined);
    const bestOf = (all: readonly Finding[]): Finding | undefined =>
      all.filter(isAboutIt).sort((a, b) => (at === undefined || fixed ? scoreOf(b) - scoreOf(a) : 0))[0];
    const best = bestOf(found);
    if (best && clues.named.length === 0 && at === undefined)
      progress.note('The report names no function, so the witness may show another fault. --at can name one.');
    const asked =
      authorship && !best && !interrupted ? await byModel(own, searched, authorship.client, fixed) : undefined;
    for (const warning of authorship?.client.warnings ?? []) progress.note(warning);
    const chosen = best ?? asked?.finding ?? (options.doubtful ? bestOf(doubtful) : undefined);
    const saved = chosen ? [await saveReported({ ...subject, out }, chosen, JSON.stringify([report, at]))] : [];
    stopwatch.end('finish');
    const summary: WitnessSummary = {
      format: 1,
      findings: saved.map(({ id, kind, functions, reason, happened, witness: path, command }) => ({
        id,
        kind,
        functions,
        reason,
        happened,
        witness: path,
        command,
        doubt: chosen?.doubt,
      })),
      sequences: { run: searched.run, kept: searched.corpus.entries.length },
      nearness: {
        ...nearnessOf(lead, searched),
        others: [
          ...found.filter((each) => each !== best).map(({ reason }) => reason),
          ...doubtful
            .filter((each) => each !== chosen && isAboutIt(each))
            .map(({ reason, doubt }) => `${reason}, which is doubtful: ${doubt}`),
        ],
        attempts: asked?.complaints ?? [],
      },
      seconds: stopwatch.seconds,
      seed: settings.search.seed,
      interrupted,
    };
    await saveSummary(out, summary);
    return summary;
  });
}
