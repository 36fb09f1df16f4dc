// Reads how many elements the docs say that a buffer must hold.
import { pointee, sizeOf } from '../../program/api.js';
import type { ApiSpec, Callable } from '../../program/api-spec.js';
import type { Quote } from '../../program/contract.js';
import { type Expression, literal } from '../../program/expression.js';
import { ConditionReader } from './conditions.js';
import { ELEMENT_SIZE } from './grammar.js';
import { quotesOf } from './phrases.js';

export interface DocumentedSize {
  readonly param: number;
  /** In elements. */
  readonly size: Expression;
  readonly quote: Quote;
}

/** For each buffer, the first size that the docs give. It may use `strlen`. Constants are read only with a spec. */
export function documentedSizes(callable: Callable, spec?: ApiSpec): DocumentedSize[] {
  const reader = new ConditionReader(spec, callable);
  const said = quotesOf(callable).flatMap((quote) =>
    reader.meanings('size', quote).map((meaning) => ({ meaning, quote })),
  );
  return callable.params.flatMap(({ type }, index) => {
    const element = pointee(type);
    const found = said.find(
      ({ meaning }) => meaning.kind === 'binary' && 'index' in meaning.left && meaning.left.index === index,
    );
    if (found?.meaning.kind !== 'binary' || !element || element.kind === 'function') return [];
    const { right } = found.meaning;
    const isInBytes = right.kind === 'binary' && right.right === ELEMENT_SIZE;
    if (isInBytes && element.kind === 'record') return [];
    const size = !isInBytes ? right : sizeOf(element) > 1 ? { ...right, right: literal(sizeOf(element)) } : right.left;
    return [{ param: index, size, quote: found.quote }];
  });
}
