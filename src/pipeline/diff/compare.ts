// The stages that compare two versions of a library, which `diff` and `witness --fixed` share.
import type { Library } from '../../build/library.js';
import { type DifferenceTriage, findAllDifferences, type TriagedDifferences } from '../../findings/diff/triage.js';
import type { VersionSites } from '../../findings/diff/witness.js';
import type { Aim } from '../../search/aim/aim.js';
import { type AimTarget, changesIn } from '../../search/aim/changes.js';
import type { ReportClues } from '../../search/aim/clues.js';
import { codeFiles, CodeMap, counterparts } from '../../search/aim/code-map.js';
import { apiChanges, type ApiChanges } from '../../search/aim/common-api.js';
import { hintsWith, type Lead, specWith } from '../../search/aim/lead.js';
import { aimAt } from '../../search/aim/steer.js';
import { withValuesFor } from '../../search/aim/values.js';
import { changedDeclarations, type ChangedDeclarations } from '../../findings/diff/declarations.js';
import { type HarnessPair, pairOf } from '../../findings/diff/pair.js';
import { plural } from '../../program/words.js';
import { placesOfEdges } from '../../exec/harness/edges.js';
import { search, type SearchPlan } from '../../search/search.js';
import type { SearchResult } from '../../search/result.js';
import { loadCorpus } from '../../store/corpus.js';
import { JobError } from '../../system/errors.js';
import { freshFolder } from '../../system/files.js';
import type { Job } from '../job.js';
import { specOf, type Subject } from '../stages/analyze.js';
import { planFor, searchAimed } from '../stages/search.js';
import { siteFor } from '../stages/build.js';
import type { Progress } from '../../system/progress.js';
import { stage } from '../stage.js';
import { sharedSearch } from '../tasks/search.js';

export const mapCode = stage('analyze', async ({ subject }: { subject: Subject }): Promise<CodeMap> => {
  const { machine, library, harness, spec } = subject;
  return new CodeMap(library, spec.api, await placesOfEdges(machine, library, harness));
});

/** Builds are cached by their content, so two versions with the same files have one home. */
export function areSame(base: Subject, head: Subject, progress: Progress): boolean {
  const isSame = base.library.home === head.library.home;
  if (isSame) progress.note('The two versions are the same');
  return isSame;
}

/** What differs between the code of `base` and that which `map` holds. */
export const changesSince = (base: Library, map: CodeMap): ReturnType<typeof changesIn> =>
  changesIn(map, codeFiles(base, counterparts(base, [...map.texts.keys()])));

interface VersionsToPair extends Pick<DifferenceTriage, 'roles' | 'purpose'> {
  /** A witness passes against `base` and fails against `head`. */
  readonly base: Subject;
  readonly head: Subject;
  /** Of `head`. */
  readonly map: CodeMap;
}

export interface PairedVersions extends VersionsToPair {
  readonly pair: HarnessPair;
  /** The spec of the calls that both versions have, from the docs and contracts of `base`. */
  readonly common: ReturnType<typeof specOf>;
  readonly changes: ReturnType<typeof changesIn>;
  /** For each target of `changes`: the functions of `head`'s API that lead to it, the nearest first. */
  readonly entries: readonly (readonly string[])[];
  readonly sites: VersionSites;
  /** The corpus of an earlier run, if the output folder has one. */
  readonly seeds: ReturnType<typeof loadCorpus>;
}

/** Builds a harness with the same calls against each version, and finds the functions that changed. */
export const pairVersions = stage(
  'analyze',
  async (input: VersionsToPair & Omit<Job, 'stopwatch'>): Promise<PairedVersions> => {
    const { base, head, map, roles, purpose, out, scratch, progress } = input;
    const pair = await pairOf(head.machine, { ...base, api: base.spec.api }, { ...head, api: head.spec.api });
    if (pair.api.functions.length === 0)
      throw new JobError(`${roles.join(' and ')} have no function in common.`, 'Give two versions of one library.');
    const common = specOf(base, pair.api, [pair.base, pair.head]);
    const changes = changesSince(base.library, map);
    progress.note(`${plural(changes.targets.length, 'function')} changed`);
    const declared = new Set(head.spec.api.functions.map(({ name }) => name));
    const entries = changes.targets.map(({ routine }) => map.entriesTo([routine]).filter((name) => declared.has(name)));
    const older = await siteFor(base, 'sanitized', await freshFolder(scratch, 'base-'));
    const folder = await freshFolder(scratch, 'head-');
    const sites = {
      // Few witnesses fail against the older version, so it is built only once.
      base: { sanitized: older, optimized: older },
      // The build for coverage has no sanitizers, so it also tells whether a witness needs them.
      head: { sanitized: await siteFor(head, 'sanitized', folder), optimized: await siteFor(head, 'measured', folder) },
    };
    const seeds = loadCorpus(out, head.library, common.spec.constants, progress);
    return { base, head, map, roles, purpose, pair, common, changes, entries, sites, seeds };
  },
);

