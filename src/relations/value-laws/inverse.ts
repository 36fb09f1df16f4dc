// Laws of two functions on values, of which the second undoes the first.
import { quotesOf, saying } from '../../contracts/docs/phrases.js';
import { isText } from '../../program/api.js';
import { binary, builtin, literal, not } from '../../program/expression.js';
import { type NameConcept, named, namedOnly } from '../../program/lexicon.js';
import { lengthOf, number } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { areNamedAsPair, linkTo, lossIn } from '../codec.js';
import { isStatus, type ValueSlot } from '../dataflow.js';
import { caveat, type Relation, stated, type Support, tried, unless } from '../relation.js';
import { need, type SlotValue } from '../relation-test.js';
import {
  canFail,
  fits,
  isAmount,
  isClosed,
  isOption,
  nearPairs,
  type ValueFunction,
  valueFunctions,
} from '../terms/functions.js';
import { type PendingCall, equal, type Terms } from '../terms/terms.js';
import { byMeaning, byName, linkBetween, type LawForm, type ValueLaw, valueRelation } from '../terms/value-law.js';
import { isPlainStep, normaliserOf, valueType } from '../terms/value-types.js';
import type { ApiTraits } from '../traits.js';

/** One way to pass what `f` gives to `g`, so that `g` may give back what `f` was given. */
interface Undoing {
  readonly f: ValueFunction;
  readonly g: ValueFunction;
  readonly plain: ValueSlot;
  readonly code: ValueSlot;
  /** For each input of `g`: an output of `f`, or an input that is carried over. Or its own slot, if it is a position that is to be 0. */
  readonly sources: readonly ValueSlot[];
  /** For the first outputs of `g`: the input of `f` that each gives back. */
  readonly returned: readonly ValueSlot[];
  /** Every input of `f` is carried over, given back or an option. */
  readonly isWhole: boolean;
  readonly variant: string;
}

const areSetterAndGetter = (f: ValueFunction, g: ValueFunction): boolean =>
  f.does('sets') && g.does('gets') && isClosed(f) && g.ins.length > 1;

function undoing(f: ValueFunction, g: ValueFunction, plain: ValueSlot, read: ValueSlot): Undoing | undefined {
  const [code, ...moreOuts] = f.outs;
  const left = [...moreOuts, ...f.ins.filter((slot) => slot !== plain)];
  const take = (wanted: ValueSlot, mustBeNamed: boolean): ValueSlot | undefined => {
    const fitting = left.filter((slot) => fits(slot, wanted));
    const found = fitting.find(({ name }) => name === wanted.name) ?? (mustBeNamed ? undefined : fitting[0]);
    if (found) left.splice(left.indexOf(found), 1);
    return found;
  };
  const sources = g.ins.flatMap(
    (slot) => (slot === read ? code : take(slot, false)) ?? (isAmount(slot) && areSetterAndGetter(f, g) ? slot : []),
  );
  if (!code || sources.length < g.ins.length) return undefined;
  const returned = [plain];
  for (const slot of g.outs.slice(1)) {
    const found = take(slot, named('aside', slot.name) || named('length', slot.name));
    if (!found || !f.ins.includes(found)) break;
    returned.push(found);
  }
  const isWhole = left.every((slot) => !f.ins.includes(slot) || isOption(f, slot));
  return { f, g, plain, code, sources, returned, isWhole, variant: `${plain.position} ${read.position}` };
}

const undoings = (functions: readonly ValueFunction[]): Undoing[] =>
  nearPairs(functions).flatMap(([f, g]) =>
    f.ins
      .filter((plain) => fits(plain, g.outs[0]) && !isOption(f, plain))
      .flatMap((plain) => g.ins.flatMap((read) => (fits(f.outs[0], read) && undoing(f, g, plain, read)) || [])),
  );

const prints = ({ plain, code }: Undoing): boolean => plain.kind !== 'bytes' && code.kind === 'bytes';
const parses = ({ plain, code }: Undoing): boolean => plain.kind === 'bytes' && code.kind !== 'bytes';

