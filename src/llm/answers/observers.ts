// Which functions of the library a model's assertions and conditions may call.
import { pointee } from '../../program/api.js';
import type { ApiTraits } from '../../relations/traits.js';

/** Whether a function of the library gives a value and changes nothing, so that an assertion may call it. */
export function isObserver(traits: ApiTraits, name: string): boolean {
  const callable = traits.spec.find(name);
  if (callable?.operation.kind !== 'call') return false;
  const { roles, yields } = callable.contract;
  const writes = roles.some((role) =>
    role.kind === 'object' ? role.effect !== 'uses' : role.kind === 'output' || role.kind === 'cell',
  );
  const isPlain =
    callable.params.length > 0 && callable.params.every(({ type }) => type.kind !== 'pointer' || type.to.isConst);
  const { params, operation } = callable;
  // What a function of constant inputs gives is new, unless it is constant too or known to be lent.
  const makes = yields.some(
    ({ ownership }) =>
      ownership === 'owned' || (ownership === 'unknown' && isPlain && !pointee(operation.result)?.isConst),
  );
  const changeable = params.filter(({ type }) => pointee(type)?.isConst === false).length;
  return (
    !writes && !makes && operation.result.kind !== 'void' && (isPlain || (changeable <= 1 && traits.isQuery(callable)))
  );
}
