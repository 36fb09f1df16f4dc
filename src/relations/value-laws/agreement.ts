// Laws by which two functions on values tell the same thing.
import { saying } from '../../contracts/docs/phrases.js';
import { isText } from '../../program/api.js';
import { ownName } from '../../program/cpp-name.js';
import { allOf, binary, builtin, literal, not } from '../../program/expression.js';
import { namedOnly } from '../../program/lexicon.js';
import { type Arg, number, text } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { linkTo } from '../codec.js';
import { tried } from '../relation.js';
import { need, type SlotValue } from '../relation-test.js';
import {
  allFit,
  isBinary,
  isClosed,
  canFail,
  fits,
  isAmount,
  isOption,
  nearPairs,
  type ValueFunction,
} from '../terms/functions.js';
import { equal } from '../terms/terms.js';
import { byName, linkBetween, type ValueLaw, valueRelation } from '../terms/value-law.js';
import { isValidator, normaliserOf, valueType } from '../terms/value-types.js';

const MOST_CONSTANTS = 6;

const giveAlike = (f: ValueFunction, g: ValueFunction): boolean =>
  f.isPredicate ? g.isPredicate : fits(f.outs[0], g.outs[0]);

/** Whether the names differ only in how values are passed, as those of `format` and `format_alloc` do. */
function areTwins(f: ValueFunction, g: ValueFunction): boolean {
  const stem = ({ name }: ValueFunction): string =>
    words(ownName(name))
      .filter((word) => !namedOnly('passing', word))
      .join();
  return stem(f) === stem(g) && stem(f) !== '' && f.callable.operation.form !== 'constructor';
}

function constantsFor({ callable }: ValueFunction, position: number): Arg[] {
  const role = callable.contract.roles[position];
  const own =
    role?.kind === 'number' ? role.constants.map(({ name }): Arg => ({ kind: 'constant', names: [name] })) : [];
  return own.length > 0 ? own.slice(0, MOST_CONSTANTS) : [number(0), number(1)];
}

/** Two functions give the same, perhaps with one more argument fixed. */
export const sameResult = valueRelation(
  'same-result',
  (functions) =>
    nearPairs(functions)
      .filter(([f, g]) => giveAlike(f, g) && allFit(f.ins, g.ins.slice(0, f.ins.length)))
      .flatMap(([f, g]): ValueLaw[] => {
        const [extra, ...more] = g.ins.slice(f.ins.length);
        if (more.length > 0 || (extra ? !isOption(g, extra) : f.name > g.name)) return [];
        const link = linkBetween(f, g, 'sameAs');
        const isMeant = areTwins(f, g) || (link !== undefined && !saying([f.callable, g.callable], 'qualification'));
        return (extra ? constantsFor(g, extra.position) : [undefined]).map((arg): ValueLaw => {
          const fixed = extra && arg ? [{ slot: extra, arg, value: literal(0) }] : [];
          const shown = arg?.kind === 'constant' ? arg.names.join() : arg?.kind === 'number' ? String(arg.value) : '';
          return {
            members: [f, g],
            variant: shown,
            statement: `${f.name} gives the same as ${g.name}${shown && ` with ${shown}`}`,
            support: byName(isMeant && (!extra || link?.text.includes(shown) === true), [f, g], 'estimate'),
            claim(terms, inputs = []) {
              terms.test.check('result', terms.agree([f, inputs], [g, [...inputs, ...fixed]]));
            },
          };
        });
      }),
  0.5,
);

