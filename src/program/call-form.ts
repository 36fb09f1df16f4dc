import type { CType, Param, Place } from './api.js';

/** One way to call a function whose prototype hides types behind `void *` or `...`. The place is a call that shows it. */
export interface CallForm extends Place {
  readonly function: string;
  /** The whole list, with the real types and any extra arguments. */
  readonly params: readonly Param[];
  readonly result: CType;
  /** The integer argument that decides the types, and the constants for which they are these. */
  readonly selector?: { readonly index: number; readonly constants: readonly string[] };
}
