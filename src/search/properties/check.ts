// Turns the outcome of a sequence that calls a property into tallies and violations.
import { type Outcome, settle } from '../../program/observation.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { appliedIn, propertyKey, propertyNamed, thrownKey } from '../../program/property.js';
import type { Sequence, Step } from '../../program/sequence.js';
import { catalogueOf, objectRoles } from '../catalogue.js';
import { countEnding, type Endings } from '../endings.js';
import { type Liberty, libertiesIn } from '../oracles/irregular.js';
import type { OutcomeChecker } from '../oracles/outcome-checker.js';

/** No loop up to this number takes long. */
const SMALL = 300;

export const hasLargeNumber = (step: Step | undefined): boolean =>
  step?.args.some((arg) => arg.kind === 'number' && Math.abs(arg.value) > SMALL) ?? false;

/**
 * The liberties that speak against a property's failure. It says for itself which kinds of object it is about, and a
 * struct that no function makes from nothing can only be filled by hand.
 */
export function libertiesAgainst(spec: ApiSpec, steps: readonly Step[]): Liberty[] {
  const hasConstructor = ({ op }: Step): boolean =>
    objectRoles(spec.get(op)).some((role) =>
      catalogueOf(spec)
        .producers(role, false)
        .some(
          (maker) =>
            maker.operation.kind === 'call' && objectRoles(maker).every(({ effect }) => effect === 'initialises'),
        ),
    );
  return libertiesIn(spec, steps).filter(({ name, step }) =>
    name === 'hand-filled' ? hasConstructor(step) : name !== 'other-kind' || !propertyNamed(spec, step.op),
  );
}

/** `endings` counts each call of a property that returned, and each that ended the run by anything but its `assert`. */
export function checkProperties(
  spec: ApiSpec,
  checker: OutcomeChecker,
  endings: Endings,
  sequence: Sequence,
  outcome: Outcome,
): void {
  const [{ steps }, { violationLog }] = [sequence, checker];
  const applied = appliedIn(spec, steps, outcome);
  for (const [at, { op, id }] of steps.slice(0, outcome.at + 1).entries()) {
    const isThrown = outcome.thrown.includes(at);
    if (!propertyNamed(spec, op) || outcome.skipped.includes(at)) {
      // Docs seldom say what state an object is in after an exception.
      if (isThrown) return;
      continue;
    }
    const [call, tally] = [applied.find((each) => each.at === at), violationLog.tally(propertyKey(op))];
    if (call?.isBroken) {
      const ran = settle({ steps: steps.slice(0, at + 1), cleanup: [] }, outcome).steps;
      const isRegular = libertiesAgainst(spec, ran).length === 0;
      tally[isRegular ? 'broken' : 'excused']++;
      const label = outcome.fault?.assertion?.text ?? '';
      return violationLog.add({
        kind: 'contract',
        key: propertyKey(op),
        label,
        isRegular,
        steps: ran,
        anchor: id,
        salt: 0,
      });
    }
    if (at === outcome.at && outcome.ending !== 'clean' && outcome.ending !== 'leak') {
      countEnding(endings, op, outcome.ending);
      // A property often does something as many times as it is told, and is not slow by the library's fault.
      return outcome.ending === 'hang' && hasLargeNumber(steps[at])
        ? undefined
        : checker.checkEnding(sequence, outcome);
    }
    if (call) tally.held++;
    if (isThrown) {
      violationLog.tally(thrownKey(op)).held++;
      return;
    }
    countEnding(endings, op, 'clean');
  }
}
