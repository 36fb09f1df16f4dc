import { not } from '../../program/expression.js';
import { binaries, binaryOf, classOfBoth, isTrue, operands, othersOf } from '../operators.js';
import { comparison } from '../equality.js';
import { law, type Relation } from '../relation.js';

/** `<` is irreflexive, asymmetric and transitive, and false between equals. That much holds of a partial order too. */
export const strictOrder: Relation = {
  name: 'strict-order',
  isUnmistakable: true,
  suggest: (survey) => binaries(survey, 'less').map((each) => [each]),
  instantiate(survey, [less]) {
    const type = less && classOfBoth(less);
    if (type === undefined || less?.operation.result.kind !== 'int') return undefined;
    const equals = binaryOf(survey, 'equals', type);
    return {
      statement: `${less.name} is a strict ordering`,
      support: law(less),
      derive(probe) {
        const [a, b] = operands(comparison(probe, [0, 1]));
        const isLess = isTrue(probe, less, a, b);
        probe.check('irreflexivity', not(isTrue(probe, less, a, a)));
        probe.check('asymmetry', not(isTrue(probe, less, b, a)), isLess);
        if (equals) probe.check('equals', not(isTrue(probe, equals, a, b)), isLess);
        for (const c of othersOf(probe, type, a, b)) {
          const onward = isTrue(probe, less, b, c);
          probe.check('transitivity', isTrue(probe, less, a, c), isLess, onward);
        }
      },
    };
  },
};
