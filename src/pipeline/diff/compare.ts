// The search between two versions of a library, which `diff` and `witness --fixed` share.
import { changesIn, type AimTarget } from '../../search/aim/changes.js';
import { codeFiles, CodeMap, counterparts } from '../../search/aim/code-map.js';
import { apiChanges, newFunctions } from '../../search/aim/common-api.js';
import { aimAt } from '../../search/aim/steer.js';
import { withValuesFor } from '../../search/aim/values.js';
import { changedDeclarations } from '../../findings/diff/declarations.js';
import type { DifferenceContext } from '../../findings/diff/differences.js';
import { judge } from '../../findings/diff/triage.js';
import { pairOf } from '../../findings/diff/pair.js';
import { sharedWithBase } from '../../findings/diff/withheld.js';
import type { Comparison } from '../../findings/diff/result.js';
import { unreachedLines } from './coverage.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { plural } from '../../program/words.js';
import { placesOfEdges } from '../../exec/harness/edges.js';
import { COMPARED } from '../../search/differential.js';
import { search, type SearchPlan } from '../../search/search.js';
import type { SearchResult } from '../../search/result.js';
import { loadCorpus } from '../../store/corpus.js';
import { JobError } from '../../system/errors.js';
import { freshFolder } from '../../system/files.js';
import { tryNewFunctions } from './new-functions.js';
import { specOf, type Subject } from '../stages/analyze.js';
import { planFor, searchAimed } from '../stages/search.js';
import { siteFor } from '../stages/build.js';
import type { Progress } from '../../system/progress.js';
import { sharedSearch } from '../tasks/search.js';
import type { Stopwatch } from '../stages/stage.js';

export interface Contest {
  /** A witness passes against `base` and fails against `head`. */
  readonly base: Subject;
  readonly head: Subject;
  /** Of `head`. It is left with the edges of the harness that the search ran. */
  readonly map: CodeMap;
  readonly roles: DifferenceContext['roles'];
  /** `difference` reviews a change: it also judges new functions, promises and declarations. */
  readonly purpose: DifferenceContext['purpose'];
  /** Where an earlier run may have left its corpus. */
  readonly out: string;
  readonly scratch: string;
  readonly progress: Progress;
  readonly onSearch?: () => AbortSignal;
  readonly stopwatch: Stopwatch;
  /** Leaves out the faults that `base` has. */
  readonly isPublic?: boolean;
  /** Narrows the search, given all that changed. */
  readonly focus?: (whole: Focus) => Focus;
}

interface Focus extends Pick<SearchPlan, 'hints' | 'isDone'> {
  readonly spec: ApiSpec;
  readonly targets: readonly AimTarget[];
  /** Functions of the API to favour. */
  readonly named?: readonly string[];
}

export interface Compared extends Comparison {
  /** Absent if the two are the same. */
  readonly searched?: SearchResult;
}

/** Runs spent on shrinking one violation. */
const EFFORT = { usual: 250, hurried: 30 };
const MOST_ENTRIES = 6;

/** With a difference in hand, the search goes on for this many times the sequences that it took, to find a plainer one. */
const OVERTIME = 1.5;

/** Ends a search soon after it has a difference in which a wanted function is called. */
export function afterDifference(isWanted: (name: string) => boolean = () => true): NonNullable<Focus['isDone']> {
  let foundAt: number | undefined;
  return ({ violationLog, run }) => {
    const isTelling = violationLog
      .groups()
      .flat()
      .some(({ kind, isRegular, steps }) => kind === 'difference' && isRegular && steps.some(({ op }) => isWanted(op)));
    foundAt ??= isTelling ? run : undefined;
    return foundAt !== undefined && run >= foundAt * OVERTIME;
  };
}

export async function mapOf({ machine, library, harness, spec }: Subject): Promise<CodeMap> {
  return new CodeMap(library, spec.api, await placesOfEdges(machine, library, harness));
}

/** Each of two searches gets half. */
const halved = (budget: SearchPlan['budget']): SearchPlan['budget'] =>
  'runs' in budget ? { runs: Math.ceil(budget.runs / 2) } : { seconds: budget.seconds / 2 };

const NO_CHANGE: Compared = {
  ...{ added: [], removed: [], retyped: [], declarations: [], versions: [] },
  ...{ differences: [], mended: [], withheld: [], untried: [], changed: [], unreachedLines: [] },
  sequences: { run: 0, compared: 0, kept: 0, reused: 0 },
  isSameCode: true,
  interrupted: false,
};

function tally({ run, violationLog }: SearchResult): string {
  const differing = violationLog.groups().filter(([first]) => first?.kind === 'difference');
  return `${plural(run, 'sequence')}, and ${plural(differing.length, 'function')} with a difference`;
}

