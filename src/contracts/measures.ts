// Finds the object that a function works on, and the function or field that gives that object's size.
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { mentions, namedOnly } from '../program/lexicon.js';
import { isSmallValue } from '../program/operation.js';
import { words } from '../program/words.js';
import { quotesOf } from './docs/phrases.js';

/** The position of the object that a function works on. */
export const subjectOf = ({ contract }: Callable): number =>
  contract.roles.findIndex((role) => role.kind === 'object' && role.effect === 'uses' && !role.indirect && !role.times);

export function subjectType(callable: Callable): string | undefined {
  const role = callable.contract.roles[subjectOf(callable)];
  return role?.kind === 'object' ? role.type : undefined;
}

/** The one function that gives this quantity of an object. None if several might. */
export function measureOf(
  spec: ApiSpec,
  type: string | undefined,
  quantity: 'size' | 'capacity' = 'size',
): Callable | undefined {
  const own = words(type ?? '');
  const isNamed = (name: string): boolean => {
    const parts = words(name).filter((word) => !own.includes(word));
    const qualifiers = parts.length === 2 ? parts : parts.slice(1);
    const isQualified = quantity === 'size' && qualifiers.some((word) => namedOnly('notTheCount', word));
    return namedOnly(quantity, parts.at(-1) ?? '') && !isQualified;
  };
  const numbers = spec.callables.filter(
    ({ operation, contract }) => operation.result.kind === 'int' && !contract.unusable,
  );
  const found = numbers.filter(
    (each) =>
      each.operation.kind === 'call' && each.params.length === 1 && subjectType(each) === type && isNamed(each.name),
  );
  const fields = numbers.filter(
    ({ operation }) =>
      operation.kind === 'read' &&
      operation.record.name === type &&
      namedOnly('size', operation.field.name) &&
      !isSmallValue(operation.record),
  );
  if (found.length === 0 && quantity === 'size') return fields.length === 1 ? fields[0] : undefined;
  const countsItems = (each: Callable): boolean =>
    quotesOf(each).some(({ text }) => mentions('counts', text) && !mentions('storage', text));
  const counting = found.length > 1 ? found.filter(countsItems) : found;
  const [only] = counting.length === 1 ? counting : [];
  // Beside a plain `length`, a `line_count` counts something else. A plain `size` may be either that or the storage.
  const plainer = only ? found.filter(({ name }) => words(name).length < words(only.name).length) : [];
  return plainer.length > 0 ? plainer.find(({ name }) => words(name).at(-1)?.startsWith('len')) : only;
}
