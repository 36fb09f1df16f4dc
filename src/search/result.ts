import type { ApiSpec } from '../program/api-spec.js';
import type { Step } from '../program/sequence.js';
import { ViolationLog } from './oracles/violation-log.js';
import { Corpus } from './corpus.js';
import type { Endings } from './endings.js';

/** A point of the coverage curve. */
export interface Moment {
  readonly seconds: number;
  readonly sequences: number;
  readonly edges: number;
}

/** What a search has found so far, or in the end. */
export interface SearchResult {
  readonly spec: ApiSpec;
  readonly corpus: Corpus;
  /** The sequences that reached the most with one of the user's properties in them. `corpus` has none such. */
  readonly propertyCorpus?: readonly (readonly Step[])[];
  /** How many sequences were run. */
  readonly run: number;
  readonly endings: Endings;
  readonly violationLog: ViolationLog;
  readonly timeline: readonly Moment[];
}

export function unsearched(spec: ApiSpec): SearchResult {
  return { spec, corpus: new Corpus(), run: 0, endings: new Map(), violationLog: new ViolationLog(), timeline: [] };
}
