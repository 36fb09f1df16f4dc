import { named } from '../../program/lexicon.js';
import { storageOf } from '../caveats.js';
import { areAlike } from '../dataflow.js';
import { findersFor, isFound, sharesKey } from '../keyed.js';
import { caveat, ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { need } from '../relation-test.js';
import { checkStored } from '../stored.js';

/** Replacing what is stored under a key or at a position leaves the new value there. */
export const replaceKeeps: Relation = {
  name: 'replace-keeps',
  suggest: (traits) =>
    traits.calls
      .filter((replacer) => traits.does(replacer, 'replaces') && !traits.isQuery(replacer))
      .flatMap((replacer) => findersFor(traits, replacer).map((finder) => [replacer, finder])),
  instantiate(traits, replacer, finder) {
    if (!sharesKey(traits, replacer, finder)) return undefined;
    const [{ inputs }, wanted] = [traits.dataflow(replacer), traits.dataflow(finder)];
    const keys = wanted.inputs.length;
    const [key, value] = [inputs[keys - 1], inputs[keys]];
    const output = wanted.outputs.findIndex((slot) => areAlike(slot, value));
    const [isUnlike, isNamed] = [key?.kind !== value?.kind, named('keyOrPlace', key?.name ?? '')];
    // Text that is searched and replaced, or a member that is swapped for another, is meant to go.
    const givesValue = output >= 0 && !traits.does(finder, 'predicate', 'searches', 'size');
    const isByKey = givesValue ? isUnlike || isNamed : isUnlike && (isNamed || value?.kind === 'object');
    if (inputs.length !== keys + 1 || !isByKey || named('key', value?.name ?? '')) return undefined;
    const support = unless({ ...implied(replacer, finder), basis: 'law' }, caveat([replacer], 'removal'));
    const storage = storageOf(traits, replacer, finder, ifSuccessKnown(support, replacer));
    const isExact = givesValue && value?.kind !== 'object' && !storage.support.doubt;
    return {
      statement: `${finder.name} ${isExact ? 'gives what' : 'still finds what'} ${replacer.name} has ${isExact ? 'stored' : 'replaced'}`,
      support,
      derive(test) {
        const given = test.inputs(test.anchor);
        need(given.every(({ arg }) => arg.kind !== 'null'));
        test.keep(...test.before);
        const wasThere = need(isFound(test, test.call(finder, test.subject, given)));
        test.keep(test.anchor);
        const found = test.call(finder, test.subject, given);
        test.check('found', need(isFound(test, found)), wasThere);
        if (!isExact) return;
        test.assume(wasThere, test.succeeded(test.anchor));
        checkStored(test, storage, found, [[need(given[keys]), output]]);
      },
    };
  },
};
