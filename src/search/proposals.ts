import type { ApiSpec } from '../program/api-spec.js';
import type { Step } from '../program/sequence.js';
import type { SearchResult } from './result.js';

/** Something that another author gives the search. Its sequences are run and judged like the search's own. */
export interface SearchProposal {
  readonly amend?: (spec: ApiSpec) => ApiSpec;
  readonly sequences?: readonly (readonly Step[])[];
  readonly grams?: readonly number[];
}

/** An author that works beside the search. */
export interface Proposer {
  /** Whether the search waits for it to run out of work, even under a budget of time. */
  readonly isAwaited: boolean;
  observe(state: SearchResult, isLevel: boolean): void;
  /** Those made since the last call. */
  takeProposals(): SearchProposal[];
  /** Unless it is awaited, it only rounds off what it has begun. */
  finish(isAwaited: boolean): Promise<void>;
}
