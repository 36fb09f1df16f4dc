import { ADJUSTMENT, LOSS, saying } from '../../contracts/docs/phrases.js';
import { binary } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { type Arg, number } from '../../program/sequence.js';
import { checkSameAnswers, type Key, keysFor } from '../compare.js';
import {
  aroundRange,
  evictionOf,
  findersFor,
  isPosition,
  isProperRange,
  isRemover,
  isUnique,
  sharesKey,
} from '../keyed.js';
import { need } from '../probe.js';
import { doubted, implied, type Relation, stated, unless } from '../relation.js';
import { gettersOf } from '../stored.js';
import { ADD, type Survey } from '../survey.js';

const SAYS_SO =
  /\bother (\w+ )?(keys|entries|elements|members|fields|bits|values)\b.*\b(un\w+ed|not|alone|remain|stay|keep)|\band no other\b|nothing else/i;
const MOST_KEYS = 4;
const OPTION = /^(settings?|options?|opt|param|parameters?|config|property|mode)$/;

/** Different, and not so alike that a library might take one for the other, or for its parent. */
function areApart(a: Arg | undefined, b: Arg | undefined): boolean {
  if (a?.kind === 'number' && b?.kind === 'number') return a.value !== b.value && a.value >= 0 === b.value >= 0;
  if (a?.kind !== 'text' || b?.kind !== 'text') return false;
  const [short = '', long = ''] = [a.text, b.text]
    .map((key) => key.trim().toLowerCase())
    .sort((x, y) => x.length - y.length);
  return (
    !long.includes('\0') && short !== long && !(long.startsWith(short) && /^[./:[]/.test(long.slice(short.length)))
  );
}

function keyedFinders(survey: Survey, changer: Callable): Callable[] {
  const [key] = survey.ports(changer).inputs;
  const shifts = isPosition(changer, key) && !survey.does(changer, /^(set|clear|unset|reset|toggle|flip)$/);
  const findsPlace = (finder: Callable): boolean =>
    survey.does(finder, /^(find|search|index)$/) &&
    !isUnique(survey, survey.typeOf(finder)) &&
    survey.ports(finder).outputs.some(({ kind }) => kind === 'number');
  const isWhole = survey.does(changer, /^(all|prefix|range|append|push|prepend)$/);
  return shifts || isWhole
    ? []
    : findersFor(survey, changer).filter(
        (finder) => !findsPlace(finder) && (key?.kind !== 'bytes' || isUnique(survey, survey.typeOf(finder))),
      );
}

/** Changing one key or one property leaves the others as they were. */
export const othersUndisturbed: Relation = {
  name: 'others-undisturbed',
  suggest: (survey) => [
    ...survey.calls
      .filter((each) => (survey.does(each, ADD) || isRemover(survey, each)) && !survey.onlyAsks(each))
      .flatMap((changer) => keyedFinders(survey, changer).map((finder) => [changer, finder])),
    ...survey.calls
      .filter(
        (setter) =>
          gettersOf(survey, setter).length > 0 &&
          (saying([setter], SAYS_SO) ??
            saying([setter], new RegExp(`\\bsetters?\\b.*(${SAYS_SO.source})`, 'i'), 'general')),
      )
      .flatMap((setter) =>
        survey
          .on(survey.typeOf(setter))
          .filter((other) => other !== setter)
          .flatMap((other) => gettersOf(survey, other))
          .filter((getter) => survey.ports(getter).inputs.length === 0 && !gettersOf(survey, setter).includes(getter))
          .map((getter) => [setter, getter]),
      ),
  ],
  instantiate(survey, [changer, finder]) {
    const isKeyed = finder !== undefined && survey.ports(finder).inputs.length > 0;
    if (
      !changer ||
      !finder ||
      survey.typeOf(changer) !== survey.typeOf(finder) ||
      (isKeyed && !sharesKey(survey, changer, finder))
    )
      return undefined;
    const merging = isKeyed
      ? changer.contract.docs.find(
          ({ text, about }) =>
            (LOSS.test(text) || ADJUSTMENT.test(text)) &&
            (about === survey.ports(changer).inputs[0]?.name ||
              /^(the )?(keys?|names?|index|positions?)\b/i.test(text)) &&
            !/at most|limited/.test(text),
        )
      : undefined;
    const eviction = survey.does(changer, ADD) && isKeyed ? evictionOf(changer) : undefined;
    const size = eviction && survey.size(survey.typeOf(changer));
    const said = stated(saying([changer], SAYS_SO, isKeyed ? 'shared' : 'general'));
    const areOptions = isKeyed && survey.ports(changer).inputs[0]?.kind === 'number' && survey.does(changer, OPTION);
    return {
      statement: isKeyed
        ? `${changer.name} leaves what ${finder.name} says of other keys as it was`
        : `${changer.name} leaves ${finder.name} as it was`,
      support: unless(
        said ??
          (areOptions
            ? doubted(implied(changer, finder), 'one option may follow from another')
            : implied(changer, finder)),
        merging ?? (size ? undefined : eviction),
      ),
      derive(probe) {
        const own = probe.inputs(probe.anchor);
        const isOther = (keys: readonly Key[]): boolean =>
          keys.some(({ arg }, index) => areApart(arg, own[index]?.arg));
        const outside =
          survey.ports(finder).inputs.length === 1 ? aroundRange(probe, probe.anchor)?.outside : undefined;
        const candidates = isProperRange(own)
          ? need(outside).map((value) => [{ arg: number(value) }])
          : keysFor(probe, finder).filter(isOther);
        const others = isKeyed ? probe.some(candidates, MOST_KEYS) : [[]];
        need(others.length > 0);
        probe.keep(...probe.before);
        const earlier = others.map((keys) => probe.observe(finder, probe.subject, keys));
        const before = size && probe.result(probe.call(size, probe.subject));
        probe.keep(probe.anchor);
        // A cache that has grown has let nothing go.
        if (size && before) probe.assume(binary(probe.result(probe.call(size, probe.subject)), '>', before));
        // Setting a position past the end may make those before it.
        const given = (step: (typeof earlier)[number]): ReturnType<typeof probe.succeeded>[] =>
          isPosition(changer, own[0]?.port) ? [probe.succeeded(step)] : [];
        others.forEach((keys, index) =>
          checkSameAnswers(probe, probe.observe(finder, probe.subject, keys), need(earlier[index]), {
            given: given(need(earlier[index])),
          }),
        );
      },
    };
  },
};
