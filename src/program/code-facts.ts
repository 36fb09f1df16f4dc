// What a function's own code shows of each parameter. It needs no name and no comment.
import type { Expression } from './expression.js';

/** What a call may do with what a pointer points to, also in the functions that it calls. It says how to call, not who is to blame. */
export interface PointerEffects {
  readonly reads: boolean;
  readonly writes: boolean;
  /** The pointer may be kept after the call. */
  readonly keeps: boolean;
  readonly frees: boolean;
}

/** A condition in the library's text that names the parameter, in the function or in one that it hands the parameter to. */
export interface ParamCheck {
  readonly file: string;
  readonly line: number;
  /** A `guard` refuses or corrects some values. An `assertion` stops the program. */
  readonly kind: 'guard' | 'assertion';
  /** Whether it compares the parameter with NULL, with other values, or looks at what it points to. */
  readonly of: 'null' | 'value' | 'state';
  /** The sides from which it bounds a number. */
  readonly bounds?: readonly ('below' | 'above')[];
  readonly text: string;
  /**
   * For an assertion on the arguments, or on state that the caller can see: what keeps it from failing. Absent if it is
   * about hidden state, or if no expression says it.
   */
  readonly precondition?: Expression;
}

/** What the attributes `access`, `counted_by` and `sized_by` say of a pointer. */
export interface StatedBuffer {
  /** Whether the function reads what it points to, writes it, or does both. */
  readonly direction?: 'in' | 'out' | 'both';
  /** How many elements it must hold, as C over the function's parameters. */
  readonly size?: string;
  readonly isInBytes?: boolean;
  readonly mayBeNull?: boolean;
}

export interface ParamFacts {
  /** Absent where the compiler could not tell. */
  readonly effects?: PointerEffects;
  /** In place of `effects`, where the pointer also goes to a callback or the like: those that the compiler could tell. */
  readonly someEffects?: Partial<PointerEffects>;
  /** The parameter in whose object the pointer is kept, if it is one. */
  readonly keptBy?: number;
  /** It points to a public struct, of which the function sets every field. */
  readonly fills?: boolean;
  readonly checks: readonly ParamCheck[];
  /** What an attribute or a qualifier says of NULL. */
  readonly nullability?: 'never' | 'allowed';
  readonly buffer?: StatedBuffer;
  /** The named constants that the function compares it with. */
  readonly comparedWith?: readonly string[];
}

export interface CodeFacts {
  readonly params: readonly ParamFacts[];
  /** How often the project's tests and examples call it, and how often the library itself does. */
  readonly callers: { readonly outside: number; readonly inside: number };
  /** The names in its `return` statements, and whether one of those gives a negated value. */
  readonly returns?: { readonly names: readonly string[]; readonly isNegative: boolean };
  /** An attribute says that its result is fresh memory. */
  readonly allocates?: boolean;
}

/** Whether the compiler could tell that the function does this with the pointer, and nothing else. */
export function onlyDoes(effect: keyof PointerEffects, facts: ParamFacts | undefined): boolean {
  return facts?.effects !== undefined && Object.entries(facts.effects).every(([name, is]) => is === (name === effect));
}
