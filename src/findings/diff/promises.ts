// Which promises each version breaks.
import { cite } from '../../contracts/docs/quotes.js';
import { partsOf } from '../../program/expression.js';
import { filterAll } from '../../program/lists.js';
import { isBrokenIn, SALTS } from '../group.js';
import { findCounterexample, type TriageContext } from '../reduce.js';
import { isPromised } from '../../program/ground.js';
import { withCleanup } from '../../program/lifetimes.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { hasBit } from '../../program/observation.js';
import type { Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import { derive } from '../../relations/rules.js';
import { claimText, promiseKey } from '../../search/oracles/oracle-set.js';
import { irregularity } from '../../search/oracles/irregular.js';
import { type Violation, ViolationLog } from '../../search/oracles/violation-log.js';
import { checkVerdicts } from '../../search/oracles/outcome-checker.js';
import type { SearchResult } from '../../search/result.js';
import { relationStatus } from '../signs/rule.js';

/** Enough tests for a relation that applies in a fifth of them to count as confirmed. */
const TESTS_OF_OLDER = 128;

/** How to call each function as it was learned, with what the other version's docs promise of it. */
export function withPromisesOf(learned: ApiSpec, other: ApiSpec): ApiSpec {
  return learned.map(({ name, params, contract }) => {
    const namesake = other.find(name);
    if (namesake?.params.length !== params.length) return undefined;
    const { docs, ensures, limits, success, failure } = namesake.contract;
    const claims = [
      ...ensures.flatMap(({ given, holds }) => [given, holds]),
      ...limits.map(({ condition }) => condition),
    ];
    const isCallable = claims.flatMap(partsOf).every((part) => part.kind !== 'call' || learned.find(part.op));
    return isCallable ? { ...contract, docs, ensures, limits, success, failure } : undefined;
  });
}

/** The promises and trusted relations that these calls break, each as its key and a sentence. */
async function brokenUnder(
  context: TriageContext,
  violationLog: ViolationLog,
  steps: readonly Step[],
): Promise<[string, string][]> {
  const { oracles } = context;
  if (firstMisuse(oracles.intended, steps) || irregularity(oracles.intended, steps) !== undefined) return [];
  const { verdicts } = await context.trace(withCleanup(oracles.intended, steps));
  const contracts = verdicts.flatMap(({ at, of, broken }) => {
    const callable = of === 'promises' ? oracles.intended.find(steps[at]?.op ?? '') : undefined;
    if (!callable) return [];
    return callable.contract.ensures
      .filter((promise, index) => hasBit(broken, index) && isPromised(promise.ground) && !promise.doubt)
      .map((promise): [string, string] => [
        promiseKey(callable, promise),
        `${callable.name} ${promise.quote ? cite(promise.quote) : claimText(callable, promise)}`,
      ]);
  });
  const attempts = steps.flatMap(({ id, op }) =>
    oracles
      .rulesAt(op)
      .filter((rule) => !rule.support.doubt && relationStatus(rule, violationLog.tally(rule.key)) === 'confirmed')
      .flatMap((rule) => SALTS.map((salt) => ({ rule, base: { steps, anchor: id, salt } }))),
  );
  const relations = await filterAll(attempts, async ({ rule, base }) => {
    const found = await findCounterexample(context, rule, base);
    return found && irregularity(oracles.intended, found.sequence.steps) === undefined;
  });
  return [...contracts, ...relations.map(({ rule }): [string, string] => [rule.key, rule.statement])];
}

/**
 * What these calls break, as sentences by their keys. The contexts all run one version, each under its own set of promises.
 * `violationLog` says which relations are confirmed.
 */
export async function brokenPromises(
  contexts: readonly TriageContext[],
  violationLog: ViolationLog,
  steps: readonly Step[],
): Promise<Map<string, string>> {
  const broken = new Map<string, string>();
  // They share a runner, so they take turns.
  for (const context of contexts)
    for (const [key, sentence] of await brokenUnder(context, violationLog, steps))
      broken.set(key, broken.get(key) ?? sentence);
  return broken;
}

/**
 * A relation that mostly fails is taken for a wrong guess, and the search ran the newer version. So a change that
 * breaks one badly enough would excuse itself. Each such relation gets the tally that it has in the older version,
 * which `context` runs.
 */
export async function withOlderTallies(
  context: TriageContext,
  { violationLog, corpus }: SearchResult,
): Promise<ViolationLog> {
  const amended = new ViolationLog();
  amended.merge(violationLog.entries());
  const violations = violationLog.groups().flat();
  for (const rule of violations.some(({ kind }) => kind === 'relation') ? context.oracles.rules : []) {
    const tally = amended.tally(rule.key);
    if (rule.support.doubt || tally.broken === 0 || relationStatus(rule, tally) === 'confirmed') continue;
    const bases = [
      ...corpus.entries.map(({ sequence }) => sequence),
      ...violations.filter(({ key }) => key === rule.key),
    ].flatMap(({ steps }) => steps.filter(({ op }) => op === rule.members[0]).map(({ id }) => ({ steps, anchor: id })));
    const sequences = Array.from({ length: TESTS_OF_OLDER }, (_, salt) => {
      const base = bases[salt % bases.length];
      return base && derive(context.oracles.traits, rule, { ...base, salt })?.sequence;
    }).filter((sequence) => sequence !== undefined);
    const verdicts = await Promise.all(sequences.map(async (each) => checkVerdicts(each, await context.trace(each))));
    const broken = verdicts.filter((each) => each.broken.length > 0).length;
    const held = verdicts.filter((each) => each.broken.length === 0 && each.held.length > 0).length;
    // One that the older version breaks too stays unconfirmed.
    if (broken === 0) Object.assign(tally, { held, broken, excused: 0 });
  }
  return amended;
}

/** The violations whose promise or relation the older version, which `context` runs, keeps in the same calls. */
export function keptByOlder(context: TriageContext, violationLog: ViolationLog): Promise<Violation[]> {
  return filterAll(violationLog.groups().flat(), async (violation) => {
    const { kind, key, steps, isRegular } = violation;
    const rule = context.oracles.rules.find((each) => each.key === key);
    if (rule) return isRegular && !rule.support.doubt && !(await findCounterexample(context, rule, violation));
    return isRegular && kind === 'contract' && !(await isBrokenIn(context, { kind, key }, steps));
  });
}
