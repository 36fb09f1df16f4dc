import { EQUIVALENCE, saying } from '../../contracts/docs/phrases.js';
import { codecOf, encodeAndDecode, suggestCodecs, supportOf } from '../codec.js';
import { checkSame, checkSameLooks } from '../compare.js';
import { equalityOf, isEqual } from '../equality.js';
import { need } from '../probe.js';
import type { Relation } from '../relation.js';

export const roundTrip: Relation = {
  name: 'round-trip',
  suggest: suggestCodecs,
  instantiate(survey, members) {
    const codec = codecOf(survey, members);
    if (!codec) return undefined;
    const { encoder, decoder, plain, decoded } = codec;
    const equality = equalityOf(survey, plain.object);
    // An equality that overlooks some differences says which of them matter, and the looks would not know.
    const looks =
      equality && (saying([equality], EQUIVALENCE) || equality.params.length > 2) ? [] : survey.looks(plain.object);
    return {
      statement: `${decoder.name} gives back what ${encoder.name} was given`,
      support: supportOf(survey, codec),
      derive(probe) {
        const { plain: original, step } = encodeAndDecode(probe, codec);
        const result = need(probe.outputs(step).find(({ port }) => port.position === decoded.position));
        probe.assume(probe.succeeded(step));
        if (plain.kind !== 'object') return checkSame(probe, 'value', result, original);
        if (equality)
          probe.check(
            equality.name,
            isEqual(probe, equality, result.arg, original.arg),
            isEqual(probe, equality, original.arg, original.arg),
          );
        checkSameLooks(probe, result.arg, original.arg, looks, true);
      },
    };
  },
};
