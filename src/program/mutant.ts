// A mutant as data, and the source in which all of a file's mutants stand behind switches.
import { withoutComments } from './c-source.js';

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
  /** An expression is replaced by another, and a statement by another or by none. */
  readonly form: 'expression' | 'statement';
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
          { at: start, rank: start - end, text: `(holdfast_mutant(${id}) ? (${replacement}) : (` },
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
