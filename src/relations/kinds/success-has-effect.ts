import { saying } from '../../contracts/docs/phrases.js';
import { measureOf } from '../../contracts/measures.js';
import { isByte, pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { allOf, anyOf, binary, type Expression, literal, not } from '../../program/expression.js';
import { RESULT } from '../../program/sequence.js';
import { lengthOfValue } from '../compare.js';
import { elementOf, evictionOf, findersFor, isFound, isPosition, isUnique } from '../keyed.js';
import { ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import { ADD, type ApiTraits, REMOVE, TAKE } from '../traits.js';

type Effect = 'empties' | 'adds one' | 'adds key' | 'adds bytes' | 'takes one' | 'takes key' | 'takes count';

const STATEMENTS: Readonly<Record<Effect, string>> = {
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
    ? findersFor(traits, changer).find((each) => each.contract.success || traits.does(each, /^(contains|has|exists)$/))
    : undefined;

function effectOf(traits: ApiTraits, changer: Callable): Effect | undefined {
  const { inputs, outputs } = traits.dataflow(changer);
  const [only] = inputs.filter((slot) => !isPosition(changer, slot));
  const isRange =
    /^(hi|high|end|last|to|stop)$/.test(inputs[1]?.name ?? '') ||
    (inputs.length > 0 && traits.does(changer, /^(all|range|prefix|if)$/));
  if (traits.isQuery(changer) || isRange) return undefined;
  if (/^(clear|purge|(remove|delete|erase),all)$/.test(traits.words(changer).join()) && inputs.length === 0)
    return 'empties';
  const saysCount = saying(
    [changer],
    /\b(number|how many)\b.*\b(removed|taken|erased|read|deleted)\b|^The number (removed|taken)/i,
    'own',
  );
  if (
    saysCount &&
    changer.operation.result.kind === 'int' &&
    (traits.does(changer, REMOVE) || traits.does(changer, TAKE))
  )
    return 'takes count';
  if (traits.does(changer, REMOVE) && keyFinder(traits, changer)) return 'takes key';
  if (traits.does(changer, REMOVE))
    return inputs.length === 1 && !only && changer.contract.success ? 'takes one' : undefined;
  if (traits.does(changer, /^(pop|dequeue|take|poll)$/))
    return inputs.length === 0 &&
      outputs.every(({ length }) => length !== RESULT) &&
      traits.nouns(changer, TAKE, /^(front|back|first|last|min|max|item)$/).length === 0
      ? 'takes one'
      : undefined;
  if (!traits.does(changer, ADD) && !traits.does(changer, /^write$/)) return undefined;
  if (keyFinder(traits, changer)) return 'adds key';
  if (traits.does(changer, /^(set|store)$/) || isUnique(traits, traits.typeOf(changer))) return undefined;
  const countsBytes =
    /\.len(gth)?$/.test(traits.size(traits.typeOf(changer))?.name ?? '') ||
    saying([need(traits.size(traits.typeOf(changer)))], /\b(bytes|characters|length)\b/i) !== undefined;
  const isBare = traits.nouns(changer, ADD, /^(write|bytes|data|str|string|cstr|text|n|len|mem|buf|at)$/).length === 0;
  if (only?.kind === 'bytes' && countsBytes)
    return !saying([changer], /\b(fewer|up to|printf|format)/i) &&
      isBare &&
      inputs.filter(({ kind }) => kind === 'bytes').length === 1 &&
      inputs.every((slot) => slot === only || isPosition(changer, slot))
      ? 'adds bytes'
      : undefined;
  const element = elementOf(traits, changer);
  return element && (!countsBytes || isByte(pointee(element.type) ?? element.type)) ? 'adds one' : undefined;
}

function changeOf(test: RelationTest, changer: Callable, effect: Effect, wasThere: Expression | undefined): Expression {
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
    const eviction = adds
      ? (evictionOf(changer) ??
        (changer.contract.failure ? undefined : saying([changer], /\b(full|limit|ignor|no effect|truncat|fit)/i)))
      : undefined;
    const capacity =
      eviction && traits.dataflow(changer).inputs.length <= 2 ? measureOf(traits.spec, type, 'capacity') : undefined;
    if (eviction && !capacity) return undefined;
    const support =
      effect.startsWith('takes') || effect === 'adds bytes'
        ? implied(changer, size)
        : ifSuccessKnown(implied(changer, size), changer);
    const mayMerge =
      effect === 'adds one'
        ? saying(
            [changer],
            /\b(already (present|there|in|a member|exists|contain)|duplicates? (\w+ )?(are|is) (not|ignored|dropped|rejected)|unique|merged|distinct|coalesc)/i,
            'general',
          )
        : undefined;
    return {
      statement: `${size.name} ${STATEMENTS[effect]} ${changer.name}`,
      support: unless(
        support,
        mayMerge ??
          saying([size], /\b(capacity|bits|universe|fixed|allocated|ever|total)\b(?<!at most the capacity)/i, 'own'),
      ),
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
        test.assume(
          allOf(
            isRefusable,
            ...(room ? [binary(expected, '<=', room)] : []),
            ...(effect === 'takes one' && !changer.contract.failure ? [binary(before, '>', literal(0))] : []),
          ),
        );
        test.check('size', binary(test.ask(size), '==', expected));
      },
    };
  },
};
