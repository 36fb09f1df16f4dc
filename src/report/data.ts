// All that report.html shows, as plain data. Every string may come from the library, and is text.
import type { Ground } from '../program/ground.js';
import type { Coverage } from '../runner/coverage.js';

export interface ReportedFinding {
  readonly id: string;
  readonly kind: 'contract' | 'relation' | 'crash' | 'hang' | 'leak' | 'difference';
  readonly functions: readonly string[];
  /** One line that sums it up. */
  readonly reason: string;
  readonly expected: string;
  /** The quoted sentence, or the relation and how often it held. */
  readonly why: string;
  readonly happened: string;
  /** Of a doubtful one: why it is doubted. Of a known one: the user's own words. */
  readonly remark?: string;
  /** The witness's path from the output folder, its C text, and the command that builds and runs it. */
  readonly witness: string;
  readonly source: string;
  readonly command: string;
}

export interface ReportedContract {
  /** Such as `requires room >= 1`, `ensures result != NULL` or `jar is taken over by shelf`. */
  readonly text: string;
  /** `guessed` comes from a name or a type, and `experiment` from trying. Both say how to call the function. */
  readonly ground: Ground | 'guessed' | 'experiment';
  readonly evidence: string;
  readonly isBroken: boolean;
}

export interface ReportedFunction {
  readonly name: string;
  readonly signature: string;
  /** `file:line` of its declaration. */
  readonly place: string;
  /** Its clean calls during the search, and the written tests that call it. */
  readonly calls: number;
  readonly tests: number;
  /** Why no test calls it. */
  readonly unreached?: string;
  readonly contracts: readonly ReportedContract[];
}

export interface ReportedSource {
  /** From the library's root. */
  readonly path: string;
  readonly text: string;
  readonly coverage: Coverage;
  /** The lines, from 1, that hold code which the suite never runs. */
  readonly uncovered: readonly number[];
}

export interface ReportData {
  readonly library: string;
  readonly seed: number;
  readonly interrupted: boolean;
  readonly sequences: number;
  readonly assertions: number;
  readonly coverage: Coverage;
  readonly findings: readonly ReportedFinding[];
  /** These do not set the exit code. */
  readonly doubtful: readonly ReportedFinding[];
  readonly known: readonly ReportedFinding[];
  /** The search's progress: the edges of the library's code that valid sequences had reached at each moment. */
  readonly timeline: readonly { readonly seconds: number; readonly sequences: number; readonly edges: number }[];
  readonly functions: readonly ReportedFunction[];
  readonly sources: readonly ReportedSource[];
  /** In the suite's order. `text` is the test's C function. */
  readonly tests: readonly { readonly name: string; readonly file: string; readonly text: string }[];
}
