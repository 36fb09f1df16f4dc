import { saying } from '../../contracts/docs/phrases.js';
import * as names from '../../contracts/names.js';
import { builtin, not } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { number, withArg } from '../../program/sequence.js';
import { equalityOf, isEqual, isReadBack } from '../equality.js';
import { need } from '../probe.js';
import { implied, type Relation, unless } from '../relation.js';
import type { Survey } from '../survey.js';

/** Any figure but 0 and 1 counts. */
const TOLERANCE =
  /\b(toleran\w*|epsilon|approx\w*|within|close|near\w*|precision|round\w*|fuzzy|differs? by|less than|apart|decimal|digits|[2-9])\b|\d\d|\d[.e]-?\d/i;

/** The type of object that a function makes of one real number. */
function wrappedBy(survey: Survey, maker: Callable): string | undefined {
  const { subject, inputs, outputs } = survey.ports(maker);
  const isWrapper = names.creates(maker.name) && subject < 0 && inputs.length === 1;
  return isWrapper && inputs[0]?.type.kind === 'float' ? outputs[0]?.object : undefined;
}

/**
 * A fraction does not equal its half, however small. Geometry often allows a fixed distance without saying so, so this
 * is asked only of data: a type that is printed to be read back, where the two print differently.
 */
export const equalityDiscerns: Relation = {
  name: 'equality-discerns',
  suggest: (survey) =>
    survey.calls.flatMap((maker) => {
      const type = wrappedBy(survey, maker);
      const equality = equalityOf(survey, type);
      const printer =
        equality &&
        survey
          .observerCalls(type)
          .find((observerCall) => survey.ports(observerCall).inputs.length === 0 && isReadBack(survey, observerCall));
      return equality && printer ? [[maker, equality, printer]] : [];
    }),
  instantiate(survey, [maker, equality, printer]) {
    const type = maker && wrappedBy(survey, maker);
    if (!maker || !equality || !printer || equality !== equalityOf(survey, type) || survey.typeOf(printer) !== type)
      return undefined;
    return {
      statement: `${equality.name} tells apart what ${maker.name} makes of a number and of its half`,
      support: unless(implied(maker, equality), saying([equality], TOLERANCE, 'mention')),
      derive(probe) {
        const { anchor } = probe;
        const { arg, port } = need(probe.inputs(anchor)[0]);
        const value = need(probe.spec.valueOf(arg));
        // Large numbers may wrap around, as angles do.
        need(value !== 0 && Math.abs(value) <= 1);
        probe.keep(anchor);
        const half = probe.again(withArg(anchor, port.position, number(value / 2)));
        const [a, b] = [need(probe.outputs(anchor)[0]), need(probe.outputs(half)[0])];
        const [first, second] = [probe.call(printer, a.arg), probe.call(printer, b.arg)];
        probe.assume(...[anchor, half, first, second].map((step) => probe.succeeded(step)));
        const printed = [first, second].map((step) => need(probe.outputs(step)[0]).value);
        probe.check('unequal', not(isEqual(probe, equality, a.arg, b.arg)), not(builtin('same_text', ...printed)));
      },
    };
  },
};
