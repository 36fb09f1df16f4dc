import { areApart, binaries, checkBecomes, classOfBoth, operands, withTwins } from '../operators.js';
import { need } from '../probe.js';
import { law, type Relation } from '../relation.js';

/** After a swap, each object is what the other was. */
export const swapExchanges: Relation = {
  name: 'swap-exchanges',
  isUnmistakable: true,
  suggest: (survey) => binaries(survey, 'swap').map((each) => [each]),
  instantiate(_, [swap]) {
    const type = swap && classOfBoth(swap);
    if (!swap || type === undefined) return undefined;
    return {
      statement: `after ${swap.name}, each object is what the other was`,
      support: law(swap),
      derive(probe) {
        const [a, b] = operands(probe.anchor);
        need(areApart(probe, a, b));
        const twins = withTwins(probe);
        checkBecomes(probe, twins, type, [
          [a, b],
          [b, a],
        ]);
      },
    };
  },
};
