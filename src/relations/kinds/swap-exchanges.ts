import { areApart, binaries, checkBecomes, classOfBoth, operands, withReplica } from '../operators.js';
import { need } from '../relation-test.js';
import { law, type Relation } from '../relation.js';

/** After a swap, each object is what the other was. */
export const swapExchanges: Relation = {
  name: 'swap-exchanges',
  isUnmistakable: true,
  suggest: (traits) => binaries(traits, 'swap').map((each) => [each]),
  instantiate(_, [swap]) {
    const type = swap && classOfBoth(swap);
    if (!swap || type === undefined) return undefined;
    return {
      statement: `after ${swap.name}, each object is what the other was`,
      support: law(swap),
      derive(test) {
        const [a, b] = operands(test.anchor);
        need(areApart(test, a, b));
        const replica = withReplica(test);
        checkBecomes(test, replica, type, [
          [a, b],
          [b, a],
        ]);
      },
    };
  },
};
