// How a C++ function is declared and called, apart from its types.
import type { Doc } from '../../../program/api.js';
import type { HeaderEntry, HeaderSet } from '../header-set.js';
import { childrenOf, isDeleted, kindOf } from '../../cursors.js';
import { CALLABLES, CursorKind } from '../../kinds.js';
import type { Cursor, Libclang } from '../../libclang.js';

export interface CppFunction extends HeaderEntry {
  /** The class, for all but free functions. Of a class template, the instance. */
  readonly owner?: string;
  readonly form: 'function' | 'method' | 'constructor';
  readonly isConst: boolean;
  readonly isFriend: boolean;
  readonly classDoc?: Doc;
}

const MEMBERS = [...CALLABLES, CursorKind.functionTemplate];

/** A parameter's text in its header shows whether it has a default. */
export function hasDefault(clang: Libclang, { source }: HeaderEntry, param: Cursor): boolean {
  const { start, end } = clang.extent(param);
  return /[^=!<>]=(?!=)/.test(source.slice(start, end + 1));
}

export function freeFunctions({ clang, entries }: HeaderSet): CppFunction[] {
  return entries
    .filter(({ cursor }) => kindOf(clang, cursor) === CursorKind.function && !isDeleted(clang, cursor))
    .map((entry) => ({ ...entry, form: 'function', isConst: false, isFriend: false }));
}

/** The public functions of a class, and its friends. */
export function membersOf(clang: Libclang, entry: HeaderEntry, owner: string): CppFunction[] {
  const isAbstract = clang.query('CXXRecord_isAbstract', entry.cursor) !== 0;
  const classDoc = { file: entry.file, line: entry.line, text: entry.comments.around(entry, 1) };
  return clang.children(entry.cursor).flatMap((child): CppFunction[] => {
    const isFriend = child.kind === CursorKind.friend;
    const cursor = isFriend ? childrenOf(clang, child, CursorKind.function)[0] : child;
    if (!cursor || !MEMBERS.includes(cursor.kind) || isDeleted(clang, cursor)) return [];
    const isConstructor = kindOf(clang, cursor) === CursorKind.constructor;
    if ((!isFriend && !clang.isPublic(cursor)) || (isConstructor && isAbstract)) return [];
    const isFree = isFriend || clang.query('CXXMethod_isStatic', cursor) !== 0;
    const place = { cursor, name: clang.name(cursor), line: clang.where(cursor).line, ...clang.extent(cursor) };
    return [
      {
        ...entry,
        ...place,
        owner,
        isFriend,
        classDoc,
        scope: isFriend ? entry.namespace : `${owner}::`,
        name: isConstructor ? entry.name : place.name,
        form: isConstructor ? 'constructor' : isFree ? 'function' : 'method',
        isConst: !isFree && clang.query('CXXMethod_isConst', cursor) !== 0,
      },
    ];
  });
}

/**
 * The call, for `count` arguments with the object first. `explicit` is its template arguments, and `target` is what a
 * conversion gives. Undefined for an operator that no test should call.
 */
export function patternOf(member: CppFunction, count: number, explicit: string, target: string): string | undefined {
  const { name, form, scope, owner, isFriend, cursor } = member;
  const args = Array.from({ length: count }, (_, index) => `$${index}`);
  if (form === 'constructor') return `${owner}(${args.join(', ')})`;
  if (cursor.kind === CursorKind.conversion) return `static_cast<${target}>($0)`;
  const rest = args.slice(1).join(', ');
  const [, operator] = /^operator\b\s*(.*)/.exec(name) ?? [];
  if (operator === undefined)
    return form === 'method'
      ? `$0.${name}${explicit}(${rest})`
      : `${isFriend ? '' : scope}${name}${explicit}(${args.join(', ')})`;
  if (operator === '()' || operator === '[]') return `$0${operator[0]}${rest}${operator[1]}`;
  if (/^[\w"]|^(->|,)/.test(operator) || (operator === '&' && count === 1)) return undefined;
  if (count === 1) return `${operator}$0`;
  return operator === '++' || operator === '--' ? undefined : `$0 ${operator} $1`;
}