/** A function that takes texts gives the same as one that takes what those texts are parsed to. */
export const sameParsed = valueRelation('same-parsed', (functions, traits) =>
  nearPairs(functions)
    .filter(([f, g]) => giveAlike(f, g) && f.ins.length === g.ins.length && areTwins(f, g))
    .flatMap(([f, g]): ValueLaw[] => {
      const parsers = g.ins.map((slot, index) =>
        f.ins[index]?.kind === 'bytes' ? valueType(traits, slot.object).parser : undefined,
      );
      if (!parsers.some(Boolean) || g.ins.some((slot, index) => !parsers[index] && !fits(slot, f.ins[index])))
        return [];
      const claim: ValueLaw['claim'] = (terms, own = [], ...texts) => {
        // The parser's own inputs are more often well formed.
        const inputs = own.map((each, index) => (parsers[index] ? need(texts.shift()?.[0]) : each));
        const parsed = inputs.map((each, index) => (parsers[index] ? terms.of(parsers[index], each) : each));
        terms.test.check('result', terms.agree([f, inputs], [g, parsed]));
      };
      const statement = `${f.name} gives the same as ${g.name} does for the parsed text`;
      return [
        {
          members: [f, g],
          alsoDraws: parsers.flatMap((each) => each ?? []),
          statement,
          support: byName(true, [f, g]),
          claim,
        },
      ];
    }),
);

/** A check of validity says yes exactly if the function that does the work succeeds. */
export const validityAgrees = valueRelation(
  'validity-agrees',
  (functions, traits) =>
    nearPairs(functions)
      .filter(([p, f]) => p.isPredicate && !f.isPredicate && canFail(f) && allFit(p.ins, f.ins))
      .map(([p, f]): ValueLaw => {
        const noun = traits.nouns(p.callable, 'validates', 'accessor', 'form');
        const isItsParser =
          f.does('loads', 'decodes', 'converts') && f.name.toLowerCase().includes(noun.replaceAll('_', ''));
        const isNamed = p.ins[0]?.kind === 'bytes' && isItsParser && (isValidator(p) || noun !== '');
        return {
          members: [p, f],
          takesAny: true,
          statement: `${p.name} says yes exactly if ${f.name} succeeds`,
          support: byName(isNamed || linkTo(p.callable, f.callable, 'acceptance') !== undefined, [p, f]),
          claim(terms, inputs = []) {
            // A count of 0 may stand for failure or for empty input.
            for (const each of inputs) if (each.slot.kind === 'bytes') terms.test.assume(terms.test.isFilled(each));
            terms.test.check('valid', equal(terms.says(p, ...inputs), terms.attempt(f, inputs).ok));
          },
        };
      }),
  2,
);

/** What a function gives when it succeeds is valid. */
export const givesValid = valueRelation(
  'gives-valid',
  (functions) =>
    nearPairs(functions)
      .filter(([f, p]) => isValidator(p) && fits(f.outs[0], p.ins[0]) && f.outs[0]?.kind !== 'number')
      .map(([f, p]): ValueLaw => {
        const isOfText = p.ins[0]?.kind === 'bytes';
        const isNamed = isOfText ? f.does('saves', 'encodes') && f.ins[0]?.kind !== 'bytes' : canFail(f);
        return {
          members: [f, p],
          statement: `${p.name} accepts what ${f.name} gives`,
          support: byName(isNamed && (isOfText || !f.does('loads')), [f, p], 'verbatim'),
          claim(terms, inputs = []) {
            need(isOfText || canFail(f));
            const made = terms.of(f, ...inputs);
            if (isOfText) terms.test.assume(terms.test.isFilled(made));
            terms.test.check('valid', terms.says(p, made));
          },
        };
      }),
  0.5,
);

/** A predicate says yes of what a function makes of a text: that it is normal, or that it matches the text. */
export const resultPasses = valueRelation('result-passes', (functions) =>
  nearPairs(functions)
    .filter(([f, p]) => f.ins.length === 1 && isClosed(f) && p.isPredicate && fits(f.outs[0], p.ins[0]))
    .filter(([f, p]) =>
      p.ins.length === 1 ? f.does('normalises') && p.does('normalises') : isBinary(p) && f.ins[0]?.kind === 'bytes',
    )
    .map(([f, p]): ValueLaw => {
      const isNamed = p.ins.length === 1 || (f.does('escapes') && p.does('matches'));
      return {
        members: [f, p],
        statement: `${p.name} says yes of what ${f.name} gives${p.ins.length > 1 ? ', and its input' : ''}`,
        support: byName(isNamed, [f, p]),
        claim(terms, [x] = []) {
          const made = terms.of(f, need(x));
          if (p.ins.length > 1) terms.test.assume(not(terms.same(made, need(x))));
          terms.test.check(
            'passes',
            terms.says(p, made, need(x), ...p.ins.slice(2).map((slot) => terms.integer(slot, 0n))),
          );
        },
      };
    }),
);

