import type { Api, ApiField, ApiRecord, CType } from '../../program/api.js';
import type { HeaderEntry, HeaderSet } from './header-set.js';
import { convertType, tagOf } from './types.js';
import { CursorKind } from '../kinds.js';
import type { Libclang, Type } from '../libclang.js';

export function fieldsOf(
  clang: Libclang,
  { cursor, comments, start }: HeaderEntry,
  convert: (type: Type) => CType,
): ApiField[] {
  return clang
    .children(cursor)
    .filter((child) => child.kind === CursorKind.field && /^\w+$/.test(clang.name(child)))
    .map((field) => ({
      name: clang.name(field),
      type: convert(clang.typeOf(field)),
      doc: comments.beside(clang.extent(field)),
      section: comments.section(start, clang.extent(field).start),
    }));
}

export function readRecords({ clang, entries }: HeaderSet): Pick<Api, 'records' | 'typedefs'> {
  const typedefs = entries.filter(({ cursor }) => cursor.kind === CursorKind.typedef);
  const aliases = typedefs.map(({ name, cursor }) => ({ name, type: convertType(clang, clang.aliased(cursor)) }));
  const records = new Map<string, ApiRecord>();
  for (const entry of entries.filter(
    ({ cursor }) => cursor.kind === CursorKind.struct || cursor.kind === CursorKind.union,
  )) {
    const { cursor, file, line, comments } = entry;
    const name = tagOf(clang, clang.typeOf(cursor));
    if (records.get(name)?.fields || !/^\w+$/.test(name)) continue;
    const alias = aliases.find(({ type }) => type.kind === 'record' && type.name === name);
    const fields = fieldsOf(clang, entry, (type) => convertType(clang, type));
    const spelling = alias?.name ?? clang.spelling(clang.typeOf(cursor));
    // Only one member of a union means anything at a time, so none is offered.
    const shown = clang.isDefinition(cursor) ? { fields: cursor.kind === CursorKind.union ? [] : fields } : {};
    records.set(name, { name, spelling, file, line, doc: comments.around(entry, 1), ...shown });
  }
  return {
    records: [...records.values()],
    typedefs: aliases.map(({ name, type }) => ({ name, spelling: type.spelling.replace(/\(unnamed.*\)/, '{...}') })),
  };
}
