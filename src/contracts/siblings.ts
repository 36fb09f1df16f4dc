// Roles that follow from those of other parameters, of the same function or of another.
import { isText, pointee } from '../program/api.js';
import { type Contract, noted, type Role } from '../program/contract.js';
import { binary, literal, printExpression } from '../program/expression.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { words } from '../program/words.js';
import * as names from './names.js';

/** In bytes: of each buffer, and the most that an item behind a `void *` is taken to have. */
const SIZE = { buffer: 2048, item: 32 };

/** In `convert(in, out, count)` the count is of both buffers. */
export function withSharedCount(_: ApiSpec, { operation, params, contract }: Callable): Contract {
  const { roles } = contract;
  const lengths = [...roles.entries()].flatMap(([index, role]) =>
    role.kind === 'length' ? [{ index, of: role.of }] : [],
  );
  const { index, of } = lengths[0] ?? { index: -1, of: -1 };
  const [count, output, input] = [params[index], params[of], params[of - 1]];
  if (operation.kind !== 'call' || lengths.length !== 1 || index !== of + 1 || !count || !output || !input)
    return contract;
  const isShared =
    count.type.kind === 'int' &&
    roles[of]?.kind === 'output' &&
    roles[of - 1]?.kind === 'bytes' &&
    names.isInput(input.name) &&
    !isText(input.type) &&
    !input.type.cpp &&
    pointee(input.type)?.isConst === true &&
    words(count.name).every((word) => names.isLength(word));
  if (!isShared) return contract;
  const size = SIZE.buffer;
  const most = pointee(input.type)?.kind === 'void' ? size / SIZE.item : size;
  const changed: Role[] = [
    { kind: 'bytes', style: 'data', samples: [], least: size },
    { kind: 'output', size },
    { kind: 'number', style: 'size', constants: [], combines: false, samples: [2, 3] },
  ];
  const bounds = [
    binary({ kind: 'param', index }, '>=', literal(0)),
    binary({ kind: 'param', index }, '<=', literal(most)),
  ];
  const own = params.map(({ name }) => name);
  const claim = `counts the items of ${input.name} and ${output.name}`;
  return ['role', ...bounds.map((bound) => printExpression(bound, own))].reduce(
    (before, topic) => noted(before, { subject: count.name, topic, claim, source: 'name' }),
    {
      ...contract,
      roles: roles.toSpliced(of - 1, changed.length, ...changed),
      requires: [...contract.requires, ...bounds],
    } as Contract,
  );
}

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
