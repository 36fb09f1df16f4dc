// Groups the defects that seem to have one cause, so that each fault is reported once.
import { ownName } from '../program/cpp-name.js';
import { isPropertyKey } from '../program/property.js';
import type { Step } from '../program/sequence.js';
import { MODEL } from '../relations/models/model.js';
import type { BaseSequence } from '../relations/relation-test.js';
import type { Assessment } from './assess.js';
import { type Finding, isBadEnding } from './finding.js';
import { neighbourhoodOf, testOfPromise, testOfRule } from './neighbours.js';
import { findCounterexample, type TriageContext } from './reduce.js';
import { FaultLocator, likeness, type Suspects } from './suspects.js';

/** How alike the suspect code of two defects must be for one cause: if something else links them, and if nothing does. */
const LIKENESS = { ofKin: 0.15, ofStrangers: 0.3 };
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

/** The bases among these steps on which a defect's rule or promise is broken. A relation's test counts if it `isFair`. */
async function breachesIn(
  context: TriageContext,
  { rule, key, kind }: Pick<Assessment, 'rule' | 'key' | 'kind'>,
  steps: readonly Step[],
  isFair: (steps: readonly Step[]) => boolean = () => true,
): Promise<BaseSequence[]> {
  if (rule) {
    const bases = steps
      .filter(({ op }) => op === rule.members[0])
      .flatMap(({ id }) => SALTS.map((salt) => ({ steps, anchor: id, salt })));
    const found = await Promise.all(bases.map((base) => findCounterexample(context, rule, base)));
    return found.flatMap((each) => (each && isFair(each.sequence.steps) ? each.base : []));
  }
  const call = steps.find(({ op }) => kind === 'contract' && context.oracles.promiseKeys(op).includes(key));
  const tested = call && (await testOfPromise(context, key)({ steps, anchor: call.id, salt: 0 }));
  return tested && !tested.holds ? [tested.base] : [];
}

/** Whether the rule or promise of a defect is broken somewhere in these steps. */
export const isBrokenIn = async (...search: Parameters<typeof breachesIn>): Promise<boolean> =>
  (await breachesIn(...search)).length > 0;

interface Placed {
  readonly defect: Assessment;
  readonly suspects: Suspects;
}

/** One rule can have two faults, so its failure in the other's witness must look like its own. */
async function showsIn(context: TriageContext, locator: FaultLocator, own: Placed, other: Placed): Promise<boolean> {
  const { rule, key, functions } = own.defect;
  const [base] = await breachesIn(context, own.defect, other.defect.reproducer.sequence.steps);
  if (!base) return false;
  const around = await neighbourhoodOf(context, rule ? testOfRule(context, rule) : testOfPromise(context, key), base);
  return !(likeness(own.suspects, await locator.suspectsOf({ around, functions })) < LIKENESS.ofKin);
}

async function shareCause(
  context: TriageContext,
  locator: FaultLocator,
  first: Placed,
  second: Placed,
): Promise<boolean> {
  const [a, b] = [first.defect, second.defect];
  // The user wrote each property, and expects to hear of each.
  if (isPropertyKey(a.key) || isPropertyKey(b.key)) return false;
  // Each names its own condition.
  if (a.topic === 'long-way' && b.topic === 'long-way') return false;
  // Two laws of one pair of functions mostly say the same.
  if (a.topic !== b.topic && a.functions.length > 1 && a.functions.join() === b.functions.join()) return true;
  const isSameObserverCall =
    a.topic === b.topic &&
    a.functions.length > 1 &&
    a.functions[1] === b.functions[1] &&
    a.topic !== 'success-has-effect' &&
    a.topic !== 'exact-result';
  const alike = likeness(first.suspects, second.suspects);
  if (alike >= LIKENESS.ofStrangers) return true;
  if ((a.functions[0] === b.functions[0] || isSameObserverCall) && !(alike < LIKENESS.ofKin)) return true;
  // Any rule of a model fails in a history that parts from it.
  if (a.topic === MODEL && b.topic === MODEL) return false;
  return (await showsIn(context, locator, first, second)) || showsIn(context, locator, second, first);
}

/**
 * One fault breaks many rules. A defect joins the first group with whose leader it seems to share a cause. No other member
 * counts, since a chain of likenesses soon joins unrelated faults. Each group has its members in the order of `byRank`.
 */
export async function groupByCause(context: TriageContext, defects: readonly Assessment[]): Promise<Assessment[][]> {
  const locator = await FaultLocator.over(context, defects.length > 1 ? defects : []);
  const groups: { readonly leader: Placed; readonly members: Assessment[] }[] = [];
  for (const defect of defects.toSorted(byRank)) {
    const placed = { defect, suspects: defects.length > 1 ? await locator.suspectsOf(defect) : new Map() };
    const open = groups.filter(({ leader }) => !isBadEnding(defect.kind) && !isBadEnding(leader.defect.kind));
    let group = open.find(({ members }) => members.some(({ family }) => family === defect.family));
    for (const other of open) if (!group && (await shareCause(context, locator, other.leader, placed))) group = other;
    if (group) group.members.push(defect);
    else groups.push({ leader: placed, members: [defect] });
  }
  return groups.map(({ members }) => members);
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
    const own = allCauses(group);
    const at = merged.findIndex((other) => allCauses(other).some((each) => own.includes(each)));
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
