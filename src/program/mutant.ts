// A mutant as data, and the source in which all of a file's mutants stand behind switches.
import { withoutComments } from './c-source.js';
import { edgeOf, type Trace } from './observation.js';

/** CITYWALK's six classes. */
export const OPERATORS = ['arithmetic', 'comparison', 'logical', 'control', 'structural', 'literal'] as const;
export type MutationOperator = (typeof OPERATORS)[number];

/** Offsets are in bytes. */
export interface MutationSite {
  /** A `probe` changes nothing, and only shows that a statement was reached. */
  readonly operator: MutationOperator | 'probe';
  readonly line: number;
  readonly start: number;
  readonly end: number;
  /**
   * An expression is replaced by another, and a statement by another or by none.
   * A condition is still evaluated, and then replaced by `0` or `1`. Its switch is asked only where that changes it.
   */
  readonly form: 'expression' | 'statement' | 'condition';
  readonly replacement: string;
}

export interface Mutant extends MutationSite {
  /** The number of its switch, from 1. */
  readonly id: number;
  /** From the library's root. */
  readonly file: string;
  readonly original: string;
}

/** runtime/mutants.h maps this many bytes, and runtime/meters.c keeps as many edges. */
export const MOST_SWITCHES = 1 << 20;
/** runtime/meters.c counts each switch as an edge, downward from this one. */
const LAST_EDGE = (1 << 22) - 1;

/** The ids of the mutants whose code a sequence ran. */
export const switchesIn = ({ features }: Trace): number[] =>
  features.map((feature) => LAST_EDGE - edgeOf(feature)).filter((id) => id < MOST_SWITCHES);

export const oneLine = (code: string): string =>
  withoutComments(code)
    .replace(/\\\r?\n/g, '')
    .replace(/\s*\n\s*/g, ' ');

/** Every line keeps its number. With no switch on, it does what `source` does. */
export function withSwitches(source: string, mutants: readonly Mutant[]): string {
  const insertions = mutants.flatMap(({ id, form, start, end, replacement }) =>
    form === 'statement'
      ? [{ at: start, rank: Number.MIN_SAFE_INTEGER / 2, text: `if (holdfast_mutant(${id})) {${replacement}} else ` }]
      : [
          {
            at: start,
            rank: start - end,
            text:
              form === 'condition'
                ? `holdfast_forced(${id}, ${replacement}, !!(`
                : `(holdfast_mutant(${id}) ? (${replacement}) : (`,
          },
          { at: end, rank: Number.MIN_SAFE_INTEGER, text: '))' },
        ],
  );
  let [text, from] = ['', 0];
  // At one offset, what ends there comes first, then statements, and then the longer expressions.
  for (const insertion of insertions.sort((a, b) => a.at - b.at || a.rank - b.rank)) {
    text += source.slice(from, insertion.at) + insertion.text;
    from = insertion.at;
  }
  return text + source.slice(from);
}
