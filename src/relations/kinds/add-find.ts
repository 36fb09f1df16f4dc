import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { binary, literal, not } from '../../program/expression.js';
import { mentions } from '../../program/lexicon.js';
import { storageOf } from '../caveats.js';
import { areAlike } from '../dataflow.js';
import { findersFor, isFound, isPosition, isProperRange, keyOfStep, sharesKey } from '../keyed.js';
import { caveat, ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { need } from '../relation-test.js';
import { checkStored, gettersOf } from '../stored.js';
import type { ApiTraits } from '../traits.js';

const replaces = (traits: ApiTraits, adder: Callable): boolean =>
  caveat([adder], 'overwriting') !== undefined || (traits.does(adder, 'sets') && !saying([adder], 'keepsOld'));

/** What was just added under a key is found under it. */
export const addFind: Relation = {
  name: 'add-find',
  isNamedPlainly: true,
  suggest: (traits) =>
    traits.calls
      .filter((adder) => traits.does(adder, 'stores') && !traits.isQuery(adder))
      .flatMap((adder) =>
        findersFor(traits, adder)
          .filter((finder) => !gettersOf(traits, adder).includes(finder))
          .map((finder) => [adder, finder]),
      ),
  instantiate(traits, adder, finder) {
    if (!sharesKey(traits, adder, finder)) return undefined;
    const [{ inputs }, wanted] = [traits.dataflow(adder), traits.dataflow(finder)];
    const keys = wanted.inputs.length;
    const size =
      isPosition(adder, inputs[0]) && traits.does(adder, 'inserts') ? traits.size(traits.typeOf(adder)) : undefined;
    const output = wanted.outputs.findIndex((slot) => areAlike(slot, inputs[keys]));
    const isFlag = inputs[keys]?.kind === 'number' && (output < 0 || traits.does(finder, 'predicate'));
    const support = ifSuccessKnown(implied(adder, finder), adder);
    const storage = storageOf(traits, adder, finder, support);
    // What the docs allow to happen to the value leaves the key to be found.
    const loose = storage.support.doubt?.quote;
    const isValueLoose =
      loose !== undefined &&
      (output >= 0 || adder.contract.failure !== undefined) &&
      loose.about !== inputs[0]?.name &&
      !mentions('key', loose.text);
    // A cache may refuse what can never fit, and a ring may hold only the end of what it was given.
    const isLong = inputs[0]?.length !== undefined || inputs.length > keys + 1;
    const refusal = caveat([adder], 'silentRefusal') ?? (isLong ? caveat([adder], 'eviction') : undefined);
    return {
      statement: `${finder.name} finds what ${adder.name} has just added`,
      support: unless(isValueLoose ? support : storage.support, adder.contract.failure ? undefined : refusal),
      derive(test) {
        const given = test.inputs(test.anchor);
        const key = given.slice(0, keys);
        need(given.every(({ arg }) => arg.kind !== 'null'));
        test.keep(...test.before);
        const wasThere =
          replaces(traits, adder) || size || output < 0
            ? undefined
            : need(isFound(test, test.observe(finder, test.subject, key)));
        const place = need(key[0]).value;
        if (size) test.assume(binary(place, '>=', literal(0)), binary(place, '<=', test.ask(size)));
        test.keep(test.anchor);
        const [extra, range] = [given[keys], isProperRange(given)];
        const isEmpty = key
          .filter(({ slot }) => slot.kind === 'bytes' && saying([finder], 'empty'))
          .map((each) => test.isFilled(each));
        test.assume(
          test.succeeded(test.anchor),
          ...isEmpty,
          // To insert no bytes at a position puts nothing there.
          ...(inputs[0]?.kind === 'number' && extra?.slot.kind === 'bytes' ? [test.isFilled(extra)] : []),
          ...(range ? [range] : isFlag && extra ? [binary(extra.value, '>', literal(0))] : []),
        );
        const found = test.call(finder, test.subject, keyOfStep(test, test.anchor, finder));
        const isThere = isFound(test, found);
        if (isThere) test.check('found', isThere);
        if (extra && output >= 0 && !range && !isFlag && !isValueLoose) {
          if (wasThere) test.assume(not(wasThere));
          checkStored(test, storage, found, [[extra, output]]);
        }
      },
    };
  },
};
