// What a comparison of two versions gives.
import type { ApiChanges } from '../aim/common-api.js';
import type { Finding } from '../findings/finding.js';
import type { Step } from '../program/sequence.js';

export interface DifferenceFinding extends Finding {
  readonly steps: readonly Step[];
  /** It differs in how a call ends, and not in a value. */
  readonly isTrouble: boolean;
  /** The two values, or the two ways in which the call ends. */
  readonly base: string;
  readonly head: string;
  /** The changed function that best explains it. */
  readonly cause: string | undefined;
  /** The promises that each version breaks in the witness's calls. */
  readonly breaks: { readonly base: readonly string[]; readonly head: readonly string[] };
  /** Other functions whose results differ for the same cause. */
  readonly alsoIn: readonly string[];
  /** Why a maintainer might call the witness unfair. */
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

export interface Comparison extends ApiChanges {
  readonly differences: readonly DifferenceFinding[];
  /** Crashes, hangs and leaks that only the older version has. */
  readonly mended: readonly DifferenceFinding[];
  readonly changed: readonly ChangedFunction[];
  readonly unreachedLines: readonly { readonly file: string; readonly lines: readonly number[] }[];
  readonly sequences: { readonly run: number; readonly kept: number; readonly reused: number };
}
