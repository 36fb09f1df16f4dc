// Which promises each version breaks.
import { cite } from '../../contracts/docs/quotes.js';
import { partsOf } from '../../program/expression.js';
import { filterAll } from '../../program/lists.js';
import { isBrokenIn } from '../group.js';
import type { TriageContext } from '../reduce.js';
import { isPromised } from '../../program/ground.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import { derive } from '../../relations/rules.js';
import { claimText, promiseKey } from '../../search/oracles/oracle-set.js';
import { irregularity } from '../../search/oracles/irregular.js';
import { ViolationLog } from '../../search/oracles/violation-log.js';
import { OutcomeChecker } from '../../search/oracles/outcome-checker.js';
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

/**
 * The promises and confirmed relations that these calls break, as sentences by their keys. The contexts all run one
 * version, each under its own set of promises.
 */
export async function brokenPromises(
  contexts: readonly TriageContext[],
  violationLog: ViolationLog,
  steps: readonly Step[],
): Promise<Map<string, string>> {
  const broken = new Map<string, string>();
  // They share a runner, so they take turns.
  for (const context of contexts) {
    const spec = context.oracles.intended;
    const isFair = (calls: readonly Step[]): boolean => irregularity(spec, calls) === undefined;
    if (firstMisuse(spec, steps) || !isFair(steps)) continue;
    const called = [...new Set(steps.map(({ op }) => spec.get(op)))];
    const promises = called.flatMap((callable) =>
      callable.contract.ensures
        .filter(({ ground, doubt }) => isPromised(ground) && !doubt)
        .map((promise) => ({
          kind: 'contract' as const,
          key: promiseKey(callable, promise),
          text: `${callable.name} ${promise.quote ? cite(promise.quote) : claimText(callable, promise)}`,
        })),
    );
    const relations = called
      .flatMap(({ name }) => context.oracles.rulesAt(name))
      .filter((rule) => relationStatus(rule, violationLog.tally(rule.key)) === 'confirmed')
      .map((rule) => ({ kind: 'relation' as const, key: rule.key, text: rule.statement, rule }));
    const found = await filterAll([...promises, ...relations], (each) => isBrokenIn(context, each, steps, isFair));
    for (const { key, text } of found) broken.set(key, broken.get(key) ?? text);
  }
  return broken;
}

/**
 * A relation that mostly fails is taken for a wrong guess, and the search ran the newer version. So a change that
 * breaks one badly enough would excuse itself. Each such relation gets the tally that it has in the older version,
 * which `context` runs.
 */
export async function withOlderTallies(context: TriageContext, searched: SearchResult): Promise<SearchResult> {
  const { violationLog, corpus } = searched;
  const [amended, older] = [new ViolationLog(), new OutcomeChecker(context.oracles)];
  amended.merge(violationLog.entries());
  for (const rule of context.oracles.rules) {
    const tally = amended.tally(rule.key);
    if (rule.support.doubt || tally.broken === 0 || relationStatus(rule, tally) === 'confirmed') continue;
    const bases = [
      ...corpus.entries.map(({ sequence }) => sequence),
      ...violationLog.entries().violations.filter(({ key }) => key === rule.key),
    ].flatMap(({ steps }) => steps.filter(({ op }) => op === rule.members[0]).map(({ id }) => ({ steps, anchor: id })));
    const test = async (salt: number): Promise<void> => {
      const base = bases[salt % bases.length];
      const derived = base && derive(context.oracles.traits, rule, { ...base, salt });
      if (base && derived) older.checkRelation(rule, { ...base, salt }, derived, await context.trace(derived.sequence));
    };
    await Promise.all(Array.from({ length: TESTS_OF_OLDER }, (_, salt) => test(salt)));
    // One that the older version breaks too stays unconfirmed.
    if (older.violationLog.tally(rule.key).broken === 0) Object.assign(tally, older.violationLog.tally(rule.key));
  }
  return { ...searched, violationLog: amended };
}
