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

/** After a swap, each object is what the other was. */
export const swapExchanges: Relation = {
  name: 'swap-exchanges',
  isUnmistakable: true,
  paired: { isExact: true },
  suggest: (traits) => binaries(traits, 'swap'),
  instantiate(_, swap) {
    const type = classOfBoth(swap);
    if (type === undefined) return undefined;
    return {
      statement: `after ${swap.name}, each object is what the other was`,
      support: law(swap),
      derive(test) {
        const [a, b] = operands(test.anchor);
        need(areApart(test, a, b));
        if (test.after.length > 0 && !test.isBrief && test.salt % 4 > 0) return checkGoesOnAsSource(test);
        checkBecomes(test, withReplica(test), type, [
          [a, b],
          [b, a],
        ]);
      },
    };
  },
};
