// Laws of values that hold other values, as a range, a network or a rectangle holds points.
import { saying } from '../../contracts/docs/phrases.js';
import { allOf, anyOf, type Expression, not } from '../../program/expression.js';
import type { ValueSlot } from '../dataflow.js';
import { need, type SlotValue } from '../relation-test.js';
import { canFail, fits, isBinary, isClosed, nearPairs, type ValueFunction } from '../terms/functions.js';
import { equal, type Terms } from '../terms/terms.js';
import { byName, type ValueLaw, valueRelation } from '../terms/value-law.js';
import { valueType } from '../terms/value-types.js';

/** A predicate, read as saying that the object at `at` holds its other input. */
interface Holding {
  readonly p: ValueFunction;
  readonly at: number;
  readonly whole: ValueSlot;
  readonly part: ValueSlot;
}

function holdings(p: ValueFunction): Holding[] {
  if (!p.isPredicate || p.ins.length !== 2 || p.does('mutual', 'ranks')) return [];
  // Of two values of one type, only the name tells which is the whole.
  const told = fits(p.ins[0], p.ins[1]) && p.does('holds') ? Number(p.does('within')) : undefined;
  return p.ins.flatMap((whole, at) =>
    whole.kind === 'object' && (told ?? at) === at ? [{ p, at, whole, part: need(p.ins[1 - at]) }] : [],
  );
}

/** What holds another value, or lies within it, also overlaps it. */
const overlapping = (p: ValueFunction): Holding[] =>
  p.isPredicate && p.ins.length === 2 && isBinary(p) && p.does('overlaps') && p.ins[0]?.kind === 'object'
    ? [{ p, at: 0, whole: p.ins[0], part: p.ins[0] }]
    : [];

/** Each function of two values of one type, with each predicate that may say what such a value holds. */
const withHoldings = (functions: readonly ValueFunction[]): (readonly [ValueFunction, Holding])[] =>
  nearPairs(functions)
    .filter(([f]) => isBinary(f) && f.ins.length === 2)
    .flatMap(([f, p]) =>
      holdings(p).flatMap((holding) => (fits(holding.whole, f.ins[0]) ? [[f, holding] as const] : [])),
    );

function holds(terms: Terms, { p, at }: Holding, whole: SlotValue, part: SlotValue): Expression {
  terms.assumeNotEmpty(part);
  return at === 0 ? terms.says(p, whole, part) : terms.says(p, part, whole);
}

/** An intersection holds what both operands hold, and a union at least what either holds. */
export const holdsParts = valueRelation('holds-parts', (functions) =>
  withHoldings(functions)
    .filter(([f]) => isClosed(f))
    .flatMap(([f, holding]) =>
      (['both', 'either'] as const).map((kind): ValueLaw => {
        const { p, at } = holding;
        return {
          members: [f, p],
          variant: `${kind} ${at}`,
          alsoDraws: [p],
          statement: `by ${p.name}, the result of ${f.name} holds ${kind === 'both' ? 'exactly what both operands hold' : 'all that either operand holds'}`,
          support: byName(p.does('holds') && f.does(kind === 'both' ? 'intersects' : 'unites'), [f, p]),
          claim(terms, [x, y] = [], asked = []) {
            const [a, b, part] = [need(x), need(y), need(asked[1 - at])];
            const [inFirst, inSecond] = [holds(terms, holding, a, part), holds(terms, holding, b, part)];
            // If neither holds it, nearly any function would pass.
            terms.test.assume(anyOf(inFirst, inSecond));
            const inResult = holds(terms, holding, terms.of(f, a, b), part);
            terms.test.check('held', kind === 'both' ? equal(inResult, allOf(inFirst, inSecond)) : inResult);
          },
        };
      }),
    ),
);

