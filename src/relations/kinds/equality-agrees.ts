import { ownName } from '../../program/cpp-name.js';
import { EQUIVALENCE, LOSS, saying } from '../../contracts/docs/phrases.js';
import { binary, builtin, type Expression, valueAt } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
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
import { need, type Probe } from '../probe.js';
import { implied, law, type Relation, unless } from '../relation.js';
import type { Survey } from '../survey.js';

const LOSS_OF_CONTENT = new RegExp(`(?!.*(snprintf|buffer|cut short))${LOSS.source}`, 'i');

const isHash = (survey: Survey, observerCall: Callable): boolean => survey.does(observerCall, /^hash$/);

/** Whether objects that compare equal must give one answer to the look. */
function followsFromEquality(survey: Survey, comparer: Callable, observerCall: Callable): boolean {
  const type = survey.typeOf(observerCall);
  const overlooks = saying([comparer], EQUIVALENCE);
  const isStrict =
    !isOrdering(survey, comparer) && comparer.params.length === 2 && (!overlooks || /stricter/.test(overlooks.text));
  const hasCompetitor = survey.on(type).some((each) => each !== comparer && isComparer(survey, each));
  if (isComparer(survey, observerCall)) return isStrict;
  if (isHash(survey, observerCall))
    return (
      isStrict ||
      !hasCompetitor ||
      (isOrdering(survey, comparer) &&
        saying([observerCall], new RegExp(`${ownName(comparer.name)}|compare`, 'i')) !== undefined)
    );

  const prints = isPrinter(survey, observerCall);
  if (
    prints &&
    !overlooks &&
    !hasCompetitor &&
    saying([comparer], /\b(strcmp|memcmp|lexicograph|byte(wise| by byte| for byte))/i)
  )
    return true;
  // Equal maps may print their keys in different orders.
  const isKeyed = survey.observerCalls(type).some((each) => survey.ports(each).inputs[0]?.kind === 'bytes');
  const isExcepted = prints
    ? isKeyed || survey.observerCalls(type).some((each) => survey.isExempt(each, comparer))
    : survey.isExempt(observerCall, comparer);
  const isContent = prints || survey.does(observerCall, /^(size|count)$/);
  const promise =
    saying([comparer], /\b(all|every|identical)\b/i) ??
    (isContent ? saying([comparer], /\bsame (members|elements|items|contents|entries|values?)/i) : undefined);
  return isStrict && !isExcepted && promise !== undefined;
}

/** Only a form that can be read back, and leaves nothing out, tells all objects apart. */
const tellsApart = (survey: Survey, observerCall: Callable): boolean =>
  isReadBack(survey, observerCall) &&
  survey
    .observerCalls(survey.typeOf(observerCall))
    .every((each) => each === observerCall || !survey.isExempt(each, observerCall));

function printedAlike(probe: Probe, first: Step, second: Step): Expression[] {
  const [x, y] = [need(probe.outputs(first)[0]), need(probe.outputs(second)[0])];
  const lengths =
    x.length && y.length ? [binary(x.length, '==', y.length), binary(x.length, '==', builtin('strlen', x.value))] : [];
  return [
    probe.succeeded(first),
    probe.succeeded(second),
    probe.isWhole(first, x),
    ...lengths,
    builtin('same_text', x.value, y.value),
    probe.isFilled(x),
  ];
}

/** Equal objects hash, print and answer alike, and those that print alike are equal. */
export const equalityAgrees: Relation = {
  name: 'equality-agrees',
  suggest: (survey) =>
    survey.pairs(
      (comparer) => isComparer(survey, comparer),
      (observerCall) =>
        isComparer(survey, observerCall)
          ? isOrdering(survey, observerCall)
          : survey.observerCalls(survey.typeOf(observerCall)).includes(observerCall) &&
            survey.ports(observerCall).inputs.length === 0,
    ),
  instantiate(survey, [comparer, observerCall]) {
    const places = comparer && operandsOf(survey, comparer);
    if (!comparer || !observerCall || !places || survey.typeOf(observerCall) !== survey.typeOf(comparer))
      return undefined;
    const [forwards, backwards] = [
      followsFromEquality(survey, comparer, observerCall),
      tellsApart(survey, observerCall),
    ];
    if (!forwards && !backwards) return undefined;
    const isLaw = isHash(survey, observerCall) && !isOrdering(survey, comparer);
    return {
      statement: forwards
        ? `${observerCall.name} agrees with ${comparer.name}`
        : `objects that ${observerCall.name} shows alike are equal for ${comparer.name}`,
      support: isLaw
        ? law(comparer, observerCall)
        : unless(
            implied(comparer, observerCall),
            isPrinter(survey, observerCall) ? saying([observerCall], LOSS_OF_CONTENT) : undefined,
          ),
      derive(probe) {
        const compared = comparison(probe, places);
        const [a, b] = [need(compared.args[places[0]]), need(compared.args[places[1]])];
        const areEqual = meansEqual(probe, compared);
        probe.assume(...[a, b].map((arg) => probe.isValid(survey.typeOf(observerCall), valueAt(need(refIn(arg))))));
        if (isComparer(survey, observerCall))
          return probe.check('ordering', meansEqual(probe, probe.call(observerCall, a, [{ arg: b }])), areEqual);
        const [first, second] = [probe.call(observerCall, a), probe.call(observerCall, b)];
        if (forwards) checkSameAnswers(probe, first, second, { given: [areEqual] });
        if (backwards)
          probe.check(
            'printed alike',
            areEqual,
            ...printedAlike(probe, first, second),
            ...[a, b].map((arg) => isEqualToItself(probe, comparer, arg)),
          );
      },
    };
  },
};
