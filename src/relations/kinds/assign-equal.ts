import { areApart, binaries, checkBecomes, classOfBoth, operands, withReplica } from '../operators.js';
import { need } from '../relation-test.js';
import { law, type Relation } from '../relation.js';

/** After an assignment, by copy or by move, the target is what the source was. */
export const assignEqual: Relation = {
  name: 'assign-equal',
  isUnmistakable: true,
  suggest: (traits) => binaries(traits, 'assign').map((each) => [each]),
  instantiate(_, [assignment]) {
    const type = assignment && classOfBoth(assignment);
    if (!assignment || type === undefined) return undefined;
    return {
      statement: `after ${assignment.name}, the target is what the source was`,
      support: law(assignment),
      derive(test) {
        const [target, source] = operands(test.anchor);
        need(areApart(test, target, source));
        const replica = withReplica(test);
        checkBecomes(test, replica, type, [[target, source]]);
      },
    };
  },
};
