import { quotesOf, saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import type { Quote } from '../../program/contract.js';
import { binary, type Expression } from '../../program/expression.js';
import { affirms, mentions, speaksOf } from '../../program/lexicon.js';
import { type Arg, number, type Step } from '../../program/sequence.js';
import { checkSameAnswers, type Key, keysFor } from '../compare.js';
import { aroundRange, findersFor, isPosition, isProperRange, isRemover, isUnique, sharesKey } from '../keyed.js';
import { caveat, doubted, implied, type Relation, stated, unless } from '../relation.js';
import { need } from '../relation-test.js';
import { gettersOf } from '../stored.js';
import type { ApiTraits } from '../traits.js';

const MOST_KEYS = 4;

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

/** The sentence, in its docs or about all setters, which says that it leaves the rest alone. */
const promiseOf = (changer: Callable): Quote | undefined =>
  saying([changer], 'othersKept') ??
  changer.contract.docs.find(({ text }) => speaksOf('setter', text) && mentions('othersKept', text));

function keyedFinders(traits: ApiTraits, changer: Callable): Callable[] {
  const [key] = traits.dataflow(changer).inputs;
  const shifts = isPosition(changer, key) && !traits.does(changer, 'inPlace');
  const findsPlace = (finder: Callable): boolean =>
    traits.does(finder, 'searches') &&
    !isUnique(traits, traits.typeOf(finder)) &&
    traits.dataflow(finder).outputs.some(({ kind }) => kind === 'number');
  // An answer in an optional or a struct is left to the models, which can tell a key from a rank and an eviction.
  const givesObject = (finder: Callable): boolean =>
    traits.dataflow(finder).outputs.some(({ type }) => type.cpp?.passing === 'value');
  const isWhole = traits.does(changer, 'many', 'atAnEnd');
  return shifts || isWhole
    ? []
    : findersFor(traits, changer).filter(
        (finder) =>
          !findsPlace(finder) &&
          !givesObject(finder) &&
          (key?.kind !== 'bytes' || isUnique(traits, traits.typeOf(finder))),
      );
}

/** Changing one key or one property leaves the others as they were. */
export const othersUndisturbed: Relation = {
  name: 'others-undisturbed',
  suggest: (traits) => [
    ...traits.calls
      .filter((each) => (traits.does(each, 'stores') || isRemover(traits, each)) && !traits.isQuery(each))
      .flatMap((changer) => keyedFinders(traits, changer).map((finder) => [changer, finder])),
    ...traits.calls
      .filter((setter) => gettersOf(traits, setter).length > 0 && promiseOf(setter))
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
    const [key] = isKeyed ? traits.dataflow(changer).inputs : [];
    // Keys that the function alters may turn out to be one.
    const merging = quotesOf(changer).find(
      ({ text, about }) => key && (about === key.name || mentions('key', text)) && affirms('keyFolding', text),
    );
    const eviction = traits.does(changer, 'stores') && isKeyed ? caveat([changer], 'eviction') : undefined;
    const size = eviction && traits.size(traits.typeOf(changer));
    const plain = implied(changer, finder);
    const areOptions = key?.kind === 'number' && traits.does(changer, 'option');
    const support =
      stated(promiseOf(changer)) ?? (areOptions ? doubted(plain, 'one option may follow from another') : plain);
    return {
      statement: isKeyed
        ? `${changer.name} leaves what ${finder.name} says of other keys as it was`
        : `${changer.name} leaves ${finder.name} as it was`,
      support: unless(support, merging ?? (size ? undefined : eviction)),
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