/** A text and its normal form give the same answer, or texts with the same normal form. */
export const seesNormalForm = valueRelation(
  'sees-normal-form',
  (functions, traits) => {
    const normaliser = normaliserOf(traits);
    return functions
      .filter((f) => f !== normaliser && f.ins.every(({ kind }) => kind === 'bytes') && (f.isPredicate || isClosed(f)))
      .flatMap((f): ValueLaw[] => {
        if (!normaliser) return [];
        const quote = f.isPredicate ? linkTo(f.callable, normaliser.callable) : undefined;
        const claim: ValueLaw['claim'] = (terms, inputs = []) => {
          const normal = inputs.map((each) => terms.of(normaliser, each));
          terms.test.assume(not(terms.same(need(normal[0]), need(inputs[0]))));
          const resultFor = (given: readonly SlotValue[]): SlotValue => terms.of(normaliser, terms.of(f, ...given));
          terms.test.check(
            'normal',
            f.isPredicate ? terms.agree([f, inputs], [f, normal]) : terms.same(resultFor(inputs), resultFor(normal)),
          );
        };
        const support = quote && !f.does('normalises') ? tried(`its docs refer to ${normaliser.name}`, quote) : tried();
        return [
          {
            members: [f],
            support,
            statement: `${f.name} treats a text as it does what ${normaliser.name} makes of it`,
            claim,
          },
        ];
      });
  },
  0.5,
);

/** Whether the names have the same words, but for those of sizes and of writing. */
function isSizeOf(f: ValueFunction, size: ValueFunction): boolean {
  const stemsOf = ({ name }: ValueFunction): string[] =>
    words(ownName(name)).filter((word) => !namedOnly('boundFiller', word) && !namedOnly('passing', word));
  const isLike = (word: string, others: readonly string[]): boolean =>
    others.some((other) => other.slice(0, 5) === word.slice(0, 5));
  const [ours, theirs] = [stemsOf(f), stemsOf(size)];
  return (
    theirs.length > 0 &&
    theirs.every((word) => isLike(word, ours)) &&
    ours.every((word) => isLike(word, theirs) || namedOnly('produces', word) || namedOnly('prints', word))
  );
}

/** A function that predicts a size gives the real one, perhaps with the terminator. */
export const exactSize = valueRelation('exact-size', (functions) =>
  nearPairs(functions)
    .filter(([f, size]) => f.outs[0]?.kind === 'bytes' && isAmount(size.outs[0]) && size.ins.length <= f.ins.length)
    .filter(([f, size]) =>
      size.ins.every((slot, index) => fits(slot, f.ins[index]) || (isAmount(slot) && f.ins[index]?.kind === 'bytes')),
    )
    .flatMap(([f, size]) =>
      [0, 1].map((spare): ValueLaw => {
        const isNamed =
          size.does('bound') && !size.does('roughly') && (isSizeOf(f, size) || linkBetween(f, size) !== undefined);
        return {
          members: [f, size],
          variant: String(spare),
          statement: `${size.name} gives the length of what ${f.name} writes${spare > 0 ? ', plus one' : ''}`,
          support: byName(isNamed && !saying([size.callable], 'upperBound'), [f, size], 'estimate'),
          claim(terms, inputs = []) {
            const asked = size.ins.map((slot, index): SlotValue => {
              const given = need(inputs[index]);
              return slot.kind === given.slot.kind
                ? given
                : { slot, arg: need(given.lengthArg), value: terms.lengthOf(given) };
            });
            const length = terms.lengthOf(terms.of(f, ...inputs));
            // The sizes of any two functions that mostly change nothing would agree.
            if (inputs[0]?.slot.kind === 'bytes') terms.test.assume(not(equal(length, terms.lengthOf(inputs[0]))));
            terms.test.check('size', equal(terms.of(size, ...asked).value, binary(length, '+', literal(spare))));
          },
        };
      }),
    ),
);

