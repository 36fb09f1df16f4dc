// Laws by which something that can be seen of a function's result, such as a field, follows from the function's inputs.
import { quotesOf } from '../../contracts/docs/phrases.js';
import type { Quote } from '../../program/contract.js';
import { allOf, anyOf, binary, literal, not } from '../../program/expression.js';
import { mentions } from '../../program/lexicon.js';
import { words } from '../../program/words.js';
import type { ValueSlot } from '../dataflow.js';
import { caveat, type Support, tried, unless } from '../relation.js';
import { need } from '../relation-test.js';
import { fits, isAmount, isClosed, itemSlot, type ValueFunction } from '../terms/functions.js';
import { equal } from '../terms/terms.js';
import { byName, type ValueLaw, valueRelation } from '../terms/value-law.js';
import { isConversion, valueType } from '../terms/value-types.js';
import type { ApiTraits } from '../traits.js';

/** A function, and a view of the values that it gives. */
interface Viewed {
  readonly f: ValueFunction;
  readonly view: ValueFunction;
  /** What docs and parameters would call that which the view shows. */
  readonly noun: string;
  /** The inputs that the view can be asked of, or lists of such. */
  readonly operands: readonly ValueSlot[];
}

const EXTREMES = {
  largest: { operator: '>=', words: 'larger|largest|greater|greatest|higher|highest|maximum|max' },
  smallest: { operator: '<=', words: 'smaller|smallest|lesser|lower|lowest|minimum|min' },
} as const;

function nounOf(traits: ApiTraits, { callable }: ValueFunction): string {
  const { operation } = callable;
  const name =
    operation.kind === 'read' ? operation.field.name.replace(/.*\./, '') : traits.nouns(callable, 'accessor');
  return words(name).join(' ');
}

/** A sentence of the function's own docs that matches, with `%` for the noun. */
function quoteOf({ f, noun }: Viewed, pattern: string): Quote | undefined {
  const wanted = new RegExp(`\\b(?:${pattern.replaceAll('%', `${noun}s?`)})\\b`, 'i');
  return noun === ''
    ? undefined
    : quotesOf(f.callable, 'own').find(({ text }) => wanted.test(text.replaceAll('`', '')));
}

/** Doubts the law if the docs speak of what the view shows in a sentence with a condition. */
function unlessQualified(viewed: Viewed, support: Support): Support {
  const { f, noun } = viewed;
  const qualified = quotesOf(f.callable, 'own').find(
    ({ text }) => words(text).join(' ').includes(noun) && mentions('condition', text) && !mentions('onFailure', text),
  );
  return unless(support, qualified ?? caveat([f.callable], 'clamping'));
}

/** It shows an argument that has its name. */
function showsArgument(viewed: Viewed): ValueLaw[] {
  const { f, view, noun } = viewed;
  const at = f.ins.findIndex((slot) => fits(slot, view.outs[0]) && words(slot.name).join(' ') === noun);
  const name = f.ins[at]?.name;
  // Makers of one object from numbers and texts are the business of `made-with`.
  if (name === undefined || f.ins.every(({ object }) => object === undefined)) return [];
  return [
    {
      members: [f, view],
      variant: `argument ${at}`,
      statement: `${view.name} of what ${f.name} gives is the ${name} that was asked for`,
      support: unlessQualified(viewed, byName(true, [f, view], 'adjustment')),
      claim(terms, inputs = []) {
        terms.test.check(name, terms.same(terms.of(view, terms.of(f, ...inputs)), need(inputs[at])));
      },
    },
  ];
}

/** It shows what it shows of one operand. */
function showsOperand(viewed: Viewed): ValueLaw[] {
  const { f, view, operands } = viewed;
  return operands.flatMap((slot): ValueLaw[] => {
    const alone = operands.length === 1 ? '|same %|its %|(?:keep|preserve|retain)s? the %' : '';
    const quote = fits(slot, f.outs[0])
      ? quoteOf(viewed, `the % of ${slot.name}|same % as ${slot.name}${alone}`)
      : undefined;
    if (!quote) return [];
    return [
      {
        members: [f, view],
        variant: `operand ${slot.position}`,
        statement: `${view.name} is the same for ${slot.name} and for what ${f.name} gives`,
        support: unlessQualified(viewed, tried('the docs say what is kept', quote)),
        claim(terms, inputs = []) {
          const [before, after] = [need(inputs[f.ins.indexOf(slot)]), terms.of(f, ...inputs)];
          terms.assumeNotEmpty(before, after);
          terms.test.check('kept', terms.agree([view, [after]], [view, [before]]));
        },
      },
    ];
  });
}

/** It shows the most, or the least, that it shows of any operand. */
function showsExtreme(viewed: Viewed): ValueLaw[] {
  const { f, view, operands } = viewed;
  const areSeveral = operands.length > 1 || operands.some((slot) => !fits(slot, f.outs[0]));
  return Object.entries(EXTREMES).flatMap(([variant, { operator, words: adjectives }]): ValueLaw[] => {
    const quote = quoteOf(viewed, `(?:${adjectives})(?: of)?(?: the| their| both)?(?: two| operands'?)? %`);
    if (!quote || !areSeveral || !isAmount(view.outs[0])) return [];
    return [
      {
        members: [f, view],
        variant,
        statement: `${view.name} of what ${f.name} gives is the ${variant} that an operand has`,
        support: unlessQualified(viewed, { basis: 'stated', quotes: [quote] }),
        claim(terms, inputs = []) {
          const shown = terms.of(view, terms.of(f, ...inputs)).value;
          const all = operands
            .flatMap((slot) => terms.itemsOf(need(inputs[f.ins.indexOf(slot)])))
            .map((each) => terms.of(view, each).value);
          const isReached = anyOf(...all.map((each) => equal(shown, each)));
          terms.test.check(variant, allOf(isReached, ...all.map((each) => binary(shown, operator, each))));
        },
      },
    ];
  });
}

/** It grows by the amount that is added. */
function showsStep(traits: ApiTraits, { f, view }: Viewed): ValueLaw[] {
  const isStep = isClosed(f) && f.ins.length <= 2 && f.ins.slice(1).every(isAmount) && isAmount(view.outs[0]);
  if (!isStep || view.callable.operation.kind !== 'call') return [];
  return [
    {
      members: [f, view],
      variant: 'step',
      statement: `${f.name} raises ${view.name} by ${f.ins[1]?.name ?? 1}`,
      support: byName(isConversion(traits, view), [f, view], 'loss'),
      claim(terms, inputs = []) {
        terms.keepTame(f);
        const [start, amount] = [need(inputs[0]), inputs[1]?.value ?? literal(1)];
        terms.test.assume(not(equal(amount, literal(0))));
        const [before, after] = [terms.of(view, start), terms.of(view, terms.of(f, ...inputs))];
        terms.test.check('step', equal(binary(after.value, '-', before.value), amount));
      },
    },
  ];
}

export const viewFollows = valueRelation('view-follows', (functions, traits) =>
  functions.flatMap((f) =>
    valueType(traits, f.outs[0]?.object).parts.flatMap((view) => {
      const operands = f.ins.filter((slot) => fits(itemSlot(traits, slot) ?? slot, f.outs[0]));
      const viewed = { f, view, operands, noun: nounOf(traits, view) };
      return [...showsArgument(viewed), ...showsOperand(viewed), ...showsExtreme(viewed), ...showsStep(traits, viewed)];
    }),
  ),
);
