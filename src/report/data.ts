// All that report.html shows, as plain data. Every string may come from the library, and is text.
import type { Ground } from '../program/ground.js';
import type { Coverage } from '../exec/coverage/measure.js';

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

/** A function with a body that no test runs. */
export interface NeverRun {
  readonly name: string;
  /** `file:line` of its definition. */
  readonly place: string;
  readonly lines: number;
  readonly reason: string;
}

export interface Tally {
  readonly proposed: number;
  readonly compiled: number;
  readonly passed: number;
  readonly kept: number;
  /** Both of those proposed, and absent if there were none. */
  readonly compileRate?: number;
  readonly passRate?: number;
}

/** CITYWALK's, for one focal method or for all. */
export interface Measures extends Tally {
  readonly model: Tally;
  readonly engine: Tally;
  readonly coverage: Coverage;
  /** The tests that met each kind of error, and those that each fixing phase made to build. */
  readonly errors: Readonly<Record<string, number>>;
  readonly mended: Readonly<Record<string, number>>;
  readonly seconds: number;
  readonly requests: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
}

export interface MethodMeasures extends Measures {
  readonly name: string;
  readonly place: string;
  readonly access: string;
  readonly complexity: number;
  /** The file of its own tests. */
  readonly file?: string;
  /** Why no test runs it. */
  readonly reason?: string;
  /** Those that were kept, and all of the model's. */
  readonly tests: readonly {
    readonly name: string;
    readonly author: string;
    readonly fate: string;
    readonly errors: readonly string[];
    readonly mendedBy?: string;
    readonly reason?: string;
  }[];
}

export interface UnitMeasures {
  readonly total: Measures;
  readonly methods: readonly MethodMeasures[];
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
  /** The public functions, and those that a test calls. Without it, each of `functions` is one. */
  readonly api?: { readonly functions: number; readonly called: number };
  /** One for each form in which a function can be called, or for the function if it has none. */
  readonly functions: readonly ReportedFunction[];
  readonly neverRun?: readonly NeverRun[];
  /** Of `holdfast unit`, in place of the functions. */
  readonly unit?: UnitMeasures;
  readonly sources: readonly ReportedSource[];
  /** In the suite's order. `text` is the test's C function. */
  readonly tests: readonly { readonly name: string; readonly file: string; readonly text: string }[];
}
