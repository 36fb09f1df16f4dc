import { codecOf, encodeAndDecode, suggestCodecs, supportOf } from '../codec.js';
import { caveat, type Relation, unless } from '../relation.js';

/** A decoder accepts whatever its encoder writes. */
export const ownOutput: Relation = {
  name: 'own-output',
  weight: 0.5,
  suggest: suggestCodecs,
  instantiate(traits, encoder, decoder) {
    const codec = codecOf(traits, encoder, decoder);
    if (!codec || !decoder.contract.success || codec.code.kind !== 'bytes') return undefined;

    const { doubt, ...support } = supportOf(traits, codec);
    // A lossy encoder must still write a readable code. Only one that passes its input through unchecked need not.
    const verbatim = caveat([encoder, ...traits.on(codec.plain.object)], 'verbatim');
    const emptiness =
      decoder.operation.result.kind === 'int' &&
      !decoder.operation.result.signed &&
      !decoder.contract.resultNames.length;
    return {
      statement: `${decoder.name} accepts what ${encoder.name} writes`,
      support: unless(
        doubt && !doubt.quote ? { ...support, doubt } : support,
        codec.plain.kind === 'object' ? verbatim : undefined,
      ),
      derive(test) {
        const { plain, step } = encodeAndDecode(test, codec);
        // A decoder that returns 0 for failure returns the same for empty input.
        if (emptiness && plain.slot.kind === 'bytes') test.assume(test.isFilled(plain));
        test.check('accepted', test.succeeded(step));
      },
    };
  },
};
