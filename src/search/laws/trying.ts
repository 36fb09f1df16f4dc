// Tries each relation on every tuple of functions whose types fit, and keeps what holds and is not trivial, as
// QuickSpec does.
import type { FoundLaw } from '../../program/contract.js';
import { refsIn } from '../../program/expression.js';
import { firstOfEach, groupBy } from '../../program/lists.js';
import { describeObserved, isComplete, type Trace } from '../../program/observation.js';
import { type Check, keyOf } from '../../program/sequence.js';
import { type Rule, ruleKey } from '../../relations/relation.js';
import { candidatesOf, type Derived } from '../../relations/rules.js';
import { irregularity } from '../oracles/irregular.js';
import { checkVerdicts } from '../oracles/outcome-checker.js';
import { RelationFuzzer } from '../oracles/relation-fuzzer.js';
import type { Learning } from './learning.js';
import { findValidInputs } from './valid-inputs.js';

interface Trial {
  readonly rule: Rule;
  /** What was compared, in each case that held. */
  readonly held: string[];
  /** What would have been compared, in the cases whose premises were false. */
  readonly passedOver: Set<string>;
  broken: number;
  cases: number;
}

/** Most candidates fail at once, so each round gives more cases to the few that are left. */
const ROUNDS = [2, 4, 10, 32];
/** Further rounds for a candidate that seldom applies, if names or docs back it. */
const LATE_ROUNDS = [64, 128];
const CANDIDATES_AT_ONCE = 48;
const LEAST_HELD = 12;
/**
 * A law with a bug in it still holds in this share of ordinary cases. The more there is to back a law, the more failures
 * are taken for a bug.
 */
const LEAST_SHARE = { stated: 0.35, law: 0.5, hinted: 0.7, bare: 0.96 };
/** A law is trivial unless this share of its cases compare something other than its commonest value. */
const LEAST_VARIED = 0.1;

function backingOf({ support: { basis, hint, doubt } }: Rule): keyof typeof LEAST_SHARE {
  if (doubt) return 'bare';
  return basis === 'stated' || basis === 'law' ? basis : hint === undefined ? 'bare' : 'hinted';
}

/** Tells whether the rule applied. */
function record(trial: Trial, { sequence, judge }: Derived, trace: Trace): boolean {
  const judged = judge?.(trace);
  const { held, broken } = checkVerdicts(sequence, trace);
  const seenBy = (checks: readonly Check[]): string =>
    checks
      .flatMap(({ holds }) => refsIn(holds))
      .map((ref) => describeObserved(trace.values.get(keyOf(ref))))
      .join();
  if (broken.length > 0 || judged?.broken) trial.broken++;
  else if (judged || held.length > 0) trial.held.push(judged?.seen ?? seenBy(held));
  else {
    if (trace.skipped.length === 0) trial.passedOver.add(seenBy(sequence.checks ?? []));
    return false;
  }
  return true;
}

const shareOf = ({ held, broken }: Trial): number => held.length / (held.length + broken);

/** Whether its failures are too many to be bad luck, or it never applies. */
function isHopeless(trial: Trial): boolean {
  const { rule, held, broken, cases } = trial;
  const [applied, backing] = [held.length + broken, backingOf(rule)];
  const expected = applied * (1 - LEAST_SHARE[backing]);
  if (applied === 0) return cases > (backing === 'bare' ? 12 : 40);
  return broken > expected + 1.5 * Math.sqrt(expected * LEAST_SHARE[backing]) + (backing === 'bare' ? 0.7 : 1);
}

/** An implication always sees the same where it applies, and so must see something else where it does not. */
function isTrivial({ rule, held, passedOver }: Trial): boolean {
  const alike = Math.max(...[...groupBy(held, (seen) => seen).values()].map(({ length }) => length));
  const isImplication = rule.draws !== undefined && [...passedOver].some((seen) => !held.includes(seen));
  const isBacked = rule.draws !== undefined && backingOf(rule) !== 'bare';
  return held.length - alike < LEAST_VARIED * held.length && !isImplication && !isBacked;
}

