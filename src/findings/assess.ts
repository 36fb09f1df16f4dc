import { cite } from '../contracts/docs/quotes.js';
import { contentId } from '../program/content-id.js';
import { isPromised } from '../program/ground.js';
import type { Model } from '../program/api-spec.js';
import type { SequenceTest } from '../program/test-case.js';
import type { Rule } from '../relations/relation.js';
import { claimText } from '../search/attack/oracle-set.js';
import { irregularity } from '../search/attack/irregular.js';
import type { Suspect, Tally } from '../search/attack/ledger.js';
import type { Endings } from '../search/endings.js';
import { doubtAbout } from './blame.js';
import { type Charge, familyOf } from './finding.js';
import { type Court, type Exhibit, reducePromise, reduceRelation, reduceTrouble } from './reduce.js';
import { howOften, standingOf } from './standing.js';

export interface Indictment extends Charge {
  readonly exhibit: Exhibit;
  readonly rule?: Rule;
}

function testOf({ sequence, check, focus }: Exhibit): SequenceTest {
  const invariants = check ? [{ ...check, ground: 'observed' as const }] : [];
  return { kind: 'sequence', id: contentId(sequence), sequence, focus: focus.id, observers: [], invariants };
}

export function groundsOf({ support }: Rule, tally: Tally): string {
  const { basis, quotes } = support;
  const cited = quotes.map(cite).join(' and ');
  const source = {
    declared: 'You declared this relation.',
    stated: `The docs say ${cited}.`,
    law: `That is what the operation means${cited && `: ${cited}`}.`,
    implied: cited ? `It follows from ${cited}.` : 'The names and types suggest it.',
  }[basis];
  return `${source} It held ${howOften(tally)}.`;
}

const unfairness = (model: Model, { sequence }: Exhibit): string | undefined => irregularity(model, sequence.steps);

async function relationCharge(
  court: Court,
  rule: Rule,
  suspect: Suspect,
  tally: Tally,
): Promise<Indictment | undefined> {
  const { fair } = court.docket;
  const exhibit = await reduceRelation(court, rule, suspect);
  if (!exhibit) return undefined;
  const { doubt } = rule.support;
  const weakness = standingOf(rule, tally) === 'confirmed' ? undefined : 'the relation held too seldom to be trusted';
  return {
    kind: 'relation',
    family: familyOf(fair, rule.relation, rule.members),
    key: rule.key,
    functions: [...new Set(rule.members)],
    reason: `a counterexample to "${rule.statement}"`,
    expected: rule.statement,
    why: groundsOf(rule, tally),
    doubt:
      (doubt && `${doubt.reason}${doubt.quote ? `: ${cite(doubt.quote)}` : ''}`) ??
      unfairness(fair, exhibit) ??
      weakness,
    test: testOf(exhibit),
    exhibit,
    rule,
  };
}

async function promiseCharge(court: Court, suspect: Suspect, tally: Tally): Promise<Indictment | undefined> {
  const { fair } = court.docket;
  const exhibit = await reducePromise(court, suspect);
  const callable = exhibit && fair.get(exhibit.focus.op);
  const promise = callable?.contract.ensures[court.docket.promiseKeys(callable.name).indexOf(suspect.key)];
  if (!exhibit || !callable || !promise || !(isPromised(promise.ground) || promise.isProposed)) return undefined;
  const isDeclared = promise.ground === 'declared';
  const source = promise.quote
    ? `The docs say ${cite(promise.quote)}`
    : isDeclared
      ? `You declared it in ${promise.basis}`
      : promise.basis?.replace(/^./, (first) => first.toUpperCase());
  const isMisread = !isDeclared && tally.held === 0 && (promise.topic === 'codes' || promise.topic === 'bounds');
  return {
    kind: 'contract',
    family: familyOf(fair, promise.topic, [callable.name]),
    key: suspect.key,
    functions: [callable.name],
    reason: `${callable.name} breaks ${promise.quote && !promise.doubt ? `its documented promise ${cite(promise.quote)}` : `the contract ${claimText(callable, promise)}`}`,
    expected: `after ${callable.name}, ${claimText(callable, promise)}`,
    why: `${source}${promise.isProposed && promise.quote ? ', as a model read them' : ''}. It held ${howOften(tally)}.`,
    doubt:
      promise.doubt ??
      unfairness(fair, exhibit) ??
      (isMisread ? 'it never held, so the sentence may have been misread' : undefined),
    test: testOf(exhibit),
    exhibit,
  };
}

const TROUBLES = {
  crash: ['crashes', 'returns'],
  hang: ['does not return', 'returns'],
  leak: ['leaks memory', 'leaves nothing allocated once every object is released'],
} as const;

async function troubleCharge(
  court: Court,
  suspect: Suspect,
  kind: keyof typeof TROUBLES,
  endings: Endings,
): Promise<Indictment | undefined> {
  const exhibit = await reduceTrouble(court, suspect);
  if (!exhibit) return undefined;
  const { op } = exhibit.focus;
  return {
    kind,
    family: familyOf(court.docket.fair, kind, [op]),
    key: `${kind}(${op})`,
    functions: [op],
    reason: `${op} ${TROUBLES[kind][0]}`,
    expected: `${op} ${TROUBLES[kind][1]}`,
    why: `No call here breaks a rule that the docs or types state. ${op} returned cleanly ${(endings.get(op)?.clean ?? 0).toLocaleString('en-US')} times in other sequences.`,
    doubt: unfairness(court.docket.fair, exhibit) ?? (await doubtAbout(court, exhibit, kind, endings)),
    test: testOf(exhibit),
    exhibit,
  };
}

/** Shrinks one suspect and says what it shows. Undefined if it does not do so again. */
export function indict(
  court: Court,
  suspect: Suspect,
  tally: Tally,
  endings: Endings,
): Promise<Indictment | undefined> | undefined {
  if (suspect.kind === 'contract') return promiseCharge(court, suspect, tally);
  if (suspect.kind === 'difference' || suspect.kind === 'mending') return undefined;
  if (suspect.kind !== 'relation') return troubleCharge(court, suspect, suspect.kind, endings);
  const rule = court.docket.rules.find(({ key }) => key === suspect.key);
  return rule && relationCharge(court, rule, suspect, tally);
}
