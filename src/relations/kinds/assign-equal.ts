import { areApart, binaries, checkBecomes, classOfBoth, operands, withTwins } from '../operators.js';
import { need } from '../probe.js';
import { law, type Relation } from '../relation.js';

/** After an assignment, by copy or by move, the target is what the source was. */
export const assignEqual: Relation = {
  name: 'assign-equal',
  isUnmistakable: true,
  suggest: (survey) => binaries(survey, 'assign').map((each) => [each]),
  instantiate(_, [assignment]) {
    const type = assignment && classOfBoth(assignment);
    if (!assignment || type === undefined) return undefined;
    return {
      statement: `after ${assignment.name}, the target is what the source was`,
      support: law(assignment),
      derive(probe) {
        const [target, source] = operands(probe.anchor);
        need(areApart(probe, target, source));
        const twins = withTwins(probe);
        checkBecomes(probe, twins, type, [[target, source]]);
      },
    };
  },
};