/** Two values that hold the same part overlap, and a value holds the parts of one that it covers. */
export const sharesParts = valueRelation('shares-parts', (functions) =>
  withHoldings(functions)
    .filter(([q]) => q.isPredicate && !q.does('equals', 'ranks'))
    .flatMap(([q, holding]): ValueLaw[] => {
      const { p, at } = holding;
      const overlap: ValueLaw = {
        members: [q, p],
        variant: `overlap ${at}`,
        alsoDraws: [p],
        statement: `${q.name} says yes of two values that share a part, by ${p.name}`,
        support: byName(q.does('overlaps') && p.does('holds'), [q, p]),
        claim(terms, [x, y] = [], asked = []) {
          const [a, b, part] = [need(x), need(y), need(asked[1 - at])];
          terms.test.assume(holds(terms, holding, a, part), holds(terms, holding, b, part));
          terms.test.check('shared', terms.says(q, a, b));
        },
      };
      const covers = holdings(q).map(
        (cover): ValueLaw => ({
          members: [q, p],
          variant: `cover ${cover.at} ${at}`,
          alsoDraws: [p],
          statement: `if one value holds another by ${q.name}, it holds its parts by ${p.name}`,
          support: byName(q.does('holds') && p.does('holds') && !fits(holding.whole, holding.part), [q, p]),
          claim(terms, [x, y] = [], asked = []) {
            const [outer, inner, part] = [need(x), need(y), need(asked[1 - at])];
            terms.test.assume(holds(terms, cover, outer, inner), holds(terms, holding, inner, part));
            terms.test.check('covered', holds(terms, holding, outer, part));
          },
        }),
      );
      return q.does('holds') ? covers : q.does('overlaps') ? [overlap] : [overlap, ...covers];
    }),
);

/** A value holds what a function takes from it, such as its first point, or is held by what one makes of it. */
export const holdsResult = valueRelation('holds-result', (functions) =>
  nearPairs(functions).flatMap(([f, p]) =>
    [...holdings(p), ...overlapping(p)].flatMap((holding): ValueLaw[] => {
      const { whole, part, at } = holding;
      const isOverlap = p.does('overlaps');
      const law = (isOuter: boolean, isNamed: boolean): ValueLaw => ({
        members: [f, p],
        variant: `${isOuter ? 'outer' : 'inner'} ${at}`,
        statement: `by ${p.name}, the result of ${f.name} ${isOverlap ? 'overlaps' : isOuter ? 'holds' : 'lies within'} its input`,
        support: byName(isNamed && (isOverlap || p.does('holds')), [f, p], 'halfOpen', 'emptyCase'),
        claim(terms, inputs = []) {
          if (whole.object !== part.object && !isOuter) terms.keepTame(f);
          const [given, result] = [need(inputs[isBinary(f) ? terms.test.salt % 2 : 0]), terms.of(f, ...inputs)];
          terms.assumeNotEmpty(given, result);
          // An empty value overlaps nothing.
          if (isOverlap) terms.test.assume(terms.says(p, given, given), terms.says(p, result, result));
          terms.test.check(
            'held',
            isOuter ? holds(terms, holding, result, given) : holds(terms, holding, given, result),
          );
        },
      });
      const [isInner, isOuter] = [
        fits(f.ins[0], whole) && fits(f.outs[0], part),
        fits(f.ins[0], part) && fits(f.outs[0], whole) && part.kind === 'object',
      ];
      return [
        ...(isInner && part.kind === 'object' ? [law(false, f.does('narrows', 'ownPart'))] : []),
        ...(isOuter
          ? [
              law(
                true,
                f.does('unites', 'widens') ||
                  (!fits(whole, part) && saying([f.callable], 'containing', 'own') !== undefined),
              ),
            ]
          : []),
      ];
    }),
  ),
);

/** Two values overlap exactly if their intersection exists and is not empty. */
export const overlapAgrees = valueRelation('overlap-agrees', (functions, traits) =>
  nearPairs(functions)
    .filter(([p, f]) => p.isPredicate && isBinary(p) && isBinary(f) && isClosed(f) && fits(p.ins[0], f.ins[0]))
    .filter(([p, f]) => p.ins.length === f.ins.length && (canFail(f) || valueType(traits, f.outs[0]?.object).emptiness))
    .map(
      ([p, f]): ValueLaw => ({
        members: [p, f],
        statement: `${p.name} says yes exactly if ${f.name} gives something`,
        support: byName(p.does('overlaps') && f.does('intersects'), [p, f]),
        claim(terms, inputs = []) {
          const { emptiness } = valueType(traits, f.outs[0]?.object);
          terms.assumeNotEmpty(...inputs);
          const exists = emptiness ? not(terms.says(emptiness, terms.of(f, ...inputs))) : terms.attempt(f, inputs).ok;
          terms.test.check('overlap', equal(terms.says(p, ...inputs), exists));
        },
      }),
    ),
);
