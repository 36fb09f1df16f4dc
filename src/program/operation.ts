// The operations that a step can perform: the API's functions, helpers, and the making, writing and reading of structs.
import {
  type Api,
  type ApiField,
  type ApiFunction,
  type ApiRecord,
  type CType,
  isCallback,
  isData,
  isNumber,
  isText,
  type Param,
  type Property,
  pointee,
} from './api.js';
import { PLAIN, pointerTo, VOID } from './c-types.js';
import { helpersOf } from './helpers.js';
import { MAX_ARGS } from './sequence.js';
import { named } from './lexicon-names.js';
import { words } from './words.js';

interface Shape {
  readonly name: string;
  readonly params: readonly Param[];
  readonly result: CType;
  /** Both as in ApiFunction. */
  readonly pattern?: string;
  readonly form?: ApiFunction['form'];
}

/** Each operation becomes one thunk of the harness, and one statement of a test. */
export type Operation = Shape &
  (
    | { readonly kind: 'call'; readonly source: ApiFunction }
    | { readonly kind: 'property'; readonly source: Property }
    /** A function of the C library or of the suite's own headers. */
    | { readonly kind: 'helper' }
    /** A zeroed struct that the caller owns. */
    | { readonly kind: 'construct'; readonly record: ApiRecord }
    /** The first parameter is the struct, and the others are fields. A pointer is written together with its lengths. */
    | { readonly kind: 'write'; readonly record: ApiRecord }
    | { readonly kind: 'read'; readonly record: ApiRecord; readonly field: ApiField }
  );

export const constructorName = (record: string): string => `${record}{}`;
export const deleterName = (name: string): string => `delete ${name}`;
export const readerName = (record: string, field: string): string => `${record}.${field}`;
export const factsOf = (operation: Operation): ApiFunction['code'] =>
  operation.kind === 'call' ? operation.source.code : undefined;

function lengthFieldsOf(pointer: ApiField, fields: readonly ApiField[]): ApiField[] {
  const lengths = fields.filter(({ name, type }) => type.kind === 'int' && named('lengthField', name));
  const own = words(pointer.name);
  const related = lengths.filter(({ name }) =>
    words(name).some((word) => own.some((each) => each === word || (word.length > 2 && each.startsWith(word)))),
  );
  const beside = lengths.filter(
    (field) => words(field.name).length === 1 && Math.abs(fields.indexOf(field) - fields.indexOf(pointer)) === 1,
  );
  return related.length > 0 ? related : beside.slice(0, 1);
}

/** A few numbers that make one value, such as a point. They are written together. */
export function isSmallValue({ fields = [], unionMembers }: ApiRecord): boolean {
  return !unionMembers && fields.length > 0 && fields.length <= 4 && fields.every(({ type }) => isNumber(type));
}

/** The fields of a struct inside it count as its own: `origin.x`. */
function flattened({ fields = [] }: ApiRecord, records: readonly ApiRecord[]): ApiField[] {
  return fields.flatMap((field) => {
    const { type } = field;
    const inner = type.kind === 'record' ? records.find(({ name }) => name === type.name) : undefined;
    return inner
      ? flattened(inner, records).map((each) => ({
          ...each,
          name: `${field.name}.${each.name}`,
          doc: `${field.doc} ${each.doc}`,
          section: field.section,
        }))
      : [field];
  });
}

function recordOperations(nested: ApiRecord, records: readonly ApiRecord[]): Operation[] {
  const fields = flattened(nested, records);
  const record = { ...nested, fields };
  const { name, spelling } = record;
  const isLink = ({ type: own }: ApiField): boolean => {
    const target = pointee(own);
    return (
      target?.kind === 'record' &&
      target.isConst &&
      target.name !== name &&
      records.some((each) => each.name === target.name && each.fields)
    );
  };
  const type: CType = { ...PLAIN, kind: 'record', name, spelling };
  const target = (isConst: boolean): Param => ({ name: spelling, type: pointerTo(type, isConst) });
  const buffers = fields
    .filter((field) => isData(field.type))
    .map((field) => [field, ...lengthFieldsOf(field, fields)]);
  const singles = fields.filter(
    (field) => (isNumber(field.type) || isCallback(field.type) || isLink(field)) && !buffers.flat().includes(field),
  );
  const isOfSmallValues =
    fields.length < MAX_ARGS && fields.every((field) => isNumber(field.type) && field.name.includes('.'));
  const groups = (
    isSmallValue(record) || isOfSmallValues ? [fields] : [...buffers, ...singles.map((field) => [field])]
  ).filter((group) => group.every((field) => !field.type.isConst));
  return [
    { kind: 'construct', name: constructorName(name), record, params: [], result: type },
    ...groups.map(
      (group): Operation => ({
        kind: 'write',
        name: `${name}.${group.map((field) => field.name).join(',')}=`,
        record,
        params: [target(false), ...group],
        result: VOID,
      }),
    ),
    ...[...fields, ...(record.unionMembers ?? [])]
      .filter((field) => isNumber(field.type) || isText(field.type))
      .map(
        (field): Operation => ({
          kind: 'read',
          name: readerName(name, field.name),
          record,
          field,
          params: [target(true)],
          result: field.type,
        }),
      ),
  ];
}

/** The library's functions come first, in the order of its headers. */
export function operationsOf(api: Api): Operation[] {
  const mentioned = new Set(
    [...api.functions, ...(api.typedCalls ?? []), ...(api.cpp?.helpers ?? []), ...(api.properties ?? [])]
      .flatMap(({ params, result }) => [result, ...params.map(({ type }) => type)])
      .flatMap((type) => [type, pointee(type), pointee(pointee(type) ?? type)])
      .map((type) => (type?.kind === 'record' ? type.name : '')),
  );
  const linked = new Set(
    api.records
      .filter(({ name }) => mentioned.has(name))
      .flatMap(({ fields = [] }) => fields.map(({ type }) => pointee(type)))
      .map((type) => (type?.kind === 'record' && type.isConst ? type.name : '')),
  );
  const operations = [
    ...[...api.functions, ...(api.typedCalls ?? [])].map(
      (source): Operation => ({
        kind: 'call',
        name: source.name,
        params: source.params,
        result: source.result,
        pattern: source.pattern,
        form: source.form,
        source,
      }),
    ),
    ...helpersOf(api),
    ...api.records
      .filter(({ name, fields }) => fields && (mentioned.has(name) || linked.has(name)))
      .flatMap((record) => recordOperations(record, api.records)),
    ...(api.properties ?? []).flatMap((source): Operation[] => {
      const { name, params, result, pattern, reason } = source;
      return reason === undefined ? [{ kind: 'property', name, params, result, pattern, source }] : [];
    }),
  ];
  return operations.filter(({ params }) => params.length <= MAX_ARGS);
}
