import type { ApiSpec } from '../program/api-spec.js';
import { Ledger } from './attack/ledger.js';
import { Corpus } from './corpus.js';
import type { Endings } from './endings.js';

export interface Moment {
  readonly seconds: number;
  readonly sequences: number;
  readonly edges: number;
}

/** What a search has come to. */
export interface Searched {
  readonly spec: ApiSpec;
  readonly corpus: Corpus;
  readonly run: number;
  readonly endings: Endings;
  readonly ledger: Ledger;
  readonly timeline: readonly Moment[];
}

export function unsearched(spec: ApiSpec): Searched {
  return { spec, corpus: new Corpus(), run: 0, endings: new Map(), ledger: new Ledger(), timeline: [] };
}
