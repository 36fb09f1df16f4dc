// Turns a violation into a defect: shrinks it, says what it breaks, gathers its signs and weighs them.
import { cite } from '../contracts/docs/quotes.js';
import { isFreshKey } from '../program/fresh-memory.js';
import { isPromised } from '../program/ground.js';
import { isPropertyKey } from '../program/property.js';
import { MODEL } from '../relations/models/model.js';
import { type Rule, ruleKey } from '../relations/relation.js';
import { claimText } from '../search/oracles/oracle-set.js';
import { libertiesIn } from '../search/oracles/irregular.js';
import { type OracleTally, siteKey, type Violation } from '../search/oracles/violation-log.js';
import type { SearchResult } from '../search/result.js';
import { type Culprit, culpritOf, sizingOf } from './culprit.js';
import { type Defect, endingKey, familyOf, sequenceTest } from './finding.js';
import { type Neighbourhood, neighbourhoodOf, testOfPromise, testOfRule } from './neighbours.js';
import { reduceParting } from './parting.js';
import { propertyDefect } from './properties.js';
import { reduceBadEnding, reducePromise, reduceRelation, type Reproducer, type TriageContext } from './reduce.js';
import { amountSigns, libertySigns, triggersOf } from './signs/arguments.js';
import { exactResultSigns } from './signs/exact-result.js';
import { callbackSign, faultSigns, roomSign, sharedLife } from './signs/fault.js';
import { fittedSign } from './signs/fitted.js';
import { handMadeSign, overwriteSign } from './signs/hand-made.js';
import { functionSigns, historySigns } from './signs/history.js';
import { leakSigns } from './signs/leak.js';
import {
  asSentence,
  evidenceFor,
  howOften,
  inexactSign,
  leftoverSign,
  interplaySign,
  longDocsSign,
  limitSign,
  promiseSigns,
  relationSigns,
  sourceOfPromise,
} from './signs/rule.js';
import type { Scene } from './signs/scene.js';
import { withScope } from './signs/scope.js';
import { unsetDefect } from './unset.js';
import { type Weighing, weigh } from './weigh.js';

export interface Assessment extends Omit<Defect, keyof Weighing>, Weighing {
  /** The kind of promise, relation or ending, which its family is named after. */
  readonly topic: string;
  readonly reproducer: Reproducer;
  readonly rule?: Rule;
  readonly around?: Neighbourhood;
  readonly culprit?: Culprit;
  /** Shared by variants of one call that fail on an object made with one number. See `sizingOf`. */
  readonly sizing?: string;
  /** Shared by the defects that show one fault in different builds. See builds/origins.ts. */
  readonly origins?: readonly string[];
}

function shownBy(reproducer: Reproducer): Pick<Assessment, 'reproducer' | 'test'> {
  const { sequence, check, focus } = reproducer;
  return { reproducer, test: sequenceTest(sequence, focus.id, check ? [{ ...check, ground: 'observed' }] : []) };
}

const worseOf = (a: OracleTally, b: OracleTally): OracleTally => (a.broken * b.held >= b.broken * a.held ? a : b);

