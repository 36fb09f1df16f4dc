// The search's unit of work, as plain data: so many sequences to run from one snapshot of the search's state.
import type { Hints } from '../contracts/usage.js';
import type { Executor } from '../distributed/tasks.js';
import type { Harness } from '../exec/harness/build.js';
import type { Api } from '../program/api.js';
import type { Contracts } from '../program/contract.js';
import type { RuleChoices } from '../relations/rules.js';
import type { Aim } from './aim/aim.js';
import type { CorpusCandidate, CorpusSnapshot } from './corpus.js';
import type { Endings } from './endings.js';
import type { KeptBase, PoolGroup } from './oracles/base-pools.js';
import type { LogEntries, OracleTally } from './oracles/violation-log.js';
import type { Yields } from './strategies.js';

/** What stays the same for all slices of a search, wherever they run. */
export interface SearchConstants {
  readonly hints: Hints;
  readonly choices: RuleChoices;
  readonly aim?: Aim;
}

/** The same, with what each machine builds for itself. */
export interface SliceSetup extends SearchConstants {
  readonly api: Api;
  readonly harness: Harness;
  /** The harness of an older version, to compare with. */
  readonly baseline?: Harness;
}

/** With no deadline, the same slice always gives the same result. */
export interface Slice extends CorpusSnapshot {
  readonly seed: number;
  readonly index: number;
  /** How many sequences to run. */
  readonly count: number;
  /** Ends the slice early, at this time in milliseconds since 1970. */
  readonly deadline?: number;
  /** The share of the count that tests relations. */
  readonly relationShare: number;
  /** The share of the other sequences that are generated afresh. The rest are derived from the corpus. */
  readonly mix: number;
  /** How those are divided among STRATEGIES. */
  readonly shares: readonly number[];
  readonly tallies: ReadonlyMap<string, OracleTally>;
  /** The rules that it favours, with their bases. Absent if it tests no relation. */
  readonly group?: PoolGroup;
  readonly ngram: number;
  /** The chance of sampling each of the API's functions. */
  readonly chances: readonly number[];
  /** By function: the chance of skipping it, because its calls tend to crash or hang. */
  readonly risks: ReadonlyMap<string, number>;
  /** Makes it a slice that tests the user's properties. From this index on, the corpus's sequences call one. */
  readonly firstWithProperty?: number;
  /** Functions that hang too often to serve as observers. */
  readonly hanging: readonly string[];
}

export interface SliceTask {
  readonly slice: Slice;
  /** The same object for as long as they do not change, so that executors can tell cheaply. */
  readonly contracts: Contracts;
}

export interface SliceResult {
  /** How many sequences were run. */
  readonly run: number;
  readonly candidates: readonly CorpusCandidate[];
  /** The n-grams of calls in the clean runs. */
  readonly grams: Float64Array;
  readonly endings: Endings;
  readonly logEntries: LogEntries;
  readonly yields: Yields;
  /** By rule: the bases whose tests met a new state. */
  readonly bases?: ReadonlyMap<string, readonly KeptBase[]>;
  /** By rule: the ids of the calls in the corpus that it was tested on. */
  readonly given?: PoolGroup['given'];
  /** How long it took, if it ran on a queue's worker. */
  readonly ms?: number;
}

export type SliceExecutor = Executor<SliceTask, SliceResult>;
