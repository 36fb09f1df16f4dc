// A sweep tries the corpus, once the search is over, in a way that coverage does not lead to.
import type { Runner } from '../../exec/harness/runner.js';
import type { CorpusEntry } from '../corpus.js';
import type { Generator } from '../generator.js';
import type { OracleSet } from '../oracles/oracle-set.js';
import type { OutcomeChecker } from '../oracles/outcome-checker.js';

export interface SweepContext {
  readonly isOver: () => boolean;
  readonly oracles: OracleSet;
  readonly corpus: readonly CorpusEntry[];
  readonly generator: Generator;
  readonly runner: Runner;
  readonly checker: OutcomeChecker;
  /** It may cost about as much as so many ordinary sequences. */
  readonly runs: number;
}
