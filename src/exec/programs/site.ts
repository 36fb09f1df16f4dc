import type { Library } from '../../build/library.js';
import type { Variant } from '../../build/variants.js';
import type { Machine } from '../../system/machine.js';

/** Where test programs are built and run, and against which variant of the library. */
export interface TestSite {
  readonly machine: Machine;
  readonly library: Library;
  readonly variant: Variant;
  /** Holds the sources and what is built from them. It is Holdfast's own, never the user's. */
  readonly folder: string;
  /** How long one program may run. */
  readonly seconds: number;
}

export const isClang = ({ machine, variant }: TestSite): boolean => variant.compiler === machine.toolchain.clang;
