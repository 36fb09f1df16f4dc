import { cite } from '../contracts/docs/quotes.js';
import { contentId } from '../program/content-id.js';
import { isPromised } from '../program/ground.js';
import type { ApiSpec } from '../program/api-spec.js';
import type { SequenceTest } from '../program/test-case.js';
import type { Rule } from '../relations/relation.js';
import { claimText } from '../search/oracles/oracle-set.js';
import { irregularity } from '../search/oracles/irregular.js';
import type { Violation, OracleTally } from '../search/oracles/violation-log.js';
import type { Endings } from '../search/endings.js';
import { doubtAbout } from './blame.js';
import { type Defect, familyOf } from './finding.js';
import { type TriageContext, type Reproducer, reducePromise, reduceRelation, reduceTrouble } from './reduce.js';
import { howOften, standingOf } from './standing.js';

export interface Assessment extends Defect {
  readonly reproducer: Reproducer;
  readonly rule?: Rule;
}

function testOf({ sequence, check, focus }: Reproducer): SequenceTest {
  const invariants = check ? [{ ...check, ground: 'observed' as const }] : [];
  return { kind: 'sequence', id: contentId(sequence), sequence, focus: focus.id, observers: [], invariants };
}

export function groundsOf({ support }: Rule, tally: OracleTally): string {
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

const unfairness = (spec: ApiSpec, { sequence }: Reproducer): string | undefined => irregularity(spec, sequence.steps);

async function relationDefect(
  context: TriageContext,
  rule: Rule,
  violation: Violation,
  tally: OracleTally,
): Promise<Assessment | undefined> {
  const { intended } = context.oracles;
  const reproducer = await reduceRelation(context, rule, violation);
  if (!reproducer) return undefined;
  const { doubt } = rule.support;
  const weakness = standingOf(rule, tally) === 'confirmed' ? undefined : 'the relation held too seldom to be trusted';
  return {
    kind: 'relation',
    family: familyOf(intended, rule.relation, rule.members),
    key: rule.key,
    functions: [...new Set(rule.members)],
    reason: `a counterexample to "${rule.statement}"`,
    expected: rule.statement,
    why: groundsOf(rule, tally),
    doubt:
      (doubt && `${doubt.reason}${doubt.quote ? `: ${cite(doubt.quote)}` : ''}`) ??
      unfairness(intended, reproducer) ??
      weakness,
    test: testOf(reproducer),
    reproducer,
    rule,
  };
}

async function promiseDefect(
  context: TriageContext,
  violation: Violation,
  tally: OracleTally,
): Promise<Assessment | undefined> {
  const { intended } = context.oracles;
  const reproducer = await reducePromise(context, violation);
  const callable = reproducer && intended.get(reproducer.focus.op);
  const promise = callable?.contract.ensures[context.oracles.promiseKeys(callable.name).indexOf(violation.key)];
  if (!reproducer || !callable || !promise || !(isPromised(promise.ground) || promise.isProposed)) return undefined;
  const isDeclared = promise.ground === 'declared';
  const source = promise.quote
    ? `The docs say ${cite(promise.quote)}`
    : isDeclared
      ? `You declared it in ${promise.basis}`
      : promise.basis?.replace(/^./, (first) => first.toUpperCase());
  const isMisread = !isDeclared && tally.held === 0 && (promise.topic === 'codes' || promise.topic === 'bounds');
  return {
    kind: 'contract',
    family: familyOf(intended, promise.topic, [callable.name]),
    key: violation.key,
    functions: [callable.name],
    reason: `${callable.name} breaks ${promise.quote && !promise.doubt ? `its documented promise ${cite(promise.quote)}` : `the contract ${claimText(callable, promise)}`}`,
    expected: `after ${callable.name}, ${claimText(callable, promise)}`,
    why: `${source}${promise.isProposed && promise.quote ? ', as a model read them' : ''}. It held ${howOften(tally)}.`,
    doubt:
      promise.doubt ??
      unfairness(intended, reproducer) ??
      (isMisread ? 'it never held, so the sentence may have been misread' : undefined),
    test: testOf(reproducer),
    reproducer,
  };
}

const TROUBLES = {
  crash: ['crashes', 'returns'],
  hang: ['does not return', 'returns'],
  leak: ['leaks memory', 'leaves nothing allocated once every object is released'],
} as const;

async function troubleDefect(
  context: TriageContext,
  violation: Violation,
  kind: keyof typeof TROUBLES,
  endings: Endings,
): Promise<Assessment | undefined> {
  const reproducer = await reduceTrouble(context, violation);
  if (!reproducer) return undefined;
  const { op } = reproducer.focus;
  return {
    kind,
    family: familyOf(context.oracles.intended, kind, [op]),
    key: `${kind}(${op})`,
    functions: [op],
    reason: `${op} ${TROUBLES[kind][0]}`,
    expected: `${op} ${TROUBLES[kind][1]}`,
    why: `No call here breaks a rule that the docs or types state. ${op} returned cleanly ${(endings.get(op)?.clean ?? 0).toLocaleString('en-US')} times in other sequences.`,
    doubt: unfairness(context.oracles.intended, reproducer) ?? (await doubtAbout(context, reproducer, kind, endings)),
    test: testOf(reproducer),
    reproducer,
  };
}

/** Shrinks one violation and says what it shows. Undefined if it does not do so again. */
export function assess(
  context: TriageContext,
  violation: Violation,
  tally: OracleTally,
  endings: Endings,
): Promise<Assessment | undefined> | undefined {
  if (violation.kind === 'contract') return promiseDefect(context, violation, tally);
  if (violation.kind === 'difference' || violation.kind === 'mending') return undefined;
  if (violation.kind !== 'relation') return troubleDefect(context, violation, violation.kind, endings);
  const rule = context.oracles.rules.find(({ key }) => key === violation.key);
  return rule && relationDefect(context, rule, violation, tally);
}
