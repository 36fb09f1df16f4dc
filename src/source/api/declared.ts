// Every function that the public headers declare, listed apart from the reading of the API, so that none can drop out unseen.
import { basename } from 'node:path';
import type { Place, PublicFunction } from '../../program/api.js';
import type { HeaderEntry, HeaderSet } from './header-set.js';
import { childrenOf, isDeleted, kindOf, parameterList, plainName } from '../cursors.js';
import { CALLABLES, CLASSES, CursorKind } from '../kinds.js';
import type { Cursor, Libclang } from '../libclang.js';

export interface FunctionDeclaration extends Place {
  readonly key: string;
  readonly cursor: Cursor;
  /** With its namespaces and classes. */
  readonly name: string;
  /** Its class, or the one whose friend it is. */
  readonly owner?: { readonly cursor: Cursor; readonly name: string; readonly isInternalBase: boolean };
}

/** The same for every declaration of one function. The overloads that one macro writes differ only in their types. */
export function keyOf(clang: Libclang, cursor: Cursor): string {
  const first = clang.firstDeclaration(cursor);
  const { file, offset } = clang.where(first);
  return `${file}:${offset}:${clang.name(first)}:${clang.spelling(clang.typeOf(first))}`;
}

/** Each function once, at its first declaration. Destructors are left out, since no caller names one. */
export function declarationsIn(headers: HeaderSet, entries: readonly HeaderEntry[]): FunctionDeclaration[] {
  const { clang } = headers;
  const found = new Map<string, FunctionDeclaration>();
  const add = (cursor: Cursor, scope: string, file: string, owner?: FunctionDeclaration['owner']): void => {
    const key = keyOf(clang, cursor);
    if (!found.has(key) && !isDeleted(clang, cursor))
      found.set(key, {
        key,
        cursor,
        file,
        owner,
        name: scope + plainName(clang, cursor),
        line: clang.where(cursor).line,
      });
  };

  const visited = new Set<string>();
  const bases: { cursor: Cursor; name: string; namespace: string }[] = [];
  const visit = (cursor: Cursor, name: string, namespace: string, file: string, isInternalBase: boolean): void => {
    if (!clang.isDefinition(cursor) || visited.has(keyOf(clang, cursor))) return;
    visited.add(keyOf(clang, cursor));
    const owner = { cursor, name, isInternalBase };
    for (const child of clang.children(cursor)) {
      const kind = kindOf(clang, child);
      if (child.kind === CursorKind.friend) {
        const [friend] = childrenOf(clang, child, CursorKind.function, CursorKind.functionTemplate);
        if (friend && kindOf(clang, friend) === CursorKind.function && clang.isDefinition(friend))
          add(friend, namespace, file, owner);
      } else if (!clang.isPublic(child)) continue;
      else if (CALLABLES.includes(kind) && !(isInternalBase && kind === CursorKind.constructor))
        add(child, `${name}::`, file, owner);
      else if (CLASSES.includes(child.kind))
        visit(child, `${name}::${clang.name(child)}`, namespace, file, isInternalBase);
      else if (child.kind === CursorKind.base) {
        const references = childrenOf(clang, child, CursorKind.typeReference, CursorKind.templateReference);
        const named = references.find((each) => each.kind === CursorKind.templateReference) ?? references.at(-1);
        if (named) bases.push({ cursor: clang.definition(named), name, namespace });
      }
    }
  };
  for (const { cursor, name, scope, namespace, file } of entries) {
    if (kindOf(clang, cursor) === CursorKind.function) add(cursor, scope, file);
    else if (CLASSES.includes(cursor.kind)) visit(cursor, scope + name, namespace, file, false);
  }
  // A base that has not been visited yet is internal, but what a public class inherits from it is public.
  for (const { cursor, name, namespace } of bases) {
    const file = CLASSES.includes(cursor.kind) ? headers.ownPathOf(clang.where(cursor).file) : undefined;
    if (file !== undefined) visit(cursor, name, namespace, file, true);
  }
  return [...found.values()];
}

/** Lists a function that no test can call. One with overloads is named with its parameters' types. */
export function uncallable(
  clang: Libclang,
  { cursor, name, file, line }: FunctionDeclaration,
  all: readonly FunctionDeclaration[],
  reason: string,
): PublicFunction {
  const signature = name + parameterList(clang, cursor);
  const isOverloaded = all.some((each) => each.name === name && each.cursor !== cursor);
  return { name: isOverloaded ? signature : name, signature, file, line, forms: [], reason };
}

/** The functions of the public headers that a test cannot include, or does not. */
export function unreadFunctions(headers: HeaderSet): PublicFunction[] {
  const { clang, library, unread } = headers;
  const known = new Set(declarationsIn(headers, headers.entries).map(({ key }) => key));
  const all = declarationsIn(headers, headers.entriesLeftOut()).filter(({ key }) => !known.has(key));
  return all.map((each) => {
    const { spelling = basename(each.file) } =
      library.headers.find(({ file }) => headers.pathOf(file) === each.file) ?? {};
    const reason = unread.has(spelling)
      ? `a test cannot include ${spelling}: ${unread.get(spelling)}`
      : `${spelling} is taken for a header that users do not include`;
    return uncallable(clang, each, all, reason);
  });
}
