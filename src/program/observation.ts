// What the harness reports of a run.
import type { Fault } from './fault.js';
import { keyOf, type Ref, type Sequence } from './sequence.js';

/** A value as a run saw it. It holds no address. */
export type Observed =
  | { readonly kind: 'int'; readonly value: bigint }
  | { readonly kind: 'float'; readonly value: number }
  | { readonly kind: 'null' }
  /** `same` is an earlier value with this address. */
  | { readonly kind: 'pointer'; readonly same?: Ref }
  /** The start of a string of `length` bytes. */
  | { readonly kind: 'text'; readonly text: string; readonly length: number }
  /** A writable buffer at the end of the steps, without its untouched end. */
  | { readonly kind: 'bytes'; readonly text: string }
  /** In place of a result: the call threw this type, one that has no name here (''), or left by JUMP. */
  | { readonly kind: 'thrown'; readonly type: string };

export const JUMP = 'longjmp';

/**
 * - escape: it reached for the network, a device, a process, or a file outside its folder
 * - excess: it took too much memory, printed too much, or slept
 * - misuse: the library freed a buffer of the caller's, or a lock was left held
 */
export const ENDINGS = ['clean', 'crash', 'hang', 'exit', 'escape', 'excess', 'misuse', 'leak'] as const;
export type Ending = (typeof ENDINGS)[number];

/** Each ending in words, to follow "the call". */
export const TROUBLE: Readonly<Record<Ending, string>> = {
  clean: 'returned',
  crash: 'crashed',
  hang: 'did not end',
  exit: 'ended the process',
  escape: 'reached for a process, a device, the network or a file outside its folder',
  excess: 'slept, or took too much memory or output',
  misuse: "freed the caller's buffer, or left a lock held",
  leak: 'leaked',
};

/** Which claims of one step held and which were broken, as one bit for each. A claim with neither bit did not apply. */
export interface Verdicts {
  /** The step's index. */
  readonly at: number;
  /** The promises of the step's function, or the sequence's checks after the step. */
  readonly of: 'promises' | 'checks';
  readonly held: number;
  readonly broken: number;
}

export const hasBit = (bits: number, index: number): boolean => ((bits >>> index) & 1) === 1;

/** The little that is reported of every run. */
export interface Outcome {
  readonly ending: Ending;
  /** The index of the last step that was begun, counting on into the cleanup. */
  readonly at: number;
  /** Of a crash. */
  readonly fault?: Fault;
  /** Of a leak of memory: the index of the step that allocated the oldest block that was left. */
  readonly leakedAt?: number;
  /** It ended while the harness read a string that the step gave. */
  readonly whileReading: boolean;
  /** Indexes of the steps that were not run, since a value was missing or a condition false. */
  readonly skipped: readonly number[];
  /** Indexes of the steps that threw or jumped. */
  readonly thrown: readonly number[];
  /** It reached a coverage feature that the harness did not know. */
  readonly novel: boolean;
  /** Executed edges, plus an allowance for allocated memory. */
  readonly cost: number;
  readonly verdicts: readonly Verdicts[];
  /**
   * If asked for: its edges, and its comparisons that came out equal or near. Each is a hash of 16 bits, under the index
   * of the step that met it.
   */
  readonly states?: Uint32Array;
}

/**
 * All that a run shows, which costs more to get. The maps and sets are keyed by `keyOf` a value, unless they say
 * otherwise.
 */
export interface Trace extends Outcome {
  readonly values: ReadonlyMap<number, Observed>;
  /** The index of the step that freed an object. */
  readonly freedAt: ReadonlyMap<number, number>;
  /** Arguments that the library opened as files. */
  readonly opened: ReadonlySet<number>;
  /** By step index: the blocks that it allocated, less those that it freed. */
  readonly growth: ReadonlyMap<number, number>;
  readonly callbackCalls: number;
  readonly callbackLog: string;
  /** The start of what `collect` callbacks were given and no `feed` callback handed on. */
  readonly collected: string;
  /** It wrote to standard output or error, where no test sees it. */
  readonly hasPrinted: boolean;
  /** Coverage features, as in libFuzzer: an edge's number times 8, plus the bucket of its hit count. */
  readonly features: readonly number[];
}

/** Two values that the library compared during a step, and found different. The first came from an input if they are numbers. */
export interface Comparison {
  readonly at: number;
  /** Numbers are little-endian. */
  readonly kind: 'numbers' | 'texts';
  readonly left: string;
  readonly right: string;
}

export const edgeOf = (feature: number): number => feature >>> 3;
export const resultOf = (trace: Trace, step: number): Observed | undefined => trace.values.get(keyOf({ step }));

/** Whether a status of unknown meaning is an error. Either 0 or 1 may stand for success. */
export const reportsError = (result: Observed | undefined): boolean =>
  result?.kind === 'int' && result.value !== 0n && result.value !== 1n;

/** The sequence without the steps that the harness skipped. */
export function settle({ steps, cleanup }: Sequence, { skipped }: Outcome): Sequence {
  return {
    steps: steps.filter((_, index) => !skipped.includes(index)),
    cleanup: cleanup.filter((_, index) => !skipped.includes(steps.length + index)),
  };
}

/** Every call returned, so its values stand, even if something was left allocated. */
export const isComplete = ({ ending }: Outcome): boolean => ending === 'clean' || ending === 'leak';

/** It ran cleanly with no step skipped, so it can be kept as it is. */
export function isFit({ ending, skipped }: Outcome): boolean {
  return ending === 'clean' && skipped.length === 0;
}

/** The share of its edges that a sequence must still reach. */
const ON_COURSE = 0.6;

/** Whether a sequence that usually runs cleanly broke down, as it may after another has changed the library's global state. */
export function isDerailed(usual: Trace | undefined, trace: Trace): boolean {
  if (usual?.ending !== 'clean') return false;
  const reached = new Set(trace.features.map(edgeOf));
  const kept = usual.features.filter((feature) => reached.has(edgeOf(feature)));
  return (trace.ending !== 'clean' && trace.ending !== 'leak') || kept.length < ON_COURSE * usual.features.length;
}

export function describeObserved(observed: Observed | undefined): string {
  return JSON.stringify(observed ?? null, (_, value: unknown) =>
    typeof value === 'bigint' || typeof value === 'number' ? String(value) : value,
  );
}
