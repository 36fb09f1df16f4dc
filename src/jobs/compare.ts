// The search between two versions of a library, which `diff` and `witness --fixed` share.
import { type Changes, changesIn, type Target } from '../aim/changes.js';
import { codeFiles, CodeMap, counterparts } from '../aim/code-map.js';
import { apiChanges, commonApi } from '../aim/common-api.js';
import { aimAt } from '../aim/steer.js';
import { withValuesFor } from '../aim/values.js';
import { hear, type Hearing } from '../diff/hearing.js';
import { sharedWithBase } from '../diff/private.js';
import type { ChangedFunction, Comparison } from '../diff/result.js';
import { linesRun } from '../diff/unreached.js';
import { openCourt } from '../findings/triage.js';
import type { Model } from '../program/model.js';
import { edgeOf } from '../program/observation.js';
import { plural } from '../program/words.js';
import { placesOfEdges } from '../runner/edges.js';
import { withRunner } from '../runner/runner.js';
import { Docket } from '../search/attack/docket.js';
import { Rivalry } from '../search/rivalry.js';
import { search, type SearchPlan } from '../search/search.js';
import type { Searched } from '../search/searched.js';
import { loadCorpus } from '../store/corpus.js';
import { JobError } from '../system/errors.js';
import { freshFolder } from '../system/files.js';
import { resumably } from './checkpoints.js';
import { modelOf, planFor, siteFor, type Subject } from './open.js';
import type { Progress } from './progress.js';
import { rebound, sharedSearch } from './search-work.js';
import type { Stages } from './stages.js';

export interface Contest {
  /** A witness passes against `base` and fails against `head`. */
  readonly base: Subject;
  readonly head: Subject;
  /** Of `head`. */
  readonly map: CodeMap;
  readonly roles: Hearing['roles'];
  readonly purpose: Hearing['purpose'];
  /** Where an earlier run may have left its corpus. */
  readonly out: string;
  readonly scratch: string;
  readonly progress: Progress;
  readonly onSearch?: () => AbortSignal;
  readonly stages: Stages;
  /** Leaves out the faults that `base` has. */
  readonly isPublic?: boolean;
  /** Narrows the search, given all that changed. */
  readonly focus?: (whole: Focus) => Focus;
}

interface Focus extends Pick<SearchPlan, 'hints' | 'isDone'> {
  readonly model: Model;
  readonly targets: readonly Target[];
  /** Functions of the API to favour. */
  readonly named?: readonly string[];
}

export interface Compared extends Comparison {
  readonly interrupted: boolean;
  /** How many new crashes are left out, since the fault behind them is older. */
  readonly withheld: number;
  /** Absent if the two are the same. */
  readonly searched?: Searched;
}

/** Runs spent on shrinking one suspect. */
const EFFORT = { usual: 250, hurried: 30 };
const MOST_ENTRIES = 6;

/** With a difference in hand, the search goes on for this many times the sequences that it took, to find a plainer one. */
const OVERTIME = 1.5;

/** Ends a search soon after it has a difference in which a wanted function is called. */
export function afterDifference(isWanted: (name: string) => boolean = () => true): NonNullable<Focus['isDone']> {
  let foundAt: number | undefined;
  return ({ ledger, run }) => {
    const isTelling = ledger
      .cases()
      .flat()
      .some(({ kind, isRegular, steps }) => kind === 'difference' && isRegular && steps.some(({ op }) => isWanted(op)));
    foundAt ??= isTelling ? run : undefined;
    return foundAt !== undefined && run >= foundAt * OVERTIME;
  };
}

export async function mapOf({ machine, library, harness, model }: Subject): Promise<CodeMap> {
  return new CodeMap(library, model.api, await placesOfEdges(machine, library, harness));
}

/** How to call each function as it was learned, with what the other version's docs promise of it. */
function withPromisesOf(learned: Model, other: Model): Model {
  return learned.with(
    Object.fromEntries(
      learned.callables.map(({ name, contract }) => {
        const { docs, ensures, limits, success, failure } = other.find(name)?.contract ?? contract;
        const isCallable =
          JSON.stringify([ensures, limits])
            .match(/(?<="op":")[^"]+/g)
            ?.every((op) => learned.find(op)) ?? true;
        return [name, isCallable ? { ...contract, docs, ensures, limits, success, failure } : contract];
      }),
    ),
  );
}

function changedFunctions(map: CodeMap, { targets }: Changes, { corpus, model }: Searched): ChangedFunction[] {
  const declared = new Set(model.api.functions.map(({ name }) => name));
  const reached = new Set(corpus.entries.flatMap(({ features }) => [...features].map(edgeOf)));
  return targets.map(({ routine }) => ({
    name: routine.names[0] ?? '',
    file: routine.file,
    line: routine.first,
    entries: map
      .entriesTo([routine])
      .filter((name) => declared.has(name))
      .slice(0, MOST_ENTRIES),
    isReached: routine.edges.some(({ edge }) => reached.has(edge)),
  }));
}

