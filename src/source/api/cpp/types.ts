import { type CppForm, type CType, isNumber, pointee } from '../../../program/api.js';
import { CHAR, pointerTo } from '../../../program/c-types.js';
import { splitArguments } from './instances.js';
import { convertType, peel } from '../types.js';
import { ARRAYS, TypeKind } from '../../kinds.js';
import type { Libclang, Type } from '../../libclang.js';

const WELL_KNOWN = /^(size_t|u?int\d+_t)$/;

/** A class that a signature mentions. */
export interface Mention {
  readonly type: Type;
  /** The name of its template or of itself, without scope. */
  readonly name: string;
  readonly isStandard: boolean;
}

/** Turns C++ types into the C types that stand for them. One that nothing can stand for has the kind `other`. */
export class CppTypes {
  readonly mentioned = new Map<string, Mention>();
  /** Structs as C has them. */
  readonly plain = new Set<string>();
  /** The library's own kinds of string view, which are passed as strings. */
  readonly views = new Set<string>();
  /** A typedef to write for a template's instance. */
  readonly aliases = new Map<string, string>();

  constructor(readonly clang: Libclang) {}

  /** With all its scopes, so that it means the same anywhere. */
  spell(type: Type): string {
    const text = this.clang
      .spelling(this.clang.canonical(type))
      .replace(/std::__(cxx11|1)::/g, 'std::')
      .replace(
        /std::basic_(\w+)<char((, std::(char_traits|allocator)<char> ?)*)>/g,
        (_, name: string) => `std::${name}`,
      )
      .replace(/\b_IO_FILE\b/g, 'FILE')
      .replace(/ >/g, '>');
    return [...this.aliases].reduce((spelled, [long, short]) => spelled.replaceAll(long, short), text);
  }

  nameOf(type: Type): string {
    const name = this.spell(type).replace(/^((const|volatile) )+/, '');
    const args = this.clang.templateArguments(this.clang.canonical(type));
    // The arguments of a specialisation are printed as its header wrote them, without their scopes.
    const isWritten =
      args.length > 0 &&
      args.every(({ kind }) => kind !== TypeKind.invalid) &&
      splitArguments(name.slice(name.indexOf('<') + 1, -1)).length === args.length;
    return isWritten && /^[\w:]+<.*>$/.test(name)
      ? `${name.slice(0, name.indexOf('<'))}<${args.map((each) => this.spell(each)).join(', ')}>`
      : name;
  }

  /** As `spell`, but a number keeps a name such as `size_t`, which is right on every platform. */
  spellPortably(type: Type): string {
    const plain = this.direct(type);
    return isNumber(pointee(plain) ?? plain) ? plain.spelling : this.spell(type);
  }

  private other(type: Type): CType {
    return { kind: 'other', spelling: this.spell(type), typedefs: [], isConst: false };
  }

  private record(type: Type): CType {
    const { clang } = this;
    const name = this.nameOf(type);
    if (/\((unnamed|anonymous|lambda)/.test(name)) return this.other(type);
    if (!this.mentioned.has(name))
      this.mentioned.set(name, {
        type,
        name: clang.name(clang.declaration(type)),
        isStandard: name.startsWith('std::'),
      });
    return { kind: 'record', name, spelling: name, typedefs: [], isConst: clang.isConst(type) };
  }

