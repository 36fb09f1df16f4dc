import { quotesOf, saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { binary, builtin, type Expression, valueAt } from '../../program/expression.js';
import { refIn, type Step } from '../../program/sequence.js';
import { checkSameAnswers } from '../compare.js';
import {
  comparison,
  isComparer,
  isEqualToItself,
  isOrdering,
  isPrinter,
  isReadBack,
  meansEqual,
  operandsOf,
} from '../equality.js';
import { caveat, caveatAbout, implied, law, type Relation, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

/** Whether an observer must give the same for objects that compare equal. */
function followsFromEquality(traits: ApiTraits, comparer: Callable, observerCall: Callable): boolean {
  const type = traits.typeOf(observerCall);
  const isStrict = !isOrdering(traits, comparer) && comparer.params.length === 2;
  const isOnly = !traits.on(type).some((each) => each !== comparer && isComparer(traits, each));
  if (isComparer(traits, observerCall)) return isStrict;
  const isNamedInDocs = quotesOf(observerCall).some(({ text }) => text.includes(comparer.name));
  if (traits.does(observerCall, 'hash')) return isStrict || isOnly || isNamedInDocs;
  const prints = isPrinter(traits, observerCall);
  if (prints && isOnly && saying([comparer], 'bytewise')) return true;
  // Equal maps may print their keys in different orders.
  const isExcepted = (prints ? traits.observerCalls(type) : [observerCall]).some(
    (each) => traits.dataflow(each).inputs[0]?.kind === 'bytes' || traits.isExempt(each, comparer),
  );
  const isContent = prints || traits.does(observerCall, 'size');
  return isStrict && !isExcepted && saying([comparer], isContent ? 'sameContents' : 'everything') !== undefined;
}

/** Only a form that can be read back, and leaves nothing out, tells all objects apart. */
const tellsApart = (traits: ApiTraits, observerCall: Callable): boolean =>
  isReadBack(traits, observerCall) &&
  traits
    .observerCalls(traits.typeOf(observerCall))
    .every((each) => each === observerCall || !traits.isExempt(each, observerCall));

function printedAlike(test: RelationTest, first: Step, second: Step): Expression[] {
  const [x, y] = [test.output(first), test.output(second)];
  const lengths =
    x.length && y.length ? [binary(x.length, '==', y.length), binary(x.length, '==', builtin('strlen', x.value))] : [];
  return [
    test.succeeded(first),
    test.succeeded(second),
    test.isWhole(first, x),
    ...lengths,
    builtin('same_text', x.value, y.value),
    test.isFilled(x),
  ];
}

/** Equal objects hash, print and answer alike, and those that print alike are equal. */
export const equalityAgrees: Relation = {
  name: 'equality-agrees',
  suggest: (traits) =>
    traits.pairs(
      (comparer) => isComparer(traits, comparer),
      (observerCall) =>
        isComparer(traits, observerCall)
          ? isOrdering(traits, observerCall)
          : traits.observerCalls(traits.typeOf(observerCall)).includes(observerCall) &&
            traits.dataflow(observerCall).inputs.length === 0,
    ),
  instantiate(traits, comparer, observerCall) {
    const places = operandsOf(traits, comparer);
    if (!places || traits.typeOf(observerCall) !== traits.typeOf(comparer)) return undefined;
    const forwards = followsFromEquality(traits, comparer, observerCall);
    const backwards = tellsApart(traits, observerCall);
    if (!forwards && !backwards) return undefined;
    const isHash = traits.does(observerCall, 'hash');
    const isLaw = isHash && !isOrdering(traits, comparer);
    // A hash must overlook whatever its equality does.
    const overlooked = forwards && !isHash ? caveat([comparer], 'equivalence') : undefined;
    const loss = backwards ? caveatAbout(observerCall, [], 'loss') : undefined;
    return {
      statement: forwards
        ? `${observerCall.name} agrees with ${comparer.name}`
        : `objects that ${observerCall.name} shows alike are equal for ${comparer.name}`,
      support: isLaw ? law(comparer, observerCall) : unless(implied(comparer, observerCall), overlooked ?? loss),
      derive(test) {
        const compared = comparison(test, places);
        const [a, b] = [need(compared.args[places[0]]), need(compared.args[places[1]])];
        const areEqual = meansEqual(test, compared);
        test.assume(...[a, b].map((arg) => test.isValid(traits.typeOf(observerCall), valueAt(need(refIn(arg))))));
        if (isComparer(traits, observerCall))
          return test.check('ordering', meansEqual(test, test.call(observerCall, a, [{ arg: b }])), areEqual);
        const [first, second] = [test.call(observerCall, a), test.call(observerCall, b)];
        if (forwards) checkSameAnswers(test, first, second, { given: [areEqual] });
        if (backwards)
          test.check(
            'printed alike',
            areEqual,
            ...printedAlike(test, first, second),
            ...[a, b].map((arg) => isEqualToItself(test, comparer, arg)),
          );
      },
    };
  },
};
