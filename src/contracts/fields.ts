// Which fields of a public struct a test may read and write.
import { type ApiField, type ApiRecord, isCallback, pointee } from '../program/api.js';
import { type Contract, noted, type Role } from '../program/contract.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { constructorName, isSmallValue } from '../program/operation.js';
import type { Usage } from './usage.js';

function isPrivate(record: ApiRecord, { name, doc, section }: ApiField): boolean {
  return (
    /^_|_$|reserved|priv|internal|unused|pad|refc/i.test(name) ||
    /\b(private|internal|reserved|opaque|do not (use|touch|access))\b/i.test(`${doc} ${section} ${record.doc}`)
  );
}

const takes = ({ contract }: Callable, type: string): boolean =>
  contract.roles.some((role) => role.kind === 'object' && role.type === type);

/** In a struct that the library manages, a field is private if the project's callers use the struct and never that field. */
function readRule(spec: ApiSpec, usage: Usage, record: ApiRecord, field: ApiField, contract: Contract): Contract {
  const isKept =
    spec.initialised.has(record.name) || spec.find(constructorName(record.name))?.contract.unusable !== undefined;
  const isShown = spec.callables.some((callable) => usage.calls.has(callable.name) && takes(callable, record.name));
  return isPrivate(record, field) || (isKept && isShown && !usage.touched.has(field.name))
    ? { ...contract, unusable: 'the field is private' }
    : contract;
}

/** In a struct that a function initialises, a test sets only the buffers that the project's callers set. */
function writeRule(spec: ApiSpec, usage: Usage, record: ApiRecord, { params, contract }: Callable): Contract {
  const fields = (record.fields ?? []).filter(({ name }) => params.slice(1).some((param) => param.name === name));
  const [field] = fields;
  if (!field || fields.some((each) => isPrivate(record, each)))
    return { ...contract, unusable: 'the field is private' };
  if (!spec.initialised.has(record.name)) return contract;
  const buffer =
    fields.length > 1 ? fields.find(({ type }) => type.kind === 'pointer' && !isCallback(type)) : undefined;
  const place = buffer && usage.assigned.get(buffer.name);
  if (!buffer || (place === undefined && !/(^|_)(in|out)(put)?($|_)/.test(buffer.name)))
    return { ...contract, unusable: "the field is the library's to set" };
  return noted(contract, {
    subject: buffer.name,
    topic: 'write',
    claim: 'is set by the caller',
    ...(place ? { source: 'tests', detail: place } : { source: 'name' }),
  });
}

/** Which fields may be read and written. */
export function withFieldRules(spec: ApiSpec, usage: Usage, callable: Callable): Contract {
  const { operation, contract } = callable;
  if (operation.kind === 'read') return readRule(spec, usage, operation.record, operation.field, contract);
  return operation.kind === 'write' && !contract.unusable
    ? writeRule(spec, usage, operation.record, callable)
    : contract;
}

/**
 * A struct of zeros is a poor input if it is a small value such as a point, and may be an invalid one if the library has
 * a function that makes it. So some call must fill it before another reads it.
 */
export function withFilledValues(spec: ApiSpec, { operation, params, contract }: Callable): Contract {
  if (operation.kind !== 'call') return contract;
  const filled = (role: Role, index: number): Role => {
    const [type, effects] = [params[index]?.type, operation.source.code?.params[index]?.effects];
    const blank = role.kind === 'object' ? spec.find(constructorName(role.type)) : undefined;
    if (role.kind !== 'object' || blank?.operation.kind !== 'construct' || !type) return role;
    const isRead = pointee(type)?.isConst !== false || (effects?.reads && !type.cpp);
    if (!isRead || blank.contract.unusable || spec.initialised.has(role.type)) return role;
    const isSmall = isSmallValue(blank.operation.record);
    const fills = ({ operation: other, contract: { unusable, yields } }: Callable): boolean =>
      !unusable &&
      (other.kind === 'write'
        ? isSmall && other.record.name === role.type
        : other.kind === 'call' && yields.some((made) => made.type === role.type));
    const makers = spec.callables.filter(fills);
    const hasMaker = !type.cpp && makers.some((each) => each.contract.roles.every(({ kind }) => kind !== 'object'));
    return makers.length > 0 && (isSmall || hasMaker) ? { ...role, preparedBy: makers.map(({ name }) => name) } : role;
  };
  return { ...contract, roles: contract.roles.map(filled) };
}
