// A library's public API as plain data: its functions, types and constants.
import type { CodeFacts } from './code-facts.js';
import type { Language } from './language.js';

/**
 * A C++ type is held as the C pointer that stands for it, and this says how to get from one to the other.
 * - reference, moved, value: `T &`, `T &&` and a class by value, each as a pointer to T
 * - converted: a parameter that is made from a C string or a function
 * - string, view: a result that is read as a C string
 */
export interface CppForm {
  readonly passing: 'reference' | 'moved' | 'value' | 'converted' | 'string' | 'view';
  /** Without `const` and `&`. */
  readonly spelling: string;
  /** The source of a class that the tests themselves define. */
  readonly definition?: readonly string[];
}

interface Named {
  /** As the header writes it, without qualifiers on the type as a whole. */
  readonly spelling: string;
  /** The typedef names that lead to the type, the outermost first. */
  readonly typedefs: readonly string[];
  readonly isConst: boolean;
  readonly cpp?: CppForm;
}

export interface IntType extends Named {
  readonly kind: 'int';
  readonly bytes: number;
  readonly signed: boolean;
  /** The C type beneath the typedefs, such as `unsigned long`. */
  readonly base: string;
  /** The constant group of an enum. */
  readonly group?: string;
}

export interface PointerType extends Named {
  readonly kind: 'pointer';
  readonly to: CType;
  /** The length of a parameter that is declared as an array. */
  readonly length?: number;
  readonly isArray?: boolean;
}

export interface FunctionType extends Named {
  readonly kind: 'function';
  readonly result: CType;
  readonly params: readonly CType[];
  readonly variadic: boolean;
}

export type CType =
  | IntType
  | PointerType
  | FunctionType
  | (Named & { readonly kind: 'float'; readonly bytes: number })
  | (Named & { readonly kind: 'record'; readonly name: string })
  | (Named & { readonly kind: 'void' | 'other' });

/** `file` is relative to the library's root. */
export interface Place {
  readonly file: string;
  readonly line: number;
}

export interface Doc extends Place {
  readonly text: string;
  /** It stands over a run of declarations, and this is not the first. */
  readonly shared?: boolean;
}

export interface Param {
  readonly name: string;
  readonly type: CType;
  /** An argument of a merely similar type would choose another overload. */
  readonly isExact?: boolean;
  /** The parameter is an iterator, held as an index: that of an element, or of a gap, which may also be the end. */
  readonly place?: 'element' | 'gap';
}

export interface ApiFunction extends Place {
  readonly name: string;
  /** A method's first parameter is its object. */
  readonly form: 'function' | 'inline' | 'macro' | 'method' | 'constructor';
  /** How a call is written, with $0, $1 and so on for the arguments, where that is not `name(arguments)`. */
  readonly pattern?: string;
  /** The C++ declaration. */
  readonly declaration?: string;
  /** The class that it belongs to. */
  readonly owner?: string;
  readonly isVirtual?: boolean;
  readonly isPure?: boolean;
  /** For a typed call of a printf-like function: its last parameters are those of FORMATTED, after a format. */
  readonly isFormatted?: boolean;
  /**
   * For any other typed call: the parameter that decides the types of the others (-1 if none does), and the constants
   * that select these types.
   */
  readonly selector?: { readonly index: number; readonly constants: readonly string[] };
  readonly result: CType;
  readonly params: readonly Param[];
  readonly variadic: boolean;
  readonly deprecated: boolean;
  readonly doc?: Doc;
  /** The conditions of the `#if` lines around its declaration. */
  readonly guards?: readonly string[];
  /** The source file of its definition. */
  readonly definedIn?: string;
  readonly code?: CodeFacts;
}

/** A function of the user's own that states what must hold. It is no part of the library. */
export interface Property extends ApiFunction {
  /** The lines by which a program sees it, and the library. */
  readonly opening: readonly string[];
  /** Why it cannot be called. */
  readonly reason?: string;
}

/** One declaration of a public header, which is what the figures count as a function. */
export interface PublicFunction extends Place {
  /** The name of its first form, if it has one. */
  readonly name: string;
  readonly signature: string;
  /** The names of the ApiFunctions that call it. Default arguments and the instances of a template give several. */
  readonly forms: readonly string[];
  /** Why it has no form. */
  readonly reason?: string;
}

export interface ApiField extends Param {
  readonly doc: string;
  /** The last heading above it that says who may use the fields. */
  readonly section: string;
}

/** A number or a string inside a union of a struct, named by its path. */
export interface UnionMember extends ApiField {
  /** It means something only while the struct's field `tag` holds one of these. */
  readonly live: { readonly tag: string; readonly values: readonly Constant[] };
}

export interface ApiRecord extends Place {
  readonly name: string;
  readonly spelling: string;
  /** Absent when the public headers leave the type opaque. */
  readonly fields?: readonly ApiField[];
  readonly unionMembers?: readonly UnionMember[];
  readonly doc: string;
}

export interface ApiClass {
  readonly name: string;
  /** The header that defines it, unless it is the standard library's or the tests' own. */
  readonly file?: string;
  /** Direct and indirect, the public ones. */
  readonly bases: readonly string[];
  /** It has a field that its const methods may change. */
  readonly hasMutable?: boolean;
  /** It stands in for the user's implementation of its base, and logs the calls that it gets. */
  readonly isRecorder?: boolean;
}

/** What only C++ has. */
interface CppApi {
  readonly classes: readonly ApiClass[];
  /** Operations that are not the library's own: implicit members, public fields, and those of the standard types. */
  readonly helpers: readonly ApiFunction[];
  /** The types that are told apart when thrown, each before its bases. */
  readonly exceptions: readonly string[];
  /** The standard headers that those need. */
  readonly includes: readonly string[];
}

