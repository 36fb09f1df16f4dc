// Turns a violation into a defect: shrinks it, says what it breaks, and notes any doubt that the library is to blame.
import { cite } from '../contracts/docs/quotes.js';
import { isPromised } from '../program/ground.js';
import type { SequenceTest } from '../program/test-case.js';
import type { Rule } from '../relations/relation.js';
import { claimText } from '../search/oracles/oracle-set.js';
import { irregularity } from '../search/oracles/irregular.js';
import type { OracleTally, Violation } from '../search/oracles/violation-log.js';
import type { Endings } from '../search/endings.js';
import { doubtAbout } from './blame.js';
import { type Defect, endingKey, familyOf, sequenceTest } from './finding.js';
import { reduceBadEnding, reducePromise, reduceRelation, type Reproducer, type TriageContext } from './reduce.js';
import { evidenceFor, howOften, relationStatus } from './relation-status.js';

export interface Assessment extends Defect {
  /** The kind of promise, relation or ending, which its family is named after. */
  readonly topic: string;
  readonly reproducer: Reproducer;
  readonly rule?: Rule;
}

const testOf = ({ sequence, check, focus }: Reproducer): SequenceTest =>
  sequenceTest(sequence, focus.id, check ? [{ ...check, ground: 'observed' }] : []);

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
  const weakness =
    relationStatus(rule, tally) === 'confirmed' ? undefined : 'the relation held too seldom to be trusted';
  return {
    kind: 'relation',
    topic: rule.relation,
    family: familyOf(intended, rule.relation, rule.members),
    key: rule.key,
    functions: [...new Set(rule.members)],
    reason: `a counterexample to "${rule.statement}"`,
    expected: rule.statement,
    why: evidenceFor(rule, tally),
    doubt:
      (doubt && `${doubt.reason}${doubt.quote ? `: ${cite(doubt.quote)}` : ''}`) ??
      irregularity(intended, reproducer.sequence.steps) ??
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
    topic: promise.topic,
    family: familyOf(intended, promise.topic, [callable.name]),
    key: violation.key,
    functions: [callable.name],
    reason: `${callable.name} breaks ${promise.quote && !promise.doubt ? `its documented promise ${cite(promise.quote)}` : `the contract ${claimText(callable, promise)}`}`,
    expected: `after ${callable.name}, ${claimText(callable, promise)}`,
    why: `${source}${promise.isProposed && promise.quote ? ', as a model read them' : ''}. It held ${howOften(tally)}.`,
    doubt:
      promise.doubt ??
      irregularity(intended, reproducer.sequence.steps) ??
      (isMisread ? 'it never held, so the sentence may have been misread' : undefined),
    test: testOf(reproducer),
    reproducer,
  };
}

/** What the function does, and what it should do. */
const ENDING_WORDS = {
  crash: ['crashes', 'returns'],
  hang: ['does not return', 'returns'],
  leak: ['leaks memory', 'leaves nothing allocated once every object is released'],
} as const;

async function endingDefect(
  context: TriageContext,
  violation: Violation,
  kind: keyof typeof ENDING_WORDS,
  endings: Endings,
): Promise<Assessment | undefined> {
  const reproducer = await reduceBadEnding(context, violation);
  if (!reproducer) return undefined;
  const [{ op }, { intended }] = [reproducer.focus, context.oracles];
  return {
    kind,
    topic: kind,
    family: familyOf(intended, kind, [op]),
    key: endingKey(kind, op),
    functions: [op],
    reason: `${op} ${ENDING_WORDS[kind][0]}`,
    expected: `${op} ${ENDING_WORDS[kind][1]}`,
    why: `No call here breaks a rule that the docs or types state. ${op} returned cleanly ${(endings.get(op)?.clean ?? 0).toLocaleString('en-US')} times in other sequences.`,
    doubt: irregularity(intended, reproducer.sequence.steps) ?? (await doubtAbout(context, reproducer, kind, endings)),
    test: testOf(reproducer),
    reproducer,
  };
}

/** Undefined if the violation cannot be repeated, or is of a kind that only `diff` handles. */
export function assess(
  context: TriageContext,
  violation: Violation,
  tally: OracleTally,
  endings: Endings,
): Promise<Assessment | undefined> | undefined {
  if (violation.kind === 'contract') return promiseDefect(context, violation, tally);
  if (violation.kind === 'difference' || violation.kind === 'mending') return undefined;
  if (violation.kind !== 'relation') return endingDefect(context, violation, violation.kind, endings);
  const rule = context.oracles.rules.find(({ key }) => key === violation.key);
  return rule && relationDefect(context, rule, violation, tally);
}
