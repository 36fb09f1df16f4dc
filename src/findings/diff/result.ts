// What a comparison of two versions gives.
import type { ApiChanges } from '../../search/aim/common-api.js';
import type { Finding } from '../finding.js';
import type { Ending } from '../../program/observation.js';
import type { ChangedDeclarations } from './declarations.js';

export interface DifferenceFinding extends Finding {
  /** How the call now ends, where it differs in that and not in a value. */
  readonly ending: Ending | undefined;
  /**
   * A regular call newly crashes, hangs, leaks or breaks a promise, or a function has stopped giving its object at all.
   */
  readonly isBroken: boolean;
  /** The two values, or the two ways in which the call ends. */
  readonly base: string;
  readonly head: string;
  /** The changed function that best explains it. */
  readonly cause: string | undefined;
  /** The promises that each version breaks in the witness's calls. */
  readonly breaks: { readonly base: readonly string[]; readonly head: readonly string[] };
  /** The keys of those that only the newer version breaks. */
  readonly brokenKeys?: readonly string[];
  /** Other functions whose results differ for the same cause. */
  readonly alsoIn: readonly string[];
  /** Why a maintainer might object to the witness's calls. */
  readonly remark: string | undefined;
}

export interface ChangedFunction {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  /** The API's functions that lead to it, the nearest first. */
  readonly entries: readonly string[];
  readonly isReached: boolean;
}

export interface VersionComparison extends ApiChanges, ChangedDeclarations {
  readonly differences: readonly DifferenceFinding[];
  /** Crashes, hangs and leaks that only the older version has. */
  readonly mended: readonly DifferenceFinding[];
  /** New crashes that are left out of `differences`, since the fault behind them may be older. */
  readonly withheld: readonly DifferenceFinding[];
  /** New functions that crashed in every call, on arguments that they may not be meant to take. */
  readonly untried: readonly string[];
  /** The two have the same files, so there was nothing to search for. */
  readonly isSameCode: boolean;
  readonly interrupted: boolean;
  readonly changed: readonly ChangedFunction[];
  readonly unreachedLines: readonly { readonly file: string; readonly lines: readonly number[] }[];
  /** `compared` ran on both versions, and to their end on the older. */
  readonly sequences: {
    readonly run: number;
    readonly compared: number;
    readonly kept: number;
    readonly reused: number;
  };
}
