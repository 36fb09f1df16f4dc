import { saying } from '../../contracts/docs/phrases.js';
import { measureOf } from '../../contracts/measures.js';
import { isByte, pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { anyOf, binary, type Expression, literal, not } from '../../program/expression.js';
import { namedOnly } from '../../program/lexicon.js';
import { RESULT } from '../../program/sequence.js';
import { lengthOfValue } from '../compare.js';
import { elementOf, findersFor, isFound, isPosition, isUnique } from '../keyed.js';
import { caveat, ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

type SizeEffect = 'empties' | 'adds one' | 'adds key' | 'adds bytes' | 'takes one' | 'takes key' | 'takes count';

const STATEMENTS: Readonly<Record<SizeEffect, string>> = {
  empties: 'is zero after',
  'adds one': 'grows by one with a successful',
  'adds key': 'grows by one with a new key, and stays with an old one, in a successful',
  'adds bytes': 'grows by the bytes given to a successful',
  'takes one': 'shrinks by one with a successful',
  'takes key': 'shrinks by one if the key was there, and else stays, in',
  'takes count': 'shrinks by the number returned from',
};

const keyFinder = (traits: ApiTraits, changer: Callable): Callable | undefined =>
  isUnique(traits, traits.typeOf(changer)) && !isPosition(changer, traits.dataflow(changer).inputs[0])
    ? findersFor(traits, changer).find((each) => each.contract.success || traits.does(each, 'tests'))
    : undefined;

function effectOf(traits: ApiTraits, changer: Callable): SizeEffect | undefined {
  const { inputs, outputs } = traits.dataflow(changer);
  const [only] = inputs.filter((slot) => !isPosition(changer, slot));
  const isRange = namedOnly('endOfRange', inputs[1]?.name ?? '') || (inputs.length > 0 && traits.does(changer, 'some'));
  if (traits.isQuery(changer) || isRange) return undefined;
  if (namedOnly('clears', traits.words(changer).join('_')) && inputs.length === 0) return 'empties';
  const givesCount = changer.operation.result.kind === 'int' && saying([changer], 'countTaken', 'own');
  if (givesCount && traits.does(changer, 'removes', 'handsOver')) return 'takes count';
  if (traits.does(changer, 'removes') && keyFinder(traits, changer)) return 'takes key';
  if (traits.does(changer, 'removes'))
    return inputs.length === 1 && !only && changer.contract.success ? 'takes one' : undefined;
  if (traits.does(changer, 'pops')) {
    const isBare = inputs.length === 0 && traits.nouns(changer, 'pops', 'filler', 'lowerBound', 'upperBound') === '';
    return isBare && outputs.every(({ length }) => length !== RESULT) ? 'takes one' : undefined;
  }
  if (!traits.does(changer, 'stores', 'write')) return undefined;
  if (keyFinder(traits, changer)) return 'adds key';
  if (
    !traits.does(changer, 'adds', 'write') ||
    traits.does(changer, 'sets') ||
    isUnique(traits, traits.typeOf(changer))
  )
    return undefined;
  const size = need(traits.size(traits.typeOf(changer)));
  const countsBytes = /\.len(gth)?$/.test(size.name) || saying([size], 'byteSize') !== undefined;
  if (only?.kind === 'bytes' && countsBytes) {
    const isAlone = inputs.every((slot) => slot === only || isPosition(changer, slot));
    return isAlone && traits.nouns(changer, 'adds', 'write', 'bytes', 'filler') === '' ? 'adds bytes' : undefined;
  }
  const element = elementOf(traits, changer);
  return element && (!countsBytes || isByte(pointee(element.type) ?? element.type)) ? 'adds one' : undefined;
}

function changeOf(
  test: RelationTest,
  changer: Callable,
  effect: SizeEffect,
  wasThere: Expression | undefined,
): Expression {
  if (effect === 'adds bytes') {
    const bytes = need(test.inputs(test.anchor).find(({ slot }) => slot.kind === 'bytes'));
    need(bytes.arg.kind !== 'ref' && bytes.arg.kind !== 'null');
    if (changer.operation.result.kind === 'int' && !changer.contract.success)
      test.assume(binary(test.result(test.anchor), '==', lengthOfValue(bytes)));
    return lengthOfValue(bytes);
  }
  if (effect === 'takes count') return test.result(test.anchor);
  return wasThere ? (effect === 'adds key' ? not(wasThere) : wasThere) : literal(1);
}

/** A call that reports success has changed the size as it should. */
export const successHasEffect: Relation = {
  name: 'success-has-effect',
  suggest: (traits) =>
    traits.calls.flatMap((changer) => {
      const size = traits.size(traits.typeOf(changer));
      return size && effectOf(traits, changer) ? [[changer, size]] : [];
    }),
  instantiate(traits, changer, size) {
    const type = traits.typeOf(changer);
    const effect = size === traits.size(type) ? effectOf(traits, changer) : undefined;
    if (!effect) return undefined;
    const adds = effect.startsWith('adds');
    const refusal = changer.contract.failure ? undefined : caveat([changer], 'silentRefusal');
    const limit = adds ? (caveat([changer], 'eviction') ?? refusal) : undefined;
    // Where the object tells its capacity, the relation is checked below that.
    const capacity =
      limit && traits.dataflow(changer).inputs.length <= 2 ? measureOf(traits.spec, type, 'capacity') : undefined;
    const support =
      effect.startsWith('takes') || effect === 'adds bytes'
        ? implied(changer, size)
        : ifSuccessKnown(implied(changer, size), changer);
    const mayMerge = effect === 'adds one' ? caveat([changer], 'merging') : undefined;
    return {
      statement: `${size.name} ${STATEMENTS[effect]} ${changer.name}`,
      support: unless(support, (capacity ? undefined : limit) ?? mayMerge ?? caveat([size], 'notSize')),
      derive(test) {
        test.keep(...test.before);
        const finder = effect.endsWith('key') ? need(keyFinder(traits, changer)) : undefined;
        const wasThere = finder && need(isFound(test, test.call(finder, test.subject, test.inputs(test.anchor))));
        const before = effect === 'empties' ? literal(0) : test.ask(size);
        const room = capacity && test.ask(capacity);
        test.keep(test.anchor);
        const change = changeOf(test, changer, effect, wasThere);
        const expected = effect === 'empties' ? before : binary(before, adds ? '+' : '-', change);
        const isRefusable =
          effect === 'takes key' && wasThere
            ? anyOf(test.succeeded(test.anchor), not(wasThere))
            : test.succeeded(test.anchor);
        // A call that cannot say that it failed may well ignore a position that is not there.
        const places = test.inputs(test.anchor).filter(({ slot }) => isPosition(changer, slot) && !finder);
        for (const { value } of changer.contract.failure ? [] : places)
          test.assume(binary(value, '>=', literal(0)), binary(value, adds ? '<=' : '<', before));
        test.assume(isRefusable, ...(room ? [binary(expected, '<=', room)] : []));
        if (effect === 'takes one' && !changer.contract.failure) test.assume(binary(before, '>', literal(0)));
        test.check('size', binary(test.ask(size), '==', expected));
      },
    };
  },
};
