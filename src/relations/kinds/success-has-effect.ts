import { saying } from '../../contracts/docs/phrases.js';
import { measureOf } from '../../contracts/measures.js';
import { isByte, pointee } from '../../program/api.js';
import { allOf, anyOf, binary, type Expression, literal, not } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { RESULT } from '../../program/sequence.js';
import { lengthOfDatum } from '../compare.js';
import { elementOf, evictionOf, findersFor, isFound, isPosition, isUnique } from '../keyed.js';
import { need, type Probe } from '../probe.js';
import { ifSuccessKnown, implied, type Relation, unless } from '../relation.js';
import { ADD, REMOVE, type Survey, TAKE } from '../survey.js';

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

const keyFinder = (survey: Survey, changer: Callable): Callable | undefined =>
  isUnique(survey, survey.typeOf(changer)) && !isPosition(changer, survey.ports(changer).inputs[0])
    ? findersFor(survey, changer).find((each) => each.contract.success || survey.does(each, /^(contains|has|exists)$/))
    : undefined;

function effectOf(survey: Survey, changer: Callable): Effect | undefined {
  const { inputs, outputs } = survey.ports(changer);
  const [only] = inputs.filter((port) => !isPosition(changer, port));
  const isRange =
    /^(hi|high|end|last|to|stop)$/.test(inputs[1]?.name ?? '') ||
    (inputs.length > 0 && survey.does(changer, /^(all|range|prefix|if)$/));
  if (survey.onlyAsks(changer) || isRange) return undefined;
  if (/^(clear|purge|(remove|delete|erase),all)$/.test(survey.words(changer).join()) && inputs.length === 0)
    return 'empties';
  const saysCount = saying(
    [changer],
    /\b(number|how many)\b.*\b(removed|taken|erased|read|deleted)\b|^The number (removed|taken)/i,
    'own',
  );
  if (
    saysCount &&
    changer.operation.result.kind === 'int' &&
    (survey.does(changer, REMOVE) || survey.does(changer, TAKE))
  )
    return 'takes count';
  if (survey.does(changer, REMOVE) && keyFinder(survey, changer)) return 'takes key';
  if (survey.does(changer, REMOVE))
    return inputs.length === 1 && !only && changer.contract.success ? 'takes one' : undefined;
  if (survey.does(changer, /^(pop|dequeue|take|poll)$/))
    return inputs.length === 0 &&
      outputs.every(({ length }) => length !== RESULT) &&
      survey.nouns(changer, TAKE, /^(front|back|first|last|min|max|item)$/).length === 0
      ? 'takes one'
      : undefined;
  if (!survey.does(changer, ADD) && !survey.does(changer, /^write$/)) return undefined;
  if (keyFinder(survey, changer)) return 'adds key';
  if (survey.does(changer, /^(set|store)$/) || isUnique(survey, survey.typeOf(changer))) return undefined;
  const countsBytes =
    /\.len(gth)?$/.test(survey.size(survey.typeOf(changer))?.name ?? '') ||
    saying([need(survey.size(survey.typeOf(changer)))], /\b(bytes|characters|length)\b/i) !== undefined;
  const isBare = survey.nouns(changer, ADD, /^(write|bytes|data|str|string|cstr|text|n|len|mem|buf|at)$/).length === 0;
  if (only?.kind === 'bytes' && countsBytes)
    return !saying([changer], /\b(fewer|up to|printf|format)/i) &&
      isBare &&
      inputs.filter(({ kind }) => kind === 'bytes').length === 1 &&
      inputs.every((port) => port === only || isPosition(changer, port))
      ? 'adds bytes'
      : undefined;
  const element = elementOf(survey, changer);
  return element && (!countsBytes || isByte(pointee(element.type) ?? element.type)) ? 'adds one' : undefined;
}

function changeOf(probe: Probe, changer: Callable, effect: Effect, wasThere: Expression | undefined): Expression {
  if (effect === 'adds bytes') {
    const bytes = need(probe.inputs(probe.anchor).find(({ port }) => port.kind === 'bytes'));
    need(bytes.arg.kind !== 'ref' && bytes.arg.kind !== 'null');
    if (changer.operation.result.kind === 'int' && !changer.contract.success)
      probe.assume(binary(probe.result(probe.anchor), '==', lengthOfDatum(bytes)));
    return lengthOfDatum(bytes);
  }
  if (effect === 'takes count') return probe.result(probe.anchor);
  return wasThere ? (effect === 'adds key' ? not(wasThere) : wasThere) : literal(1);
}

/** A call that reports success has changed the size as it should. */
export const successHasEffect: Relation = {
  name: 'success-has-effect',
  suggest: (survey) =>
    survey.calls.flatMap((changer) => {
      const size = survey.size(survey.typeOf(changer));
      return size && effectOf(survey, changer) ? [[changer, size]] : [];
    }),
  instantiate(survey, [changer, size]) {
    const type = changer && survey.typeOf(changer);
    const effect = changer && size && size === survey.size(type) ? effectOf(survey, changer) : undefined;
    if (!changer || !size || !effect) return undefined;
    const adds = effect.startsWith('adds');
    const eviction = adds
      ? (evictionOf(changer) ??
        (changer.contract.failure ? undefined : saying([changer], /\b(full|limit|ignor|no effect|truncat|fit)/i)))
      : undefined;
    const capacity =
      eviction && survey.ports(changer).inputs.length <= 2 ? measureOf(survey.spec, type, 'capacity') : undefined;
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
      derive(probe) {
        probe.keep(...probe.before);
        const finder = effect.endsWith('key') ? need(keyFinder(survey, changer)) : undefined;
        const wasThere = finder && need(isFound(probe, probe.call(finder, probe.subject, probe.inputs(probe.anchor))));
        const before = effect === 'empties' ? literal(0) : probe.result(probe.call(size, probe.subject));
        const room = capacity && probe.result(probe.call(capacity, probe.subject));
        probe.keep(probe.anchor);
        const change = changeOf(probe, changer, effect, wasThere);
        const expected = effect === 'empties' ? before : binary(before, adds ? '+' : '-', change);
        const isRefusable =
          effect === 'takes key' && wasThere
            ? anyOf(probe.succeeded(probe.anchor), not(wasThere))
            : probe.succeeded(probe.anchor);
        // A call that cannot say that it failed may well ignore a position that is not there.
        const places = probe.inputs(probe.anchor).filter(({ port }) => isPosition(changer, port) && !finder);
        for (const { value } of changer.contract.failure ? [] : places)
          probe.assume(binary(value, '>=', literal(0)), binary(value, adds ? '<=' : '<', before));
        probe.assume(
          allOf(
            isRefusable,
            ...(room ? [binary(expected, '<=', room)] : []),
            ...(effect === 'takes one' && !changer.contract.failure ? [binary(before, '>', literal(0))] : []),
          ),
        );
        probe.check('size', binary(probe.result(probe.call(size, probe.subject)), '==', expected));
      },
    };
  },
};
