// What a learner of laws is given: a way to make and run sequences, and an allowance.
import type { FoundLaw } from '../../program/contract.js';
import type { Trace } from '../../program/observation.js';
import type { Sequence } from '../../program/sequence.js';
import type { Generator } from '../generator.js';
import type { OracleSet } from '../oracles/oracle-set.js';

export interface Learning {
  /** Its spec has the laws that were found before. */
  readonly oracles: OracleSet;
  /** Makes sequences that are valid in the `strict` spec, some of them from the corpus. */
  readonly generator: Generator;
  /** The functions that an aimed search is about, which come first. */
  readonly favourites: readonly string[];
  /** The questions that are answered, by keys of the learner's choosing. It lasts from round to round. */
  readonly settled: Set<string>;
  /** Runs under the `strict` spec, at the cost of the allowance. */
  trace(sequences: readonly Sequence[]): Promise<Trace[]>;
  /** Whether this learner's allowance is spent. It then gives what it has, and may go on in a later round. */
  isOver(): boolean;
}

/** Finds laws by experiment. A law replaces an earlier one of the same relation and functions. */
export type Learner = (learning: Learning) => Promise<readonly FoundLaw[]>;
