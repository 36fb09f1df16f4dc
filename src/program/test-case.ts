// A test of a suite as plain data: a sequence with its assertions, or source text.
import type { Ground } from './ground.js';
import type { Observed } from './observation.js';
import { allSteps, type Check, type Ref, type Sequence } from './sequence.js';

export type Expected =
  | Observed
  /** A buffer begins with the `size` first bytes of an input. */
  | { readonly kind: 'copy'; readonly of: Ref; readonly size: number }
  /** These bytes stand at offset `at` of a buffer or a string. */
  | { readonly kind: 'slice'; readonly at: number; readonly text: string }
  /** The first numbers of an array. */
  | { readonly kind: 'elements'; readonly values: readonly Observed[] };

interface Grounded {
  readonly ground: Ground;
  /** The sentence, relation or count that the ground consists of. */
  readonly note?: string;
}

/**
 * The expected value at `ref`. With no `ref`, a number is the count of callback calls, and anything else is their log.
 */
export interface Pinned extends Grounded {
  readonly ref?: Ref;
  readonly expected: Expected;
  /** The value is what `collect` callbacks were given. */
  readonly isStream?: boolean;
}

export type Asserted = Check & Grounded;
export type Invariant = Pinned | Asserted;
export const isPinned = (invariant: Invariant): invariant is Pinned => 'expected' in invariant;

/** A file of unit tests, which all of its tests share. */
export interface UnitTestFile {
  readonly file: string;
  /** The class or source file that they are about, as the project names it and as lower-case words. */
  readonly subject: string;
  readonly topic: string;
  /** The project's headers that it includes. */
  readonly includes: readonly string[];
}

export interface SequenceTest {
  readonly kind: 'sequence';
  /** From the content of the sequence. */
  readonly id: string;
  readonly sequence: Sequence;
  /** What it is named after besides its function, such as a relation. */
  readonly title?: string;
  /** The step that the test is about. */
  readonly focus: number;
  /** The steps that were added only to observe an object. */
  readonly observers: readonly number[];
  readonly invariants: readonly Invariant[];
  /** Its one pinned value is to be the same whatever this kind of fresh memory holds. Only a witness has it. */
  readonly refills?: 'heap' | 'stack';
  /** A condition of the preprocessor, without which it does not hold. */
  readonly guard?: string;
  /** The file of the user's property that it calls, whose asserts are its own. */
  readonly propertyFile?: string;
  /** Without one, the suite chooses its file. */
  readonly testFile?: UnitTestFile;
}

/** What a model wrote of a program with one test. */
export interface SourceParts {
  /** Lines that include standard headers. */
  readonly includes: readonly string[];
  /** The definitions before the test, each followed by a blank line. */
  readonly helpers: string;
  /** What stands between the test's braces. */
  readonly body: string;
}

/** A whole program that is written as it is. */
export interface SourceTest {
  readonly kind: 'source';
  readonly id: string;
  readonly name: string;
  readonly text: string;
  /** With these, it can also be printed for a framework. */
  readonly parts?: SourceParts;
  /** The library's functions that it calls, and the ground of each of its assertions, where these are known. */
  readonly calls?: readonly string[];
  readonly grounds?: readonly Ground[];
}

export type TestCase = SequenceTest | SourceTest;

export const callsOf = (test: TestCase): readonly string[] =>
  test.kind === 'sequence' ? allSteps(test.sequence).map(({ op }) => op) : (test.calls ?? []);
