// Small value types often have a constructor that does nothing, for speed. A test that used one would pin garbage.
import { type Cursor, CursorKind, type Libclang } from '../libclang.js';
import { Kind } from '../types.js';
import { childrenOf } from './members.js';

const isExpression = ({ kind }: Cursor): boolean => kind >= 100 && kind < 200;

/** The class of a field, if it is one. */
function classOf(clang: Libclang, field: Cursor): Cursor | undefined {
  const type = clang.canonical(clang.typeOf(field));
  return type.kind === Kind.record ? clang.declaration(type) : undefined;
}

/** Whether the field's own class leaves a part of it unset. */
export function isLeftUnset(clang: Libclang, field: Cursor): boolean {
  const own = classOf(clang, field);
  if (!own || clang.children(field).some(isExpression)) return false;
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
  if (!body || delegates || clang.children(body).length > 0 || clang.asks('CXXMethod_isDefaulted', constructor))
    return undefined;
  if (childrenOf(clang, constructor, CursorKind.parameter).length > 0) return undefined;
  const set = parts.filter(({ kind }) => kind === CursorKind.memberReference).map(clang.name);
  const unset = childrenOf(clang, clang.parent(constructor), CursorKind.field)
    .filter((field) => clang.isPublic(field) && !set.includes(clang.name(field)))
    .filter((field) => !clang.children(field).some(isExpression))
    // In a template, a type with brackets is a class that is not known yet.
    .find((field) =>
      classOf(clang, field) ? isLeftUnset(clang, field) : !/[<:]/.test(clang.spelling(clang.typeOf(field))),
    );
  return unset && clang.name(unset);
}
