// Laws of comparisons between values, and of the functions that keep their order.
import { saying } from '../../contracts/docs/phrases.js';
import { allOf, binary, type Expression, literal, not } from '../../program/expression.js';
import { named } from '../../program/lexicon.js';
import type { ValueSlot } from '../dataflow.js';
import { speaksOfSign } from '../equality.js';
import { need, type SlotValue } from '../relation-test.js';
import {
  allFit,
  fits,
  isAmount,
  isBinary,
  isClosed,
  isOption,
  nearPairs,
  type ValueFunction,
  valueFunctions,
} from '../terms/functions.js';
import { equal, isNegative } from '../terms/terms.js';
import { byMeaning, byName, type ValueLaw, valueRelation } from '../terms/value-law.js';
import { answersWithSign, isConversion, isValidator, valueType } from '../terms/value-types.js';
import type { ApiTraits } from '../traits.js';

const ZERO = literal(0);
const isPositive = (value: Expression): Expression => binary(value, '>', ZERO);

/** A comparison that answers with a sign is antisymmetric and transitive. */
export const totalOrder = valueRelation('total-order', (functions, traits) =>
  functions
    .filter((f) => isBinary(f) && f.outs.length === 1 && isAmount(f.outs[0]) && f.ins[0]?.type.kind !== 'float')
    .filter((f) => answersWithSign(traits, f) || (f.ins[0]?.kind !== 'number' && !f.does('subtracts')))
    .map(
      (f): ValueLaw => ({
        members: [f],
        alsoDraws: [f],
        statement: `${f.name} is an ordering`,
        support: answersWithSign(traits, f)
          ? byMeaning(true, [f], 'unordered')
          : byName(
              f.does('compares') || (speaksOfSign(f.callable) && saying([f.callable], 'equalAnswer') !== undefined),
              [f],
              'unordered',
            ),
        claim(terms, [x, y, ...rest] = [], [z] = []) {
          const { test } = terms;
          const [a, b, c] = [need(x), need(y), need(z)];
          const sign = (left: SlotValue, right: SlotValue): Expression => terms.of(f, left, right, ...rest).value;
          const [ab, ba, bc, ac] = [sign(a, b), sign(b, a), sign(b, c), sign(a, c)];
          // Texts that are malformed may all count as equal.
          const validator = valueFunctions(traits).find((each) => isValidator(each) && fits(each.ins[0], a.slot));
          if (validator && a.slot.kind === 'bytes')
            test.assume(...[a, b, c].map((each) => terms.says(validator, each)));
          test.check(
            'antisymmetry',
            allOf(equal(isNegative(ab), isPositive(ba)), equal(isPositive(ab), isNegative(ba))),
          );
          for (const beyond of [isNegative, isPositive]) {
            const within = (value: Expression): Expression => not(beyond(value));
            test.check('transitivity', within(ac), within(ab), within(bc));
          }
        },
      }),
    ),
);

/** What a predicate on two values may say of their comparison. */
const SIGNS = ['<', '<=', '>', '>=', '=='] as const;

/** The name tells whether a tie counts. Which operand comes first is left to the experiment. */
function isNamedFor(p: ValueFunction, operator: (typeof SIGNS)[number]): boolean {
  if (operator === '==') return p.does('equals') && !p.does('oneSided', 'ranks');
  return p.does('ranks') && p.does('inclusive', 'equals') === operator.endsWith('=');
}

/** A predicate on two values follows from their comparison. */
export const followsOrder = valueRelation(
  'follows-order',
  (functions, traits) =>
    nearPairs(functions)
      .filter(([p, order]) => p.isPredicate && answersWithSign(traits, order) && allFit(p.ins, order.ins))
      .flatMap(([p, order]) =>
        SIGNS.map(
          (operator): ValueLaw => ({
            members: [p, order],
            variant: operator,
            statement: `${p.name} says yes ${operator === '==' ? 'only if' : 'exactly if'} ${order.name} is ${operator} 0`,
            support: byName(isNamedFor(p, operator), [p, order], 'equivalence'),
            claim(terms, inputs = []) {
              const [answer, sign] = [terms.says(p, ...inputs), terms.of(order, ...inputs).value];
              // Equality may see more than the order does.
              if (operator === '==') terms.test.check('equal', equal(sign, ZERO), answer);
              else terms.test.check('sign', equal(answer, binary(sign, operator, ZERO)));
            },
          }),
        ),
      ),
  0.5,
);

const rounds = (f: ValueFunction): boolean => f.does('rounds') && !f.does('divides', 'remainder');

function isOrdered(traits: ApiTraits, slot: ValueSlot | undefined): boolean {
  const { ordering, less } = valueType(traits, slot?.object);
  return isAmount(slot) || slot?.type.kind === 'float' || ordering !== undefined || less !== undefined;
}

/** A larger input never gives a smaller result. */
export const monotonic = valueRelation('monotonic', (functions, traits) =>
  functions
    .filter((f) => isOrdered(traits, f.ins[0]) && isOrdered(traits, f.outs[0]) && f.outs.length === 1)
    .filter((f) => (f.ins.length === 1 || isClosed(f)) && !f.does('hashes'))
    .map(
      (f): ValueLaw => ({
        members: [f],
        alsoDraws: [f],
        statement: `${f.name} keeps the order of its inputs`,
        support: rounds(f) ? byName(isClosed(f), [f]) : byName(isConversion(traits, f), [f], 'loss'),
        claim(terms, [x, ...rest] = [], [y] = []) {
          if (need(x).slot.kind === 'number') terms.keepTame(f);
          const [low, high] = terms.test.salt % 2 === 0 ? [need(x), need(y)] : [need(y), need(x)];
          terms.test.assume(not(terms.atMost(high, low)));
          terms.test.check('order', terms.atMost(terms.of(f, low, ...rest), terms.of(f, high, ...rest)));
        },
      }),
    ),
);

function hasDirection(f: ValueFunction): boolean {
  if (rounds(f)) return f.does('downwards', 'upwards') || f.ins.some((slot) => isOption(f, slot));
  // The next of a plain number may start again, as a month does.
  return isBinary(f)
    ? f.does('downwards', 'upwards')
    : f.does('increments', 'decrements') && f.ins[0]?.kind === 'object';
}

/** A function that rounds or picks never goes past its input, always or in one of its modes. */
export const oneWay = valueRelation(
  'one-way',
  (functions, traits) =>
    functions
      .filter((f) => isClosed(f) && isOrdered(traits, f.ins[0]))
      .filter(hasDirection)
      .map((f): ValueLaw => {
        const option = f.ins.find((slot) => isOption(f, slot));
        return {
          members: [f],
          statement: `${f.name} moves a value only in the direction that is asked for`,
          support: byName(true, [f], 'unordered'),
          claim(terms, inputs = []) {
            terms.keepTame(f);
            const mode = inputs.find(({ slot }) => slot === option)?.arg;
            const direction =
              f.does('rounds') && mode?.kind === 'constant' ? mode.names.join() : traits.words(f.callable).join('_');
            const isDown = named('downwards', direction) || f.does('decrements');
            need(isDown !== (named('upwards', direction) || f.does('increments')) && !named('notOneWay', direction));
            const [given, result] = [need(inputs[0]), terms.of(f, ...inputs)];
            terms.test.check('direction', isDown ? terms.atMost(result, given) : terms.atMost(given, result));
          },
        };
      }),
  0.5,
);
