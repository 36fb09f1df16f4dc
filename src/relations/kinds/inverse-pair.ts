import type { Callable } from '../../program/api-spec.js';
import { binary, literal } from '../../program/expression.js';
import { storageOf } from '../caveats.js';
import { checkSame, lengthOfValue } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { areRelated, endOf } from '../keyed.js';
import { caveat, ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { need } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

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
      (adder) => traits.does(adder, 'stores', 'write') && !traits.does(adder, 'sets'),
      (taker, adder) =>
        traits.does(taker, 'handsOver') && (areRelated(traits, adder, taker) || traits.does(adder, 'write')),
    ),
  instantiate(traits, adder, taker) {
    if (!fit(traits, adder, taker)) return undefined;
    const size = traits.size(traits.typeOf(adder));
    const isBytes = traits.dataflow(adder).inputs[0]?.length !== undefined;
    const isStack = endOf(traits, taker) !== undefined && endOf(traits, taker) === endOf(traits, adder) && !isBytes;
    if (!isStack && !size) return undefined;
    const support = ifSuccessKnown(implied(adder, taker), adder);
    const refusal = adder.contract.failure ? undefined : caveat([adder], 'silentRefusal');
    return {
      statement: `${taker.name} gives back what ${adder.name} has just added${isStack ? '' : ' to an empty container'}`,
      support: isBytes ? support : storageOf(traits, adder, taker, unless(support, refusal)).support,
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
