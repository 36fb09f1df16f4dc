// Tries a law that compares two runs, and finds the functions that tell them apart by design.
import { refsIn } from '../../../program/expression.js';
import { TAKE_LOG } from '../../../program/helpers.js';
import { groupBy } from '../../../program/lists.js';
import { describeObserved, isComplete, type Trace } from '../../../program/observation.js';
import { keyOf } from '../../../program/sequence.js';
import { LATER_CHANGES } from '../../../relations/paired-runs.js';
import { standsFor } from '../../../relations/kinds/stands-for.js';
import type { Rule } from '../../../relations/relation.js';
import type { BaseSequence } from '../../../relations/relation-test.js';
import { derive } from '../../../relations/rules.js';
import { allObservers, drainsOf, isDump, onlyAsks, QUERY } from '../../../relations/sight.js';
import type { ApiTraits } from '../../../relations/traits.js';
import { checkVerdicts } from '../../oracles/outcome-checker.js';
import type { RelationCase } from '../../oracles/relation-fuzzer.js';
import type { Learning } from '../learning.js';

/** One case in which the law applied. */
export interface ScreenedCase {
  readonly base: BaseSequence;
  /** The functions whose answers were compared, and those whose answers differed, in their order. */
  readonly compared: ReadonlySet<string>;
  readonly differed: readonly string[];
  /** The functions that both runs went on to call. */
  readonly further: ReadonlySet<string>;
  /** What the law's first function answered. */
  readonly answer: string;
}

/** Each round gives more cases to a law that is still standing. */
const ROUNDS = [4, 12, 40];
/** A law that only behaviour speaks for must hold in this many more. */
const WITHOUT_HINT = 50;
const LEAST_CASES = 16;
/** A function is an exception if the runs differ in this share of the cases that have it. */
const BY_DESIGN = { plainly: 0.4, often: 0.15 };
/** A law that more than behaviour speaks for may fail in this share of its cases, since it may have a bug. */
const MOST_BROKEN = { hinted: 0.2, declared: 0.3, stated: 0.6 };
/** Apart from the two commonest answers, which may mean nothing and an error, so many must be left. */
const LEAST_VARIED = 3;
/** So many cases are run with a part of the work left out, and this share of them must fail. */
const CONTRAST = { cases: 16, broken: 0.35 };

function outcomeOf(traits: ApiTraits, { sequence, base, rule }: RelationCase, trace: Trace): ScreenedCase[] {
  const { held, broken } = checkVerdicts(sequence, trace);
  if (!isComplete(trace) || traits.threwUnsafely(sequence, trace) || held.length + broken.length === 0) return [];
  const own = [...held, ...broken]
    .filter(({ label }) => label === rule.members[0])
    .flatMap(({ holds }) => refsIn(holds));
  return [
    {
      base,
      compared: new Set([...held, ...broken].map(({ label }) => label)),
      differed: [...new Set(sequence.checks?.filter((check) => broken.includes(check)).map(({ label }) => label))],
      further: new Set(base.steps.slice(base.steps.findIndex(({ id }) => id === base.anchor) + 1).map(({ op }) => op)),
      answer:
        own
          .map((ref) => describeObserved(trace.values.get(keyOf(ref))))
          .sort()
          .at(-1) ?? '',
    },
  ];
}

async function outcomesOf(learning: Learning, cases: readonly RelationCase[]): Promise<ScreenedCase[]> {
  const traces = await learning.trace(cases.map(({ sequence }) => sequence));
  return cases.flatMap((each, index) => (traces[index] ? outcomeOf(learning.oracles.traits, each, traces[index]) : []));
}

/**
 * Takes out one function after another that explains why the runs differ: an observer that often answers differently,
 * or a later change after which they mostly do. Gives those functions, and the cases as they would be without them.
 */
export function explained(
  all: readonly ScreenedCase[],
  isObserver: (name: string) => boolean,
  mayExcept: (name: string) => boolean,
): { except: string[]; cases: readonly ScreenedCase[] } {
  const except: string[] = [];
  let cases = all;
  for (;;) {
    const failing = cases.filter(({ differed }) => differed.length > 0);
    const shareOf = (name: string): number => {
      const isIn = (each: ScreenedCase): boolean =>
        (isObserver(name) ? each.compared : each.further).has(name) || each.differed.includes(name);
      const blamed = failing.filter((each) => (isObserver(name) ? each.differed.includes(name) : isIn(each)));
      // A change is to blame only if the runs seldom differ without it, or if it is the first to answer differently.
      const firsts = blamed.filter(({ differed }) => differed[0] === name).length;
      const elsewhere = (failing.length - blamed.length) / Math.max(1, cases.length - cases.filter(isIn).length);
      const share = blamed.length / cases.filter(isIn).length;
      if (isObserver(name)) return blamed.length >= 2 && share >= BY_DESIGN.often ? share : 0;
      // One case is enough against a change that was seldom made, if it gave the other answer itself.
      const isCause = firsts > 0 || (blamed.length >= 2 && elsewhere < share / 3);
      return isCause && share >= BY_DESIGN.plainly ? share : 0;
    };
    const suspects = [...new Set(failing.flatMap(({ differed, further }) => [...differed, ...further]))];
    const [name] = suspects
      .filter((each) => mayExcept(each) && shareOf(each) > 0)
      .sort((a, b) => shareOf(b) - shareOf(a) || Number(isObserver(a)) - Number(isObserver(b)));
    if (name === undefined) return { except, cases };
    except.push(name);
    cases = isObserver(name)
      ? cases.map((each) => ({ ...each, differed: each.differed.filter((label) => label !== name) }))
      : cases.filter(
          ({ further, differed }) => differed.length === 0 || !(further.has(name) || differed.includes(name)),
        );
  }
}

