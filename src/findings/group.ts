// Groups the defects that seem to have one cause, so that each fault is reported once.
import { ownName } from '../program/cpp-name.js';
import { withCleanup } from '../program/lifetimes.js';
import { filterAll, holdsForAny } from '../program/lists.js';
import { edgeOf, hasBit } from '../program/observation.js';
import { isPropertyKey } from '../program/property.js';
import type { Step } from '../program/sequence.js';
import type { Assessment } from './assess.js';
import { type Finding, isBadEnding } from './finding.js';
import { findCounterexample, type TriageContext } from './reduce.js';

/** Two calls that break the same kind of rule, and run this much of the same code, are taken to share a helper. */
const SAME_CODE = 0.4;
/** A relation draws the rest of its test from a salt, so several are tried. */
const SALTS = [0, 1, 2, 3];
const KINDS: readonly Assessment['kind'][] = ['crash', 'hang', 'contract', 'relation', 'leak'];
/** The fewer calls a relation joins, the more plainly it names the culprit. */
const breadth = ({ rule }: Assessment): number => rule?.members.length ?? 0;

/** A short run may not learn such a rule, so one that every run tests names the group. */
const isLearned = ({ rule }: Assessment): boolean => rule !== undefined && !('suggest' in rule.kind);

/** An order that no seed changes, so that a group is always named after the same member. The usual builds come first. */
const byRank = (a: Assessment, b: Assessment): number =>
  (a.builds?.length ?? 0) - (b.builds?.length ?? 0) ||
  KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
  Number(isLearned(a)) - Number(isLearned(b)) ||
  breadth(a) - breadth(b) ||
  (a.family < b.family ? -1 : a.family > b.family ? 1 : a.key.length - b.key.length);

/** Whether the rule or promise of a defect is broken somewhere in these steps. A relation's test counts if it `isFair`. */
export async function isBrokenIn(
  context: TriageContext,
  { rule, key, kind }: Pick<Assessment, 'rule' | 'key' | 'kind'>,
  steps: readonly Step[],
  isFair: (steps: readonly Step[]) => boolean = () => true,
): Promise<boolean> {
  const { oracles } = context;
  if (rule) {
    const bases = steps
      .filter(({ op }) => op === rule.members[0])
      .flatMap(({ id }) => SALTS.map((salt) => ({ steps, anchor: id, salt })));
    const found = await Promise.all(bases.map((base) => findCounterexample(context, rule, base)));
    return found.some((each) => each && isFair(each.sequence.steps));
  }
  if (kind !== 'contract' || !steps.some(({ op }) => oracles.promiseKeys(op).includes(key))) return false;
  const { verdicts } = await context.trace(withCleanup(oracles.intended, steps));
  return verdicts.some(({ at, of, broken }) => {
    const index = oracles.promiseKeys(steps[at]?.op ?? '').indexOf(key);
    return of === 'promises' && index >= 0 && hasBit(broken, index);
  });
}

/** The share of edges that the blamed calls of two defects have in common, leaving out those that earlier calls ran. */
async function overlap(context: TriageContext, ...defects: readonly Assessment[]): Promise<number> {
  const edgesOf = async (steps: readonly Step[]): Promise<number[]> =>
    (await context.trace({ steps, cleanup: [] })).features.map(edgeOf);
  const own = async ({ reproducer: { sequence, focus } }: Assessment): Promise<number[]> => {
    const at = sequence.steps.findIndex(({ id }) => id === focus.id);
    const [before, after] = await Promise.all([
      edgesOf(sequence.steps.slice(0, at)),
      edgesOf(sequence.steps.slice(0, at + 1)),
    ]);
    return after.filter((edge) => !before.includes(edge));
  };
  const [first = [], second = []] = await Promise.all(defects.map(own));
  return first.filter((edge) => second.includes(edge)).length / Math.max(1, Math.min(first.length, second.length));
}

