// Small value types often have a constructor that does nothing, for speed. A test that used one would pin garbage.
import { childrenOf, isExpression } from '../../cursors.js';
import { CursorKind, TypeKind } from '../../kinds.js';
import type { Cursor, Libclang } from '../../libclang.js';

/** An array's bound and a bit field's width are expressions too. */
export function hasInitialiser(clang: Libclang, field: Cursor): boolean {
  const given = clang
    .children(field)
    .filter(isExpression)
    .slice(clang.query('Cursor_isBitField', field) ? 1 : 0)
    .at(-1);
  return given !== undefined && clang.extent(given).end >= clang.extent(field).end;
}

const isArray = (clang: Libclang, field: Cursor): boolean =>
  clang.arrayLength(clang.canonical(clang.typeOf(field))) > 0;

/** The class of a field or of its elements, if it is one. */
function classOf(clang: Libclang, field: Cursor): Cursor | undefined {
  let type = clang.canonical(clang.typeOf(field));
  while (clang.arrayLength(type) > 0) type = clang.canonical(clang.element(type));
  return type.kind === TypeKind.record ? clang.declaration(type) : undefined;
}

/** Whether the field's own class leaves a part of it unset. */
export function isLeftUnset(clang: Libclang, field: Cursor): boolean {
  const own = classOf(clang, field);
  if (!own || hasInitialiser(clang, field)) return false;
  const constructors = childrenOf(clang, own, CursorKind.constructor);
  return constructors.length > 0
    ? constructors.some((each) => unsetBy(clang, each) !== undefined)
    : childrenOf(clang, own, CursorKind.field).some((each) => isLeftUnset(clang, each));
}

/** A public field to which a constructor with no parameters and an empty body gives no value. */
export function unsetBy(clang: Libclang, constructor: Cursor): string | undefined {
  const definition = clang.definition(constructor);
  const parts = clang.children(definition);
  const body = parts.find(({ kind }) => kind === CursorKind.block);
  const delegates = parts.some(isExpression) && parts.every(({ kind }) => kind !== CursorKind.memberReference);
  if (!body || delegates || clang.children(body).length > 0 || clang.query('CXXMethod_isDefaulted', constructor))
    return undefined;
  if (childrenOf(clang, constructor, CursorKind.parameter).length > 0) return undefined;
  const set = parts.filter(({ kind }) => kind === CursorKind.memberReference).map(clang.name);
  const fields = childrenOf(clang, clang.parent(constructor), CursorKind.field);
  // If some field is set, an unset array is taken for storage that is not in use yet.
  const setsAny = set.length > 0 || fields.some((field) => hasInitialiser(clang, field));
  const unset = fields
    .filter((field) => clang.isPublic(field) && !set.includes(clang.name(field)))
    .filter((field) => !hasInitialiser(clang, field) && !(setsAny && isArray(clang, field)))
    // In a template, a type with `<` or `::` is a dependent class, which may set itself.
    .find((field) =>
      classOf(clang, field) ? isLeftUnset(clang, field) : !/[<:]/.test(clang.spelling(clang.typeOf(field))),
    );
  return unset && clang.name(unset);
}
