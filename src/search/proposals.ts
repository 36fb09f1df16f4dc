// How a model or an agent takes part in a search.
import type { ApiSpec } from '../program/api-spec.js';
import type { Step } from '../program/sequence.js';
import type { SearchResult } from './result.js';

/** Changes to the contracts, and sequences that are run and checked like the search's own. */
export interface SearchProposal {
  readonly amend?: (spec: ApiSpec) => ApiSpec;
  readonly sequences?: readonly (readonly Step[])[];
  readonly grams?: readonly number[];
}

/** Works beside the search. */
export interface Proposer {
  /** Whether the search waits for it to run out of work, even under a budget of time. */
  readonly isAwaited: boolean;
  /**
   * Called after each slice. `hasPlateaued` says that coverage has stopped growing, so its gaps are worth aiming at.
   */
  observe(state: SearchResult, hasPlateaued: boolean): void;
  /** The proposals that were made since the last call. */
  takeProposals(): SearchProposal[];
  /** Unless it is awaited, it finishes only what it has begun. */
  finish(isAwaited: boolean): Promise<void>;
}
