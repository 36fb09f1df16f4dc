// Reads preconditions from the docs: limits on arguments, and which of them may be NULL.
import type { Limit, Quote } from '../../program/contract.js';
import { type Expression, FALSE, NIL, partsOf } from '../../program/expression.js';
import { mentions } from '../../program/lexicon.js';
import { ExpressionError, parseCondition } from '../../program/parse-expression.js';
import { isProhibition, quotesOf } from './phrases.js';
import type { DocumentedFunction } from './promises.js';

function asCode({ callable, spec }: DocumentedFunction, { text, about }: Quote): Expression | undefined {
  try {
    return about === 'precondition' && /[<>=]/.test(text)
      ? parseCondition(text.replace(/\.$/, ''), callable, spec)
      : undefined;
  } catch (error) {
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}

/** What the docs ask of the arguments. NULL is left to the rules for NULL. */
export function limitsOf(reading: DocumentedFunction): Limit[] {
  return quotesOf(reading.callable).flatMap((quote) => {
    const text = quote.text.replace(/^! ?(\w+\.|this->)?(is_?)?empty\.?$/i, 'it is not empty');
    const condition = asCode(reading, quote) ?? reading.reader.meanings('limit', { ...quote, text })[0];
    const isAboutNull = condition && partsOf(condition).some((part) => part.kind === 'number' && part.name === 'NULL');
    return condition && condition.kind !== 'number' && !isAboutNull ? [{ condition, quote }] : [];
  });
}

/** The parameters that the docs allow to be NULL whatever the other arguments are, their own length aside. */
export function nullablesOf({ callable, cases, reader }: DocumentedFunction): (readonly [number, Quote])[] {
  const allowed = quotesOf(callable, 'own')
    .filter((quote) => /null|optional/i.test(quote.text) && !isProhibition(quote) && !mentions('stops', quote.text))
    .filter(({ text }) => !/\bif\b.*\bNULL\b.*\b(must|should)\b/i.test(text))
    .flatMap((quote) => reader.meanings('nullable', quote).map((subject) => ({ subject, quote })));
  const tested = cases.flatMap(({ condition, quote }) =>
    partsOf(reader.read(condition)?.sufficient ?? FALSE).flatMap((part) =>
      part.kind === 'binary' && part.right === NIL ? [{ subject: part.left, quote }] : [],
    ),
  );
  return callable.params.flatMap((_, index) => {
    const found = [...allowed, ...tested].find(({ subject }) => subject.kind === 'param' && subject.index === index);
    return found ? [[index, found.quote] as const] : [];
  });
}