/** Whether one is named as printing a type and the other as reading it, perhaps among several that do. */
const arePrinterAndParser = (pair: Undoing): boolean =>
  prints(pair) &&
  pair.plain.kind === 'object' &&
  pair.f.does('saves', 'encodes') &&
  (pair.g.does('loads', 'decodes', 'converts') || pair.g.callable.operation.form === 'constructor');

const isOnlyPrinter = (traits: ApiTraits, { f, plain }: Undoing): boolean =>
  valueFunctions(traits).every((each) => each === f || each.outs[0]?.kind !== 'bytes' || !fits(each.ins[0], plain));

/** Whether the names say that the second is there to read what the first writes. */
const areCodec = (traits: ApiTraits, pair: Undoing): boolean =>
  (areNamedAsPair(traits, pair.f.callable, pair.g.callable) && pair.code.kind === 'bytes') ||
  (arePrinterAndParser(pair) && traits.nouns(pair.f.callable, 'saves', 'encodes', 'form') === '');

const areConversions = (traits: ApiTraits, { f, g }: Undoing): boolean =>
  areNamedAsPair(traits, f.callable, g.callable) || areNamedAsPair(traits, g.callable, f.callable);

const areSumAndDifference = ({ f, g }: Undoing): boolean =>
  (f.does('advances') && g.does('subtracts')) || (f.does('subtracts') && g.does('advances'));

/** Whether the first gives the distance between two values, as a number. */
const isMeasured = ({ f, code, plain }: Undoing): boolean => f.does('subtracts') && !fits(code, plain);

/** Whether it gives a distance with no sign. */
const isUnsigned = ({ outs: [out] }: ValueFunction): boolean => out?.type.kind === 'int' && !out.type.signed;

/** As `shuffle` and `unshuffle` are, or the two rotations. */
function areOpposites(traits: ApiTraits, { f, g }: Undoing): boolean {
  const [ours, theirs] = [traits.words(f.callable), traits.words(g.callable)];
  const isUndone = (word: string, index: number): boolean =>
    [word, `un${word}`, `de${word}`].includes(theirs[index] ?? '');
  const turns = (one: NameConcept, other: NameConcept): boolean =>
    ((f.does(one) && g.does(other)) || (f.does(other) && g.does(one))) &&
    traits.nouns(f.callable, one, other) === traits.nouns(g.callable, one, other);
  return (
    (ours.join() !== theirs.join() && ours.length === theirs.length && ours.every(isUndone)) ||
    turns('leftwards', 'rightwards')
  );
}

/** Whether its docs open with a verb of the concept. */
const opensWith = ({ callable }: ValueFunction, concept: NameConcept): boolean =>
  words(quotesOf(callable, 'own')[0]?.text.replace(callable.name, '') ?? '')
    .slice(0, 2)
    .some((word) => [word, word.slice(0, -1), word.slice(0, -2)].some((verb) => namedOnly(concept, verb)));

