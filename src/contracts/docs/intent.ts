// What the docs ask of a caller, and what they take on. These are hints for weighing whose fault a failure is.
import { isNumber } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import type { Quote } from '../../program/contract.js';
import { evaluate } from '../../program/evaluate.js';
import type { Expression } from '../../program/expression.js';
import { isSource } from '../../program/language.js';
import { affirms, mentions } from '../../program/lexicon.js';
import { identifiersIn } from '../../program/words.js';
import { ConditionReader } from './conditions.js';
import { wordsOf } from './parser.js';
import { isProhibition, quotesOf } from './phrases.js';
import { cite } from './quotes.js';

const paramsIn = ({ params }: Callable, { text, about }: Quote): number[] =>
  params.flatMap(({ name }, index) =>
    name === about || (name !== 'a' && identifiersIn(text).includes(name)) ? [index] : [],
  );

const asks = (quote: Quote): boolean => isProhibition(quote) || affirms('demand', quote.text);
/** The sentences that say what the function does, and not what its caller must do. */
const assurances = (callable: Callable): Quote[] => quotesOf(callable).filter((quote) => !asks(quote));

/** The sentences that ask something of the caller and became no condition, each with the parameters that it speaks of. */
export function unreadDemands(callable: Callable): { quote: Quote; params: number[] }[] {
  const read = callable.contract.evidence.map(({ topic, detail }) => topic !== 'ownership' && detail);
  const isOfArguments = ({ text, about }: Quote): boolean =>
    about !== 'result' && about !== 'retval' && !/\bnull(ptr)?\b(?![- ]terminat)/i.test(text);
  return quotesOf(callable)
    .filter((quote) => asks(quote) && isOfArguments(quote) && !mentions('noDemand', quote.text))
    .filter((quote) => !read.includes(cite(quote)))
    .map((quote) => ({ quote, params: paramsIn(callable, quote) }));
}

/** A sentence by which the docs take on this number for the parameter at `index`. */
export function covers(callable: Callable, index: number, value: number): Quote | undefined {
  const { contract, params } = callable;
  const reader = new ConditionReader(undefined, callable);
  const holdsOf = (condition: Expression, given: number): boolean =>
    evaluate(condition, (leaf) => (leaf.kind === 'param' && leaf.index === index ? given : undefined)) === 1n;
  // "At most 32" was not written with negative numbers in mind.
  const isMet = (condition: Expression | undefined): boolean =>
    condition !== undefined &&
    holdsOf(condition, value) &&
    !(value < 0 && holdsOf(condition, 1) && holdsOf(condition, Number.MIN_SAFE_INTEGER));
  // A sentence that names no parameter can hardly be about each of many.
  const isOneOfFew = params.filter(({ type }) => isNumber(type)).length <= 2;
  const isTakenOn = (quote: Quote): boolean => {
    const spoken = paramsIn(callable, quote).filter((each) => params[each] && isNumber(params[each].type));
    return (
      reader.within('clause', quote.text).some(isMet) ||
      (((spoken.length === 0 && isOneOfFew) || spoken.includes(index)) &&
        (['anyValue', 'clamping', 'outOfRange'] as const).some((concept) => mentions(concept, quote.text)))
    );
  };
  return (
    contract.ensures.find(({ quote, given, topic }) => quote && topic.startsWith('returns') && isMet(given))?.quote ??
    assurances(callable).find(isTakenOn) ??
    contract.limits.find(({ condition }) => isMet(condition))?.quote
  );
}

/** A sentence that says what happens on an empty or new object. */
export const coversEmpty = (callable: Callable): Quote | undefined =>
  assurances(callable).find(
    ({ text }) =>
      mentions('emptyCase', text) && wordsOf(text).some(({ word }) => /^(if|returns|may|for|or)$/.test(word)),
  );

/** A sentence that sets no limit on how much the function takes. */
export const coversAnyAmount = (callable: Callable): Quote | undefined =>
  assurances(callable).find(({ text }) => mentions('anyValue', text) || mentions('grows', text));

/** Whether it has a description of its own. A remark in a source file is not addressed to callers. */
export const isDocumented = (callable: Callable): boolean =>
  quotesOf(callable).some(
    ({ file, text, scope }) => !isSource(file) && (scope === 'own' || text.split(' ').length > 3),
  );
