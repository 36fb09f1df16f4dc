// What the compiler knows of a project's own code, as plain data. Paths are from the project's root, and offsets in bytes.
import type { Place } from '../../program/api.js';
import type { Body } from '../../program/body.js';

export interface Extent extends Place {
  readonly start: number;
  readonly end: number;
}

export interface MethodCall {
  /** The key of what is called. Inside a template the compiler may know only its name. */
  readonly key?: string;
  readonly name: string;
  readonly line: number;
  readonly isVirtual?: boolean;
  /** For a constructor: the key of its class. */
  readonly makes?: string;
}

/** A function with a body. C's count as methods too. */
export interface Method extends Extent {
  /** One for its definition, and one for its first declaration. */
  readonly keys: readonly string[];
  /** With its namespaces and classes. */
  readonly name: string;
  readonly ownName: string;
  /** Its parameters' types in brackets, and `const`. */
  readonly signature: string;
  readonly namespace: string;
  /** Its class: the qualified name, and the key. */
  readonly owner?: { readonly name: string; readonly key: string };
  readonly form: 'function' | 'method' | 'constructor' | 'destructor';
  /** A `local` one cannot be named outside its source file. */
  readonly access: 'public' | 'protected' | 'private' | 'local';
  readonly isVirtual: boolean;
  /** Whether a program may hold only one definition of it: it is neither inline, static nor a template. */
  readonly isUnique: boolean;
  readonly firstLine: number;
  readonly lastLine: number;
  readonly declared: Extent;
  /** McCabe's: one more than its decisions. */
  readonly complexity: number;
  readonly calls: readonly MethodCall[];
  /** The keys of the declarations that it mentions, those of its signature first. */
  readonly uses: readonly string[];
}

export interface IndexedDeclaration extends Place {
  readonly kind: 'class' | 'function' | 'other';
  readonly name: string;
  /** For a member: the key of its class. */
  readonly owner?: string;
  /** Without comments and bodies. */
  readonly text: string;
  /** For a class: only the members that it takes to construct one. */
  readonly brief?: string;
  /** The keys of what `brief`, or else `text`, mentions. */
  readonly uses: readonly string[];
}

export interface Facts {
  readonly methods: readonly Method[];
  /** Each has the first key of its method. */
  readonly bodies: readonly Body[];
  /** By their keys. */
  readonly declarations: Readonly<Record<string, IndexedDeclaration>>;
  /** The project's headers that were included, each with the spellings that were used. */
  readonly included: Readonly<Record<string, readonly string[]>>;
}

export const titleOf = ({ name, signature }: Method): string => name + signature;
export const placeOf = ({ file, line }: Place): string => `${file}:${line}`;
