import { without } from '../../program/sequence.js';
import { visibleChangers } from '../effects.js';
import { compareRuns, onSubjectAlone } from '../paired-runs.js';
import type { Relation } from '../relation.js';
import { need } from '../relation-test.js';
import { MOST_BETWEEN, fits, supportOf, takeBack } from '../undoing.js';

/** The call that takes back another also takes back what was done in between, as when a transaction is cancelled. */
export const rollsBack: Relation = {
  name: 'rolls-back',
  weight: 0.5,
  paired: {
    hasContrast: true,
    candidates: (traits, effects) =>
      effects.laws
        .filter(({ relation }) => relation === 'undoes')
        .flatMap(({ functions, variant }) =>
          visibleChangers(traits, effects)
            .filter(({ name }) => !functions.includes(name))
            .map((between) => ({ members: [...functions.map((name) => traits.spec.get(name)), between], variant })),
        ),
  },
  instantiateVariant(traits, source, act, undo, between) {
    if (!fits(traits, source, act, undo)) return undefined;
    const support = supportOf(traits, source, act, undo);
    return {
      statement: `${undo.name} undoes ${act.name} and any ${between.name} since`,
      // To put back what was taken, or to drop a handle, is not meant to touch anything else.
      support: { ...support, hint: traits.does(undo, 'unnests', 'reverts') ? support.hint : undefined },
      derive(test) {
        const calls = test.after.filter((step) => step.op === between.name && onSubjectAlone(test, step));
        const inside = calls.slice(0, 1 + (test.salt % MOST_BETWEEN));
        need(inside.length > 0);
        compareRuns(test, {
          expected: (run) => run.replayAll([...test.before, ...(test.isContrast ? inside : [])]),
          actual(run) {
            run.replayAll(test.before);
            const opened = run.replay(test.anchor);
            test.assumeSuccess(...inside.map((step) => run.replay(step)));
            takeBack(test, source, undo, run.arg(test.subject), opened);
          },
          further: without(test.after, (step) => inside.includes(step)),
        });
      },
    };
  },
};
