import { ownName } from '../../program/cpp-name.js';
import { binary, not } from '../../program/expression.js';
import { comparison } from '../equality.js';
import { binaries, binaryOf, classOfBoth, isTrue, operands } from '../operators.js';
import { law, type Relation } from '../relation.js';

/** Each operator, and the one that it is defined by. */
const BASES: Readonly<Record<string, string>> = { differs: 'equals', greater: 'less', atMost: 'less', atLeast: 'less' };

/** `!=` negates `==`, and `>`, `<=` and `>=` agree with `<`. */
export const operatorsAgree: Relation = {
  name: 'operators-agree',
  isUnmistakable: true,
  suggest: (traits) =>
    Object.entries(BASES).flatMap(([name, base]) =>
      binaries(traits, name).flatMap((each) => {
        const other = binaryOf(traits, base, classOfBoth(each));
        return other ? [[each, other]] : [];
      }),
    ),
  instantiate(_, derived, base) {
    const name = ownName(derived.name);
    if (
      derived.operation.result.kind !== 'int' ||
      BASES[name] !== ownName(base.name) ||
      classOfBoth(derived) === undefined
    )
      return undefined;
    return {
      statement: `${derived.name} agrees with ${base.name}`,
      support: law(derived, base),
      derive(test) {
        const [a, b] = operands(comparison(test, [0, 1]));
        const answer = isTrue(test, derived, a, b);
        const [forward, backward] = [isTrue(test, base, a, b), isTrue(test, base, b, a)];
        if (name === 'differs' || name === 'greater')
          return test.check(name, binary(answer, '==', name === 'differs' ? not(forward) : backward));
        // Under a partial order, neither may be less, and yet `<=` be false.
        const [along, against] = name === 'atMost' ? [forward, backward] : [backward, forward];
        test.check(name, answer, along);
        test.check(name, not(answer), against);
      },
    };
  },
};
