// From the violations that a search logged to findings: shrink, blame, group, and confirm with a witness.
import pMap from 'p-map';
import { filterAll, firstOfEach, holdsForAny } from '../program/lists.js';
import { weightOf } from '../program/sequence.js';
import { Batcher } from '../exec/harness/batcher.js';
import type { Runner } from '../exec/harness/runner.js';
import type { OracleSet } from '../search/oracles/oracle-set.js';
import type { Violation, ViolationLog } from '../search/oracles/violation-log.js';
import type { Endings } from '../search/endings.js';
import { assess, type Assessment } from './assess.js';
import { confirm, type Confirming } from './confirm.js';
import { type Finding, idOf } from './finding.js';
import { byRank, groupByCause, isBrokenIn } from './group.js';
import type { TriageContext } from './reduce.js';
import { relationStatus } from './relation-status.js';

export interface TriageRequest extends Confirming {
  readonly violationLog: ViolationLog;
  readonly endings: Endings;
  /** The ids of the findings that the user has called wrong. */
  readonly retired: ReadonlySet<string>;
  /** The ids of the rules that a known fault was breaking when the user marked it. */
  readonly known: ReadonlySet<string>;
}

export interface Triaged {
  readonly findings: readonly Finding[];
  readonly doubtful: readonly Finding[];
  readonly known: readonly Finding[];
  /** Every defect behind a finding that is not doubtful. No test may pin what these break. */
  readonly brokenRules: readonly Assessment[];
}

/** Runs spent on shrinking one violation. A job that was interrupted is in a hurry. */
export const EFFORT = { usual: 300, hurried: 40 };
/** How many violations of one key are assessed, and how many defects of one group are tried as its witness. */
const MOST_TRIED = 3;
/** Each crash costs a process, so only this many functions that ended badly are looked into. */
const MOST_BAD_ENDINGS = { regular: 60, irregular: 6 };
/** The caps on the list of doubtful findings. */
const MOST_DOUBTFUL = { wrongResults: 20, crashesAndLeaks: 10, hangs: 2 };

export function openTriageContext(oracles: OracleSet, runner: Runner, effort: number): TriageContext {
  const batcher = new Batcher(runner, oracles.intended);
  return { oracles, effort, trace: (sequence) => batcher.trace(sequence) };
}

const isWrongResult = ({ kind }: Pick<Violation, 'kind'>): boolean => kind === 'contract' || kind === 'relation';
const size = ({ test }: Assessment): number => weightOf(test.sequence);

/** The violations of each key, without the relations that are not trusted, and with only the shortest bad endings. */
function worthAssessing({ oracles }: TriageContext, violationLog: ViolationLog): Violation[][] {
  const groups = violationLog.groups().filter(([first]) => {
    if (first?.kind !== 'relation') return true;
    const rule = oracles.rules.find(({ key }) => key === first.key);
    const status = rule && relationStatus(rule, violationLog.tally(rule.key));
    return status === 'confirmed' || (status === 'unconfirmed' && !rule?.support.doubt);
  });
  const length = ([first]: readonly Violation[]): number => first?.steps.length ?? 0;
  const badEndings = (isRegular: boolean): Violation[][] =>
    groups
      .filter(([first]) => first && !isWrongResult(first) && first.isRegular === isRegular)
      .sort((a, b) => length(a) - length(b));
  return [
    ...groups.filter(([first]) => first && isWrongResult(first)),
    ...badEndings(true).slice(0, MOST_BAD_ENDINGS.regular),
    ...badEndings(false).slice(0, MOST_BAD_ENDINGS.irregular),
  ];
}

/** Assesses the violations of one key until one leaves no doubt. Failing that, gives the first that can be repeated. */
async function bestDefect(
  context: TriageContext,
  { violationLog, endings }: TriageRequest,
  violations: readonly Violation[],
): Promise<Assessment | undefined> {
  let best: Assessment | undefined;
  for (const violation of violations.slice(0, MOST_TRIED)) {
    if (best && !violation.isRegular) break;
    const defect = await assess(context, violation, violationLog.tally(violation.key), endings);
    if (defect && (!best || !defect.doubt)) best = defect;
    if (best && (!best.doubt || best.rule?.support.doubt)) break;
  }
  return best;
}

