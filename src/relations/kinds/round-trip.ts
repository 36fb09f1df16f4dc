import { EQUIVALENCE, saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { codecOf, encodeAndDecode, suggestCodecs, supportOf } from '../codec.js';
import { checkSame, checkSameObserverCalls } from '../compare.js';
import { equalityOf, isEqual, isEqualToItself } from '../equality.js';
import { isFinder } from '../keyed.js';
import { need } from '../probe.js';
import type { Relation } from '../relation.js';

export const roundTrip: Relation = {
  name: 'round-trip',
  isNamedPlainly: true,
  suggest: suggestCodecs,
  instantiate(survey, members) {
    const codec = codecOf(survey, members);
    if (!codec) return undefined;
    const { encoder, decoder, plain, decoded } = codec;
    const equality = equalityOf(survey, plain.object);
    const support = supportOf(survey, codec);
    // A format need not carry all that an object holds. Unless the docs say so, only its contents count.
    const isWhole =
      support.basis === 'stated' &&
      support.quotes.some(({ text }) =>
        /\b(equal|identical|same (?!\w+s\b)|same \w+ in the same|exactly|lossless|inverse)/i.test(text),
      );
    const isContent = (observerCall: Callable): boolean =>
      observerCall === encoder ||
      observerCall === survey.size(plain.object) ||
      observerCall.operation.kind === 'read' ||
      isFinder(survey, observerCall);
    // An equality that overlooks some differences says which of them matter, and the looks would not know.
    const overlooks = equality && (equality.params.length > 2 || saying([equality], EQUIVALENCE));
    const observerCalls = survey
      .observerCalls(plain.object)
      .filter((observerCall) =>
        overlooks
          ? observerCall === encoder
          : (isWhole || isContent(observerCall)) &&
            (observerCall === encoder || ![encoder, decoder].some((act) => survey.isExempt(observerCall, act))),
      );
    return {
      statement: `${decoder.name} gives back what ${encoder.name} was given`,
      support,
      derive(probe) {
        const { plain: original, step } = encodeAndDecode(probe, codec);
        const target = step.args[decoded.position];
        const result = probe.outputs(step).find(({ port }) => port.position === decoded.position) ?? {
          ...original,
          arg: need(target),
        };
        probe.assume(probe.succeeded(step));
        if (plain.kind !== 'object') return checkSame(probe, 'value', result, original);
        if (equality)
          probe.check(
            equality.name,
            isEqual(probe, equality, result.arg, original.arg),
            isEqualToItself(probe, equality, original.arg),
          );
        checkSameObserverCalls(probe, result.arg, original.arg, observerCalls, true);
      },
    };
  },
};
