// Laws of one function on values with itself.
import { quotesOf, saying } from '../../contracts/docs/phrases.js';
import { binary, literal, not } from '../../program/expression.js';
import { affirms } from '../../program/lexicon.js';
import { stated } from '../relation.js';
import { need, type SlotValue } from '../relation-test.js';
import { canFail, isAmount, isBinary, isClosed, itemSlot, type ValueFunction } from '../terms/functions.js';
import { equal } from '../terms/terms.js';
import { byMeaning, byName, type ValueLaw, valueRelation } from '../terms/value-law.js';
import { answersWithSign, isPlainStep, valueType } from '../terms/value-types.js';

const isOfTexts = ({ ins }: ValueFunction): boolean => ins[0]?.kind === 'bytes';
const isReal = ({ ins, outs }: ValueFunction): boolean => [...ins, ...outs].some(({ type }) => type.kind === 'float');

/** A second call changes nothing more. */
export const settles = valueRelation('settles', (functions) =>
  functions.filter(isClosed).map(
    (f): ValueLaw => ({
      members: [f],
      statement: `${f.name} leaves its own result as it is`,
      support:
        stated(quotesOf(f.callable, 'own').find(({ text }) => affirms('idempotent', text))) ??
        byName(f.does('settles', 'rounds', 'absorbs', 'remainder') && !f.does('part', 'piece'), [f]),
      claim(terms, [x, ...rest] = []) {
        if (f.ins[0]?.kind === 'number' || isReal(f)) terms.keepTame(f);
        const once = terms.of(f, need(x), ...rest);
        terms.assumeNotEmpty(once);
        terms.test.assume(not(terms.same(once, need(x))));
        terms.test.check('again', terms.same(terms.of(f, once, ...rest), once));
      },
    }),
  ),
);

/** A second call undoes the first. */
export const involution = valueRelation('involution', (functions) =>
  functions.filter(isClosed).map(
    (f): ValueLaw => ({
      members: [f],
      statement: `${f.name} undoes itself`,
      support: byName(f.does('involution', 'inverts') && f.ins.length === 1, [f], 'loss', 'irreversible'),
      claim(terms, [x, ...rest] = []) {
        if (isReal(f) || f.ins[0]?.kind === 'object') terms.keepTame(f);
        const once = terms.of(f, need(x), ...rest);
        terms.test.assume(not(terms.same(once, need(x))));
        terms.test.check('again', terms.same(terms.of(f, once, ...rest), need(x)));
      },
    }),
  ),
);

/** Swapping the operands gives the same, or the negative. */
export const symmetric = valueRelation('symmetric', (functions, traits) =>
  functions
    .filter((f) => isBinary(f) && !answersWithSign(traits, f))
    .flatMap((f): ValueLaw[] => {
      const isNamed = f.does('mutual') || (!isOfTexts(f) && !f.isPredicate && f.does('commutes'));
      const same: ValueLaw = {
        members: [f],
        statement: `${f.name} gives the same with its operands swapped`,
        support: (f.isPredicate ? byMeaning : byName)(isNamed && !f.does('oneSided'), [f], 'asymmetry'),
        claim(terms, [x, y, ...rest] = []) {
          if (isReal(f)) terms.keepTame();
          const [a, b] = [need(x), need(y)];
          terms.assumeNotEmpty(a, b);
          terms.test.check('swapped', terms.agree([f, [a, b, ...rest]], [f, [b, a, ...rest]]));
        },
      };
      const negative: ValueLaw = {
        members: [f],
        variant: 'negative',
        statement: `${f.name} gives the negative with its operands swapped`,
        support: byName(f.does('subtracts') && f.ins[0]?.kind === 'number', [f], 'loss'),
        claim(terms, [x, y, ...rest] = []) {
          terms.keepTame(f);
          const [there, back] = [terms.of(f, need(x), need(y), ...rest), terms.of(f, need(y), need(x), ...rest)];
          terms.test.check('swapped', equal(binary(there.value, '+', back.value), literal(0)));
        },
      };
      return isAmount(f.outs[0]) ? [same, negative] : [same];
    }),
);

/** The grouping of three operands does not matter. */
export const associates = valueRelation('associates', (functions, traits) =>
  functions
    .filter((f) => isBinary(f) && isClosed(f) && !isReal(f))
    .map((f): ValueLaw => {
      // A product that never overflows must be rounded.
      const isExact =
        !f.does('multiplies') || canFail(f) || valueType(traits, f.outs[0]?.object).errorGetter !== undefined;
      return {
        members: [f],
        alsoDraws: [f],
        statement: `${f.name} gives the same however three operands are grouped`,
        support: byName(f.does('commutes') && isExact && !isOfTexts(f), [f], 'clamping', 'rounding'),
        claim(terms, [x, y, ...rest] = [], [z] = []) {
          if (f.does('advances', 'multiplies')) terms.keepTame(f);
          const [a, b, c] = [need(x), need(y), need(z)];
          const [left, right] = [terms.of(f, a, b, ...rest), terms.of(f, b, c, ...rest)];
          terms.assumeNotEmpty(a, b, c, left, right);
          terms.test.check('grouped', terms.agree([f, [left, c, ...rest]], [f, [a, right, ...rest]]));
        },
      };
    }),
);

