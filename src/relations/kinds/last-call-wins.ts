import { binary } from '../../program/expression.js';
import { evictionIn, isChanger } from '../effects.js';
import { compareRuns, onSubjectAlone, succeeding } from '../paired-runs.js';
import { caveat, type Relation, tried, unless } from '../relation.js';
import { need } from '../relation-test.js';
import { lastCall, plainChangers } from '../neighbours.js';

/** A call leaves no trace of an earlier one that differs only in its last argument, as when a value is set anew. */
export const lastCallWins: Relation = {
  name: 'last-call-wins',
  paired: {
    hasContrast: true,
    candidates: (traits, effects) => plainChangers(traits, effects).map((each) => ({ members: [each] })),
  },
  instantiate(traits, setter) {
    const last = traits.dataflow(setter).inputs.length - 1;
    if (last < 0 || !isChanger(traits, setter)) return undefined;
    const size = traits.size(traits.typeOf(setter));
    // What is set for one key seldom bears on anything else, as a setting of the whole object may.
    const isNamed = last > 0 && traits.does(setter, 'overwrites', 'updates');
    const hint = isNamed ? `the name of ${setter.name} says that it sets a value` : undefined;
    return {
      statement: `${setter.name} leaves no trace of an earlier call that differs only in its last argument`,
      support: unless(tried(hint), caveat([setter], 'grows', 'keepsOld', 'eachCall') ?? evictionIn(traits, setter)),
      derive(test) {
        need(onSubjectAlone(test, test.anchor));
        const [own, other] = [test.inputs(test.anchor), test.input(lastCall(test, setter), last)];
        need(JSON.stringify(own[last]?.arg) !== JSON.stringify(other.arg));
        compareRuns(test, {
          isNear: true,
          expected: succeeding(test),
          actual(run) {
            run.replayAll(test.before);
            const subject = run.arg(test.subject);
            const before = size && test.result(test.call(size, subject));
            test.assumeSuccess(test.call(setter, subject, own.with(last, other)));
            // The first call may have pushed something else out, which the second does not bring back.
            if (size && before) test.assume(binary(test.result(test.call(size, subject)), '==', before));
            if (!test.isContrast) test.assumeSuccess(run.replay(test.anchor));
          },
        });
      },
    };
  },
};
