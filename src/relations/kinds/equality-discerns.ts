import { saying } from '../../contracts/docs/phrases.js';
import * as names from '../../contracts/names.js';
import type { Callable } from '../../program/api-spec.js';
import { builtin, not } from '../../program/expression.js';
import { number, withArg } from '../../program/sequence.js';
import { equalityOf, isEqual, isReadBack } from '../equality.js';
import { caveat, implied, type Relation, unless } from '../relation.js';
import { need } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

/** The type of object that a function makes of one real number. */
function wrappedBy(traits: ApiTraits, maker: Callable): string | undefined {
  const { subject, inputs, outputs } = traits.dataflow(maker);
  const isWrapper = names.creates(maker.name) && subject < 0 && inputs.length === 1;
  return isWrapper && inputs[0]?.type.kind === 'float' ? outputs[0]?.object : undefined;
}

/**
 * A fraction does not equal its half, however small. Geometry often allows a fixed distance without saying so, so this
 * is asked only of data: a type that is printed to be read back, where the two print differently.
 */
export const equalityDiscerns: Relation = {
  name: 'equality-discerns',
  suggest: (traits) =>
    traits.calls.flatMap((maker) => {
      const type = wrappedBy(traits, maker);
      const equality = equalityOf(traits, type);
      const printer = traits
        .observerCalls(type)
        .find((each) => traits.dataflow(each).inputs.length === 0 && isReadBack(traits, each));
      return equality && printer ? [[maker, equality, printer]] : [];
    }),
  instantiate(traits, maker, equality, printer) {
    const type = wrappedBy(traits, maker);
    if (equality !== equalityOf(traits, type) || traits.typeOf(printer) !== type) return undefined;
    return {
      statement: `${equality.name} tells apart what ${maker.name} makes of a number and of its half`,
      support: unless(implied(maker, equality), caveat([equality], 'tolerance') ?? saying([equality], /\d[.e]-?\d/)),
      derive(test) {
        const { anchor } = test;
        const { arg, slot } = test.input(anchor);
        const value = need(test.spec.valueOf(arg));
        // Large numbers may wrap around, as angles do.
        need(value !== 0 && Math.abs(value) <= 1);
        test.keep(anchor);
        const half = test.again(withArg(anchor, slot.position, number(value / 2)));
        const [a, b] = [test.output(anchor), test.output(half)];
        const [first, second] = [test.call(printer, a.arg), test.call(printer, b.arg)];
        test.assumeSuccess(anchor, half, first, second);
        const printed = [first, second].map((step) => test.output(step).value);
        test.check('unequal', not(isEqual(test, equality, a.arg, b.arg)), not(builtin('same_text', ...printed)));
      },
    };
  },
};
