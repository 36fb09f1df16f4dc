import { ADJUSTMENT, LOSS, saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { binary, type Expression } from '../../program/expression.js';
import { type Arg, number, type Step } from '../../program/sequence.js';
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
import { doubted, implied, type Relation, stated, unless } from '../relation.js';
import { need } from '../relation-test.js';
import { gettersOf } from '../stored.js';
import { ADD, type ApiTraits } from '../traits.js';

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

function keyedFinders(traits: ApiTraits, changer: Callable): Callable[] {
  const [key] = traits.dataflow(changer).inputs;
  const shifts = isPosition(changer, key) && !traits.does(changer, /^(set|clear|unset|reset|toggle|flip)$/);
  const findsPlace = (finder: Callable): boolean =>
    traits.does(finder, /^(find|search|index)$/) &&
    !isUnique(traits, traits.typeOf(finder)) &&
    traits.dataflow(finder).outputs.some(({ kind }) => kind === 'number');
  const isWhole = traits.does(changer, /^(all|prefix|range|append|push|prepend)$/);
  return shifts || isWhole
    ? []
    : findersFor(traits, changer).filter(
        (finder) => !findsPlace(finder) && (key?.kind !== 'bytes' || isUnique(traits, traits.typeOf(finder))),
      );
}

/** Changing one key or one property leaves the others as they were. */
export const othersUndisturbed: Relation = {
  name: 'others-undisturbed',
  suggest: (traits) => [
    ...traits.calls
      .filter((each) => (traits.does(each, ADD) || isRemover(traits, each)) && !traits.isQuery(each))
      .flatMap((changer) => keyedFinders(traits, changer).map((finder) => [changer, finder])),
    ...traits.calls
      .filter(
        (setter) =>
          gettersOf(traits, setter).length > 0 &&
          (saying([setter], SAYS_SO) ??
            saying([setter], new RegExp(`\\bsetters?\\b.*(${SAYS_SO.source})`, 'i'), 'general')),
      )
      .flatMap((setter) =>
        traits
          .on(traits.typeOf(setter))
          .filter((other) => other !== setter)
          .flatMap((other) => gettersOf(traits, other))
          .filter(
            (getter) => traits.dataflow(getter).inputs.length === 0 && !gettersOf(traits, setter).includes(getter),
          )
          .map((getter) => [setter, getter]),
      ),
  ],
  instantiate(traits, changer, finder) {
    const isKeyed = traits.dataflow(finder).inputs.length > 0;
    if (traits.typeOf(changer) !== traits.typeOf(finder) || (isKeyed && !sharesKey(traits, changer, finder)))
      return undefined;
    const merging = isKeyed
      ? changer.contract.docs.find(
          ({ text, about }) =>
            (LOSS.test(text) || ADJUSTMENT.test(text)) &&
            (about === traits.dataflow(changer).inputs[0]?.name ||
              /^(the )?(keys?|names?|index|positions?)\b/i.test(text)) &&
            !/at most|limited/.test(text),
        )
      : undefined;
    const eviction = traits.does(changer, ADD) && isKeyed ? evictionOf(changer) : undefined;
    const size = eviction && traits.size(traits.typeOf(changer));
    const said = stated(saying([changer], SAYS_SO, isKeyed ? 'shared' : 'general'));
    const areOptions = isKeyed && traits.dataflow(changer).inputs[0]?.kind === 'number' && traits.does(changer, OPTION);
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
      derive(test) {
        const own = test.inputs(test.anchor);
        const isOther = (keys: readonly Key[]): boolean =>
          keys.some(({ arg }, index) => areApart(arg, own[index]?.arg));
        const outside =
          traits.dataflow(finder).inputs.length === 1 ? aroundRange(test, test.anchor)?.outside : undefined;
        const candidates = isProperRange(own)
          ? need(outside).map((value) => [{ arg: number(value) }])
          : keysFor(test, finder).filter(isOther);
        const others = isKeyed ? test.some(candidates, MOST_KEYS) : [[]];
        need(others.length > 0);
        test.keep(...test.before);
        const earlier = others.map((keys) => test.observe(finder, test.subject, keys));
        const before = size && test.ask(size);
        test.keep(test.anchor);
        // A cache that has grown has evicted nothing.
        if (size && before) test.assume(binary(test.ask(size), '>', before));
        // Setting a position past the end may make those before it.
        const given = (step: Step): Expression[] => (isPosition(changer, own[0]?.slot) ? [test.succeeded(step)] : []);
        others.forEach((keys, index) =>
          checkSameAnswers(test, test.observe(finder, test.subject, keys), need(earlier[index]), {
            given: given(need(earlier[index])),
          }),
        );
      },
    };
  },
};