/** A new fault must not hide behind a known one, so a defect counts as known only if its own calls break a known rule. */
function knownAmong(
  context: TriageContext,
  sure: readonly Assessment[],
  known: ReadonlySet<string>,
): Promise<Assessment[]> {
  const marked = sure.filter(({ family }) => known.has(idOf(family)));
  return filterAll(
    sure,
    async (defect) =>
      marked.includes(defect) ||
      holdsForAny(marked, (each) => isBrokenIn(context, each, defect.reproducer.sequence.steps)),
  );
}

/** The smallest doubtful defects, but none of a function that has a sure one of the same sort. */
async function doubtfulGroups(context: TriageContext, defects: readonly Assessment[]): Promise<Assessment[][]> {
  const isExplained = (defect: Assessment): boolean =>
    defects.some(
      (each) =>
        !each.doubt && each.functions[0] === defect.functions[0] && isWrongResult(each) === isWrongResult(defect),
    );
  const doubtful = defects
    .filter((defect) => defect.doubt && !isExplained(defect))
    .sort((a, b) => size(a) - size(b) || byRank(a, b));
  const badEndings = [
    ...doubtful.filter(({ kind }) => kind === 'crash' || kind === 'leak').slice(0, MOST_DOUBTFUL.crashesAndLeaks),
    ...doubtful.filter(({ kind }) => kind === 'hang').slice(0, MOST_DOUBTFUL.hangs),
  ];
  return [
    ...(await groupByCause(context, doubtful.filter(isWrongResult).slice(0, MOST_DOUBTFUL.wrongResults))),
    ...badEndings.map((each) => [each]),
  ];
}

/** At most one finding for each group and for each id, in the order of their ids. A sure one displaces a doubtful one. */
async function confirmGroups(
  { oracles }: TriageContext,
  request: TriageRequest,
  groups: readonly (readonly Assessment[])[],
): Promise<Finding[]> {
  const confirmGroup = async (group: readonly Assessment[], index: number): Promise<Finding[]> => {
    for (const defect of group.slice(0, MOST_TRIED)) {
      const found = await confirm(oracles.intended, request, defect, `witness_${index}`);
      if (found) return [{ ...found, also: group.filter(({ family }) => family !== defect.family) }];
    }
    return [];
  };
  const confirmed = (await pMap(groups, confirmGroup, { concurrency: request.sites.sanitized.machine.jobs }))
    .flat()
    .filter(({ id }) => !request.retired.has(id))
    .sort((a, b) => Number(Boolean(a.doubt)) - Number(Boolean(b.doubt)));
  return firstOfEach(confirmed, ({ id }) => id).sort((a, b) => (a.id < b.id ? -1 : 1));
}

export async function triage(context: TriageContext, request: TriageRequest): Promise<Triaged> {
  const assessed = await Promise.all(
    worthAssessing(context, request.violationLog).map((violations) => bestDefect(context, request, violations)),
  );
  const defects = assessed
    .filter((each) => each !== undefined)
    .filter(({ family }) => !request.retired.has(idOf(family)));
  const sure = defects.filter(({ doubt }) => !doubt);
  const known = await knownAmong(context, sure, request.known);
  const fresh = sure.filter((each) => !known.includes(each));
  const sureGroups = [...(await groupByCause(context, fresh)), ...(await groupByCause(context, known))];
  const found = await confirmGroups(context, request, [...sureGroups, ...(await doubtfulGroups(context, defects))]);

  const isKnown = ({ id, key }: Finding): boolean => request.known.has(id) || known.some((each) => each.key === key);
  const isReported = (group: readonly Assessment[]): boolean =>
    found.some(({ key, doubt }) => !doubt && group.some((each) => each.key === key));
  return {
    findings: found.filter((each) => !each.doubt && !isKnown(each)),
    doubtful: found.filter((each) => each.doubt && !isKnown(each)),
    known: found.filter(isKnown),
    brokenRules: sureGroups.filter(isReported).flat(),
  };
}