/** A function on bytes treats each piece by itself: it joins their results, or adds them up. */
export const byPieces = valueRelation(
  'by-pieces',
  (functions) =>
    functions
      .filter((f) => f.ins[0]?.kind === 'bytes' && f.ins.slice(1).every((slot) => isOption(f, slot)))
      .filter(({ outs }) => outs.length === 1 && (outs[0]?.kind === 'bytes' || isAmount(outs[0])))
      .map(
        (f): ValueLaw => ({
          members: [f],
          alsoDraws: [f],
          statement: `${f.name} of two joined texts is made up of its results for each`,
          // One that refuses a piece of a character cannot be given one.
          support: canFail(f) && f.does('perCharacter') ? byName(true, [f], 'inContext') : tried(),
          claim(terms, [x, ...rest] = [], [y] = []) {
            const [first, second] = [need(x), need(y)];
            const pieces = [terms.textIn(first), terms.textIn(second)];
            need(!pieces.includes(''));
            const whole = terms.of(f, terms.bytes(first.slot, text(pieces.join(''))), ...rest);
            const [start, end] = [terms.of(f, first, ...rest), terms.of(f, second, ...rest)];
            if (whole.slot.kind !== 'bytes')
              return terms.test.check('sum', equal(whole.value, binary(start.value, '+', end.value)));
            terms.test.assume(not(terms.same(start, first)));
            const length = terms.lengthOf(start);
            terms.test.check('length', equal(terms.lengthOf(whole), binary(length, '+', terms.lengthOf(end))));
            terms.test.check('start', builtin('same_bytes', whole.value, start.value, length));
          },
        }),
      ),
  0.5,
);

/** The widths at which an integer in a parser may wrap round. */
const WIDTHS = [8n, 16n, 32n, 32n, 64n, 64n];

/** A parser does not take a number that is too large for the number that it wraps round to. */
export const noWrap = valueRelation(
  'no-wrap',
  (functions) =>
    functions
      .filter((f) => f.ins.length === 1 && f.ins[0]?.kind === 'bytes' && f.outs[0]?.kind !== 'bytes' && canFail(f))
      .filter(({ isPredicate, ins: [source] }) => !isPredicate && source && isText(source.type))
      .map((f): ValueLaw => {
        const quote = saying([f.callable], 'tooLarge', 'general');
        return {
          members: [f],
          statement: `${f.name} does not let a number that is too large wrap round`,
          support:
            quote && !saying([f.callable], 'wrapping')
              ? tried('the docs speak of numbers that are too large', quote)
              : tried(),
          claim(terms, [x] = []) {
            const { test } = terms;
            const [given, source] = [need(x), terms.textIn(need(x))];
            const { 0: digits, index } = need(test.some([...source.matchAll(/\d+/g)], 1)[0]);
            const raised = (by: bigint): SlotValue =>
              terms.bytes(
                given.slot,
                text(`${source.slice(0, index)}${BigInt(digits) + by}${source.slice(index + digits.length)}`),
              );
            const wrap = 2n ** need(WIDTHS[(test.salt >> 4) % WIDTHS.length]);
            const [plain, next] = [terms.of(f, raised(0n)), terms.of(f, raised(1n))];
            test.assume(not(terms.same(plain, next)));
            const large = terms.attempt(f, [raised(wrap)]);
            test.check('refused', not(large.ok), not(large.ok));
            const wrapped = [need(terms.outputs(f, large)[0]), terms.of(f, raised(wrap + 1n))] as const;
            test.check('wrapped', not(allOf(terms.same(wrapped[0], plain), terms.same(wrapped[1], next))));
          },
        };
      }),
  0.5,
);
