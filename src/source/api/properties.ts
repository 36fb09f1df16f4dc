// Reads the user's properties. Each file is parsed by itself, as the user wrote it.
import { join, resolve } from 'node:path';
import { languageFlags, propertyFlags } from '../../build/property-programs.js';
import { type Api, type CType, declare, type Param, type Property } from '../../program/api.js';
import { includeLines } from '../../program/c-text.js';
import { CHAR, pointerTo, VOID } from '../../program/c-types.js';
import { isCppSource } from '../../program/language.js';
import { PROPERTY_PREFIX, WITH_ASSERTS } from '../../program/property.js';
import { MAX_ARGS } from '../../program/sequence.js';
import { readBytes } from '../../system/files.js';
import { kindOf, parameterList } from '../cursors.js';
import { CursorKind, EXTERN_BLOCKS, TypeKind } from '../kinds.js';
import type { Cursor, Libclang, Type } from '../libclang.js';
import type { CppTypes } from './cpp/types.js';
import type { HeaderSet } from './header-set.js';
import { convertParameter } from './types.js';

/** What a file of properties declares, with the namespaces around it. Undefined for one with no name. */
interface OwnDeclaration {
  readonly cursor: Cursor;
  readonly scope: string | undefined;
}

/** A parameter as the harness holds it, and how the call spells it, with `$` for the argument. */
interface PassedParam extends Param {
  readonly spelled: string;
}

function declarationsIn(clang: Libclang, path: string, cursors: readonly Cursor[], scope?: string): OwnDeclaration[] {
  return cursors
    .filter((cursor) => cursor.kind !== CursorKind.include && clang.where(cursor).file === path)
    .flatMap((cursor) => {
      if (EXTERN_BLOCKS.includes(cursor.kind)) return declarationsIn(clang, path, clang.children(cursor), scope);
      if (cursor.kind !== CursorKind.namespace) return [{ cursor, scope }];
      const isHidden = scope === undefined || clang.name(cursor) === '';
      return declarationsIn(
        clang,
        path,
        clang.children(cursor),
        isHidden ? undefined : `${scope}${clang.name(cursor)}::`,
      );
    });
}

/** A C library has no classes, so C++ properties beside it take its types, references to them, and strings. */
function besideC(clang: Libclang, type: Type): Pick<PassedParam, 'type' | 'spelled'> {
  const isReference = clang.canonical(type).kind === TypeKind.reference;
  const target = isReference ? clang.pointee(type.kind === TypeKind.reference ? type : clang.canonical(type)) : type;
  const converted = convertParameter(clang, target);
  const isInput = !isReference || converted.isConst;
  if (isInput && /^std::(\w+::)?(basic_)?string(_view)?(<char\b.*)?$/.test(converted.spelling))
    return { type: { ...pointerTo(CHAR, true), cpp: { passing: 'converted', spelling: 'std::string' } }, spelled: '$' };
  if (!isReference || (isInput && converted.kind !== 'record')) return { type: converted, spelled: '$' };
  return { type: pointerTo(converted, converted.isConst), spelled: '*$' };
}

/** The struct, class or enum that a type is, or leads to. */
function coreOf(clang: Libclang, given: Type): Type {
  const type = clang.canonical(given);
  const leadsOn = [TypeKind.pointer, TypeKind.reference, TypeKind.rvalue].includes(type.kind);
  return leadsOn ? coreOf(clang, clang.pointee(type)) : type;
}

function whyUncallable(clang: Libclang, cursor: Cursor, path: string): string | undefined {
  const params = clang.parameters(cursor);
  if (cursor.kind === CursorKind.functionTemplate) return 'it is a template';
  if (params.length > MAX_ARGS) return `it has over ${MAX_ARGS} parameters`;
  if (params.length > 0 && clang.isVariadic(clang.typeOf(cursor))) return 'it takes variable arguments';
  const own = params.find((each) => clang.where(clang.declaration(coreOf(clang, clang.typeOf(each)))).file === path);
  return own && `the type of its parameter ${clang.name(own)} is not the library's, so no value can be made for it`;
}

