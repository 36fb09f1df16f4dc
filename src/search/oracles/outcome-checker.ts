// Turns the outcome of each run into tallies and violations.
import { faultLabel } from '../../program/fault.js';
import { type Dependence, freshKey } from '../../program/fresh-memory.js';
import { FAIL_ALLOCATION } from '../../program/helpers.js';
import { hasBit, type Outcome, settle, type Trace } from '../../program/observation.js';
import { allSteps, type Check, type Sequence, type Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { BaseSequence } from '../../relations/relation-test.js';
import { type Rule, ruleKey } from '../../relations/relation.js';
import type { Derived } from '../../relations/rules.js';
import type { OracleSet } from './oracle-set.js';
import { irregularity } from './irregular.js';
import { siteKey, ViolationLog, type Violation } from './violation-log.js';

/**
 * Judging whether a sequence is regular takes longer than running it, so a slice does that only this often for a key,
 * or for a site of a crash. A site that is hit often then cannot use up the turns of a rare one.
 */
const MOST_ATTEMPTS = { key: 40, site: 16 };

type Unjudged = Omit<Violation, 'isRegular'>;
const tallyKey = (violation: Unjudged): string => (violation.kind === 'crash' ? siteKey(violation) : violation.key);

const upTo = ({ steps }: Sequence, outcome: Outcome, index: number): readonly Step[] =>
  settle({ steps: steps.slice(0, index + 1), cleanup: [] }, outcome).steps;

/** The checks of a sequence that a run found true, and those that it found false. */
export function checkVerdicts(sequence: Sequence, { verdicts, thrown }: Outcome): { held: Check[]; broken: Check[] } {
  const judged = verdicts.filter(({ of }) => of === 'checks');
  const having = (side: 'held' | 'broken'): Check[] =>
    judged.flatMap((verdict) =>
      (sequence.checks ?? [])
        .filter(({ step }) => step === sequence.steps[verdict.at]?.id)
        .filter((_, index) => hasBit(verdict[side], index))
        .filter(({ thrower }) => thrower === undefined || thrown.some((at) => sequence.steps[at]?.id === thrower)),
    );
  return { held: having('held'), broken: having('broken') };
}

export class OutcomeChecker {
  readonly violationLog = new ViolationLog();
  private readonly attempts = new Map<string, number>();

  constructor(private readonly oracles: OracleSet) {}

  /**
   * Logs the violation, and tells whether it is regular. Undefined if its sequence is invalid, or its key is at the
   * limit.
   */
  private log(violation: Unjudged, steps: readonly Step[] = violation.steps): boolean | undefined {
    const key = `${violation.kind} ${tallyKey(violation)}`;
    const count = this.attempts.get(key) ?? 0;
    this.attempts.set(key, count + 1);
    const most = MOST_ATTEMPTS[violation.kind === 'crash' ? 'site' : 'key'];
    if (count >= most || firstMisuse(this.oracles.intended, violation.steps)) return undefined;
    const isRegular = irregularity(this.oracles.spec, steps) === undefined;
    this.violationLog.add({ ...violation, isRegular });
    return isRegular;
  }

  private count(violation: Unjudged, steps?: readonly Step[]): void {
    const tally = this.violationLog.tally(tallyKey(violation));
    const isRegular = this.log(violation, steps) ?? tally.broken > tally.excused;
    tally[isRegular ? 'broken' : 'excused']++;
  }

  /** Checks an ordinary sequence: the postconditions of its functions, and how it ended. */
  checkSequence(proposed: Sequence, outcome: Outcome): void {
    if (outcome.thrown.length > 0) return;
    // Docs seldom repeat, for each postcondition, that it does not hold when memory runs out.
    const isStarved = proposed.steps.some(({ op }) => op === FAIL_ALLOCATION);
    for (const verdict of isStarved ? [] : outcome.verdicts) {
      const step = proposed.steps[verdict.at];
      this.oracles.promiseKeys(step?.op ?? '').forEach((key, index) => {
        if (hasBit(verdict.held, index)) this.violationLog.tally(key).held++;
        if (step && hasBit(verdict.broken, index))
          this.count({
            kind: 'contract',
            key,
            label: '',
            steps: upTo(proposed, outcome, verdict.at),
            anchor: step.id,
            salt: 0,
          });
      });
    }
    this.checkEnding(proposed, outcome);
  }

  /** Logs a crash, a hang or a leak. */
  checkEnding(proposed: Sequence, outcome: Outcome): void {
    const { ending, at, whileReading, fault, leakedAt } = outcome;
    // Docs seldom say what state an object is in after an exception.
    if (outcome.thrown.length > 0) return;
    if ((ending !== 'crash' && ending !== 'hang' && ending !== 'leak') || whileReading) return;
    const steps = upTo(proposed, outcome, at);
    // No step is known for a descriptor that is left open.
    const culprit = ending === 'leak' && leakedAt === undefined ? steps.at(-1) : allSteps(proposed)[leakedAt ?? at];
    if (!culprit || steps.length === 0) return;
    const label = fault ? faultLabel(fault) : (steps.findLast((step) => step !== culprit)?.op ?? '');
    const violation = { kind: ending, key: culprit.op, label, steps, anchor: culprit.id, salt: 0 };
    if (ending === 'crash') this.count(violation);
    else this.log(violation);
  }

  logDependence(steps: readonly Step[], { step, isCopied }: Dependence): void {
    const [key, label] = [freshKey(step.op), isCopied ? 'copied' : 'used'];
    this.count({
      kind: 'contract',
      key,
      label,
      steps: steps.slice(0, steps.indexOf(step) + 1),
      anchor: step.id,
      salt: 0,
    });
  }

  /** Checks a sequence that was derived to test a rule. Tells whether the rule applied. */
  checkRelation(rule: Rule, base: BaseSequence, { sequence, judge }: Derived, outcome: Outcome | Trace): boolean {
    if (
      (outcome.ending !== 'clean' && outcome.ending !== 'leak') ||
      this.oracles.traits.threwUnsafely(sequence, outcome)
    )
      return false;
    const thrower = sequence.checks?.at(-1)?.thrower;
    if (thrower !== undefined && !outcome.thrown.some((at) => sequence.steps[at]?.id === thrower)) return false;
    const judged = 'values' in outcome ? judge?.(outcome) : undefined;
    for (const name of judged?.agreed ?? []) this.violationLog.tally(ruleKey(rule.relation, [name])).held++;
    if (judged?.broken || outcome.verdicts.some(({ of, broken }) => of === 'checks' && broken !== 0)) {
      const label = (judged?.broken ?? checkVerdicts(sequence, outcome).broken[0])?.label ?? '';
      const { step, steps = base.steps } = judged?.suspect ?? {};
      const blamed = step && { steps, anchor: step.id, key: ruleKey(rule.relation, [step.op]) };
      this.count({ ...base, kind: 'relation', key: rule.key, label, ...blamed }, sequence.steps);
      return true;
    }
    const hasHeld = judged !== undefined || outcome.verdicts.some(({ of }) => of === 'checks');
    if (hasHeld && !judged?.agreed) this.violationLog.tally(rule.key).held++;
    return hasHeld;
  }
}