async function shareCause(context: TriageContext, a: Assessment, b: Assessment): Promise<boolean> {
  if (isBadEnding(a.kind) || isBadEnding(b.kind)) return false;
  if (a.family === b.family) return true;
  // The user wrote each property, and expects to hear of each.
  if (isPropertyKey(a.key) || isPropertyKey(b.key)) return false;
  const isSameObserverCall =
    a.rule?.relation === b.rule?.relation &&
    a.functions.length > 1 &&
    a.functions[1] === b.functions[1] &&
    a.rule?.relation !== 'success-has-effect';
  if (a.functions[0] === b.functions[0] || isSameObserverCall) return true;
  if (a.topic === b.topic && (await overlap(context, a, b)) >= SAME_CODE) return true;
  return (
    (await isBrokenIn(context, a, b.reproducer.sequence.steps)) || isBrokenIn(context, b, a.reproducer.sequence.steps)
  );
}

/**
 * One fault breaks many rules. Two defects go together if they start from the same function, or if the witness of one
 * also breaks the other. Each group has its members in the order of `byRank`.
 */
export async function groupByCause(context: TriageContext, defects: readonly Assessment[]): Promise<Assessment[][]> {
  let groups: Assessment[][] = [];
  for (const defect of defects.toSorted(byRank)) {
    const joined = await filterAll(groups, (group) =>
      holdsForAny(group, (other) => shareCause(context, other, defect)),
    );
    groups = [...groups.filter((group) => !joined.includes(group)), [...joined.flat(), defect].sort(byRank)];
  }
  return groups;
}

/** Defects with one cause, and the finding that shows the first of them. */
export interface ConfirmedGroup {
  readonly finding: Finding & Assessment;
  readonly defects: readonly Assessment[];
}

/** Findings have one cause if they share any of these: the faulty function, the allocation and its size, or the making of the bad state. */
function causesOf({
  id,
  kind,
  allocatedIn = [],
  block,
  sizing,
  culprit,
  reproducer,
}: ConfirmedGroup['finding']): string[] {
  const { steps } = reproducer.sequence;
  const { step, index, isOdd, isFreeing } = culprit ?? {};
  const making = steps
    .filter((each) => each !== reproducer.focus)
    .map(({ op, args }) => [op, args.filter((arg) => arg.kind !== 'ref')]);
  return [
    id,
    ...(kind === 'leak' && step ? [`lost by ${step.op}`] : []),
    ...(allocatedIn.length > 1 ? [allocatedIn.slice(0, -1).slice(0, 2).join()] : []),
    ...(block && sizing ? [`${block} ${sizing}`] : []),
    ...(block && step && isFreeing ? [`${block} freed by ${step.op}`] : []),
    ...(step
      ? [JSON.stringify([kind, index === undefined ? making : [ownName(step.op), isOdd ? index : step.args[index]]])]
      : []),
  ];
}

/** Joins the groups whose witnesses show one cause. A finding leads a doubtful one, and else the order is that of `byRank`. */
export function mergeByCause(groups: readonly ConfirmedGroup[]): ConfirmedGroup[] {
  const lead = ({ finding }: ConfirmedGroup): number => (finding.doubt ? finding.confidence : 1);
  const allCauses = ({ finding, defects }: ConfirmedGroup): string[] => [
    ...causesOf(finding),
    ...defects.flatMap(({ origins = [] }) => origins),
  ];
  const merged: ConfirmedGroup[] = [];
  for (const group of groups.toSorted((a, b) => lead(b) - lead(a) || byRank(a.finding, b.finding))) {
    const at = merged.findIndex((other) => allCauses(other).some((each) => allCauses(group).includes(each)));
    const { finding, defects } = merged[at] ?? { defects: [] };
    const also = [...(finding?.id === group.finding.id ? [] : [group.finding]), ...group.finding.also];
    if (!finding) merged.push(group);
    else
      merged[at] = {
        finding: { ...finding, also: [...finding.also, ...also] },
        defects: [...defects, ...group.defects],
      };
  }
  return merged;
}
