import type { ApiFunction, ApiRecord } from '../../../program/api.js';
import type { HeaderEntry, HeaderSet } from '../header-set.js';
import { fieldsOf } from '../records.js';
import { Helpers } from './helper.js';
import { byReference, type CppTypes } from './types.js';
import { hasInitialiser, isLeftUnset } from './unset.js';
import { childrenOf, isDeleted } from '../../cursors.js';
import { CursorKind } from '../../kinds.js';
import type { Cursor, Type } from '../../libclang.js';

/** The classes that the public headers define, apart from templates. */
export class Classes {
  readonly entries = new Map<string, HeaderEntry>();

  constructor(
    headers: HeaderSet,
    private readonly types: CppTypes,
  ) {
    const { clang } = types;
    for (const entry of headers.entries) {
      const { cursor } = entry;
      if ((cursor.kind !== CursorKind.class && cursor.kind !== CursorKind.struct) || !clang.isDefinition(cursor))
        continue;
      const name = types.nameOf(clang.typeOf(cursor));
      if (name.includes('(')) continue;
      this.entries.set(name, entry);
      if (this.isPlain(cursor)) types.plain.add(name);
      else if (this.isView(cursor)) types.views.add(name);
    }
  }

  private isPlain(cursor: Cursor): boolean {
    const { clang } = this.types;
    const beyondC = [
      CursorKind.method,
      CursorKind.constructor,
      CursorKind.conversion,
      CursorKind.functionTemplate,
      CursorKind.base,
    ];
    return (
      clang.isPlainData(clang.typeOf(cursor)) &&
      clang.children(cursor).every((child) => !beyondC.includes(child.kind) && clang.isPublic(child))
    );
  }

  /** It is made from a C string, has `data` and `size`, and owns nothing. */
  private isView(cursor: Cursor): boolean {
    const { clang } = this.types;
    const methods = childrenOf(clang, cursor, CursorKind.method).map(clang.name);
    const takesText = (each: Cursor): boolean =>
      clang.query('CXXConstructor_isConvertingConstructor', each) !== 0 &&
      clang
        .parameters(each)
        .map((param) => this.types.spell(clang.typeOf(param)))
        .join() === 'const char *';
    return (
      methods.includes('data') &&
      methods.includes('size') &&
      childrenOf(clang, cursor, CursorKind.destructor).length === 0 &&
      childrenOf(clang, cursor, CursorKind.field).length === 2 &&
      childrenOf(clang, cursor, CursorKind.constructor).some(takesText)
    );
  }

  basesOf(type: Type): Type[] {
    const { clang } = this.types;
    return childrenOf(clang, clang.declaration(clang.canonical(type)), CursorKind.base)
      .filter(clang.isPublic)
      .map(clang.typeOf)
      .flatMap((base) => [base, ...this.basesOf(base)]);
  }

  /** False for a class that is only declared, or that only its friends may destroy. */
  isDeletable(type: Type): boolean {
    const { clang } = this.types;
    const declaration = clang.declaration(clang.canonical(type));
    const isComplete = clang.isDefinition(declaration) || clang.templateArguments(type).length > 0;
    return (
      isComplete &&
      childrenOf(clang, declaration, CursorKind.destructor).every(
        (each) => clang.isPublic(each) && !isDeleted(clang, each),
      )
    );
  }

  records(): ApiRecord[] {
    const { types } = this;
    return [...this.entries]
      .filter(([name]) => types.plain.has(name))
      .map(([name, entry]) => {
        const { file, line, comments } = entry;
        return {
          name,
          spelling: name,
          file,
          line,
          doc: comments.around(entry, 1),
          fields: fieldsOf(types.clang, entry, (type) =>
            types.clang.arrayLength(types.clang.canonical(type)) > 0
              ? { ...types.direct(type), kind: 'other' }
              : types.direct(type),
          ),
        };
      });
  }

  /** An aggregate's initialiser. `{}` would not set a field whose constructor does nothing, so values are given up to the last such. */
  private aggregate(name: string, cursor: Cursor): ApiFunction[] {
    const { types } = this;
    const { clang } = types;
    const all = childrenOf(clang, cursor, CursorKind.field);
    const isAggregate =
      all.every((field) => clang.isPublic(field) && !hasInitialiser(clang, field)) &&
      clang
        .children(cursor)
        .every((child) => child.kind !== CursorKind.base && !clang.query('CXXMethod_isVirtual', child));
    const fields = isAggregate ? all : [];
    const given = fields
      .slice(0, fields.findLastIndex((field) => isLeftUnset(clang, field)) + 1)
      .map((field) => [clang.name(field), types.param(clang.typeOf(field))] as const);
    if (given.some(([, { kind, cpp }]) => kind === 'other' || (kind === 'pointer' && !cpp))) return [];
    return [
      new Helpers(name).construct(
        'new',
        `{${given.map((_, index) => `$${index}`).join(', ')}}`,
        Object.fromEntries(given),
      ),
    ];
  }

  /** What the compiler gives a class that does not declare it, and access to its public fields. */
  implicit(name: string, { cursor }: HeaderEntry, hasFields: boolean): ApiFunction[] {
    const { types } = this;
    const { clang } = types;
    const of = new Helpers(name);
    const constructors = childrenOf(clang, cursor, CursorKind.constructor);
    const declares = (question: 'Copy' | 'Move'): boolean =>
      constructors.some((each) => clang.query(`CXXConstructor_is${question}Constructor`, each));
    const fields = childrenOf(clang, cursor, CursorKind.field).filter(
      (each) => hasFields && clang.isPublic(each) && !/^_|_$/.test(clang.name(each)),
    );
    const accesses = fields.flatMap((field) => {
      const [own, type] = [clang.name(field), clang.typeOf(field)];
      const [given, shown] = [types.param(type), types.result(type)];
      // A pointer or a view that is set by hand may need another field to agree with it.
      if (given.kind === 'other' || (given.kind === 'pointer' && (!given.cpp || shown.cpp?.passing === 'view')))
        return [];
      const lent = shown.cpp?.passing === 'value' ? byReference(shown.cpp.spelling, true) : shown;
      const isOpen = cursor.kind === CursorKind.struct && !clang.isConst(type) && !/count|size|len/i.test(own);
      return [
        of.accessor(own, `$0.${own}`, lent),
        ...(isOpen ? [of.mutator(`set_${own}`, `$0.${own} = $1`, { [own]: given })] : []),
      ];
    });
    if (clang.query('CXXRecord_isAbstract', cursor)) return accesses;
    // A destructor of its own means that a copy made member by member may free something twice.
    const isCopied =
      !declares('Copy') && !declares('Move') && childrenOf(clang, cursor, CursorKind.destructor).length === 0;
    return [
      ...(constructors.length === 0 ? this.aggregate(name, cursor) : []),
      ...(isCopied && fields.length > 0 ? [of.construct('copy', '($0)', { other: byReference(name, true) })] : []),
      ...accesses,
    ];
  }
}
