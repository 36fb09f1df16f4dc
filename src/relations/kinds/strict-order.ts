import { not } from '../../program/expression.js';
import { comparison } from '../equality.js';
import { binaries, binaryOf, classOfBoth, isTrue, operands, othersOf } from '../operators.js';
import { law, type Relation } from '../relation.js';

/** `<` is irreflexive, asymmetric and transitive, and false between equals. That much holds of a partial order too. */
export const strictOrder: Relation = {
  name: 'strict-order',
  isUnmistakable: true,
  suggest: (traits) => binaries(traits, 'less'),
  instantiate(traits, less) {
    const type = classOfBoth(less);
    if (type === undefined || less.operation.result.kind !== 'int') return undefined;
    const equals = binaryOf(traits, 'equals', type);
    return {
      statement: `${less.name} is a strict ordering`,
      support: law(less),
      derive(test) {
        const [a, b] = operands(comparison(test, [0, 1]));
        const isLess = isTrue(test, less, a, b);
        test.check('irreflexivity', not(isTrue(test, less, a, a)));
        test.check('asymmetry', not(isTrue(test, less, b, a)), isLess);
        if (equals) test.check('equals', not(isTrue(test, equals, a, b)), isLess);
        for (const c of othersOf(test, type, [a, b])) {
          const onward = isTrue(test, less, b, c);
          test.check('transitivity', isTrue(test, less, a, c), isLess, onward);
        }
      },
    };
  },
};
