import { EQUIVALENCE, LOSS, saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { ownName } from '../../program/cpp-name.js';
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
import { implied, law, type Relation, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

const LOSS_OF_CONTENT = new RegExp(`(?!.*(snprintf|buffer|cut short))${LOSS.source}`, 'i');

const isHash = (traits: ApiTraits, observerCall: Callable): boolean => traits.does(observerCall, /^hash$/);

/** Whether an observer must give the same for objects that compare equal. */
function followsFromEquality(traits: ApiTraits, comparer: Callable, observerCall: Callable): boolean {
  const type = traits.typeOf(observerCall);
  const overlooks = saying([comparer], EQUIVALENCE);
  const isStrict =
    !isOrdering(traits, comparer) && comparer.params.length === 2 && (!overlooks || /stricter/.test(overlooks.text));
  const hasCompetitor = traits.on(type).some((each) => each !== comparer && isComparer(traits, each));
  if (isComparer(traits, observerCall)) return isStrict;
  if (isHash(traits, observerCall))
    return (
      isStrict ||
      !hasCompetitor ||
      (isOrdering(traits, comparer) &&
        saying([observerCall], new RegExp(`${ownName(comparer.name)}|compare`, 'i')) !== undefined)
    );

  const prints = isPrinter(traits, observerCall);
  if (
    prints &&
    !overlooks &&
    !hasCompetitor &&
    saying([comparer], /\b(strcmp|memcmp|lexicograph|byte(wise| by byte| for byte))/i)
  )
    return true;
  // Equal maps may print their keys in different orders.
  const isKeyed = traits.observerCalls(type).some((each) => traits.dataflow(each).inputs[0]?.kind === 'bytes');
  const isExcepted = prints
    ? isKeyed || traits.observerCalls(type).some((each) => traits.isExempt(each, comparer))
    : traits.isExempt(observerCall, comparer);
  const isContent = prints || traits.does(observerCall, /^(size|count)$/);
  const promise =
    saying([comparer], /\b(all|every|identical)\b/i) ??
    (isContent ? saying([comparer], /\bsame (members|elements|items|contents|entries|values?)/i) : undefined);
  return isStrict && !isExcepted && promise !== undefined;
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
    const [forwards, backwards] = [
      followsFromEquality(traits, comparer, observerCall),
      tellsApart(traits, observerCall),
    ];
    if (!forwards && !backwards) return undefined;
    const isLaw = isHash(traits, observerCall) && !isOrdering(traits, comparer);
    return {
      statement: forwards
        ? `${observerCall.name} agrees with ${comparer.name}`
        : `objects that ${observerCall.name} shows alike are equal for ${comparer.name}`,
      support: isLaw
        ? law(comparer, observerCall)
        : unless(
            implied(comparer, observerCall),
            isPrinter(traits, observerCall) ? saying([observerCall], LOSS_OF_CONTENT) : undefined,
          ),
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