function supportOf(traits: ApiTraits, pair: Undoing): Support {
  const { f, g, plain, code } = pair;
  const isBackwards = plain.kind === 'bytes' && areNamedAsPair(traits, g.callable, f.callable);
  const link = isBackwards ? undefined : linkBetween(f, g, 'inverse');
  // What a parser drops is of texts that its printer does not write, and an omitted zero or default is not lost.
  const loss = prints(pair)
    ? caveat(
        [f.callable],
        'losing',
        ...(plain.kind === 'number' && isText(code.type) ? (['inexactText'] as const) : []),
      )
    : lossIn(traits, f.callable, g.callable, plain, need(g.outs[0]), link !== undefined || areCodec(traits, pair));
  if (link && prints(pair)) return unless(need(stated(link)), loss);
  if (areCodec(traits, pair) && pair.isWhole) {
    const mayDrop = plain.kind === 'number' || caveat([f.callable], 'loss', 'omission') !== undefined;
    return unless((mayDrop && prints(pair) ? byName : byMeaning)(true, [f, g]), loss);
  }
  const isReal = code.type.kind === 'float' && plain.type.kind !== 'float';
  if (link && !isReal) return unless(tried('the docs say that one undoes the other', link), loss);
  if (areSetterAndGetter(f, g) && plain === f.ins.at(-1))
    return byName(
      traits.nouns(f.callable, 'sets') === traits.nouns(g.callable, 'gets'),
      [f, g],
      'keyFolding',
      'keepsOld',
    );
  if (isMeasured(pair)) return byName(true, [f, g], 'loss');
  if (areSumAndDifference(pair)) {
    const isPlain = isPlainStep(traits, f) && isPlainStep(traits, g) && g.does('mutual') && isUnsigned(g);
    return (isPlain ? byMeaning : byName)(true, [f, g], 'clamping', ...(isPlain ? (['loss'] as const) : []));
  }
  if (f.does('multiplies') && g.does('divides')) return byName(!isReal, [f, g], 'clamping', 'rounding');
  if (f.does('relates') && g.does('resolves')) return byName(true, [f, g]);
  if (f.does('splits')) return byName(g.does('joins'), [f, g], 'omission', 'loss', 'emptyCase');
  if (areOpposites(traits, pair)) return byName(true, [f, g], 'loss', 'omission');
  if (areConversions(traits, pair) && !isBackwards) return unless(byName(!isReal && pair.isWhole, [f, g]), loss);
  // Two similar codecs may read most of each other's texts.
  const isOnly = (one: ValueFunction, verb: NameConcept): boolean =>
    opensWith(one, verb) && valueFunctions(traits).every((each) => each === one || !opensWith(each, verb));
  if (plain.kind === 'bytes' && pair.isWhole && isOnly(f, 'transforms') && isOnly(g, 'decodes'))
    return unless(tried(`the docs of ${f.name} and ${g.name} speak of encoding and decoding`), loss);
  const isOnlyText = prints(pair) && pair.isWhole && g.ins.length === 1 && isOnlyPrinter(traits, pair);
  return unless(
    tried(isOnlyText ? `only ${f.name} writes such values, and ${g.name} reads them back` : undefined),
    loss,
  );
}

/** Calls `f`, and then `g` on what that gave. */
function thereAndBack(terms: Terms, pair: Undoing, inputs: readonly SlotValue[]): [SlotValue, PendingCall] {
  const { f, g, sources } = pair;
  // An empty separator or base tends to have a meaning of its own.
  need(sources.every((slot) => slot.kind !== 'bytes' || lengthOf(inputs[f.ins.indexOf(slot)]?.arg) !== 0));
  const made = terms.outputs(f, terms.attempt(f, inputs));
  const valueOf = (slot: ValueSlot): SlotValue =>
    inputs[f.ins.indexOf(slot)] ?? made[f.outs.indexOf(slot)] ?? terms.integer(slot, 0n);
  return [need(made[0]), terms.attempt(g, sources.map(valueOf))];
}

/** A step that is cut short, as a month is that has no 31st, cannot be measured or taken back. */
function assumeFullStep(terms: Terms, { f, g }: Undoing, inputs: readonly SlotValue[], made: SlotValue): void {
  if (!f.does('advances') || linkBetween(f, g) || isPlainStep(terms.test.traits, f)) return;
  const [start, amount] = inputs;
  if (start && amount && isAmount(amount.slot) && fits(made.slot, start.slot)) {
    const back = terms.integer(amount.slot, -terms.integerIn(amount));
    terms.test.assume(terms.same(terms.of(f, made, back, ...inputs.slice(2)), start));
  }
}

/** A path comes back in its normal form. None leads from above the start, and an empty one stands for failure. */
function asPaths(
  terms: Terms,
  traits: ApiTraits,
  inputs: readonly SlotValue[],
  made: SlotValue,
): (path: SlotValue) => SlotValue {
  const normaliser = need(normaliserOf(traits));
  const normal = (path: SlotValue): SlotValue => terms.of(normaliser, path);
  for (const path of inputs.filter(({ slot }) => slot.kind === 'bytes'))
    terms.test.assume(
      terms.test.isFilled(path),
      not(builtin('contains', normal(path).value, { kind: 'text', text: '..' })),
    );
  terms.test.assume(terms.test.isFilled(made));
  return normal;
}

