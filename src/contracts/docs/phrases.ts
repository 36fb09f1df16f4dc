// Finds the sentences that the docs say of a function.
import type { Quote } from '../../program/contract.js';
import type { Callable } from '../../program/api-spec.js';
import { mentions, type ProseConcept } from '../../program/lexicon.js';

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