/** What the public headers add, remove or declare differently. */
export const compareHeaders = stage(
  'analyze',
  async ({ base, head, pair, sites }: PairedVersions): Promise<ApiChanges & ChangedDeclarations> => {
    const [older, newer] = [
      { api: base.spec.api, site: sites.base.sanitized },
      { api: head.spec.api, site: sites.head.sanitized },
    ];
    const changes = apiChanges(older.api, newer.api, pair.gone);
    return { ...changes, ...(await changedDeclarations(older, newer, pair.gone, changes)) };
  },
);

/** With a difference in hand, the search goes on for this many times the sequences that it took, to find a plainer one. */
const OVERTIME = 1.5;

/** Ends a search soon after it has a difference in which a wanted function is called. */
export function afterDifference(isWanted: (name: string) => boolean = () => true): NonNullable<SearchPlan['isDone']> {
  let foundAt: number | undefined;
  return ({ violationLog, run }) => {
    const hasOne = violationLog
      .groups()
      .flat()
      .some(({ kind, isRegular, steps }) => kind === 'difference' && isRegular && steps.some(({ op }) => isWanted(op)));
    foundAt ??= hasOne ? run : undefined;
    return foundAt !== undefined && run >= foundAt * OVERTIME;
  };
}

function tally({ run, violationLog }: SearchResult): string {
  const differing = violationLog.groups().filter(([first]) => first?.kind === 'difference');
  return `${plural(run, 'sequence')}, and ${plural(differing.length, 'function')} with a difference`;
}

interface DifferenceSearchInput
  extends PairedVersions,
    Pick<Job, 'out' | 'progress'>,
    Pick<SearchPlan, 'signal' | 'isDone'> {
  /** Those that the search follows. */
  readonly settings: Subject['settings'];
  /** By default that of the settings. */
  readonly budget?: SearchPlan['budget'];
  /** Narrows the search to the changes that a report leads to, and offers it the report's values. */
  readonly report?: { readonly lead: Lead; readonly clues: ReportClues };
}

export interface DifferenceSearch {
  readonly searched: SearchResult;
  readonly aim: Aim;
  readonly targets: readonly AimTarget[];
}

/** The targets that the reported functions call, directly or not. All of them if there is no such one. */
function reportedAmong(targets: readonly AimTarget[], map: CodeMap, lead: Lead): readonly AimTarget[] {
  const reported = lead.targets.map(({ routine }) => routine);
  const callees = new Set(map.rings(reported, (each) => map.calleesOf(each), Number.POSITIVE_INFINITY).flat());
  const own = targets.filter(({ routine }) => callees.has(routine));
  return own.length > 0 ? own : targets;
}

/** Searches `head` and runs the same sequences on `base`. From here on, `map` has the edges of the pair's harness. */
export const searchDifferences = stage('search', async (input: DifferenceSearchInput): Promise<DifferenceSearch> => {
  const { base, head, map, pair, common, changes, entries, seeds, settings, signal, isDone, report, out, progress } =
    input;
  map.follow(pair.api, await placesOfEdges(head.machine, head.library, pair.head));
  // What only new functions lead to cannot differ.
  const comparable = changes.targets.filter(
    ({ routine }, index) => entries[index]?.length === 0 || map.entriesTo([routine]).length > 0,
  );
  const spec = withValuesFor(common.spec, map, comparable);
  const targets = report ? reportedAmong(comparable, map, report.lead) : comparable;
  const aim = aimAt(map, targets, report?.lead.functions);
  const usual = planFor({ ...common, settings, harness: pair.head });
  const searched = await searchAimed({
    out,
    progress,
    subject: head,
    identity: [base.library.home, report ? 'a report,' : 'difference'],
    plan: {
      ...usual,
      ...{ signal, seeds, aim, isDone, baseline: pair.base, budget: input.budget ?? usual.budget },
      hints: report ? hintsWith(common.hints, report.clues) : common.hints,
      share: sharedSearch(head, progress, { signal, baseline: base.shared?.snapshot }),
      onProgress: (state) => progress.status(`Comparing: ${tally(state)}`),
    },
    perform: (plan) => search(report ? specWith(spec, report.clues) : spec, plan),
  });
  progress.note(`Compared ${tally(searched)}`);
  return { searched, aim, targets };
});

/** Runs spent on shrinking one difference. Each is a run of both versions. */
const EFFORT = { usual: 250, hurried: 30 };

interface DifferenceTriageInput extends PairedVersions, DifferenceSearch, Pick<Job, 'progress'> {
  readonly interrupted: boolean;
  readonly withMended: boolean;
}

export const triageDifferences = stage('triage', (input: DifferenceTriageInput): Promise<TriagedDifferences> => {
  const { base, head, common, interrupted, progress } = input;
  progress.status('Shrinking and confirming the differences');
  const effort = interrupted ? EFFORT.hurried : EFFORT.usual;
  return findAllDifferences({ ...input, effort, choices: common.choices, verdicts: base.verdicts, newSpec: head.spec });
});
