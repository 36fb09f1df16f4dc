import type { Key } from '../compare.js';
import { evictionIn, visibleChangers } from '../effects.js';
import { caveat, type Relation, tried, unless } from '../relation.js';
import { extentOf, variantsOf, partsOfWork, compareWith, SAME_WORK } from '../extents.js';

/** One call for an amount, a range or some bytes does what two calls do that share them out. */
export const inParts: Relation = {
  name: 'in-parts',
  isFitted: true,
  paired: {
    hasContrast: true,
    candidates: (traits, effects) => visibleChangers(traits, effects).flatMap((each) => variantsOf(traits, [each])),
  },
  instantiateVariant(traits, variant, whole) {
    const extent = extentOf(traits, whole, variant);
    if (!extent) return undefined;
    const names = traits.dataflow(whole).inputs.map(({ name }) => name);
    const what = names.slice(extent.at, extent.at + (extent.form === 'amount' ? 1 : 2)).join(' and ');
    return {
      statement: `one ${whole.name} does what two do that share out its ${what}`,
      support: unless(
        tried(SAME_WORK),
        caveat([whole], 'coarse', 'overwriting', 'eachCall') ??
          (names.length > 1 || traits.does(whole, 'takesItems') ? evictionIn(traits, whole) : undefined),
      ),
      derive(test) {
        const inputs: Key[] = test.inputs(test.anchor);
        const calls = partsOfWork(test, extent).map((part) => inputs.toSpliced(extent.at, part.length, ...part));
        compareWith(test, whole, calls);
      },
    };
  },
};
