// How far the docs let a value that is stored differ from the one that was given.
import { ConditionReader } from '../contracts/docs/conditions.js';
import { quotesOf } from '../contracts/docs/phrases.js';
import { cite } from '../contracts/docs/quotes.js';
import type { Quote } from '../program/contract.js';
import { type Expression, literal, printExpression } from '../program/expression.js';
import type { Callable } from '../program/api-spec.js';
import { affirms, mentions, speaksOf } from '../program/lexicon.js';
import { identifiersIn } from '../program/words.js';
import { caveatAbout, doubted, type Support, unless } from './relation.js';
import type { ApiTraits } from './traits.js';

/** What may be expected of a value that a setter stored. */
export interface Storage {
  readonly support: Support;
  /** The numbers, or the lengths of strings, that the docs promise to store unchanged. */
  readonly range?: readonly [Expression, Expression];
  /** Zero and the empty string have a meaning of their own. */
  readonly isNothingSpecial: boolean;
}

const PASSIVE = /\b(is|are|gets?|will be) \w+ed\b/;
const NOTHING =
  /(\b(0|zero|NULL|empty( string)?)|"")( or \S+( \S+)?)?,? (means|selects|removes|clears|gives|restores|resets|disables|for|is treated|uses)\b|\b(or|if|when) (""|empty|0|NULL)\b/i;

/** The range that a sentence gives for one input. Prose may mention any range, so the words before it must speak of that input. */
export function rangeFor(traits: ApiTraits, callable: Callable, name: string, quote: Quote): Storage['range'] {
  const { text, about } = quote;
  const range = new ConditionReader(traits.spec, callable).range(text);
  if (!range?.every(({ kind }) => kind === 'number')) return undefined;
  if (about !== undefined && about !== 'precondition') return about === name ? range : undefined;
  const [before = ''] = text.replaceAll(callable.name, '').split(printExpression(range[0], []));
  if (identifiersIn(before).includes(name) || speaksOf(name, before)) return range;
  // The only number needs no name in the opening sentence, in a demand, or where the text says what is done with others.
  const isMeant =
    quote === quotesOf(callable)[0] ||
    speaksOf(traits.words(callable).at(-1) ?? '', before) ||
    /^(the )?range\b/i.test(before) ||
    mentions('theValue', before) ||
    (['demand', 'clamping', 'outOfRange'] as const).some((concept) => mentions(concept, text));
  const numbers = traits.dataflow(callable).inputs.filter(({ kind }) => kind === 'number');
  return isMeant && numbers.length === 1 ? range : undefined;
}

export function storageOf(traits: ApiTraits, setter: Callable, getter: Callable, support: Support): Storage {
  const { inputs } = traits.dataflow(setter);
  const { kind, name = '' } = inputs.at(-1) ?? {};
  const isSpecial = ({ text }: Quote): boolean => NOTHING.test(text) && !affirms('loss', text);
  const rangeIn = (quote: Quote): Storage['range'] => {
    const { text, about } = quote;
    if (mentions('coarse', text) || about === 'result' || about === 'retval') return undefined;
    const [most, other] = (text.match(/\w+/g) ?? [])
      .map((word) => traits.spec.constants.get(word) ?? Number(word))
      .filter((figure) => figure > 0);
    if (kind === 'bytes')
      return most && !other && mentions('longest', text) ? [literal(0), literal(most - 1)] : undefined;
    const isOfIt = about === name || inputs.filter((input) => input.kind === 'number').length <= 1;
    const isTruth = isOfIt && /\bnon-?zero\b|\b0 or 1\b/i.test(text);
    return isTruth ? [literal(0), literal(1)] : rangeFor(traits, setter, name, quote);
  };
  const said = quotesOf(setter, 'general').filter(
    ({ scope, text }) => scope !== 'general' || (speaksOf(name, text) && affirms('loss', text)),
  );
  const [range, ...others] = said.map(rangeIn).filter((each) => each !== undefined);
  const kept = others.every((each) => JSON.stringify(each) === JSON.stringify(range)) ? range : undefined;
  // A sentence that the range or the special zero accounts for casts no doubt on the values that are left.
  const docs = said.filter(
    (quote) => !isSpecial(quote) && !(kept && (rangeIn(quote) || mentions('clamping', quote.text))),
  );
  const caveat =
    caveatAbout({ ...setter, contract: { ...setter.contract, docs } }, [name], 'loss', 'adjustment') ??
    caveatAbout(getter, [name], 'loss', 'derived') ??
    docs.find(({ scope }) => scope === 'general');
  // No list of words has all that a setter may do to a value, so any sentence in the passive may be about that.
  const unread = docs.find(
    ({ text, about, scope }) =>
      scope === 'own' &&
      about !== 'result' &&
      PASSIVE.test(text) &&
      !mentions('handling', text) &&
      !mentions('releasing', text),
  );
  const hedged =
    unread && traits.does(setter, 'sets') ? doubted(support, `the docs also say ${cite(unread)}`) : support;
  return { support: unless(caveat ? support : hedged, caveat), range: kept, isNothingSpecial: said.some(isSpecial) };
}
