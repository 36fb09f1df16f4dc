// Questions about a cursor that take more than one call of libclang. `code` is its file's text without comments.
import { CursorKind } from './kinds.js';
import type { Cursor, Libclang } from './libclang.js';

const NOT_AVAILABLE = 2;
const ACCESS = ['public', 'public', 'protected', 'private'] as const;

export const isExpression = ({ kind }: Cursor): boolean => kind >= CursorKind.implicit && kind < 200;

/** For a function template, the kind of function that it makes. */
export const kindOf = (clang: Libclang, cursor: Cursor): number =>
  cursor.kind === CursorKind.functionTemplate ? clang.query('getTemplateCursorKind', cursor) : cursor.kind;

export const childrenOf = (clang: Libclang, cursor: Cursor, ...kinds: number[]): Cursor[] =>
  clang.children(cursor).filter(({ kind }) => kinds.includes(kind));

export const bodyOf = (clang: Libclang, cursor: Cursor): Cursor | undefined =>
  childrenOf(clang, cursor, CursorKind.block, CursorKind.try)[0];

export const isDeleted = (clang: Libclang, cursor: Cursor): boolean =>
  clang.query('getCursorAvailability', cursor) === NOT_AVAILABLE;

export const accessOf = (clang: Libclang, cursor: Cursor): (typeof ACCESS)[number] =>
  ACCESS[clang.query('getCXXAccessSpecifier', cursor)] ?? 'public';

/** Without the template parameters that libclang adds to the name of a class template's constructor. */
export function plainName(clang: Libclang, cursor: Cursor): string {
  const name = clang.name(cursor);
  return name.startsWith('operator') ? name : name.replace(/<.*/, '');
}

/** What tells a function from its overloads, such as `(int, char *) const`. */
export function parameterList(clang: Libclang, cursor: Cursor): string {
  const types = childrenOf(clang, cursor, CursorKind.parameter).map((each) => clang.spelling(clang.typeOf(each)));
  return `(${types.join(', ')})${clang.query('CXXMethod_isConst', cursor) ? ' const' : ''}`;
}

/** The text between an operator's first two operands. If a macro wrote the operator, it is something else. */
export function operatorBetween(clang: Libclang, code: string, [left, right]: readonly Cursor[]): string {
  return left && right ? code.slice(clang.extent(left).end, clang.extent(right).start).trim() : '';
}

export const isLogicalOperator = (text: string): boolean => /^(&&|\|\||and|or)$/.test(text);

/** Whether the part of an `if` that follows this text is one of its branches, and not its condition. */
export const leadsToBranch = (text: string): boolean => /(\)|\belse)\s*$/.test(text);
