import { EQUIVALENCE, saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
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
    const isWhole =
      support.basis === 'stated' &&
      support.quotes.some(({ text }) =>
        /\b(equal|identical|same (?!\w+s\b)|same \w+ in the same|exactly|lossless|inverse)/i.test(text),
      );
    const isContent = (observerCall: Callable): boolean =>
      observerCall === encoder ||
      observerCall === traits.size(plain.object) ||
      observerCall.operation.kind === 'read' ||
      isFinder(traits, observerCall);
    // An equality that overlooks some differences decides which of them matter, and other observers would not know.
    const overlooks = equality && (equality.params.length > 2 || saying([equality], EQUIVALENCE));
    const observerCalls = traits
      .observerCalls(plain.object)
      .filter((observerCall) =>
        overlooks
          ? observerCall === encoder
          : (isWhole || isContent(observerCall)) &&
            (observerCall === encoder || ![encoder, decoder].some((act) => traits.isExempt(observerCall, act))),
      );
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
