// Roles that follow from those of other functions.
import type { Contract } from '../program/contract.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';

/** A parameter takes the bit fields that are known for one with the same name and type in another function. */
export function withSharedBitFields(spec: ApiSpec, { params, contract }: Callable): Contract {
  if (spec.api.constants.every(({ form }) => form !== 'fields')) return contract;
  const roles = contract.roles.map((role, index) => {
    if (role.kind !== 'number' || role.constants.length > 0) return role;
    const { name, type } = params[index] ?? {};
    const known = spec.callables.flatMap((other) => {
      const at = other.params.findIndex((each) => each.name === name && each.type.spelling === type?.spelling);
      const its = other.contract.roles[at];
      return its?.kind === 'number' && its.fields ? [its] : [];
    });
    return known[0] ?? role;
  });
  return roles.some((role, index) => role !== contract.roles[index]) ? { ...contract, roles } : contract;
}
