// How far the docs let a value that is stored differ from the one that was given.
import { ConditionReader } from '../contracts/docs/conditions.js';
import { ADJUSTMENT, LOSS, quotesOf } from '../contracts/docs/phrases.js';
import type { Quote } from '../program/contract.js';
import { type Expression, literal } from '../program/expression.js';
import type { Callable } from '../program/api-spec.js';
import { type Support, unless } from './relation.js';
import type { ApiTraits } from './traits.js';

/** What may be expected of a value that a setter stored. */
export interface Storage {
  readonly support: Support;
  /** The numbers, or the lengths of strings, that the docs promise to store unchanged. */
  readonly range?: readonly [Expression, Expression];
  /** Zero and the empty string have a meaning of their own. */
  readonly isNothingSpecial: boolean;
}

const ONLY_CLAMPS = /\b(clamp|saturat|limited to|outside|capped|restricted)/i;
const COARSE = /\b(round|multiple|power|even|odd|step|fold|case|trim|strip)/i;
const LONGEST = /\b(bytes|characters|chars|long(er)?|length)\b/i;
/** A sentence which says that something is done to the value, other than keeping it. */
const TREATED =
  /\b(is|are|gets?|will be) (?!(copied|stored|owned|freed|released|returned|used|required|allowed|accepted|permitted|duplicated|unchanged|unaffected|retained|expressed|measured|counted|called|needed|terminated|created|added|appended|inserted)\b)\w+ed\b/i;
const HEDGE =
  /\b(only|but|except|unless|otherwise|instead|non-?zero|forced|up to|too|other values?|anything|kept|never)\b/i;
const NOTHING =
  /(\b(0|zero|NULL|empty( string)?)|"")( or \S+( \S+)?)?,? (means|selects|removes|clears|gives|restores|resets|disables|for|is treated|uses)\b|\b(or|if|when) (""|empty|0|NULL)\b/i;

/** A getter's answer depends on more than whether there is a value. */
const isConditional = ({ text, about }: Quote): boolean =>
  about === undefined &&
  /\b(while|when|whenever|if|unless)\b/i.test(text) &&
  !/\b(no|none|not|never|unset|missing|absent|default|NULL|valid|errors?|fails?|empty|range|end|found|present|exists?|otherwise|else|set)\b/i.test(
    text,
  );

const figuresIn = ({ spec }: ApiTraits, { text }: Quote): number[] =>
  (text.match(/-?\b\w+\b/g) ?? []).flatMap(
    (token) => spec.constants.get(token) ?? (/^-?\d+$/.test(token) ? Number(token) : []),
  );

/** The sentences that may excuse a getter for giving something else. */
function caveatsOf(traits: ApiTraits, setter: Callable, getter: Callable): Quote[] {
  const { inputs } = traits.dataflow(setter);
  const isAboutResult = ({ text, about }: Quote): boolean =>
    about === 'retval' ||
    about === 'result' ||
    /^(Returns?|It returns|They return|True|False)\b/.test(text) ||
    (setter.contract.failure !== undefined &&
      /\b(fails?|errors?|false|rejected|refused|invalid)\b|ERR|_E[A-Z]{3}/.test(text));
  const isRefusal = (quote: Quote): boolean =>
    isAboutResult(quote) &&
    !/\bnot an error|still returns|being an error/.test(quote.text) &&
    !/\b(round|clamp|saturat|truncat)/i.test(quote.text);
  const isAboutOthers = ({ text }: Quote): boolean =>
    /\b(oldest|opposite|least.recently|evict|input so far|no other|other (keys|fields|options))/i.test(text);
  // No list of words covers every way to state a caveat, so in a setter's docs any number or hedge counts as one.
  const isSetter = traits.does(setter, 'sets') || traits.typeOf(setter) === undefined;
  const isHedged = (quote: Quote): boolean =>
    quote.scope !== 'mention' &&
    (isSetter
      ? HEDGE.test(quote.text) || TREATED.test(quote.text) || figuresIn(traits, quote).some((figure) => figure !== 0)
      : TREATED.test(quote.text) && !/\b(key|entry|item|element|rest|others?)s? (is|are)/i.test(quote.text));
  const names = inputs.map(({ name }) => name.slice(0, 4).toLowerCase()).filter((name) => name.length > 2);
  const general = setter.contract.docs.filter(({ text, scope }) => {
    const isAboutIt =
      /\b(setters?|values?|numbers?|strings?|stored|arguments?)\b/i.test(text) ||
      names.some((name) => text.toLowerCase().includes(name));
    return scope === 'general' && isAboutIt && LOSS.test(text) && !/\b(drop|discard|los[et]|precision)/i.test(text);
  });
  return [
    ...quotesOf(setter, 'mention').filter(
      (quote) =>
        (LOSS.test(quote.text) || ADJUSTMENT.test(quote.text) || isHedged(quote)) &&
        !isRefusal(quote) &&
        !isAboutOthers(quote),
    ),
    ...quotesOf(getter).filter(
      ({ text }) =>
        (LOSS.test(text) && !/snprintf|buffer/.test(text)) ||
        /\b(convert|effective|actual|adjusted|(lower|upper)[- ]?case)/i.test(text),
    ),
    ...quotesOf(getter).filter(isConditional),
    ...general,
  ];
}

export function storageOf(traits: ApiTraits, setter: Callable, getter: Callable, support: Support): Storage {
  const reader = new ConditionReader(traits.spec, setter);
  const caveats = caveatsOf(traits, setter, getter);
  const { inputs } = traits.dataflow(setter);
  const value = inputs.at(-1);
  const isSpecial = ({ text }: Quote): boolean =>
    NOTHING.test(text) && !LOSS.test(text) && !/\b(above|below|more than|less than)\b/.test(text);
  const safeRange = (quote: Quote): Storage['range'] => {
    if (COARSE.test(quote.text)) return undefined;
    if (value?.kind === 'bytes')
      return LONGEST.test(quote.text) && figuresIn(traits, quote).length === 1
        ? [literal(0), literal(Math.min(...figuresIn(traits, quote)) - 1)]
        : undefined;
    if (
      inputs.filter(({ kind }) => kind === 'number').length > 1 &&
      quote.about !== value?.name &&
      quote.scope !== 'general'
    )
      return undefined;
    return /\bnon-?zero\b|\b0 or 1\b/i.test(quote.text) ? [literal(0), literal(1)] : reader.range(quote.text);
  };
  const ranges = caveats.map(safeRange).filter((range) => range !== undefined);
  const range = new Set(ranges.map((each) => JSON.stringify(each))).size === 1 ? ranges[0] : undefined;
  const open = caveats.find(
    (quote) =>
      !isSpecial(quote) && !(range && (safeRange(quote) || (ONLY_CLAMPS.test(quote.text) && !COARSE.test(quote.text)))),
  );
  return { support: unless(support, open), range, isNothingSpecial: caveats.some(isSpecial) };
}
