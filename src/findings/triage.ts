// From the violations that a search logged to findings: shrink, weigh, group, and confirm with a witness.
import pMap from 'p-map';
import { filterAll, firstOfEach, groupBy, holdsForAny } from '../program/lists.js';
import { Batcher, type Tracer } from '../exec/harness/batcher.js';
import { weightOf } from '../program/sequence.js';
import { MODEL } from '../relations/models/model.js';
import type { OracleSet } from '../search/oracles/oracle-set.js';
import { lighter, type Violation, type ViolationLog } from '../search/oracles/violation-log.js';
import type { Endings } from '../search/endings.js';
import { assess, type Assessment } from './assess.js';
import { repeatsOneOf, withOrigins } from './builds/origins.js';
import { confirm, type Confirming } from './confirm.js';
import { type Finding, idOf, isBadEnding } from './finding.js';
import { type ConfirmedGroup, groupByCause, isBrokenIn, mergeByCause } from './group.js';
import type { TriageContext } from './reduce.js';
import { relationSigns } from './signs/rule.js';
import { LISTING, type Standing, sign, standingsOf, withSigns, type Weighing, weigh } from './weigh.js';

/** A confirmed violation as data, from which it can be weighed again. Those with one cause share a `group`. */
type Judged = Finding & Weighing & { readonly group: number; readonly standing: Standing };

export interface TriageRequest extends Confirming {
  readonly violationLog: ViolationLog;
  readonly endings: Endings;
  /** The ids of the findings that the user has called wrong. */
  readonly retired: ReadonlySet<string>;
  /** The ids of the rules that a known fault was breaking when the user marked it. */
  readonly known: ReadonlySet<string>;
  /** Those to look into, if not all of the log's. */
  readonly violations?: readonly Violation[];
  /** Adds the signs that only the command knows of, or gives undefined for a defect that does not concern it. */
  readonly review?: (defect: Assessment) => Promise<Assessment | undefined> | Assessment | undefined;
  /** The defects that other builds than the sanitized one show. */
  readonly elsewhere?: readonly Assessment[];
  readonly listing?: typeof LISTING;
  /** Gets every violation that can be confirmed, also those that are dropped. That takes longer. */
  readonly onJudged?: (judged: readonly Judged[]) => void;
}

export interface Triaged {
  readonly findings: readonly Finding[];
  readonly doubtful: readonly Finding[];
  readonly known: readonly Finding[];
  /** Every defect behind a listed entry. No test may pin what these put in doubt. */
  readonly brokenRules: readonly Assessment[];
}

/** Runs spent on shrinking one violation. A job that was interrupted is in a hurry. */
export const EFFORT = { usual: 300, hurried: 40 };
/** How many violations of one rule or place are assessed, and how many defects of one group are tried as its witness. */
const MOST_TRIED = 3;
/** Each crash costs a process, so only this many places of bad endings are looked into. */
const MOST_BAD_ENDINGS = 80;
/** Each hang takes seconds to confirm, so only this many doubtful ones get a witness. */
const MOST_DOUBTED_HANGS = 2;
const MOST_OVERRUNS = 3;

export function openTriageContext(oracles: OracleSet, runner: Tracer, effort: number): TriageContext {
  const batcher = new Batcher(runner, oracles.intended);
  return { oracles, effort, trace: (sequence) => batcher.trace(sequence) };
}

/** The violations of each rule, and of each place that crashes, from as many functions as lead there. */
function worthAssessing({ oracles }: TriageContext, request: TriageRequest): Violation[][] {
  const { violationLog, violations = violationLog.groups().flat(), listing = LISTING, onJudged } = request;
  const isHopeful = ({ kind, key }: Violation): boolean => {
    const rule = kind === 'relation' && !onJudged ? oracles.rules.find((each) => each.key === key) : undefined;
    return !rule || weigh(kind, relationSigns(rule, violationLog.tally(key))).confidence >= listing.least;
  };
  // Where the stack or the memory runs out is chance.
  const placeOf = ({ kind, key, label }: Violation): string =>
    `${kind} ${kind === 'crash' && !label.startsWith('exhaustion') ? label : key}`;
  const routeOf = ({ steps }: Violation): string => steps.map(({ op }) => op).join();
  const groups = [...groupBy(violations.filter(isHopeful), placeOf).values()];
  const badEndings = groups
    .filter(([{ kind }]) => isBadEnding(kind))
    .map((group) => group.sort(lighter))
    .sort(([a], [b]) => lighter(a, b))
    .slice(0, MOST_BAD_ENDINGS)
    .map((group) => [...new Set([...firstOfEach(group, ({ key }) => key), ...firstOfEach(group, routeOf), ...group])]);
  return [...groups.filter(([{ kind }]) => !isBadEnding(kind)), ...badEndings];
}

