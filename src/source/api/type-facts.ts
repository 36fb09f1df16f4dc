// What programs depend on in the public types: typedefs, and the places, types and default values of fields.
import type { TypeFact } from '../../program/api.js';
import { withoutComments } from '../../program/c-source.js';
import type { HeaderEntry, HeaderSet } from './header-set.js';
import { CursorKind, TypeKind } from '../kinds.js';
import type { Cursor, Libclang, Type } from '../libclang.js';

type Fact = Pick<TypeFact, 'kind' | 'subject' | 'value' | 'isPrivate' | 'isTag'>;

const RECORDS = [CursorKind.struct, CursorKind.union, CursorKind.class, CursorKind.classTemplate];
/** How libclang spells a type that has no name. It holds a path and a line. */
const UNNAMED = /(\w+::)*\((unnamed|anonymous)[^]*?:\d+:\d+\)/g;

/** A spelling that is the same for every way of writing the type. */
const spelled = (clang: Libclang, type: Type): string =>
  clang
    .spelling(clang.canonical(type))
    .replace(UNNAMED, '{...}')
    .replace(/\b(struct|union|enum|class) /g, '');

interface FieldLayout {
  readonly cursor: Cursor;
  /** As a program writes it after the dot. */
  readonly path: string;
  /** In bits. Negative in a template. */
  readonly offset: number;
  readonly isPublic: boolean;
}

/** With the fields of the structs and unions in it that have no name of their own. */
function fieldsOf(clang: Libclang, record: Cursor, prefix = '', start = 0): FieldLayout[] {
  const within = (parent: Cursor): FieldLayout[] =>
    clang.children(parent).flatMap((cursor): FieldLayout[] => {
      const isPublic = clang.isPublic(cursor);
      const inherit = (field: FieldLayout): FieldLayout => ({ ...field, isPublic: isPublic && field.isPublic });
      if (clang.query('Cursor_isAnonymousRecordDecl', cursor)) return within(cursor).map(inherit);
      const name = clang.name(cursor);
      if (cursor.kind !== CursorKind.field || !/^\w+$/.test(name)) return [];
      const field = {
        cursor,
        path: prefix + name,
        offset: record.kind === CursorKind.classTemplate ? -1 : start + clang.bitOffset(clang.typeOf(record), name),
        isPublic,
      };
      const type = clang.canonical(clang.typeOf(cursor));
      const isUnnamed = type.kind === TypeKind.record && spelled(clang, type).endsWith('{...}');
      return [
        field,
        ...(isUnnamed ? fieldsOf(clang, clang.declaration(type), `${field.path}.`, field.offset) : []).map(inherit),
      ];
    });
  return within(record);
}

/** What a C++ field holds after `T{}`: an integer's value, or else the text of its initialiser. */
function defaultOf(clang: Libclang, { source }: HeaderEntry, field: Cursor): string {
  const declarator = withoutComments(source.slice(clang.where(field).offset, clang.extent(field).end));
  const text = (/[={][^]*/.exec(declarator)?.[0] ?? '')
    .replace(/("(?:[^"\\]|\\.)*")|\s+/g, '$1')
    .replace(/^=/, '')
    .replace(/^\{(.*)\}$/, '$1');
  if (/^(|""|nullptr|NULL)$/.test(text)) return '0';
  const literal = Number(text.replace(/(?<=[\d.])[fFlL]$/, ''));
  return String(clang.integerValue(field) ?? (Number.isNaN(literal) ? text : literal));
}

function recordFacts({ clang, library }: HeaderSet, entry: HeaderEntry, name: string): Fact[] {
  const all = fieldsOf(clang, entry.cursor);
  const fields = all.filter(({ isPublic }) => isPublic);
  const isPrivate = fields.length < all.length || all.length === 0;
  const layout = (subject: string, value: number): Fact[] =>
    value < 0 ? [] : [{ kind: 'layout', subject, value: String(value), isPrivate }];
  const places = fields.flatMap(({ cursor, path, offset }) => {
    const width = clang.query('getFieldDeclBitWidth', cursor);
    return width >= 0
      ? [...layout(`the first bit of ${path} in ${name}`, offset), ...layout(`the width of ${path} in ${name}`, width)]
      : [
          ...layout(`the offset of ${path} in ${name}`, offset / 8),
          ...layout(`the size of ${path} in ${name}`, offset < 0 ? offset : clang.bytes(clang.typeOf(cursor))),
        ];
  });
  const types = fields.flatMap(({ cursor, path }): Fact[] => [
    { kind: 'type', subject: `the type of ${path} in ${name}`, value: spelled(clang, clang.typeOf(cursor)) },
    ...(library.language === 'c++'
      ? [
          {
            kind: 'type',
            subject: `the default of ${path} in ${name}`,
            value: defaultOf(clang, entry, cursor),
          } as const,
        ]
      : []),
  ]);
  const size = entry.cursor.kind === CursorKind.classTemplate ? -1 : clang.bytes(clang.typeOf(entry.cursor));
  return [...places, ...layout(`the size of ${name}`, size), ...types];
}

export function readTypeFacts(headers: HeaderSet): TypeFact[] {
  const { clang, entries } = headers;
  return entries.flatMap((entry): TypeFact[] => {
    const { cursor, scope, file, line } = entry;
    if (cursor.kind === CursorKind.typedef || cursor.kind === CursorKind.alias) {
      const [name, type] = [scope + entry.name, clang.canonical(clang.aliased(cursor))];
      const isTag = type.kind === TypeKind.record || type.kind === TypeKind.enum;
      const fact = {
        kind: 'type',
        name,
        subject: `the type ${name}`,
        value: spelled(clang, type),
        isTag,
        file,
        line,
      } as const;
      return entry.name.startsWith('_') ? [] : [fact];
    }
    if (!RECORDS.includes(cursor.kind) || !clang.isDefinition(cursor)) return [];
    const name = cursor.kind === CursorKind.classTemplate ? scope + entry.name : spelled(clang, clang.typeOf(cursor));
    return name.includes('{...}')
      ? []
      : recordFacts(headers, entry, name).map((fact) => ({ ...fact, name, file, line }));
  });
}
