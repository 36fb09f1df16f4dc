// What became of each public C++ function: the forms in which a test can call it, or why there is none.
import type { ApiFunction, PublicFunction } from '../../../program/api.js';
import { addTo } from '../../../program/lists.js';
import { type FunctionDeclaration, declarationsIn, keyOf, uncallable } from '../declared.js';
import type { HeaderSet } from '../header-set.js';
import { type CppFunction, patternOf } from './members.js';
import { childrenOf, kindOf } from '../../cursors.js';
import { CursorKind } from '../../kinds.js';

export interface CppFunctionResults {
  /** Every function that was read. A member of a class template comes once for each instance. */
  readonly members: readonly CppFunction[];
  readonly forms: readonly (readonly [CppFunction, ApiFunction])[];
  readonly refused: readonly (readonly [CppFunction, string])[];
  /** The functions whose types were resolved, and that were not refused. */
  readonly accepted: readonly CppFunction[];
}

export function declaredFunctions(headers: HeaderSet, reading: CppFunctionResults): PublicFunction[] {
  const { clang } = headers;
  const keyed = <T>(pairs: readonly (readonly [CppFunction, T])[]): Map<string, T[]> => {
    const groups = new Map<string, T[]>();
    for (const [{ cursor }, value] of pairs) {
      const key = keyOf(clang, cursor);
      addTo(groups, key, value);
    }
    return groups;
  };
  const [forms, refused] = [keyed(reading.forms), keyed(reading.refused)];
  const members = keyed(reading.members.map((each) => [each, each]));
  const accepted = keyed(reading.accepted.map((each) => [each, each]));

  const reasonFor = ({ key, cursor, owner }: FunctionDeclaration): string => {
    const [[member] = [], [refusal] = []] = [members.get(key), refused.get(key)];
    if (refusal !== undefined) return refusal;
    if (member) {
      const count = Number(member.form === 'method') + childrenOf(clang, cursor, CursorKind.parameter).length;
      if (patternOf(member, count, '', '') === undefined) return 'Holdfast does not call this kind of operator';
      return accepted.has(key)
        ? 'another overload takes the same arguments'
        : 'a call to it compiles at none of the template arguments that were tried';
    }
    if (owner?.isInternalBase) return 'Holdfast does not call what a class inherits from an internal one';
    if (owner && kindOf(clang, cursor) === CursorKind.constructor && clang.query('CXXRecord_isAbstract', owner.cursor))
      return 'its class is abstract';
    if (kindOf(clang, cursor) === CursorKind.function && cursor.kind === CursorKind.functionTemplate)
      return 'Holdfast does not call a friend that is a template';
    return owner?.cursor.kind === CursorKind.union
      ? 'Holdfast does not call the members of a union'
      : `Holdfast has no instance of ${owner?.name ?? 'its template'} to test`;
  };

  const all = declarationsIn(headers, headers.entries);
  // A friend may be declared nowhere but in its class.
  for (const [key, [member]] of members)
    if (member && !all.some((each) => each.key === key))
      all.push({ key, cursor: member.cursor, name: member.scope + member.name, file: member.file, line: member.line });
  return all.map((each) => {
    const own = forms.get(each.key) ?? [];
    const [first] = own;
    if (!first) return uncallable(clang, each, all, reasonFor(each));
    const { file, line } = each;
    return {
      name: first.name,
      signature: first.declaration ?? first.name,
      file,
      line,
      forms: own.map(({ name }) => name),
    };
  });
}