/** Of two that would both be findings, the shorter is the better witness. */
const betterFirst = (a: Assessment, b: Assessment): number =>
  a.doubt || b.doubt ? b.confidence - a.confidence : weightOf(a.reproducer.sequence) - weightOf(b.reproducer.sequence);

/**
 * The likeliest of a few violations of one rule or place, since the lightest may be misuse where another is not. Those of
 * a model's rule may each turn out to be another function's, so every way in which it failed gets a turn.
 */
async function likeliest(
  context: TriageContext,
  request: TriageRequest,
  violations: readonly Violation[],
): Promise<Assessment[]> {
  const ways = firstOfEach(violations, ({ label }) => label);
  const defects: Assessment[] = [];
  for (const [turn, violation] of violations.entries()) {
    const isSettled = defects.some(({ doubt, rule }) => !doubt || rule?.support.doubt);
    const isOtherWay = ways.includes(violation) && defects.some(({ topic }) => topic === MODEL);
    if ((isSettled || turn >= MOST_TRIED) && !isOtherWay) continue;
    const assessed = await assess(context, violation, request);
    const defect = assessed && request.review ? await request.review(assessed) : assessed;
    if (defect) defects.push(defect);
  }
  const ranked = defects.sort(betterFirst);
  return ranked[0]?.rule ? ranked : ranked.slice(0, 1);
}

/** A model's rule can be blamed from the violations of several, and is kept once. */
async function assessAll(context: TriageContext, request: TriageRequest): Promise<Assessment[]> {
  const all = (
    await Promise.all(worthAssessing(context, request).map((each) => likeliest(context, request, each)))
  ).flat();
  const best = firstOfEach(all.toSorted(betterFirst), ({ key }) => key);
  return all.filter((each) => !each.rule || best.includes(each));
}

/** A parser misses the end of its input in one place or two. Many such places show that it expects a known form. */
function withManyOverruns(defects: readonly Assessment[]): Assessment[] {
  const overruns = defects.filter(({ signs }) =>
    signs.some(({ name }) => name === 'past-terminator' || name === 'maybe-data' || name === 'past-field'),
  );
  const many = sign(
    'many-overruns',
    `the library reads past such bytes in ${overruns.length} places, so it may expect them to be well-formed`,
  );
  return defects.map((each) =>
    overruns.length > MOST_OVERRUNS && overruns.includes(each) ? withSigns(each, many) : each,
  );
}

/** A new fault must not hide behind a known one, so a defect counts as known only if its own calls break a known rule. */
function knownAmong(
  context: TriageContext,
  defects: readonly Assessment[],
  known: ReadonlySet<string>,
): Promise<Assessment[]> {
  const marked = defects.filter(({ family }) => known.has(idOf(family)));
  return filterAll(
    defects,
    async (defect) =>
      marked.includes(defect) ||
      holdsForAny(marked, (each) => isBrokenIn(context, each, defect.reproducer.sequence.steps)),
  );
}

/** The likeliest defects that are no findings, and that none in the same function explains. */
function worthListing(doubted: readonly Assessment[], sure: readonly Assessment[], listing = LISTING): Assessment[] {
  const isExplained = ({ kind, functions }: Assessment): boolean =>
    !isBadEnding(kind) && sure.some((each) => !isBadEnding(each.kind) && each.functions[0] === functions[0]);
  const ranked = doubted.filter((each) => each.confidence >= listing.least && !isExplained(each)).sort(betterFirst);
  const spare = ranked.filter(({ kind }) => kind === 'hang').slice(MOST_DOUBTED_HANGS);
  // Some will be merged, and some not confirmed.
  return ranked.filter((each) => !spare.includes(each)).slice(0, 2 * listing.most);
}

