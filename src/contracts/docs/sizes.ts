// Reads how many elements a buffer must hold, where an attribute or the docs say so.
import { isNumber, pointee, sizeOf } from '../../program/api.js';
import type { ApiSpec, Callable } from '../../program/api-spec.js';
import type { Contract } from '../../program/contract.js';
import { type Expression, literal } from '../../program/expression.js';
import { factsOf } from '../../program/operation.js';
import { type ClaimSource, DECLARED } from '../claims.js';
import { withSize } from '../lengths.js';
import { ConditionReader } from './conditions.js';
import { ELEMENT_SIZE, inBytes } from './grammar.js';
import { quotesOf } from './phrases.js';
import { fromDocs } from './quotes.js';

interface StatedSize {
  readonly index: number;
  readonly size: Expression;
  readonly why: ClaimSource;
}

/** For each buffer, the first size that is stated, in elements. It may use `strlen` and the library's own functions. */
export function statedSizes(spec: ApiSpec, callable: Callable): StatedSize[] {
  const reader = new ConditionReader(spec, callable);
  const declared = (factsOf(callable.operation)?.params ?? []).flatMap(({ buffer }, index) => {
    const size = buffer?.size && reader.code(buffer.size);
    return size ? { index, size: buffer.isInBytes ? inBytes(size) : size, why: DECLARED } : [];
  });
  const said = quotesOf(callable).flatMap((quote) =>
    reader
      .meanings('size', quote)
      .flatMap((each) =>
        each.kind === 'binary' && 'index' in each.left
          ? { index: each.left.index, size: each.right, why: fromDocs(quote) }
          : [],
      ),
  );
  return callable.params.flatMap(({ type }, index) => {
    const [found, element] = [[...declared, ...said].find((each) => each.index === index), pointee(type)];
    const kind = callable.contract.roles[index]?.kind ?? '';
    const isBuffer = kind === 'cell' ? element && isNumber(element) : ['bytes', 'output', 'array'].includes(kind);
    if (!found || !element || !isBuffer) return [];
    const { size } = found;
    if (size.kind !== 'binary' || size.right !== ELEMENT_SIZE) return found;
    return { ...found, size: sizeOf(element) > 1 ? { ...size, right: literal(sizeOf(element)) } : size.left };
  });
}

export const withStatedSizes = (spec: ApiSpec, callable: Callable): Contract =>
  statedSizes(spec, callable)
    .filter(({ size }) => size.kind !== 'number' || size.value > 1)
    .reduce(
      (contract, { index, size, why }) => withSize({ ...callable, contract }, index, size, why),
      callable.contract,
    );
