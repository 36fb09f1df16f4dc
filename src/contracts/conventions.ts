// Preconditions that hold by convention, such as an index within a C++ container, even where the docs are silent.
import { isNumber } from '../program/api.js';
import { ownName } from '../program/cpp-name.js';
import { binary, call, type Expression, literal, param } from '../program/expression.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { named, namedOnly } from '../program/lexicon.js';
import { requiring } from './claims.js';
import { saying } from './docs/phrases.js';
import { measureOf, subjectType } from './measures.js';

function sizeOf(spec: ApiSpec, callable: Callable): Expression | undefined {
  const type = subjectType(callable);
  const measure = callable.operation.kind === 'helper' ? spec.find(`${type}::size`) : measureOf(spec, type);
  return measure && !measure.contract.unusable ? call(measure.name, param(0)) : undefined;
}

/** A C++ container checks neither a subscript, nor that it has an item for `front` or `pop_back`. */
function withinContainer(spec: ApiSpec, callable: Callable): Expression[] {
  const { name, params, operation } = callable;
  const size = operation.form === 'method' ? sizeOf(spec, callable) : undefined;
  if (!size) return [];
  const places = params.flatMap(({ place }, index) => (place ? [{ place, index }] : []));
  if (places.length > 0)
    return places.map(({ place, index }, nth) => {
      const next = places[nth + 1];
      return binary(param(index), place === 'element' ? '<' : '<=', next ? param(next.index) : size);
    });
  if (saying([callable], 'handles')) return [];
  const { name: key = '', type } = params[1] ?? {};
  if (ownName(name) === 'subscript' && type?.kind === 'int' && !type.group && !named('key', key))
    return [binary(param(1), '<', size)];
  const isEnd =
    namedOnly('ends', ownName(name)) ||
    /\$0\.(begin|back)\(\)/.test(operation.kind === 'helper' ? (operation.pattern ?? '') : '');
  return isEnd && params.length === 1 ? [binary(size, '>', literal(0))] : [];
}

function orderedBounds(callable: Callable): Expression[] {
  const { params, contract } = callable;
  if (contract.failure || saying([callable], 'handles')) return [];
  return params.flatMap(({ name, type }, index) =>
    isNumber(type) &&
    params[index + 1]?.type.spelling === type.spelling &&
    namedOnly('lowerBound', name) &&
    namedOnly('upperBound', params[index + 1]?.name ?? '')
      ? [binary(param(index), '<=', param(index + 1))]
      : [],
  );
}

/** Call this after the docs are read, since they may say that a function checks. */
export function withConventions(spec: ApiSpec): ApiSpec {
  return spec.map((callable) =>
    [...withinContainer(spec, callable), ...orderedBounds(callable)].reduce(
      (contract, condition) => requiring(callable, contract, condition, { source: 'name' }),
      callable.contract,
    ),
  );
}
