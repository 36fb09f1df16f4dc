// The macros and constant variables whose values a program can depend on, whatever their types.
import { isChar, type NamedValue, type PublicMacro } from '../../program/api.js';
import { withoutComments } from '../../program/c-source.js';
import { macroText } from './constants.js';
import { type HeaderEntry, type HeaderSet, INTERNAL } from './header-set.js';
import { convertType } from './types.js';
import { ARRAYS, CursorKind, TypeKind } from '../kinds.js';
import type { Libclang, Type } from '../libclang.js';

/** The header's first directive tests it, and more than its definition depends on that test. */
function isIncludeGuard({ source, start, end, name }: HeaderEntry): boolean {
  const opening = new RegExp(`^\\s*#\\s*if(ndef\\s+|\\s*!\\s*defined[\\s(]+)${name}[\\s)]+#\\s*define\\s*$`);
  return (
    opening.test(withoutComments(source.slice(0, start))) && !/^\s*#\s*endif/.test(withoutComments(source.slice(end)))
  );
}

const withoutLiterals = (macro: HeaderEntry): string =>
  macroText(macro).replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, '0');
const isBalanced = (code: string): boolean => code.split('(').length === code.split(')').length;

/** A macro that is no expression, such as a piece of a statement, could spoil the parsing of the lines after its use. */
function mayBeExpression(macro: HeaderEntry): boolean {
  const code = withoutLiterals(macro);
  return /^\s+\S/.test(code) && !/[{};]/.test(code) && isBalanced(code);
}

/** A struct stands for its public fields. */
function partsOf(clang: Libclang, name: string, given: Type): Pick<NamedValue, 'name' | 'form'>[] {
  const type = clang.canonical(given);
  if (ARRAYS.includes(type.kind))
    return [{ name, form: isChar(convertType(clang, clang.element(type))) ? 'variable' : 'array' }];
  const fields = (type.kind === TypeKind.record ? clang.children(clang.declaration(type)) : []).filter(
    (child) => child.kind === CursorKind.field && clang.isPublic(child) && /^[A-Za-z]\w*$/.test(clang.name(child)),
  );
  return fields.length > 0
    ? fields.flatMap((field) => partsOf(clang, `${name}.${clang.name(field)}`, clang.typeOf(field)))
    : [{ name, form: 'variable' }];
}

/** `linked` names the symbols that the built library defines. */
export function readNamedValues({ clang, entries }: HeaderSet, linked: ReadonlySet<string>): NamedValue[] {
  const found = entries.flatMap((entry): NamedValue[] => {
    const { cursor, scope, name, file, line, source, start, end } = entry;
    if (name.startsWith('_')) return [];
    if (cursor.kind === CursorKind.macro)
      return mayBeExpression(entry) && !isIncludeGuard(entry) ? [{ name, form: 'macro', file, line }] : [];
    if (cursor.kind !== CursorKind.variable) return [];
    const type = clang.canonical(clang.typeOf(cursor));
    const isDefined =
      /[={]/.test(source.slice(start, end)) || clang.isDefinedAnywhere(cursor) || linked.has(clang.mangled(cursor));
    const isConstant = clang.isConst(type) || (type.kind === TypeKind.pointer && clang.isConst(clang.pointee(type)));
    return isDefined && isConstant ? partsOf(clang, scope + name, type).map((part) => ({ ...part, file, line })) : [];
  });
  return [...new Map(found.map((each) => [each.name, each])).values()];
}

export function readPublicMacros({ entries }: HeaderSet): PublicMacro[] {
  const found = entries.flatMap((entry): PublicMacro[] => {
    const { cursor, name, file, line } = entry;
    if (cursor.kind !== CursorKind.macro || INTERNAL.test(name)) return [];
    const code = withoutLiterals(entry);
    if (code.trim() === '' || !isBalanced(code) || isIncludeGuard(entry)) return [];
    const params = /^\(([^)]*)\)/.exec(code)?.[1];
    return [{ name, file, line, arity: params?.split(',').filter((each) => each.trim() !== '').length }];
  });
  return [...new Map(found.map((each) => [each.name, each])).values()];
}