export interface Constant {
  readonly name: string;
  readonly value: number;
}

/** An enum, a run of #defines that stand together, or settings of bit fields. */
export interface ConstantGroup extends Place {
  readonly name: string;
  readonly form: 'enum' | 'macros' | 'fields';
  readonly doc: string;
  readonly members: readonly Constant[];
  /** For bit fields: the groups of constants that they can be joined to. */
  readonly words?: readonly string[];
}

/** A macro or a constant variable of a public header. Only a program can tell whether it has a value, and which. */
export interface NamedValue extends Place {
  /** With its scopes, and with the field if it is part of a struct. */
  readonly name: string;
  readonly form: 'macro' | 'variable' | 'array';
}

/** A macro of a public header that can be expanded by itself. */
export interface PublicMacro extends Place {
  readonly name: string;
  /** How many arguments it takes, if it is called like a function. */
  readonly arity?: number;
}

/** One fact about a public type that programs depend on. */
export interface TypeFact extends Place {
  readonly kind: 'layout' | 'type';
  /** The type's name. */
  readonly name: string;
  /** Such as "the offset of low in span". */
  readonly subject: string;
  readonly value: string;
  /** It is a typedef, whose value is the name of a struct, union or enum. */
  readonly isTag?: boolean;
  /** It is the layout of a class with private parts, which may change freely. */
  readonly isPrivate?: boolean;
}

export interface Api {
  readonly language: Language;
  /** The headers to include, in an order that compiles. */
  readonly includes: readonly string[];
  /** Macros of the library's build without which the headers mean something else. */
  readonly defines: readonly string[];
  /** Macros of the build that only switch a part of the headers on. */
  readonly features?: readonly string[];
  readonly functions: readonly ApiFunction[];
  /** Every public function, whether or not a test can call it. */
  readonly declared: readonly PublicFunction[];
  /**
   * Typed calls: further forms of functions whose prototypes hide types behind `void *` or `...`, each with the real
   * types.
   */
  readonly typedCalls?: readonly ApiFunction[];
  /** Absent if there is no file of them, or the command does not use them. */
  readonly properties?: readonly Property[];
  /** The library may leave a call by longjmp. */
  readonly jumps?: boolean;
  readonly cpp?: CppApi;
  /** The public headers that do not compile. */
  readonly unread?: readonly { readonly header: string; readonly error: string }[];
  /** Declared, but not to be called. */
  readonly leftOut: readonly (Place & { readonly name: string; readonly reason: string })[];
  readonly records: readonly ApiRecord[];
  readonly constants: readonly ConstantGroup[];
  readonly namedValues?: readonly NamedValue[];
  readonly publicMacros?: readonly PublicMacro[];
  readonly typeFacts?: readonly TypeFact[];
  readonly strings: readonly { readonly name: string; readonly value: string }[];
  readonly typedefs: readonly { readonly name: string; readonly spelling: string }[];
  /** Every name that the headers take, system headers included. Generated code must not reuse one. */
  readonly identifiers: readonly string[];
}

export const isByte = (type: CType): boolean => type.kind === 'int' && type.bytes === 1 && type.base !== '_Bool';
export const isChar = (type: CType): boolean => type.kind === 'int' && type.base === 'char';
export const isNumber = (type: CType): boolean => type.kind === 'int' || type.kind === 'float';
export const isText = (type: CType): boolean => type.kind === 'pointer' && isChar(type.to);
export const isData = (type: CType): boolean => type.kind === 'pointer' && (isByte(type.to) || type.to.kind === 'void');
export const isCallback = (type: CType): boolean => type.kind === 'pointer' && type.to.kind === 'function';
export const pointee = (type: CType): CType | undefined => (type.kind === 'pointer' ? type.to : undefined);

export function sizeOf(type: CType): number {
  return type.kind === 'int' || type.kind === 'float' ? type.bytes : type.kind === 'pointer' ? 8 : 1;
}

/** The range of an integer type, as far as JavaScript counts exactly. */
export function rangeOf(type: IntType): readonly [number, number] {
  if (type.base === '_Bool') return [0, 1];
  // Whether plain char is signed depends on the platform.
  if (type.base === 'char') return [0, 127];
  const half = 2 ** (type.bytes * 8 - 1);
  const [least, most] = type.signed ? [-half, half - 1] : [0, 2 * half - 1];
  return [Math.max(least, Number.MIN_SAFE_INTEGER), Math.min(most, Number.MAX_SAFE_INTEGER)];
}

export function declare(type: { readonly spelling: string }, name: string): string {
  const { spelling } = type;
  if (spelling.includes('(*')) return spelling.replace(/\(\*+/, (opening) => opening + name);
  if (spelling.endsWith(']')) return spelling.replace(/ ?\[/, ` ${name}[`);
  return /[*&]$/.test(spelling) ? spelling + name : `${spelling} ${name}`;
}

export function signatureOf({
  name,
  result,
  params,
  variadic,
  declaration,
}: Pick<ApiFunction, 'name' | 'result' | 'params' | 'variadic' | 'declaration'>): string {
  if (declaration !== undefined) return declaration;
  const list = [...params.map((param) => declare(param.type, param.name)), ...(variadic ? ['...'] : [])];
  return declare(result, `${name}(${list.join(', ') || 'void'})`);
}

/** The API with other facts. `change` is given each function's name, and the facts that it has. */
export function withFacts(api: Api, change: (name: string, known?: CodeFacts) => CodeFacts | undefined): Api {
  const changed = (list: Api['functions']): Api['functions'] =>
    list.map((each) => {
      const code = change(each.name, each.code);
      return code ? { ...each, code } : each;
    });
  return { ...api, functions: changed(api.functions), ...(api.typedCalls && { typedCalls: changed(api.typedCalls) }) };
}
