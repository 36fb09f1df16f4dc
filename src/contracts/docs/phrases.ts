// Patterns for the English in which documentation speaks of success, failure, loss and the like.
import type { Quote } from '../../program/contract.js';
import type { Callable } from '../../program/api-spec.js';
import { mentions, type ProseConcept } from '../../program/lexicon.js';

export const FAILURE =
  /\b(errors?|fail(s|ed|ures?)?|unsuccessful|invalid|illegal|malformed|bad|wrong|corrupt\w*|too (small|short|long|large|big|little|many)|(not|n't) fit|not enough|insufficient|out of (range|bounds|memory)|overflows?|full|exceeds?|cannot|could ?n[o']t)\b/i;

const SAME = '(unchanged|unmodified|untouched|unaffected|intact|alone|as (it|they) (was|were|is|are)|as before)';
export const UNCHANGED = new RegExp(
  `\\b(${SAME}|(chang|modif|stor|writ|add|consum)\\w* nothing|nothing (happens|changed)|nothing (is|was|has been|gets) (chang|modif|stor|writ|add|consum)\\w+|(not|never|n't) (be )?(changed?|modif(y|ied)|altered)|no (effect|change)|without (chang|modify)ing|all.or.nothing)\\b`,
  'i',
);
export const ON_FAILURE = new RegExp(
  `${FAILURE.source}|\\b(false|anything but|other than|otherwise|rejected|refused|all.or.nothing)\\b|_(INVALID|ERR)| -1\\b`,
  'i',
);
export const READ_ONLY =
  /\b((does not|doesn't|never) (modif|chang|alter)\w+|without (modify|chang|alter|remov|consum)ing|read-only)\b/i;

/** Some of what goes in does not come out. */
export const LOSS =
  /\b(clamp|saturat|lossy|los(e|es|t|s|ing)\b|truncat|round(ed|s|ing)\b(?![- ]trip)|approximat|precision|significant|decimal places|dropp?|discard|not (be )?(preserv|kept|retain|stor|includ|written|saved|copied|round.trip)|normali[sz]|canonical|modulo|wraps?\b|low(er|est)?( \d+)? bits|masked|quanti[sz]|nearest|capped|silently|only the (first|low)|cut (short|off|to|at)|reduced|lowest terms)/i;
/** What is stored may differ from what was given. */
export const ADJUSTMENT =
  /\b(ignor|no effect|does nothing|no-op|(lower|upper)[- ]?case|fold|trim|strip|limited to|at (most|least)|treated as|taken as|counts as|means|selects|default|replaced (by|with)|convert|hint|raised|lowered|adjust|removes it|clears|minimum|maximum|skipp?|omit|collaps|becomes?\b|stored as|restrict|never (less|more|below|above|shrinks))/i;
/** A container may let go of what it holds. */
export const EVICTION =
  /\b(evict|expir|oldest|least.recently|LRU|overwrit\w+ (the )?old|dropp?|discard|make room|forget|false positive|probabilis)/i;
/** Different keys or values may count as one. */
export const EQUIVALENCE =
  /\b(case.insensitiv|(ignor|regardless|irrespective|without regard)\w*|any order|no particular order|order (does not|doesn't) matter|toleran|epsilon|normali[sz]|canonical|equivalent)/i;
export const DUPLICATES =
  /\b(duplicates?|first (match|occurrence|element|entry|item|one)|one occurrence|multi(set|map)|more than once|several)\b/i;

/** The docs promise nothing for some calls. */
export const NO_GUARANTEE =
  /\b(undefined|unspecified|meaningless|means nothing|garbage|unpredictable|unchecked|not checked|no (\w+ )?check|at your own risk|unsafe)\b/i;
export const DEMAND =
  /\b(must|should|shall|may not|only (be )?(valid|call|use|permit|allow|after|when|if)|requires?|responsib|assum|ensure|make sure|do not|don't|cannot be)/i;

export const isAboutFailure = (text: string): boolean =>
  mentions('failure', text) || mentions('rejection', text) || /_(INVALID|ERR)| -1\b/.test(text);

/** It names calls for which the docs promise nothing. */
export const isProhibition = ({ text, about }: Quote): boolean =>
  about === 'precondition' || mentions('noGuarantee', text);

type QuoteScope = Quote['scope'];
const SCOPES: readonly QuoteScope[] = ['own', 'shared', 'mention', 'general'];

/** What the docs say of a function, from its own sentences out to those of the scope `widest`. */
export const quotesOf = ({ contract }: Callable, widest: QuoteScope = 'shared'): Quote[] =>
  contract.docs.filter(({ scope }) => SCOPES.indexOf(scope) <= SCOPES.indexOf(widest));

/** The first sentence about any of the functions that has a concept of the lexicon, or matches a pattern. */
export function saying(
  callables: readonly Callable[],
  sought: ProseConcept | RegExp,
  widest: QuoteScope = 'shared',
): Quote | undefined {
  return callables
    .flatMap((callable) => quotesOf(callable, widest))
    .find(({ text }) => (typeof sought === 'string' ? mentions(sought, text) : sought.test(text)));
}
