// Reads preconditions from the docs: limits on arguments, and which of them may be NULL.
import type { Limit, Quote } from '../../program/contract.js';
import { partsOf } from '../../program/expression.js';
import { mentions } from '../../program/lexicon.js';
import { isProhibition, quotesOf } from './phrases.js';
import type { DocumentedFunction } from './promises.js';

/** What the docs ask of the arguments. NULL is left to the rules for NULL. */
export function limitsOf({ callable, reader }: DocumentedFunction): Limit[] {
  return quotesOf(callable).flatMap((quote) => {
    const text = quote.text.replace(/^! ?(\w+\.|this->)?(is_?)?empty\.?$/i, 'it is not empty');
    const isCode = quote.about === 'precondition' && /[<>=]/.test(text);
    const condition =
      (isCode ? reader.code(text.replace(/\.$/, '')) : undefined) ?? reader.meanings('limit', { ...quote, text })[0];
    const isAboutNull = condition && partsOf(condition).some((part) => part.kind === 'number' && part.name === 'NULL');
    return condition && condition.kind !== 'number' && !isAboutNull ? [{ condition, quote }] : [];
  });
}

/** The parameters that the docs allow to be NULL whatever the other arguments are, their own length aside. */
export function nullablesOf({ callable, reader }: DocumentedFunction): Map<number, Quote> {
  const quotes = quotesOf(callable, 'own')
    .filter((quote) => /null|optional/i.test(quote.text) && !isProhibition(quote) && !mentions('stops', quote.text))
    .filter(({ text }) => !/\bif\b.*\bNULL\b.*\b(must|should)\b/i.test(text));
  const allowed = new Map<number, Quote>();
  for (const quote of quotes)
    for (const part of reader.meanings('nullable', quote).flatMap(partsOf))
      if (part.kind === 'param' && !allowed.has(part.index)) allowed.set(part.index, quote);
  return new Map([...allowed].sort(([a], [b]) => a - b));
}