const isLaw = (trial: Trial): boolean =>
  !isHopeless(trial) &&
  trial.held.length >= LEAST_HELD &&
  shareOf(trial) >= LEAST_SHARE[backingOf(trial.rule)] &&
  !isTrivial(trial);

async function tryEach(learning: Learning, fuzzer: RelationFuzzer, rules: readonly Rule[]): Promise<Trial[]> {
  const { strict, traits } = learning.oracles;
  const all = rules.map((rule): Trial => ({ rule, held: [], passedOver: new Set(), broken: 0, cases: 0 }));
  let trials = all;
  const isWanting = ({ rule, held }: Trial): boolean => backingOf(rule) !== 'bare' && held.length < 2 * LEAST_HELD;
  for (const [round, count] of [...ROUNDS, ...LATE_ROUNDS].entries()) {
    // Past its allowance, it finishes only those that may end in a finding.
    if (learning.isOver()) trials = trials.filter(({ rule }) => backingOf(rule) !== 'bare');
    const going = round < ROUNDS.length ? trials : trials.filter(isWanting);
    const cases = going.flatMap((trial) =>
      Array.from({ length: count }, () => fuzzer.caseFor(trial.rule) ?? [])
        .flat()
        .filter(({ sequence }) => !irregularity(strict, sequence.steps))
        .map((derived) => ({ trial, derived })),
    );
    const traces = await learning.trace(cases.map(({ derived }) => derived.sequence));
    for (const [index, { trial, derived }] of cases.entries()) {
      const trace = traces[index];
      const isSound = trace && isComplete(trace) && !traits.threwUnsafely(derived.sequence, trace);
      if (isSound && record(trial, derived, trace)) fuzzer.values.remember(derived);
    }
    for (const trial of going) trial.cases += count;
    trials = trials.filter((trial) => !isHopeless(trial));
  }
  return all;
}

export async function tryCandidates(learning: Learning): Promise<FoundLaw[]> {
  const { oracles, generator, settled, favourites } = learning;
  const fuzzer = new RelationFuzzer(oracles, generator, new Map());
  const known = new Set(oracles.rules.map(({ key }) => key));
  const nameOf = ({ key, variant }: Rule): string => `${key} ${variant}`;
  // The fewer functions a law joins, the likelier it is.
  const rank = (rule: Rule): number =>
    2 * Number(rule.members.some((name) => favourites.includes(name))) +
    Number(backingOf(rule) !== 'bare') +
    0.5 / rule.members.length;
  const all = candidatesOf(oracles.traits);
  const open = generator.random
    .shuffled(all)
    .filter((rule) => !known.has(rule.key) && !settled.has(nameOf(rule)))
    .sort((a, b) => rank(b) - rank(a));
  const laws: Trial[] = [];
  const inputs = await findValidInputs(learning, fuzzer);
  for (let start = 0; start < open.length && !learning.isOver(); start += CANDIDATES_AT_ONCE) {
    const some = open.slice(start, start + CANDIDATES_AT_ONCE);
    const trials = await tryEach(learning, fuzzer, some);
    laws.push(...trials.filter(isLaw));
    // One that is backed and never failed may only have lacked valid inputs, which a later round's corpus has.
    const isOpen = (trial: Trial): boolean => backingOf(trial.rule) !== 'bare' && trial.broken === 0 && !isLaw(trial);
    for (const trial of trials) if (!isOpen(trial)) settled.add(nameOf(trial.rule));
  }
  const best = firstOfEach(
    laws.toSorted(
      (a, b) => rank(b.rule) - rank(a.rule) || shareOf(b) - shareOf(a) || all.indexOf(a.rule) - all.indexOf(b.rule),
    ),
    ({ rule }) => rule.key,
  );
  const isImplied = ({ rule: { kind, members, support } }: Trial): boolean =>
    best.some(
      ({ rule, broken }) =>
        rule.key === ruleKey(kind.impliedBy ?? '', members) &&
        broken === 0 &&
        (backingOf(rule) !== 'bare' || !support.hint),
    );
  const kept = best.filter((trial) => !isImplied(trial));
  return [
    ...inputs,
    ...kept.map(({ rule: { relation, members, variant } }) => ({ relation, functions: members, variant })),
  ];
}