export async function compare(contest: Contest): Promise<Compared> {
  const { base, head, map, roles, purpose, scratch, progress, stopwatch } = contest;
  if (base.library.home === head.library.home) {
    stopwatch.end('build');
    progress.note('The two versions are the same');
    return NO_CHANGE;
  }
  const isReview = purpose === 'difference';
  const [oldApi, newApi] = [base.spec.api, head.spec.api];
  const pair = await pairOf(head.machine, { ...base, api: oldApi }, { ...head, api: newApi });
  if (pair.api.functions.length === 0)
    throw new JobError(`${roles.join(' and ')} have no function in common.`, 'Give two versions of one library.');
  const common = specOf(base, pair.api, [pair.base, pair.head]);
  const changes = changesIn(map, codeFiles(base.library, counterparts(base.library, [...map.texts.keys()])));
  progress.note(`${plural(changes.targets.length, 'function')} changed`);
  const declared = new Set(newApi.functions.map(({ name }) => name));
  const entries = changes.targets.map(({ routine }) => map.entriesTo([routine]).filter((name) => declared.has(name)));
  const stands = {
    passing: await siteFor(base, 'sanitized', await freshFolder(scratch, 'base-')),
    failing: await siteFor(head, 'sanitized', await freshFolder(scratch, 'head-')),
    plain: await siteFor(head, 'measured', await freshFolder(scratch, 'plain-')),
  };
  const changesOfApi = apiChanges(oldApi, newApi, pair.gone);
  const declarations = !isReview
    ? {}
    : await changedDeclarations(
        { api: oldApi, site: stands.passing },
        { api: newApi, site: stands.failing },
        pair.gone,
        changesOfApi,
      );
  const seeds = loadCorpus(contest.out, head.library, common.spec.constants, progress);

  stopwatch.end('build');
  progress.status('Learning valid use by experiment');
  const signal = contest.onSearch?.();
  const usual = planFor({ ...(isReview ? base : head), ...common, harness: pair.head });
  const names = isReview ? newFunctions(oldApi, newApi).map(({ name }) => name) : [];
  const shared = { signal, seeds, seed: usual.seed, budget: names.length > 0 ? halved(usual.budget) : usual.budget };
  const tried =
    names.length > 0
      ? await tryNewFunctions({ ...shared, head, names, map, targets: changes.targets, stands, progress })
      : undefined;

  map.follow(pair.api, await placesOfEdges(head.machine, head.library, pair.head));
  // What only new functions lead to cannot differ.
  const comparable = changes.targets.filter(
    ({ routine }, index) => entries[index]?.length === 0 || map.entriesTo([routine]).length > 0,
  );
  const whole = { targets: comparable, spec: withValuesFor(common.spec, map, comparable), hints: common.hints };
  const focus: Focus = contest.focus?.(whole) ?? whole;
  const { targets, hints, isDone } = focus;
  const aim = aimAt(map, targets, focus.named);
  const plan = {
    ...{ ...usual, ...shared, aim, hints, isDone, baseline: pair.base },
    share: sharedSearch(head, progress, { signal, baseline: base.shared?.snapshot }),
    onProgress: (state: SearchResult) => progress.status(`Comparing: ${tally(state)}`),
  };
  const searched = await searchAimed({
    out: contest.out,
    progress,
    stopwatch,
    plan,
    subject: head,
    identity: [base.library.home, purpose],
    perform: (each) => search(focus.spec, each),
  });
  const { violationLog, corpus } = searched;
  progress.note(`Compared ${tally(searched)}`);

  progress.status('Shrinking and confirming the differences');
  const interrupted = signal?.aborted ?? false;
  const { reach, mended, ...judged } = await judge({
    ...{ pair, searched, stands, roles, purpose, aim, targets, choices: common.choices, verdicts: base.verdicts },
    newModel: head.spec,
    effort: interrupted ? EFFORT.hurried : EFFORT.usual,
    withMended: !contest.isPublic,
  });
  const found = [...judged.differences, ...(tried?.faults ?? [])];
  const differences = found.filter((each) => found.find(({ id }) => id === each.id) === each);
  const withheld = contest.isPublic
    ? await sharedWithBase(searched, pair.base, stands, changes.targets, differences)
    : [];
  const reaches = tried ? [reach, tried.reach] : [reach];
  return {
    ...{ ...NO_CHANGE, ...changesOfApi, ...declarations, searched, interrupted, withheld, mended },
    isSameCode: false,
    untried: tried?.untried ?? [],
    differences: differences.filter((each) => !withheld.includes(each)),
    changed: changes.targets.map(({ routine }, index) => ({
      name: routine.names[0] ?? '',
      file: routine.file,
      line: routine.first,
      entries: entries[index]?.slice(0, MOST_ENTRIES) ?? [],
      // A variable's initialiser runs before any sequence does.
      isReached: routine.kind !== 'function' || reaches.some(({ entered }) => entered.has(routine)),
    })),
    unreachedLines: unreachedLines(map, changes, reaches),
    sequences: {
      run: searched.run + (tried?.run ?? 0),
      compared: violationLog.tally(COMPARED).held,
      kept: corpus.entries.length,
      reused: seeds.length,
    },
  };
}
