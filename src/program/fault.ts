// What a sanitizer or a signal says of a crash, without any names: those cost far more than the run.
import type { Ref } from './ref.js';

/**
 * - overrun: an access just outside a block or an array
 * - wild: an access far from any block
 * - stale: memory that was freed or has gone out of scope is used, or freed again
 * - bad free: what is freed is no block of the heap
 * - unset: a pointer is followed, or a bool or an enum is read, that was never given a value
 * - arithmetic: undefined behaviour that leaves memory alone, such as a signed overflow, a wide shift or a misaligned load
 * - exhaustion: of the stack, or of the memory that a sequence may have
 * - stop: the library called `abort`, as a failed `assert` does
 */
export const FAULT_KINDS = [
  'overrun',
  'wild',
  'null',
  'stale',
  'bad free',
  'unset',
  'division',
  'arithmetic',
  'exhaustion',
  'stop',
  'other',
] as const;
type FaultKind = (typeof FAULT_KINDS)[number];

/** The block that a bad access was in or beside. Sizes are in bytes. */
export interface FaultyMemory {
  /** `library` stands for its heap blocks, its tables and its own variables. */
  readonly owner: 'caller' | 'library';
  /** The argument or result that points to the block's start, if the sequence has one. */
  readonly ref?: Ref;
  readonly size?: number;
  /**
   * From the block's start to just past the access. It is negative for an access before the block. For a
   * string function of the C library it is the least that it can be.
   */
  readonly reach?: number;
  /** The index of the step that freed it. */
  readonly freedAt?: number;
}

export interface Fault {
  readonly kind: FaultKind;
  /**
   * Tells apart the places in the library's code at which runs crash. It means nothing in another build, and is
   * 0 if the library was not running. One line may have several: one for each check that a sanitizer puts there.
   */
  readonly site: number;
  readonly isWrite?: boolean;
  readonly memory?: FaultyMemory;
  /** The `assert` that failed, with the name of the function that it stands in, as in `ns::Box::at`. */
  readonly assertion?: { readonly text: string; readonly within: string };
}

/** The same for crashes of one kind at one site. How far an access strays is chance, so a wild one counts as an overrun. */
export const faultLabel = ({ kind, site }: Fault): string =>
  `${kind === 'wild' ? 'overrun' : kind}@${site.toString(16)}`;
