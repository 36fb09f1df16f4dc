import {
  areApart,
  binaries,
  checkBecomes,
  checkGoesOnAsSource,
  classOfBoth,
  operands,
  withReplica,
} from '../operators.js';
import { law, type Relation } from '../relation.js';
import { need } from '../relation-test.js';

/** After an assignment, by copy or by move, the target is what the source was. */
export const assignEqual: Relation = {
  name: 'assign-equal',
  weight: 3,
  isUnmistakable: true,
  paired: { isExact: true },
  suggest: (traits) => binaries(traits, 'assign'),
  instantiate(_, assignment) {
    const type = classOfBoth(assignment);
    if (type === undefined) return undefined;
    return {
      statement: `after ${assignment.name}, the target is what the source was`,
      support: law(assignment),
      derive(test) {
        const [target, source] = operands(test.anchor);
        need(areApart(test, target, source));
        if (test.after.length > 0 && !test.isBrief && test.salt % 4 > 0) return checkGoesOnAsSource(test);
        checkBecomes(test, withReplica(test), type, [[target, source]]);
      },
    };
  },
};
