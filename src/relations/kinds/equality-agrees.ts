import { EQUIVALENCE, LOSS, saying } from '../../contracts/docs/phrases.js';
import { isText } from '../../program/api.js';
import { allOf, binary, builtin, literal, not } from '../../program/expression.js';
import type { Callable } from '../../program/model.js';
import { checkSameAnswers } from '../compare.js';
import { comparison, isComparer, isEqualToItself, isOrdering, meansEqual, operandsOf } from '../equality.js';
import { need } from '../probe.js';
import { implied, law, type Relation, unless } from '../relation.js';
import type { Survey } from '../survey.js';

const isHash = (survey: Survey, look: Callable): boolean => survey.does(look, /^hash$/);
const isPrinter = (survey: Survey, look: Callable): boolean =>
  survey.does(look, /^(print|format|fmt|stringify|render|dump|serialize|serialise|string|str|cstr)$/) &&
  survey.ports(look).outputs[0]?.kind === 'bytes' &&
  !survey.does(look, /^get$/);

/** Equal objects hash, print and answer alike, and those that print alike are equal. */
export const equalityAgrees: Relation = {
  name: 'equality-agrees',
  suggest: (survey) =>
    survey.pairs(
      (comparer) => isComparer(survey, comparer),
      (look, comparer) =>
        (isComparer(survey, look) && isOrdering(survey, look) && !isOrdering(survey, comparer)) ||
        (survey.looks(survey.typeOf(comparer)).includes(look) &&
          survey.ports(look).inputs.length === 0 &&
          (isHash(survey, look) || isPrinter(survey, look) || !isOrdering(survey, comparer))),
    ),
  instantiate(survey, [comparer, look]) {
    const places = comparer && operandsOf(survey, comparer);
    if (!comparer || !look || !places || survey.typeOf(look) !== survey.typeOf(comparer)) return undefined;
    const [hashes, prints] = [isHash(survey, look), isPrinter(survey, look)];
    const overlooks = saying([comparer], EQUIVALENCE);
    const isStrict =
      !isOrdering(survey, comparer) && comparer.params.length === 2 && (!overlooks || /stricter/.test(overlooks.text));
    const hasException = survey.looks(survey.typeOf(look)).some((each) => survey.isExempt(each, comparer));
    const isCovered =
      saying([comparer], /\b(all|every|identical)\b/i) ??
      (prints || survey.does(look, /^(size|count)$/)
        ? saying([comparer], /\bsame (members|elements|items|contents|entries|values?)/i)
        : undefined);
    const isTold = isStrict && isCovered !== undefined && !survey.isExempt(look, comparer) && !(prints && hasException);
    const hashOf =
      hashes && isOrdering(survey, comparer) ? saying([look], new RegExp(`${comparer.name}|compare`, 'i')) : undefined;
    const otherEquality = survey.on(survey.typeOf(look)).some((each) => each !== comparer && isComparer(survey, each));
    const isBytewise =
      prints &&
      !overlooks &&
      !otherEquality &&
      saying([comparer], /\b(strcmp|memcmp|lexicograph|byte(wise| by byte| for byte))/i) !== undefined;
    const goesForwards = hashes
      ? !otherEquality || hashOf !== undefined || isStrict
      : isTold || isBytewise || (isStrict && isComparer(survey, look));
    // A form that leaves something out cannot tell all objects apart.
    const isPartial = survey.looks(survey.typeOf(look)).some((each) => each !== look && survey.isExempt(each, look));
    if (!goesForwards && (!prints || isPartial)) return undefined;
    return {
      statement: goesForwards
        ? `${look.name} agrees with ${comparer.name}`
        : `objects that ${look.name} shows alike are equal for ${comparer.name}`,
      support:
        hashes && !isOrdering(survey, comparer)
          ? law(comparer, look)
          : unless(
              implied(comparer, look),
              prints ? saying([look], new RegExp(`(?!.*(snprintf|buffer|cut short))${LOSS.source}`, 'i')) : undefined,
            ),
      derive(probe) {
        const anchor = comparison(probe, places);
        const [a, b] = places.map((place) => need(anchor.args[place]));
        need(a?.kind === 'ref' && b?.kind === 'ref');
        const areEqual = meansEqual(probe, anchor);
        for (const arg of [a, b])
          if (arg?.kind === 'ref') probe.assume(probe.isValid(survey.typeOf(look), { kind: 'value', ref: arg.ref }));
        if (isComparer(survey, look))
          return probe.check('ordering', meansEqual(probe, probe.call(look, a, [{ arg: need(b) }])), areEqual);
        const [first, second] = [probe.call(look, a), probe.call(look, b)];
        if (
          goesForwards &&
          !(prints && survey.looks(survey.typeOf(look)).some((each) => survey.ports(each).inputs[0]?.kind === 'bytes'))
        )
          checkSameAnswers(probe, first, second, { given: [areEqual] });
        const [x, y] = prints ? [need(probe.outputs(first)[0]), need(probe.outputs(second)[0])] : [];
        if (isPartial || !x || !y || x.port.size !== undefined || !isText(x.port.type)) return;
        const isReflexive = [a, b].map((arg) => isEqualToItself(probe, comparer, need(arg)));
        const isAlike = allOf(
          probe.succeeded(first),
          probe.succeeded(second),
          probe.isWhole(first, x),
          ...(x.length && y.length
            ? [binary(x.length, '==', y.length), binary(x.length, '==', builtin('strlen', x.value))]
            : []),
          builtin('same_text', x.value, y.value),
        );
        probe.check(
          'printed alike',
          areEqual,
          isAlike,
          ...isReflexive,
          not(binary(builtin('strlen', x.value), '==', literal(0))),
        );
      },
    };
  },
};