/** The second function gives back what the first was given. */
export const inverse = valueRelation(
  'inverse',
  (functions, traits) =>
    undoings(functions).flatMap((pair): ValueLaw[] => {
      const { f, g, plain, code, returned, variant } = pair;
      const support = supportOf(traits, pair);
      // A text has many spellings, and a difference in whole units drops the rest.
      const isExact = isPlainStep(traits, f) && isPlainStep(traits, g) && g.does('advances') && isAmount(code);
      const isLossy = (parses(pair) && !f.does('splits')) || (isMeasured(pair) && !isExact);
      if (isLossy || (!pair.isWhole && support.basis === 'tried' && !support.hint)) return [];
      const claim: ValueLaw['claim'] = (terms, inputs = []) => {
        const original = (slot: ValueSlot): SlotValue => need(inputs[f.ins.indexOf(slot)]);
        // Arithmetic that cannot report an overflow may wrap round or saturate.
        if (code.kind !== 'bytes' && !f.does('transforms') && !areOpposites(traits, pair)) terms.keepTame(f);
        if (plain.type.kind === 'float' && code.kind !== 'bytes') terms.keepTame();
        // A distance with no sign leads only from the lower value to the higher.
        if (isMeasured(pair) && isUnsigned(f))
          terms.test.assume(terms.atMost(need(inputs.find((each) => each !== original(plain))), original(plain)));
        const [made, back] = thereAndBack(terms, pair, inputs);
        // Any two functions that mostly change nothing would pass.
        if (fits(code, plain) && support.basis === 'tried') terms.test.assume(not(terms.same(made, original(plain))));
        // An empty value may stand for none.
        if (areSetterAndGetter(f, g) && plain.kind === 'bytes') {
          need(lengthOf(original(plain).arg) !== 0);
          terms.test.check('found', back.ok);
        }
        const results = terms.outputs(g, back);
        assumeFullStep(terms, pair, inputs, made);
        terms.assumeNotEmpty(original(plain));
        const normal =
          f.does('relates') && plain.kind === 'bytes'
            ? asPaths(terms, traits, inputs, made)
            : (value: SlotValue): SlotValue => value;
        const expected = (slot: ValueSlot): SlotValue => {
          if (!g.does('subtracts') || !isUnsigned(g) || fits(code, plain)) return normal(original(slot));
          const step = terms.integerIn(original(slot));
          return terms.integer(slot, step < 0n ? -step : step);
        };
        returned.forEach((slot, index) => {
          terms.test.check(slot.name, terms.same(normal(need(results[index])), expected(slot)));
        });
      };
      return [{ members: [f, g], variant, support, statement: `${g.name} gives back what ${f.name} was given`, claim }];
    }),
  2,
);

const stableLaws: LawForm = (functions, traits) =>
  undoings(functions)
    .filter((pair) => !parses(pair) && !fits(pair.plain, pair.code) && pair.code.type.kind !== 'float')
    .filter((pair) => arePrinterAndParser(pair) || areConversions(traits, pair) || prints(pair))
    .map((pair): ValueLaw => {
      const { f, g, returned, variant } = pair;
      return {
        members: [f, g],
        variant,
        statement: `${f.name} gives the same again for what ${g.name} makes of its result`,
        support: byName(arePrinterAndParser(pair) || areConversions(traits, pair), [f, g]),
        claim(terms, inputs = []) {
          if (!prints(pair) || pair.plain.type.kind === 'float') terms.keepTame(f);
          const [made, back] = thereAndBack(terms, pair, inputs);
          const results = terms.outputs(g, back);
          const again = f.ins.map((slot, index) => need(results[returned.indexOf(slot)] ?? inputs[index]));
          terms.test.check('again', terms.same(terms.of(f, ...again), made));
        },
      };
    });