/** A header may have no guard, so only those that the file does not bring are included beside it. */
function openingFor({ clang, includes, library }: HeaderSet, file: string, cursors: readonly Cursor[]): string[] {
  const brought = cursors.filter(({ kind }) => kind === CursorKind.include).map((each) => clang.includedFile(each));
  // Some builds copy their headers.
  const isBrought = (header: string): boolean =>
    brought.some(
      (each) =>
        resolve(each) === header || (resolve(each).startsWith(library.home) && readBytes(each) === readBytes(header)),
    );
  const rest = includes.filter((header) => !isBrought(header.file)).flatMap(({ spelling }) => includeLines(spelling));
  const hasMain = cursors.some((each) => each.kind === CursorKind.function && clang.name(each) === 'main');
  return [
    ...WITH_ASSERTS.split('\n'),
    ...(hasMain ? includeLines(file) : [`#include "${file}"`]),
    ...(rest.length > 0 && library.language === 'c' && isCppSource(file) ? ['extern "C" {', ...rest, '}'] : rest),
  ];
}

/** `types` is given for a C++ library, and learns which classes the properties take. */
export function readProperties(headers: HeaderSet, types?: CppTypes): Pick<Api, 'properties' | 'identifiers'> {
  const { clang, library, defines } = headers;
  const { folder = '', files = [] } = library.properties ?? {};
  const read = files.map((file) => {
    const path = join(folder, file);
    const flags = [
      ...[...languageFlags(library, file), ...propertyFlags(library), ...library.includes.map((each) => `-I${each}`)],
      ...[...defines.map((define) => `-D${define}`), '-D_DEFAULT_SOURCE', '-UNDEBUG'],
    ];
    const cursors = clang.parse(path, flags, { withDirectives: true }).cursors();
    const declared = declarationsIn(clang, path, cursors, '');
    const found = declared.filter(
      ({ cursor, scope }) =>
        scope !== undefined &&
        kindOf(clang, cursor) === CursorKind.function &&
        clang.name(cursor).startsWith(PROPERTY_PREFIX) &&
        clang.isDefinition(cursor) &&
        !clang.isStatic(clang.firstDeclaration(cursor)),
    );
    const opening = openingFor(headers, file, cursors);
    const passed = (type: Type): { type: CType; spelled: string } => {
      if (types) return { type: types.param(type), spelled: '$' };
      return isCppSource(file) ? besideC(clang, type) : { type: convertParameter(clang, type), spelled: '$' };
    };
    const properties = found.map(({ cursor, scope }): Property => {
      const [name, reason] = [`${scope}${clang.name(cursor)}`, whyUncallable(clang, cursor, path)];
      const isOverloaded = found.filter((each) => `${each.scope}${clang.name(each.cursor)}` === name).length > 1;
      const params = (reason === undefined ? clang.parameters(cursor) : []).map(
        (each, index): PassedParam => ({ name: clang.name(each) || `arg${index + 1}`, ...passed(clang.typeOf(each)) }),
      );
      const written = clang
        .parameters(cursor)
        .map((each) => declare({ spelling: clang.spelling(clang.typeOf(each)) }, clang.name(each)).trim());
      return {
        ...{ file, opening, reason, line: clang.where(cursor).line },
        ...{ form: 'function', result: VOID, variadic: false, deprecated: false },
        name: isOverloaded ? name + parameterList(clang, cursor) : name,
        declaration: `${name}(${written.join(', ')})`,
        pattern: `${name}(${params.map(({ spelled }, index) => spelled + index).join(', ')})`,
        params: params.map(({ name: own, type }) => ({ name: own, type, ...(isOverloaded && { isExact: true }) })),
      };
    });
    return { properties, names: declared.map(({ cursor }) => clang.name(cursor)) };
  });
  return {
    ...(files.length > 0 && { properties: read.flatMap(({ properties }) => properties) }),
    identifiers: [...new Set([...headers.identifiers, ...read.flatMap(({ names }) => names.filter(Boolean))])],
  };
}