async function relationDefect(
  context: TriageContext,
  suspected: Rule,
  violation: Violation,
  log: SearchResult['violationLog'],
): Promise<Assessment | undefined> {
  const { intended } = context.oracles;
  const parting = suspected.relation === MODEL ? await reduceParting(context, suspected, violation) : undefined;
  const reproducer =
    suspected.relation === MODEL ? parting?.reproducer : await reduceRelation(context, suspected, violation);
  if (!reproducer) return undefined;
  const [rule, { steps }] = [parting?.rule ?? suspected, reproducer.sequence];
  // A parting is no surer than the least sure meaning among the calls that it needs.
  const needed = parting ? [suspected.key, ...steps.map(({ op }) => ruleKey(MODEL, [op]))] : [];
  const tally = needed.flatMap((key) => log.tallies.get(key) ?? []).reduce(worseOf, log.tally(rule.key));
  const around = await neighbourhoodOf(context, testOfRule(context, parting?.shown ?? rule), reproducer.base);
  const signs = await withScope(context, rule, around, [
    ...relationSigns(rule, tally, steps),
    ...libertiesIn(intended, steps),
    ...(parting?.signs ?? [
      ...(exactResultSigns(intended, rule, reproducer) ?? [
        fittedSign(rule, tally),
        inexactSign(intended, rule),
        rule.support.basis !== 'declared' && handMadeSign(context.oracles.traits, rule.members, steps),
        await limitSign(context, rule, reproducer, around?.neighbours),
      ]),
      longDocsSign(intended, rule),
      interplaySign(intended, rule, steps),
      await leftoverSign(context, rule, reproducer),
    ]),
  ]);
  return {
    kind: 'relation',
    topic: rule.relation,
    family: familyOf(intended, rule.relation, rule.members),
    key: rule.key,
    functions: [...new Set(rule.members)],
    reason: `a counterexample to "${rule.statement}"`,
    expected: rule.statement,
    why: evidenceFor(rule, tally),
    ...weigh('relation', signs),
    ...shownBy(reproducer),
    rule,
    around,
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
  return {
    kind: 'contract',
    topic: promise.topic,
    family: familyOf(intended, promise.topic, [callable.name]),
    key: violation.key,
    functions: [callable.name],
    reason: `${callable.name} breaks ${promise.quote && !promise.doubt ? `its documented promise ${cite(promise.quote)}` : `the contract ${claimText(callable, promise)}`}`,
    expected: `after ${callable.name}, ${claimText(callable, promise)}`,
    why: `${asSentence(sourceOfPromise(promise))} It held ${howOften(tally)}.`,
    ...weigh('contract', [...promiseSigns(promise, tally), ...libertiesIn(intended, reproducer.sequence.steps)]),
    ...shownBy(reproducer),
    around: await neighbourhoodOf(context, testOfPromise(context, violation.key), reproducer.base),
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
  counts: Scene['counts'],
): Promise<Assessment | undefined> {
  const reproducer = await reduceBadEnding(context, violation);
  if (!reproducer) return undefined;
  const [{ sequence, focus }, spec] = [reproducer, context.oracles.intended];
  const trace = await context.trace(sequence);
  const scene = { ...reproducer, context, spec, trace, counts };
  const triggers = await triggersOf(scene);
  const weighing = weigh(kind, [
    ...libertySigns(scene, triggers),
    ...(kind === 'crash'
      ? faultSigns(scene, triggers)
      : kind === 'leak'
        ? await leakSigns(scene)
        : [sharedLife(scene)]),
    await overwriteSign(context, sequence.steps),
    await callbackSign(scene),
    ...triggers
      .flatMap(({ signs }) => signs)
      .filter((each) => kind !== 'leak' || (each && each.name === 'input-triggered')),
    ...amountSigns(scene),
    ...(await historySigns(scene, triggers)),
    await roomSign(scene),
    ...functionSigns(scene, triggers),
  ]);
  const culprit = culpritOf(scene, triggers);
  const supporting = weighing.reasons.flatMap(({ side, text }) => (side === 'for' ? asSentence(text) : []));
  return {
    kind,
    topic: kind,
    family: familyOf(spec, kind, [(kind === 'leak' && sequence.steps.at(-1)?.op) || focus.op]),
    key: endingKey(kind, focus.op),
    functions: culprit ? [focus.op, culprit.step.op] : [focus.op],
    reason: `${focus.op} ${ENDING_WORDS[kind][0]}${culprit ? ` ${kind === 'leak' ? 'through' : 'after'} ${culprit.step.op}` : ''}`,
    expected: `${focus.op} ${ENDING_WORDS[kind][1]}`,
    why: supporting.join(' ') || 'The calls keep to the contracts, as far as Holdfast knows them.',
    ...weighing,
    ...shownBy(reproducer),
    culprit,
    sizing: sizingOf(scene, triggers),
  };
}

/** Undefined if the violation cannot be repeated, or is of a kind that only `diff` handles. */
export function assess(
  context: TriageContext,
  violation: Violation,
  { violationLog, endings }: Pick<SearchResult, 'violationLog' | 'endings'>,
): Promise<Assessment | undefined> | undefined {
  const { kind, key } = violation;
  if (kind === 'difference' || kind === 'mending') return undefined;
  if (isFreshKey(key)) return unsetDefect(context, violation);
  const tally = violationLog.tally(kind === 'crash' ? siteKey(violation) : key);
  if (isPropertyKey(key)) return propertyDefect(context, violation, tally);
  if (kind === 'contract') return promiseDefect(context, violation, tally);
  if (kind !== 'relation')
    return endingDefect(context, violation, kind, { ...endings.get(key), crash: tally.broken + tally.excused });
  const rule = context.oracles.rules.find((each) => each.key === key);
  return rule && relationDefect(context, rule, violation, violationLog);
}
