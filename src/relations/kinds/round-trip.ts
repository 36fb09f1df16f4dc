import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { mentions } from '../../program/lexicon.js';
import { codecOf, encodeAndDecode, suggestCodecs, supportOf } from '../codec.js';
import { checkSame, checkSameObserverCalls } from '../compare.js';
import { equalityOf, isEqual, isEqualToItself } from '../equality.js';
import { isFinder } from '../keyed.js';
import type { Relation } from '../relation.js';
import { need } from '../relation-test.js';

/** Decoding what was encoded gives back the original. */
export const roundTrip: Relation = {
  name: 'round-trip',
  isNamedPlainly: true,
  suggest: suggestCodecs,
  instantiate(traits, encoder, decoder) {
    const codec = codecOf(traits, encoder, decoder);
    if (!codec) return undefined;
    const { plain, decoded } = codec;
    const equality = equalityOf(traits, plain.object);
    const support = supportOf(traits, codec);
    // A format need not carry all that an object holds. Unless the docs say so, only its contents count.
    const isWhole = support.basis === 'stated' && support.quotes.some(({ text }) => mentions('lossless', text));
    const isContent = (each: Callable): boolean =>
      each === traits.size(plain.object) || each.operation.kind === 'read' || isFinder(traits, each);
    // An equality that overlooks some differences decides which of them matter, and other observers would not know.
    const overlooks = equality && (equality.params.length > 2 || saying([equality], 'equivalence'));
    const isKept = (each: Callable): boolean =>
      !overlooks && (isWhole || isContent(each)) && ![encoder, decoder].some((act) => traits.isExempt(each, act));
    const observerCalls = traits.observerCalls(plain.object).filter((each) => each === encoder || isKept(each));
    return {
      statement: `${decoder.name} gives back what ${encoder.name} was given`,
      support,
      derive(test) {
        const { plain: original, step } = encodeAndDecode(test, codec);
        const target = step.args[decoded.position];
        const result = test.outputs(step).find(({ slot }) => slot.position === decoded.position) ?? {
          ...original,
          arg: need(target),
        };
        test.assumeSuccess(step);
        if (plain.kind !== 'object') return checkSame(test, 'value', result, original);
        if (equality)
          test.check(
            equality.name,
            isEqual(test, equality, result.arg, original.arg),
            isEqualToItself(test, equality, original.arg),
          );
        checkSameObserverCalls(test, result.arg, original.arg, observerCalls, true);
      },
    };
  },
};
