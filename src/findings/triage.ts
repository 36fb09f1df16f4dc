import pMap from 'p-map';
import { weightOf } from '../program/sequence.js';
import { Batcher } from '../exec/harness/batcher.js';
import type { Runner } from '../exec/harness/runner.js';
import type { OracleSet } from '../search/oracles/oracle-set.js';
import type { ViolationLog, Violation } from '../search/oracles/violation-log.js';
import type { Endings } from '../search/endings.js';
import { type Assessment, assess } from './assess.js';
import { confirm, type Confirming } from './confirm.js';
import { type Finding, idOf } from './finding.js';
import { byRank, groupByCause, isBrokenIn } from './group.js';
import type { TriageContext } from './reduce.js';
import { standingOf } from './standing.js';

export interface Trial extends Confirming {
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
  /** The rules and promises behind the findings. */
  readonly convictions: readonly Assessment[];
}

/** Runs spent on shrinking one violation. */
export const EFFORT = { usual: 300, hurried: 40 };
/** Of one key. */
const MOST_VIOLATIONS = 3;
/** Each crash costs a process, so only so many keys of trouble are looked into. */
const MOST_TROUBLES = { regular: 60, irregular: 6 };
const MOST_DOUBTFUL = { wrong: 20, trouble: 10, hang: 2 };

export function openTriageContext(oracles: OracleSet, runner: Runner, effort: number): TriageContext {
  const batcher = new Batcher(runner, oracles.intended);
  return { oracles, effort, trace: (sequence) => batcher.trace(sequence) };
}

const isTrouble = ({ kind }: Pick<Violation, 'kind'>): boolean => kind !== 'contract' && kind !== 'relation';
const size = ({ test }: Assessment): number => weightOf(test.sequence);

function worthTrying({ oracles }: TriageContext, violationLog: ViolationLog): Violation[][] {
  const cases = violationLog.groups().filter(([first]) => {
    const rule = first?.kind === 'relation' ? oracles.rules.find(({ key }) => key === first.key) : undefined;
    const standing = rule && standingOf(rule, violationLog.tally(rule.key));
    return (
      first?.kind !== 'relation' || standing === 'confirmed' || (standing === 'unconfirmed' && !rule?.support.doubt)
    );
  });
  const length = ([first]: readonly Violation[]): number => first?.steps.length ?? 0;
  const troubles = (isRegular: boolean): Violation[][] =>
    cases
      .filter(([first]) => first && isTrouble(first) && first.isRegular === isRegular)
      .sort((a, b) => length(a) - length(b));
  return [
    ...cases.filter(([first]) => first && !isTrouble(first)),
    ...troubles(true).slice(0, MOST_TROUBLES.regular),
    ...troubles(false).slice(0, MOST_TROUBLES.irregular),
  ];
}

/** The most convincing charge that the violations of one key bear out. */
async function findDifferences(
  context: TriageContext,
  { violationLog, endings }: Trial,
  violations: readonly Violation[],
): Promise<Assessment | undefined> {
  let best: Assessment | undefined;
  for (const violation of violations.slice(0, MOST_VIOLATIONS)) {
    if (best && !violation.isRegular) break;
    const defect = await assess(context, violation, violationLog.tally(violation.key), endings);
    if (defect && (!best || !defect.doubt)) best = defect;
    if (best && (!best.doubt || best.rule?.support.doubt)) break;
  }
  return best;
}

/** Shrinks all that the search broke, groups it by cause, and confirms a witness for each group. */
export async function triage(context: TriageContext, trial: Trial): Promise<Triaged> {
  const heard = await Promise.all(
    worthTrying(context, trial.violationLog).map((violations) => findDifferences(context, trial, violations)),
  );
  const defects = heard.filter((each) => each !== undefined).filter(({ family }) => !trial.retired.has(idOf(family)));
  const convictions = defects.filter(({ doubt }) => !doubt);
  // A new fault must not hide behind a known one, so only a witness that breaks a known rule goes with it.
  const named = convictions.filter(({ family }) => trial.known.has(idOf(family)));
  const isOld = await Promise.all(
    convictions.map(
      async (defect) =>
        named.includes(defect) ||
        (await Promise.all(named.map((each) => isBrokenIn(context, each, defect.reproducer.sequence.steps)))).includes(
          true,
        ),
    ),
  );
  const old = convictions.filter((_, index) => isOld[index]);
  const sure = [
    ...(await groupByCause(
      context,
      convictions.filter((each) => !old.includes(each)),
    )),
    ...(await groupByCause(context, old)),
  ];
  const isExplained = (defect: Assessment): boolean =>
    convictions.some(
      ({ functions, kind }) => functions[0] === defect.functions[0] && isTrouble({ kind }) === isTrouble(defect),
    );
  const doubted = defects
    .filter((defect) => defect.doubt && !isExplained(defect))
    .sort((a, b) => size(a) - size(b) || byRank(a, b));
  const unsure = [
    ...(await groupByCause(context, doubted.filter((each) => !isTrouble(each)).slice(0, MOST_DOUBTFUL.wrong))),
    ...doubted
      .filter((each) => isTrouble(each) && each.kind !== 'hang')
      .slice(0, MOST_DOUBTFUL.trouble)
      .map((each) => [each]),
    ...doubted
      .filter(({ kind }) => kind === 'hang')
      .slice(0, MOST_DOUBTFUL.hang)
      .map((each) => [each]),
  ];

  const confirmGroup = async (group: readonly Assessment[], index: number): Promise<Finding[]> => {
    for (const defect of group.slice(0, MOST_VIOLATIONS)) {
      const found = await confirm(context.oracles.intended, trial, defect, `witness_${index}`);
      if (found) return [{ ...found, also: group.filter(({ family }) => family !== defect.family) }];
    }
    return [];
  };
  const confirmed = (
    await pMap([...sure, ...unsure], confirmGroup, { concurrency: trial.sites.sanitized.machine.jobs })
  ).flat();
  const ranked = confirmed
    .filter(({ id }) => !trial.retired.has(id))
    .sort((a, b) => Number(Boolean(a.doubt)) - Number(Boolean(b.doubt)));
  const distinct = ranked
    .filter((each) => ranked.find(({ id }) => id === each.id) === each)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const isKnown = ({ id, key }: Finding): boolean => trial.known.has(id) || old.some((each) => each.key === key);
  const isReported = (group: readonly Assessment[]): boolean =>
    distinct.some(({ key, doubt }) => !doubt && group.some((each) => each.key === key));
  return {
    findings: distinct.filter((each) => !each.doubt && !isKnown(each)),
    doubtful: distinct.filter((each) => each.doubt && !isKnown(each)),
    known: distinct.filter(isKnown),
    convictions: sure.filter(isReported).flat(),
  };
}