  /** A type that needs no conversion: a number, a pointer, a function or a struct. */
  direct(given: Type): CType {
    const { clang } = this;
    const type = clang.canonical(given);
    if (type.kind === TypeKind.record) return this.record(type);
    if (type.kind === TypeKind.prototype) {
      // A callback is only declared with these, so any type will do.
      const declared = (each: Type): CType => {
        const known = this.direct(each);
        return known.kind === 'other' || known.kind === 'record'
          ? { kind: 'record', name: '', spelling: this.spell(each), typedefs: [], isConst: false }
          : known;
      };
      const [result, params] = [declared(clang.result(type)), clang.parameterTypes(type).map(declared)];
      return { ...this.other(type), kind: 'function', result, params, variadic: clang.isVariadic(type) };
    }
    if (type.kind === TypeKind.pointer || ARRAYS.includes(type.kind)) {
      const written = given.kind === TypeKind.pointer ? given : type;
      const to = this.direct(type.kind === TypeKind.pointer ? clang.pointee(written) : clang.element(type));
      if (to.spelling.includes('va_list')) return this.other(type);
      const length = type.kind === TypeKind.pointer ? 0 : clang.arrayLength(type);
      const pointer = pointerTo(to, to.isConst || (type.kind !== TypeKind.pointer && clang.isConst(type)));
      const spelling = to.kind === 'function' ? this.spell(type).replace('(*const)', '(*)') : pointer.spelling;
      return { ...pointer, spelling, isConst: clang.isConst(type), ...(length > 0 && { length }) };
    }
    const simple = convertType(clang, type);
    if (!isNumber(simple) && simple.kind !== 'void') return this.other(type);
    const { typedefs } = peel(clang, given);
    return { ...simple, typedefs, spelling: typedefs.find((name) => WELL_KNOWN.test(name)) ?? this.nameOf(type) };
  }

  private text(passing: CppForm['passing'], spelling: string): CType {
    return { ...pointerTo(CHAR, true), cpp: { passing, spelling } };
  }

  private isView(name: string): boolean {
    return name === 'std::string_view' || this.views.has(name);
  }

  private split(given: Type): { target: Type; passing: 'reference' | 'moved' | 'value'; isConst: boolean } {
    const { clang } = this;
    const { kind } = clang.canonical(given);
    if (kind !== TypeKind.reference && kind !== TypeKind.rvalue)
      return { target: given, passing: 'value', isConst: true };
    const target = clang.pointee(given.kind === kind ? given : clang.canonical(given));
    return {
      target,
      passing: kind === TypeKind.rvalue ? 'moved' : 'reference',
      isConst: clang.isConst(clang.canonical(target)),
    };
  }

  param(given: Type): CType {
    const { clang } = this;
    const { target, passing, isConst } = this.split(given);
    const isInput = isConst || passing === 'moved';
    const name = this.nameOf(target);
    if (isInput && (name === 'std::string' || this.isView(name))) return this.text('converted', name);
    const [first] = clang.templateArguments(clang.canonical(target));
    if (isInput && first && name.startsWith('std::function<')) {
      const to = this.direct(first);
      const spelling =
        to.kind === 'function' ? `${to.result.spelling} (*)(${to.params.map((each) => each.spelling).join(', ')})` : '';
      return { ...pointerTo(to), spelling, cpp: { passing: 'converted', spelling: name } };
    }
    if (ARRAYS.includes(clang.canonical(target).kind) && passing !== 'value') return this.other(given);
    const type = this.direct(target);
    if (type.kind === 'other' || type.kind === 'function') return this.other(given);
    if (type.kind !== 'record' && isInput) return { ...type, isConst: false };
    if (passing === 'value' && this.plain.has(name)) return type;
    // What cannot be copied is passed by value to hand it over.
    const how = passing === 'value' && name.startsWith('std::unique_ptr<') ? 'moved' : passing;
    return { ...pointerTo(type, isConst && how !== 'moved'), cpp: { passing: how, spelling: type.spelling } };
  }

  result(given: Type): CType {
    const { target, passing, isConst } = this.split(given);
    const name = this.nameOf(target);
    if (name === 'std::string') return this.text('string', name);
    if (this.isView(name)) return this.text('view', name);
    const type = this.direct(target);
    if (type.kind !== 'record') return type.kind === 'function' ? this.other(given) : { ...type, isConst: false };
    if (passing === 'reference') return { ...pointerTo(type, isConst), cpp: { passing, spelling: name } };
    return this.plain.has(name) ? { ...type, isConst: false } : byValue(name);
  }
}

export const classType = (name: string): CType => ({
  kind: 'record',
  name,
  spelling: name,
  typedefs: [],
  isConst: false,
});

export const byValue = (name: string): CType => ({
  ...pointerTo(classType(name)),
  cpp: { passing: 'value', spelling: name },
});

export const byReference = (name: string, isConst: boolean): CType => ({
  ...pointerTo(classType(name), isConst),
  cpp: { passing: 'reference', spelling: name },
});
