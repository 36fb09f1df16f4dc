// Which fields of a public struct a test may read and write.
import { type ApiField, type ApiRecord, isCallback, isText, pointee } from '../program/api.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { onlyDoes } from '../program/code-facts.js';
import type { Contract, Role } from '../program/contract.js';
import { anyOf, binary, call, param } from '../program/expression.js';
import { named } from '../program/lexicon.js';
import { constructorName, isSmallValue, readerName } from '../program/operation.js';
import { parametersOfType } from './object-types.js';
import type { Usage } from './usage.js';

function isPrivate(record: ApiRecord, { name, doc, section }: ApiField): boolean {
  return (
    /^_|_$|reserved|priv|internal|unused|pad|refc/i.test(name) ||
    /\b(private|internal|reserved|opaque|do not (use|touch|access))\b/i.test(`${doc} ${section} ${record.doc}`)
  );
}

/** Why no test sets these fields. In a struct that a function initialises, it sets only the buffers of a stream. */
function whyNotSet(spec: ApiSpec, record: ApiRecord, fields: readonly ApiField[]): string | undefined {
  if (fields.length === 0 || fields.some((each) => isPrivate(record, each))) return 'the field is private';
  const uses = parametersOfType(spec.api, record.name);
  const isOnlyOutput = uses.length > 0 && uses.every(({ facts }) => onlyDoes('writes', facts));
  const isStream =
    fields.length > 1 && fields.some(({ name, type }) => pointee(type) && !isCallback(type) && named('streamed', name));
  return isOnlyOutput || (spec.initialised.has(record.name) && !isStream)
    ? "the field is the library's to set"
    : undefined;
}

/** Which fields may be written and read. A union's member is read only while it is live. */
export function withFieldRules(spec: ApiSpec, usage: Usage, { operation, params, contract }: Callable): Contract {
  if ((operation.kind !== 'read' && operation.kind !== 'write') || contract.unusable) return contract;
  const { record } = operation;
  const fieldsNamed = (names: readonly string[]): ApiField[] =>
    record.fields?.filter(({ name }) => names.includes(name)) ?? [];
  if (operation.kind === 'write')
    return { ...contract, unusable: whyNotSet(spec, record, fieldsNamed(params.slice(1).map(({ name }) => name))) };
  // In a struct that the library manages, a field is private if the project's callers use the struct and never that field.
  const isKept = spec.initialised.has(record.name) || spec.find(constructorName(record.name))?.contract.unusable;
  const isShown = parametersOfType(spec.api, record.name).some(({ name }) => usage.calls.has(name));
  if (isPrivate(record, operation.field) || (isKept && isShown && !usage.touched.has(operation.field.name)))
    return { ...contract, unusable: 'the field is private' };
  const { live, type } = record.unionMembers?.find(({ name }) => name === operation.field.name) ?? {};
  if (!live || !type) return contract;
  // A tag that the test has set would make a pointer of another member's bytes.
  if (isText(type) && !whyNotSet(spec, record, fieldsNamed([live.tag])))
    return { ...contract, unusable: 'the member may not be the live one' };
  const tag = call(readerName(record.name, live.tag), param(0));
  const tests = live.values.map((value) => binary(tag, '==', { kind: 'number', ...value }));
  return { ...contract, requires: [anyOf(...tests)] };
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
    const fillers = parametersOfType(spec.api, role.type).filter(({ facts }) => onlyDoes('writes', facts));
    const preparedBy = [...new Set([...makers, ...fillers].map(({ name }) => name))];
    return makers.length > 0 && (isSmall || hasMaker) ? { ...role, preparedBy } : role;
  };
  return { ...contract, roles: contract.roles.map(filled) };
}
