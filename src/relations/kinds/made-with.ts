import * as names from '../../contracts/names.js';
import type { Callable } from '../../program/api-spec.js';
import { named, namedOnly } from '../../program/lexicon.js';
import { words } from '../../program/words.js';
import { storageOf } from '../caveats.js';
import { areAlike } from '../dataflow.js';
import { ifSuccessKnown, implied, type Relation } from '../relation.js';
import { checkStored } from '../stored.js';
import type { ApiTraits } from '../traits.js';

const madeType = (traits: ApiTraits, maker: Callable): string | undefined =>
  traits.typeOf(maker) === undefined
    ? traits.dataflow(maker).outputs.find(({ kind }) => kind === 'object')?.object
    : undefined;

/** Which of the maker's inputs the getter is named after. */
function inputFor(traits: ApiTraits, maker: Callable, getter: Callable): number {
  const { inputs, outputs } = traits.dataflow(getter);
  const noun = traits.nouns(getter, 'gets');
  const isPlain = inputs.length === 0 && outputs.length === 1 && !namedOnly('size', noun);
  return isPlain
    ? traits
        .dataflow(maker)
        .inputs.findIndex((slot) => areAlike(slot, outputs[0]) && words(slot.name).join('_') === noun)
    : -1;
}

/** A getter gives what the constructor was given under the same name. */
export const madeWith: Relation = {
  name: 'made-with',
  isNamedPlainly: true,
  suggest: (traits) =>
    traits.calls
      .filter(({ name }) => names.creates(name) && !named('loads', name))
      .flatMap((maker) =>
        traits
          .observerCalls(madeType(traits, maker))
          .filter((getter) => getter.operation.kind === 'call' && inputFor(traits, maker, getter) >= 0)
          .map((getter) => [maker, getter]),
      ),
  instantiate(traits, maker, getter) {
    const input = madeType(traits, maker) === traits.typeOf(getter) ? inputFor(traits, maker, getter) : -1;
    if (input < 0) return undefined;
    const storage = storageOf(traits, maker, getter, ifSuccessKnown(implied(maker, getter), maker));
    return {
      statement: `${getter.name} gives what ${maker.name} was given`,
      support: storage.support,
      derive(test) {
        test.keep(...test.before, test.anchor);
        const made = test.madeObject(test.anchor);
        test.assume(test.succeeded(test.anchor), test.isValid(made.slot.object, made.value));
        checkStored(test, storage, test.call(getter, made.arg), [[test.input(test.anchor, input), 0]]);
      },
    };
  },
};