/** A conversion may lose something, but not more in a second round. */
export const stable: Relation = { ...valueRelation('stable', stableLaws), impliedBy: 'inverse' };

/** A function that can refuse takes whatever its counterpart gives. */
export const accepts = valueRelation('accepts', (functions, traits) =>
  undoings(functions).flatMap((pair): ValueLaw[] => {
    const { f, g, plain, variant } = pair;
    const isLinked = !parses(pair) && linkTo(g.callable, f.callable, 'inverse') !== undefined;
    const isMeant = areCodec(traits, pair) || isLinked || (canFail(f) && !parses(pair) && areConversions(traits, pair));
    const tells = canFail(g) || valueType(traits, plain.object).errorGetter !== undefined;
    const isBackwards = plain.kind === 'bytes' && areNamedAsPair(traits, g.callable, f.callable);
    if (!tells || isBackwards || !(isMeant || prints(pair)) || plain.type.kind === 'float') return [];
    const claim: ValueLaw['claim'] = (terms, inputs = []) => {
      const [made, back] = thereAndBack(terms, pair, inputs);
      // A decoder that returns 0 for failure returns the same for empty input.
      if (made.slot.kind === 'bytes') terms.test.assume(terms.test.isFilled(made));
      terms.test.check('accepted', canFail(g) ? back.ok : terms.isProper(need(terms.leftBy(g, back.step)[0])));
    };
    const support = byName(isMeant && pair.isWhole, [f, g], 'verbatim');
    return [{ members: [f, g], variant, support, statement: `${g.name} accepts what ${f.name} gives`, claim }];
  }),
);

/** Pairs in which a decoder of counted bytes returns how many it has read. */
const countingDecoders = (functions: readonly ValueFunction[]): Undoing[] =>
  undoings(functions).filter(
    (pair) =>
      prints(pair) &&
      pair.g.ins[0]?.length !== undefined &&
      pair.g.ins.length === 1 &&
      pair.g.outs[0]?.position !== -1 &&
      pair.g.callable.operation.result.kind === 'int' &&
      !isStatus(pair.g.callable),
  );

/** A decoder reads all of a code, and cannot do with less. */
export const readsWhole = valueRelation('reads-whole', (functions) =>
  countingDecoders(functions).map((pair): ValueLaw => {
    const { f, g, variant } = pair;
    return {
      members: [f, g],
      variant,
      statement: `${g.name} reads exactly the bytes that ${f.name} writes`,
      support: tried(`${g.name} returns the length of what ${f.name} wrote`),
      claim(terms, inputs = []) {
        const { test } = terms;
        const [made, back] = thereAndBack(terms, pair, inputs);
        const length = terms.lengthOf(made);
        test.check('length', equal(test.result(back.step), length), back.ok);
        if (isText(made.slot.type)) return;
        const cut = 1 + (test.salt % 9);
        const short = terms.attempt(g, [{ ...made, lengthArg: number(cut) }]);
        test.check('cut', not(equal(test.result(short.step), length)), binary(literal(cut), '<', length));
      },
    };
  }),
);

/** A decoder that refuses other spellings accepts only what the encoder writes. */
export const canonical = valueRelation('canonical', (functions) =>
  countingDecoders(functions).flatMap(({ f, g, variant }): ValueLaw[] => {
    const quote = saying([g.callable], 'oneSpelling');
    if (f.ins.length > 1 || !quote || !canFail(g)) return [];
    const claim: ValueLaw['claim'] = (terms, [code] = []) => {
      const read = terms.attempt(g, [need(code)]);
      const again = terms.attempt(f, terms.outputs(g, read));
      terms.test.check('accepted', again.ok);
      const used = { ...need(code), length: terms.test.result(read.step) };
      terms.test.check('bytes', terms.same(need(terms.outputs(f, again)[0]), used));
    };
    const support = tried('the docs speak of spellings that are refused', quote);
    return [{ members: [g, f], variant, support, statement: `${g.name} accepts only what ${f.name} writes`, claim }];
  }),
);
