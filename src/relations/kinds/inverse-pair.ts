import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { binary, literal } from '../../program/expression.js';
import { storageOf } from '../caveats.js';
import { checkSame, lengthOfValue } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { areRelated, endOf, evictionOf } from '../keyed.js';
import { ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { need } from '../relation-test.js';
import { ADD, type ApiTraits, TAKE } from '../traits.js';

function fit(traits: ApiTraits, adder: Callable, taker: Callable): boolean {
  const [{ inputs }, taken] = [traits.dataflow(adder), traits.dataflow(taker)];
  return (
    inputs.length === 1 &&
    taken.inputs.length === 0 &&
    taken.outputs.length === 1 &&
    areAlike(inputs[0], taken.outputs[0]) &&
    !traits.isQuery(taker)
  );
}

/** What is put in comes out: always from a stack, and from anything that was empty. */
export const inversePair: Relation = {
  name: 'inverse-pair',
  suggest: (traits) =>
    traits.pairs(
      (adder) => (traits.does(adder, ADD) || traits.does(adder, /^write$/)) && !traits.does(adder, /^set$/),
      (taker, adder) =>
        traits.does(taker, TAKE) &&
        fit(traits, adder, taker) &&
        (areRelated(traits, adder, taker) || traits.does(adder, /^write$/)),
    ),
  instantiate(traits, adder, taker) {
    if (!fit(traits, adder, taker)) return undefined;
    const size = traits.size(traits.typeOf(adder));
    const isStack =
      endOf(traits, taker) !== undefined &&
      endOf(traits, taker) === endOf(traits, adder) &&
      traits.dataflow(adder).inputs[0]?.length === undefined;
    if (!isStack && !size) return undefined;
    const support = ifSuccessKnown(implied(adder, taker), adder);
    const isBytes = traits.dataflow(adder).inputs[0]?.length !== undefined;
    const caveat = isBytes
      ? undefined
      : (storageOf(traits, adder, taker, support).support.doubt?.quote ??
        (adder.contract.failure ? undefined : saying([adder], /\bfull\b/)));
    return {
      statement: `${taker.name} gives back what ${adder.name} has just added${isStack ? '' : ' to an empty container'}`,
      support: unless(support, isStack || !evictionOf(adder) || size ? caveat : evictionOf(adder)),
      derive(test) {
        const given = test.input(test.anchor);
        need(given.arg.kind !== 'null' && (given.slot.kind !== 'bytes' || given.arg.kind !== 'ref'));
        test.keep(...test.before);
        const before = size && test.ask(size);
        test.keep(test.anchor);
        test.assume(test.succeeded(test.anchor), ...(before && !isStack ? [binary(before, '==', literal(0))] : []));
        if (size && before)
          test.assume(binary(test.ask(size), '>=', binary(before, '+', isBytes ? lengthOfValue(given) : literal(1))));
        if (isBytes) test.assume(test.isFilled(given));
        const taken = test.call(taker, test.subject, [], (test.spec.valueOf(given.lengthArg) ?? 1000) + 24);
        test.check('taken', test.succeeded(taken));
        checkSame(test, 'value', test.output(taken), given, test.succeeded(taken));
      },
    };
  },
};