function hasVariedAnswers(cases: readonly ScreenedCase[]): boolean {
  const groups = [...groupBy(cases, ({ answer }) => answer).values()].sort((a, b) => b.length - a.length);
  const telling = groups.slice(2).flat();
  const held = telling.filter(({ differed }) => differed.length === 0).length;
  return held >= LEAST_VARIED && held >= (1 - MOST_BROKEN.declared) * telling.length;
}

/** Whether the comparison can see the work that the law is about. */
async function hasContrast(learning: Learning, rule: Rule, bases: readonly BaseSequence[]): Promise<boolean> {
  const { traits } = learning.oracles;
  const cases = bases.slice(-CONTRAST.cases).flatMap((base) => {
    const derived = derive(traits, rule, { ...base, isContrast: true });
    return derived ? [{ ...derived, rule, base }] : [];
  });
  const outcomes = await outcomesOf(learning, cases);
  return outcomes.filter(({ differed }) => differed.length > 0).length > CONTRAST.broken * outcomes.length;
}

/** The exceptions of a rule that stands whatever the trials show: only what it would not compare without them. */
function extrasThatDiffer(traits: ApiTraits, type: string | undefined, cases: readonly ScreenedCase[]): string[] {
  const usual = [...traits.observerCalls(type), ...traits.takers(type)];
  const extra = [...allObservers(traits, type), ...drainsOf(traits, type)].filter((each) => !usual.includes(each));
  return [TAKE_LOG, ...extra.map(({ name }) => name)].filter((name) =>
    cases.some(({ differed }) => differed.includes(name)),
  );
}

/** The exceptions of a rule if it holds but for them, and otherwise undefined. `isFinal` is false while cases are few. */
function verdictOn(
  traits: ApiTraits,
  rule: Rule,
  all: readonly ScreenedCase[],
  own: readonly string[],
  isFinal: boolean,
): string[] | undefined {
  const first = traits.spec.get(rule.members[0] ?? '');
  const type = traits.typeOf(first);
  const isStated = rule.support.basis !== 'tried';
  if (isStated && rule.variant === undefined) return extrasThatDiffer(traits, type, all);
  const isObserver = (name: string): boolean => {
    const callable = traits.spec.find(name);
    return callable !== undefined && (name === TAKE_LOG || onlyAsks(traits, callable));
  };
  const isCore = (name: string): boolean => {
    const callable = traits.spec.find(name);
    return (
      !callable ||
      callable === traits.size(type) ||
      rule.members.includes(name) ||
      (isDump(traits, callable) && !traits.dataflow(callable).outputs[0]?.object)
    );
  };
  const hasHint = isStated || rule.support.hint !== undefined;
  const { except, cases } = explained(
    all,
    isObserver,
    (name) => !rule.kind.paired?.isExact && !isCore(name) && !own.includes(name) && (hasHint || isObserver(name)),
  );
  const broken = cases.filter(({ differed }) => differed.length > 0).length;
  const isConst = rule.relation === QUERY && traits.isConst(first);
  const allowed =
    cases.length * (isStated ? MOST_BROKEN.stated : isConst ? MOST_BROKEN.declared : hasHint ? MOST_BROKEN.hinted : 0);
  const compared = new Set(all.flatMap((each) => [...each.compared].filter(isObserver)));
  if (2 * except.filter(isObserver).length > compared.size) return undefined;
  if (!isFinal)
    return broken <= (isStated ? allowed + 2 : Math.min(allowed + (hasHint ? 2 : 1), cases.length / 2))
      ? except
      : undefined;
  // A function that seldom has anything to do seems to change nothing, and one that seldom has anything to say agrees
  // with any other.
  const restsOnAnswers =
    rule.relation === QUERY
      ? !isConst && !traits.does(first, 'finds', 'predicate')
      : rule.kind === standsFor && onlyAsks(traits, first);
  if (cases.length < LEAST_CASES || broken > allowed || (restsOnAnswers && !hasVariedAnswers(cases))) return undefined;
  // Where the two objects are seen to differ in something, any later change may act on that.
  return except.some(isObserver) ? [...except, LATER_CHANGES] : except;
}

/** Gives the rule with its exceptions, if it holds. The observers in `own` can be none. */
export async function screened(
  learning: Learning,
  casesOf: (rule: Rule, count: number) => RelationCase[],
  rule: Rule,
  own: readonly string[],
): Promise<Rule | undefined> {
  const { traits } = learning.oracles;
  const tested = { ...rule, except: rule.except ?? [] };
  const outcomes: ScreenedCase[] = [];
  let found: string[] | undefined;
  const rounds = rule.support.basis === 'tried' && rule.support.hint === undefined ? [...ROUNDS, WITHOUT_HINT] : ROUNDS;
  for (const [round, count] of rounds.entries()) {
    outcomes.push(...(await outcomesOf(learning, casesOf(tested, count))));
    found = verdictOn(traits, rule, outcomes, own, round >= ROUNDS.length - 1);
    if (!found || (outcomes.length === 0 && (round > 0 || rule.support.hint === undefined))) return undefined;
  }
  const law = { ...rule, except: [...tested.except, ...(found ?? [])] };
  const bases = outcomes.map(({ base }) => base);
  return !rule.kind.paired?.hasContrast || (await hasContrast(learning, law, bases)) ? law : undefined;
}
