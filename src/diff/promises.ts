// Which promises each version breaks in the steps of a witness.
import { cite } from '../contracts/docs/quotes.js';
import { breach, type Court } from '../findings/reduce.js';
import { standingOf } from '../findings/standing.js';
import { isPromised } from '../program/ground.js';
import { withCleanup } from '../program/lifetimes.js';
import { hasBit } from '../program/observation.js';
import type { Step } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import { claimText } from '../search/attack/docket.js';
import { irregularity } from '../search/attack/irregular.js';
import type { Ledger } from '../search/attack/ledger.js';

const SALTS = [0, 1, 2, 3];

/** As sentences. `ledger` says which relations have earned trust. */
export async function brokenPromises(court: Court, ledger: Ledger, steps: readonly Step[]): Promise<string[]> {
  const { docket } = court;
  if (firstMisuse(docket.fair, steps) || irregularity(docket.fair, steps) !== undefined) return [];
  const { verdicts } = await court.trace(withCleanup(docket.fair, steps));
  const contracts = verdicts.flatMap(({ at, of, broken }) => {
    const callable = of === 'promises' ? docket.fair.find(steps[at]?.op ?? '') : undefined;
    return (callable?.contract.ensures ?? [])
      .filter((promise, index) => hasBit(broken, index) && isPromised(promise.ground) && !promise.doubt)
      .map(
        (promise) =>
          `${callable?.name} ${promise.quote ? cite(promise.quote) : callable && claimText(callable, promise)}`,
      );
  });
  const trials = steps.flatMap(({ id, op }) =>
    docket
      .rulesAt(op)
      .filter((rule) => !rule.support.doubt && standingOf(rule, ledger.tally(rule.key)) === 'confirmed')
      .flatMap((rule) => SALTS.map((salt) => ({ rule, base: { steps, anchor: id, salt } }))),
  );
  const breaches = await Promise.all(trials.map(({ rule, base }) => breach(court, rule, base)));
  const relations = trials.filter(
    (_, index) => breaches[index] && irregularity(docket.fair, breaches[index].sequence.steps) === undefined,
  );
  return [...new Set([...contracts, ...relations.map(({ rule }) => rule.statement)])];
}
