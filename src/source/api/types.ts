// Converts libclang's types to CType.
import type { CType } from '../../program/api.js';
import { pointerTo } from '../../program/c-types.js';
import { ARRAYS, TypeKind } from '../kinds.js';
import type { Libclang, Type } from '../libclang.js';

function unqualified(spelling: string): string {
  if (spelling.includes('(')) return spelling.replace(/\(\*const\)/, '(*)');
  return spelling.includes('*')
    ? spelling.replace(/\*[a-z_ ]+$/, '*')
    : spelling.replace(/\b(const|volatile|restrict) /g, '');
}

/** The one name of a record or enum, whichever typedef leads to it. */
export function tagOf(clang: Libclang, type: Type): string {
  return clang.spelling(clang.canonical(type)).replace(/^((const|volatile|struct|union|enum) )+/, '');
}

export function peel(clang: Libclang, type: Type): { core: Type; typedefs: string[] } {
  if (type.kind === TypeKind.elaborated) return peel(clang, clang.named(type));
  if (type.kind !== TypeKind.typedef)
    return { core: type.kind === clang.canonical(type).kind ? type : clang.canonical(type), typedefs: [] };
  const declaration = clang.declaration(type);
  const { core, typedefs } = peel(clang, clang.aliased(declaration));
  return { core, typedefs: [clang.name(declaration), ...typedefs] };
}

export const isUnprototyped = (clang: Libclang, type: Type): boolean =>
  clang.canonical(type).kind === TypeKind.unprototyped;

export function convertType(clang: Libclang, type: Type): CType {
  const { core, typedefs } = peel(clang, type);
  const named = {
    spelling: unqualified(clang.spelling(type)),
    typedefs,
    isConst: clang.isConst(clang.canonical(type)),
  };
  const { kind } = core;
  if (kind === TypeKind.void) return { ...named, kind: 'void' };
  if (kind === TypeKind.float || kind === TypeKind.double) return { ...named, kind: 'float', bytes: clang.bytes(core) };
  if (kind === TypeKind.pointer) return { ...named, kind: 'pointer', to: convertType(clang, clang.pointee(core)) };
  if (kind === TypeKind.record) return { ...named, kind: 'record', name: tagOf(clang, core) };
  if (kind === TypeKind.enum)
    return { ...named, kind: 'int', bytes: clang.bytes(core), signed: true, base: 'int', group: tagOf(clang, core) };
  if (kind >= TypeKind.bool && kind <= TypeKind.lastSigned && clang.bytes(core) <= 8) {
    const base = kind === TypeKind.bool ? '_Bool' : tagOf(clang, core);
    return { ...named, kind: 'int', bytes: clang.bytes(core), signed: kind >= TypeKind.firstSigned, base };
  }
  if (kind === TypeKind.prototype || kind === TypeKind.unprototyped) {
    const params = clang.parameterTypes(core).map((param) => convertParameter(clang, param));
    return {
      ...named,
      kind: 'function',
      result: convertType(clang, clang.result(core)),
      params,
      variadic: kind === TypeKind.prototype && clang.isVariadic(core),
    };
  }
  return { ...named, kind: 'other' };
}

/** A parameter declared as an array or a function is a pointer. */
export function convertParameter(clang: Libclang, type: Type): CType {
  const { core, typedefs } = peel(clang, type);
  const converted = convertType(clang, type);
  const pointer = { kind: 'pointer', typedefs: [], isConst: false } as const;
  if (converted.kind === 'function') {
    return {
      ...pointer,
      to: converted,
      spelling: typedefs.length > 0 ? `${converted.spelling} *` : converted.spelling.replace('(', '(*)('),
    };
  }
  if (!ARRAYS.includes(core.kind) || typedefs.some((name) => name.includes('va_list'))) return converted;
  const element = convertType(clang, clang.element(core));
  const to = { ...element, isConst: element.isConst || converted.isConst };
  const length = clang.arrayLength(core);
  const { spelling } = pointerTo(to, to.isConst);
  return { ...pointer, to, spelling, isArray: true, ...(length > 0 ? { length } : {}) };
}