/** A line of a function that this build leaves out was not reached either. */
function unreachedLines(
  map: CodeMap,
  { added }: Changes,
  changed: readonly ChangedFunction[],
  run: Awaited<ReturnType<typeof linesRun>>,
  crashing: readonly (string | undefined)[],
): Comparison['unreachedLines'] {
  const isMissed = (file: string, line: number): boolean =>
    map.at(file, line).some(({ kind, first, names }) => {
      const isEntered = changed.some((each) => each.file === file && each.line === first && each.isReached);
      return kind === 'function' && !crashing.includes(names[0]) && (!isEntered || run.get(file)?.get(line) === false);
    });
  return [...added]
    .map(([file, lines]) => ({ file, lines: lines.filter((line) => isMissed(file, line)) }))
    .filter(({ lines }) => lines.length > 0);
}

export async function compare(contest: Contest): Promise<Compared> {
  const { base, head, map, roles, purpose, scratch, progress, stages } = contest;
  const changesOfApi = apiChanges(base.model.api, head.model.api);
  if (base.library.home === head.library.home) {
    stages.end('build');
    progress.note('The two versions are the same');
    const sequences = { run: 0, kept: 0, reused: 0 };
    return {
      ...changesOfApi,
      differences: [],
      mended: [],
      changed: [],
      unreachedLines: [],
      sequences,
      interrupted: false,
      withheld: 0,
    };
  }
  const api = commonApi(base.model.api, head.model.api);
  if (api.functions.length === 0)
    throw new JobError(`${roles.join(' and ')} have no function in common.`, 'Give two versions of one library.');
  const harness = rebound(base.model.api, head.model.api, head.harness);
  const common = modelOf(base, api, [base.harness, harness]);
  const changes = changesIn(map, codeFiles(base.library, counterparts(base.library, [...map.texts.keys()])));
  progress.note(`${plural(changes.targets.length, 'function')} changed`);
  const whole = {
    targets: changes.targets,
    model: withValuesFor(common.model, map, changes.targets),
    hints: common.hints,
  };
  const focus: Focus = contest.focus?.(whole) ?? whole;
  const { targets, hints, isDone } = focus;
  const aim = aimAt(map, targets, focus.named);
  const seeds = loadCorpus(contest.out, head.library, common.model.constants, progress);
  const plain = await siteFor(head, 'measured', await freshFolder(scratch, 'plain-'));

  stages.end('build');
  progress.status('Learning valid use by experiment');
  const signal = contest.onSearch?.();
  const tally = ({ run, ledger }: Searched): string =>
    `${plural(run, 'sequence')}, and ${plural(ledger.cases().filter(([first]) => first?.kind === 'difference').length, 'function')} with a difference`;
  const plan = {
    ...planFor({ ...head, ...common, harness }),
    ...{ aim, hints, isDone, rival: base.harness, seeds, signal },
    share: sharedSearch(head, progress, { signal, rival: base.shared?.snapshot }),
    onProgress: (state: Searched) => progress.status(`Comparing: ${tally(state)}`),
  };
  const searched = await resumably(
    { progress, out: contest.out, subject: head, aim: [base.library.home, purpose] },
    plan,
    (each) => search(focus.model, each),
  );
  const { model, ledger, corpus } = searched;
  progress.note(`Compared ${tally(searched)}`);

  stages.end('search');
  progress.status('Shrinking and confirming the differences');
  const [passing, failing] = [
    await siteFor(base, 'sanitized', await freshFolder(scratch, 'base-')),
    await siteFor(head, 'sanitized', await freshFolder(scratch, 'head-')),
  ];
  const effort = signal?.aborted ? EFFORT.hurried : EFFORT.usual;
  return withRunner(base.harness, (older) =>
    withRunner(harness, async (newer) => {
      const courts = [
        openCourt(new Docket(model, common.choices), older, effort),
        openCourt(new Docket(withPromisesOf(model, head.model), common.choices), newer, effort),
      ] as const;
      const rivalry = new Rivalry(model, older, newer);
      const hearing: Hearing = {
        rivalry,
        stands: { passing, failing, plain },
        courts,
        roles,
        purpose,
        ledger,
        aim,
        targets,
        effort,
      };
      const differences = await hear(hearing, 'difference');
      const withheld = contest.isPublic ? await sharedWithBase(model, hearing.stands, ledger, differences) : [];
      const mended = contest.isPublic
        ? []
        : await hear(
            {
              ...hearing,
              rivalry: rivalry.reversed,
              stands: { passing: failing, failing: passing },
              courts: [courts[1], courts[0]],
              roles: [roles[1], roles[0]],
              aim: { ...aim, regions: new Uint16Array() },
            },
            'mending',
          );
      // A sequence that crashes is not kept, and leaves no coverage.
      const crashing = differences.filter(({ isTrouble }) => isTrouble).map(({ cause }) => cause);
      const changed = changedFunctions(map, changes, searched).map((each) => ({
        ...each,
        isReached: each.isReached || differences.some(({ cause }) => cause === each.name),
      }));
      const lines = await linesRun(model, newer, plain, corpus, aim);
      return {
        ...{ ...changesOfApi, changed, searched },
        differences: differences.filter((each) => !withheld.includes(each)),
        withheld: withheld.length,
        mended: mended.filter(({ remark }) => remark === undefined),
        unreachedLines: unreachedLines(map, changes, changed, lines, crashing),
        sequences: { run: searched.run, kept: corpus.entries.length, reused: seeds.length },
        interrupted: signal?.aborted ?? false,
      };
    }),
  );
}
