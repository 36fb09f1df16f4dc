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
  suggest: (survey) =>
    Object.entries(BASES).flatMap(([name, base]) =>
      binaries(survey, name).flatMap((each) => {
        const other = binaryOf(survey, base, classOfBoth(each));
        return other ? [[each, other]] : [];
      }),
    ),
  instantiate(_, [derived, base]) {
    const name = ownName(derived?.name ?? '');
    if (
      !base ||
      derived?.operation.result.kind !== 'int' ||
      BASES[name] !== ownName(base.name) ||
      classOfBoth(derived) === undefined
    )
      return undefined;
    return {
      statement: `${derived.name} agrees with ${base.name}`,
      support: law(derived, base),
      derive(probe) {
        const [a, b] = operands(comparison(probe, [0, 1]));
        const answer = isTrue(probe, derived, a, b);
        const [forward, backward] = [isTrue(probe, base, a, b), isTrue(probe, base, b, a)];
        if (name === 'differs' || name === 'greater')
          return probe.check(name, binary(answer, '==', name === 'differs' ? not(forward) : backward));
        // Under a partial order, neither may be less, and yet `<=` be false.
        const [along, against] = name === 'atMost' ? [forward, backward] : [backward, forward];
        probe.check(name, answer, along);
        probe.check(name, not(answer), against);
      },
    };
  },
};
