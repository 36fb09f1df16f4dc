import type { Key } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { isChanger, shareAnEffect, visibleChangers } from '../effects.js';
import { caveat, type Relation, tried, unless } from '../relation.js';
import { need } from '../relation-test.js';
import { MOST_CALLS, extentOf, variantsOf, spanOf, keysOf, compareWith, SAME_WORK } from '../extents.js';

/** One call for an amount or a range does what another function does when it is called for each unit. */
export const oneByOne: Relation = {
  name: 'one-by-one',
  isFitted: true,
  paired: {
    hasContrast: true,
    candidates: (traits, effects) =>
      visibleChangers(traits, effects).flatMap((whole) =>
        effects.calls
          .filter((single) => isChanger(traits, single) && shareAnEffect(effects, whole, single))
          .flatMap((single) => variantsOf(traits, [whole, single])),
      ),
  },
  instantiateVariant(traits, variant, whole, single) {
    const extent = extentOf(traits, whole, variant);
    if (!extent || extent.form === 'bytes') return undefined;
    const dropped = extent.at + Number(extent.form !== 'amount');
    const [given, { inputs }] = [traits.dataflow(whole).inputs.toSpliced(dropped, 1), traits.dataflow(single)];
    if (given.length !== inputs.length || !given.every((slot, index) => areAlike(slot, inputs[index])))
      return undefined;
    return {
      statement: `${whole.name} does what ${single.name} does when it is called for each unit in turn`,
      support: unless(tried(SAME_WORK), caveat([whole, single], 'coarse', 'overwriting', 'eachCall')),
      derive(test) {
        const [start, count] = spanOf(test, extent);
        need(count >= 2 && count <= MOST_CALLS);
        const rest: Key[] = test.inputs(test.anchor).toSpliced(dropped, 1);
        const calls = Array.from({ length: count }, (_, unit) =>
          extent.form === 'amount' ? rest : rest.toSpliced(extent.at, 1, ...keysOf(start + unit)),
        );
        compareWith(test, single, calls);
      },
    };
  },
};