/** With one value as both operands, a function gives that value, or always the same. */
export const withItself = valueRelation(
  'with-itself',
  (functions) =>
    functions.filter(isBinary).flatMap((f): ValueLaw[] => {
      const itself: ValueLaw = {
        members: [f],
        statement: `${f.name} of a value and itself is that value`,
        support: byName(f.does('absorbs') && !isOfTexts(f), [f]),
        claim(terms, [x, , ...rest] = []) {
          terms.assumeNotEmpty(need(x));
          terms.test.check('itself', terms.same(terms.of(f, need(x), need(x), ...rest), need(x)));
        },
      };
      const constant: ValueLaw = {
        members: [f],
        variant: 'constant',
        statement: `${f.name} gives the same for every value and itself`,
        support: byMeaning(true, [f]),
        claim(terms, [x, y, ...rest] = []) {
          const [a, b] = [need(x), need(y)];
          if (isReal(f)) terms.keepTame();
          terms.test.check('itself', terms.agree([f, [a, a, ...rest]], [f, [b, b, ...rest]]));
        },
      };
      const isCancelling = !f.isPredicate && !isOfTexts(f) && f.does('subtracts', 'remainder');
      return isCancelling ? [constant] : isClosed(f) ? [itself] : [];
    }),
  0.5,
);

/** Two steps lead where one step of their sum does. */
export const addsUp = valueRelation('adds-up', (functions, traits) =>
  functions
    .filter((f) => isClosed(f) && isAmount(f.ins[1]) && !isBinary(f))
    .map(
      (f): ValueLaw => ({
        members: [f],
        alsoDraws: [f],
        statement: `two calls of ${f.name} give what one call with the sum of their amounts does`,
        support: byName(f.does('advances', 'rotates') && !isOfTexts(f), [f], 'clamping'),
        claim(terms, [x, n, ...rest] = [], [, m] = []) {
          terms.keepTame(f);
          const [start, { slot }] = [need(x), need(n)];
          const [first, second] = [terms.integerIn(need(n)), terms.integerIn(need(m))];
          const stepped = (from: SlotValue, amount: bigint): SlotValue =>
            terms.of(f, from, terms.integer(slot, amount), ...rest);
          need(first !== 0n && second !== 0n);
          const halfway = stepped(start, first);
          // A step that cannot be taken back was cut short, as by the end of a month.
          if (slot.type.kind === 'int' && slot.type.signed && !isPlainStep(traits, f))
            terms.test.assume(terms.same(stepped(halfway, -first), start));
          terms.test.check('sum', terms.same(stepped(halfway, second), stepped(start, first + second)));
        },
      }),
    ),
);

/** The order of a list's items does not matter, and perhaps not how often each is there. */
export const anyOrder = valueRelation('any-order', (functions, traits) =>
  functions.flatMap((f) => {
    const lists = f.ins.filter((slot) => slot.kind === 'array' || itemSlot(traits, slot));
    if (lists.length !== 1 || isReal(f)) return [];
    const isNamed = f.does('ofAllItems') || saying([f.callable], 'anyOrder') !== undefined;
    const mayRepeat = isNamed && (f.does('absorbs') || saying([f.callable], 'repeats') !== undefined);
    return [...(mayRepeat ? ['repeats'] : []), ''].map(
      (variant): ValueLaw => ({
        members: [f],
        variant,
        statement: `${f.name} gives the same whatever the order of the items${variant && ', and however often each is there'}`,
        support: byName(isNamed, [f]),
        claim(terms, inputs = []) {
          const at = f.ins.indexOf(need(lists[0]));
          const [list, { salt }] = [need(inputs[at]), terms.test];
          const items = terms.itemsOf(list);
          need(new Set(items.map(({ arg }) => JSON.stringify(arg))).size > 1);
          // A sum of large items may overflow half-way in one order alone.
          if (f.does('commutes') && !f.does('absorbs')) terms.keepTame(f);
          const moved = salt % 2 === 0 ? items.toReversed() : [...items.slice(1), ...items.slice(0, 1)];
          const other = terms.listOf(list, [...moved, ...(variant ? terms.test.some(items, 1) : [])]);
          terms.test.check('order', terms.agree([f, inputs], [f, inputs.with(at, other)]));
        },
      }),
    );
  }),
);
