// What a function's own code shows of each parameter. It needs no name and no comment.
import type { Place } from './api.js';

/** What a call may do with what a pointer points to, also in the functions that it calls. It says how to call, not who is to blame. */
export interface PointerEffects {
  readonly reads: boolean;
  readonly writes: boolean;
  /** The pointer may be kept after the call. */
  readonly keeps: boolean;
  readonly frees: boolean;
}

/** A condition in the library's text that names the parameter, in the function or in one that it hands the parameter to. */
export interface ParamCheck extends Place {
  /** A `guard` refuses or corrects some values. An `assertion` stops the program. */
  readonly kind: 'guard' | 'assertion';
  /** Whether it compares the parameter with NULL, with other values, or looks at what it points to. */
  readonly of: 'null' | 'value' | 'state';
  /** The sides from which it bounds a number. */
  readonly bounds?: readonly ('below' | 'above')[];
  readonly text: string;
}

export interface ParamFacts {
  /** Absent where the compiler could not tell. */
  readonly effects?: PointerEffects;
  readonly checks: readonly ParamCheck[];
  /** What an attribute or a qualifier says of NULL. */
  readonly nullability?: 'never' | 'allowed';
}

export interface CodeFacts {
  readonly params: readonly ParamFacts[];
  /** How often the project's tests and examples call it, and how often the library itself does. */
  readonly callers: { readonly outside: number; readonly inside: number };
}
