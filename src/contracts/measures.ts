// Finds the object that a function works on, and the function or field that gives that object's size.
import { pointee } from '../program/api.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { isSmallValue } from '../program/operation.js';
import { words } from '../program/words.js';
import { saying } from './docs/phrases.js';

const COUNTS = /\b(number of|how many) (\w+ )?(?!bytes|characters|bits|slots|buckets)\w+s\b/i;
const NOT_THE_COUNT =
  /^(max|min|capacity|cap|byte|bytes|bucket|buckets|block|elem|element|item|key|value|free|alloc|memory|mem|total|ref|encoded|serialized|serialised|packed|buffer|error|hit|miss)$/;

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
    if (quantity === 'capacity') return /^(capacity|cap)$/.test(parts.at(-1) ?? '');
    return (
      /^(size|count|length|len|cardinality|card)$/.test(parts.at(-1) ?? '') &&
      !parts
        .slice(1)
        .concat(parts.slice(0, parts.length === 2 ? 1 : 0))
        .some((word) => NOT_THE_COUNT.test(word))
    );
  };
  const found = spec.callables.filter((callable) => {
    const { name, params, operation, contract } = callable;
    const isPlain =
      operation.kind === 'call' && params.length === 1 && operation.result.kind === 'int' && !contract.unusable;
    const target = params[0] && (pointee(params[0].type) ?? params[0].type);
    return isPlain && target !== undefined && subjectType(callable) === type && isNamed(name);
  });
  const fields = spec.callables.filter(
    ({ operation, contract }) =>
      operation.kind === 'read' &&
      operation.record.name === type &&
      !contract.unusable &&
      operation.result.kind === 'int' &&
      /^(size|count|length|len|nr)$/.test(operation.field.name) &&
      !isSmallValue(operation.record),
  );
  if (found.length === 0 && quantity === 'size') return fields.length === 1 ? fields[0] : undefined;
  const counting = found.length > 1 ? found.filter((each) => saying([each], COUNTS)) : found;
  return counting.length === 1 ? counting[0] : undefined;
}