/** Gives each group the first of its defects whose witness fails. */
async function confirmGroups(
  { oracles }: TriageContext,
  request: TriageRequest,
  groups: readonly (readonly Assessment[])[],
): Promise<ConfirmedGroup[]> {
  const confirmGroup = async (defects: readonly Assessment[], index: number): Promise<ConfirmedGroup[]> => {
    for (const defect of defects.slice(0, MOST_TRIED)) {
      const found = await confirm(oracles.intended, request, defect, `witness_${index}`);
      const also = defects.filter(({ family }) => family !== defect.family);
      if (found) return [{ finding: { ...defect, ...found, also }, defects }];
    }
    return [];
  };
  return (await pMap(groups, confirmGroup, { concurrency: request.sites.sanitized.machine.jobs })).flat();
}

export async function triage(context: TriageContext, request: TriageRequest): Promise<Triaged> {
  const { review = (defect) => defect } = request;
  const elsewhere = await Promise.all((request.elsewhere ?? []).map(async (each) => review(each)));
  const everywhere = await withOrigins(
    context,
    withManyOverruns(await assessAll(context, request)),
    elsewhere.flatMap((each) => each ?? []),
  );
  const wrong = everywhere.filter(({ kind, family }) => !isBadEnding(kind) && request.retired.has(idOf(family)));
  const defects = everywhere.filter((each) => !wrong.includes(each) && !repeatsOneOf(each, wrong));
  const [sure, doubted] = [defects.filter(({ doubt }) => !doubt), defects.filter(({ doubt }) => doubt)];
  const known = await knownAmong(
    context,
    sure.filter(({ kind }) => kind !== 'crash'),
    request.known,
  );
  const lists = [sure.filter((each) => !known.includes(each)), known, worthListing(doubted, sure, request.listing)];
  const groups = (await Promise.all(lists.map((list) => groupByCause(context, list)))).flat();
  const isKnown = ({ finding, defects: own }: ConfirmedGroup): boolean =>
    request.known.has(finding.id) || own.some((each) => known.includes(each) || repeatsOneOf(each, known));
  const all = await confirmGroups(context, request, groups);
  // What the user has called wrong must not come back under the id of another way to it.
  const retired = mergeByCause(all)
    .filter(({ finding }) => [finding, ...finding.also].some(({ family }) => request.retired.has(idOf(family))))
    .flatMap((group) => group.defects);
  const confirmed = all.filter((group) => !group.defects.some((each) => retired.includes(each)));
  const [old, fresh] = [
    mergeByCause(confirmed.filter(isKnown)),
    mergeByCause(confirmed.filter((each) => !isKnown(each))),
  ];
  const heads = fresh.map(({ finding: { confidence } }, group) => ({ confidence, group }));
  const standings = standingsOf(heads, request.listing);
  const having = (standing: Standing): ConfirmedGroup[] => fresh.filter((_, index) => standings[index] === standing);

  if (request.onJudged) {
    const each = await confirmGroups(
      context,
      request,
      defects.map((defect) => [defect]),
    );
    const judged = each.map(({ finding, defects: own }, index): Judged => {
      const group = fresh.findIndex((merged) => own.some((defect) => merged.defects.includes(defect)));
      return { ...finding, group: group < 0 ? fresh.length + index : group, standing: standings[group] ?? 'dropped' };
    });
    request.onJudged(judged);
  }
  const findingsOf = (list: readonly ConfirmedGroup[]): Finding[] => list.map(({ finding }) => finding);
  return {
    findings: findingsOf(having('finding')).sort((a, b) => (a.id < b.id ? -1 : 1)),
    doubtful: findingsOf(having('doubtful')).sort((a, b) => (b.confidence ?? 0) - (a.confidence ?? 0)),
    known: findingsOf(old),
    brokenRules: [...having('finding'), ...having('doubtful'), ...old].flatMap(({ defects: own }) => own),
  };
}
