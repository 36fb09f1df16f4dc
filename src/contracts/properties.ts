// How a property is called. Its types say all: it owns none of its parameters, and no experiment corrects its contract,
// since a failed `assert` of its own is a finding and never a rule of use.
import { isData, isNumber, isText, type Param, pointee } from '../program/api.js';
import type { ApiSpec, Callable } from '../program/api-spec.js';
import type { Contract, Role } from '../program/contract.js';

/** The role that the library gives to a parameter of this name and type, with its constants and samples. */
function roleInLibrary(spec: ApiSpec, { name, type }: Param, guessed: Role): Role | undefined {
  const alike = spec.callables.flatMap(({ operation, params, contract }) =>
    operation.kind === 'call'
      ? contract.roles.filter((_, at) => params[at]?.name === name && params[at].type.spelling === type.spelling)
      : [],
  );
  if (guessed.kind === 'number') return alike.find((role) => role.kind === 'number' && !role.isClosed);
  if (guessed.kind !== 'bytes') return undefined;
  return { ...guessed, samples: [...new Set(alike.flatMap((role) => (role.kind === 'bytes' ? role.samples : [])))] };
}

/**
 * No experiment will mend a wrong guess at a length, so the types count for more than the names. A buffer that is no
 * string is measured by the integer after it. A string has a length only in a `size_t` or under a name that says so.
 */
function withLengths({ params, contract }: Callable): Role[] {
  const roles = [...contract.roles];
  for (const [index, role] of contract.roles.entries()) {
    const [param, buffer] = [params[index], role.kind === 'length' ? params[role.of] : undefined];
    if (role.kind !== 'length' || !param || !buffer || !isText(buffer.type) || roles[role.of]?.kind !== 'bytes')
      continue;
    if (param.type.typedefs.includes('size_t') || /len|size/i.test(param.name)) continue;
    roles[role.of] = { kind: 'bytes', style: 'text', samples: [] };
    roles[index] = { kind: 'number', style: 'any', constants: [], combines: false, samples: [] };
  }
  for (const [index, { type }] of params.entries()) {
    const [role, next, element] = [roles[index], params[index + 1]?.type, pointee(type)];
    const isBuffer = type.kind === 'pointer' && !type.cpp && !type.length && element && !isText(type);
    const isCount = next?.kind === 'int' && next.bytes >= 4 && !next.group && roles[index + 1]?.kind === 'number';
    const isMeasured = roles.some((each) => each.kind === 'length' && each.of === index);
    if (!isBuffer || !isCount || isMeasured || role?.kind === 'object' || role?.kind === 'length') continue;
    if (!isData(type) && !isNumber(element)) continue;
    roles[index] = isData(type) ? { kind: 'output' } : { kind: 'array' };
    roles[index + 1] = { kind: 'length', of: index };
  }
  return roles;
}

export function withPropertyRoles(spec: ApiSpec, callable: Callable): Contract {
  const { operation, params, contract } = callable;
  if (operation.kind !== 'property') return contract;
  const roles = withLengths(callable).map((role, index): Role => {
    const param = params[index];
    // A property has no results, so a buffer with a length is input, even if the property may write to it.
    if (role.kind === 'output' && role.size === undefined) return { kind: 'bytes', style: 'data', samples: [] };
    if (!param || role.kind !== 'object') return (param && roleInLibrary(spec, param, role)) ?? role;
    return { ...role, effect: 'uses', invalidates: pointee(param.type)?.isConst === false };
  });
  return { ...contract, roles };
}
