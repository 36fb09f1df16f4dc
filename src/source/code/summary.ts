// What one function's body does with its parameters, as plain data. A method's object is parameter 0.
import type { Place } from '../../program/api.js';

/** A value, in terms of the function's parameters. Casts and local variables are seen through. */
export type CodeTerm =
  /** `isChanged`: on some path it has been corrected or stepped. */
  | { readonly kind: 'param'; readonly index: number; readonly isChanged?: boolean }
  | { readonly kind: 'number'; readonly value: number; readonly name?: string }
  /** A field, or with the name `*` what a pointer points to. `isLate`: the function may have changed it by now. */
  | { readonly kind: 'field'; readonly name: string; readonly parts: readonly [CodeTerm]; readonly isLate?: boolean }
  | { readonly kind: 'call'; readonly key: string; readonly parts: readonly CodeTerm[]; readonly isLate?: boolean }
  | { readonly kind: 'not'; readonly parts: readonly [CodeTerm] }
  /** The operator is empty where the compiler does not tell it. */
  | {
      readonly kind: 'binary';
      readonly operator: string;
      readonly parts: readonly [CodeTerm, CodeTerm];
      readonly isUnsigned?: boolean;
    }
  /** `varies`: it changes as a loop goes round. */
  | { readonly kind: 'unknown'; readonly varies?: boolean };

export const UNKNOWN: CodeTerm = { kind: 'unknown' };
export const negated = (term: CodeTerm): CodeTerm =>
  term.kind === 'not' ? term.parts[0] : { kind: 'not', parts: [term] };

const termsIn = (term: CodeTerm): CodeTerm[] => ('parts' in term ? [term, ...term.parts.flatMap(termsIn)] : [term]);
export const paramsIn = (term: CodeTerm): number[] =>
  termsIn(term).flatMap((each) => (each.kind === 'param' ? [each.index] : []));

/** The name of the field that stands for an array's items, taken in turn. */
export const EACH_ITEM = '[each]';
export const varies = (term: CodeTerm): boolean =>
  termsIn(term).some(
    (part) => (part.kind === 'unknown' && part.varies) || (part.kind === 'field' && part.name === EACH_ITEM),
  );

/** A longer term is given up, since each assignment such as `x = x + x` would double it. */
const LONGEST_TERM = 60;
export const limited = (term: CodeTerm): CodeTerm => (termsIn(term).length > LONGEST_TERM ? UNKNOWN : term);

/** Rebuilds a term from its leaves up. */
export function mapTerm(term: CodeTerm, change: (part: CodeTerm) => CodeTerm): CodeTerm {
  if (!('parts' in term)) return change(term);
  return change({ ...term, parts: term.parts.map((part) => mapTerm(part, change)) } as CodeTerm);
}

/** A condition under which a place in the body is reached. `isExit`: the function has left if it was false. */
export interface PathCondition {
  readonly holds: CodeTerm;
  readonly isExit?: boolean;
}

/** One side of a branch. The lists of numbers are parameters. */
export interface BranchArm {
  /** It ends in `return`, `goto`, `break` or `throw`. */
  readonly leaves: boolean;
  /** The keys of the functions that it calls on every path. */
  readonly calls: readonly string[];
  readonly uses: readonly number[];
  readonly changes: readonly number[];
  /** Those that its `return` uses. */
  readonly gives: readonly number[];
}

/** An `if`, a `?:`, an `&&` or `||` outside a condition, or a `switch` with a default. */
export interface BranchEvent extends Place {
  readonly kind: 'branch';
  readonly condition: CodeTerm;
  readonly text: string;
  readonly path: readonly PathCondition[];
  /** Where the condition holds, and where it does not. */
  readonly arms: readonly [BranchArm, BranchArm];
  /** The parameters that are used after it. */
  readonly later: readonly number[];
}

export interface CallEvent {
  readonly kind: 'call';
  readonly key: string;
  readonly args: readonly CodeTerm[];
  readonly path: readonly PathCondition[];
  readonly isLate: boolean;
}

export interface BodySummary {
  /** In the order of the text. */
  readonly events: readonly (BranchEvent | CallEvent)[];
  /** What it returns, if it does nothing else but refuse NULL and assert. */
  readonly result?: CodeTerm;
  /** The text of what each `return` gives. */
  readonly returned: readonly string[];
  /** The comparisons of a parameter with a named constant. */
  readonly compared: readonly (readonly [param: number, constant: string])[];
  /** What it assigns to, apart from local variables. */
  readonly stored: readonly CodeTerm[];
  readonly throws: boolean;
}

/** What is known of a function that is called, whether or not its body is. */
export interface KnownFunction {
  readonly name: string;
  readonly isOwn: boolean;
  readonly neverReturns: boolean;
  readonly body?: BodySummary;
}

export type KnownFunctions = ReadonlyMap<string, KnownFunction>;
