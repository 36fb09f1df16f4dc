// All that Holdfast must know of a test framework. To add one, write a file that gives this, and list it in choose.ts
// and among the names in build/settings.ts.
import type { FrameworkName } from '../../build/settings.js';
import type { Protocol } from '../../exec/programs/protocol.js';
import type { Relational } from '../code.js';

/** What a test asserts. Each part is C++ that may stand as a macro's argument, and as an operand of a comparison. */
export type FrameworkAssertion =
  | { readonly kind: 'truth'; readonly condition: string; readonly expected: boolean }
  | { readonly kind: 'comparison'; readonly actual: string; readonly operator: Relational; readonly expected: string }
  /** Of C strings, which may be null. */
  | { readonly kind: 'text'; readonly actual: string; readonly expected: string }
  /** To six significant digits. */
  | { readonly kind: 'near'; readonly actual: string; readonly expected: string }
  | { readonly kind: 'throws'; readonly expression: string; readonly type?: string };

/** A copy of a framework among a project's files. Paths are from the project's root. */
export interface Vendored {
  /** The header's spelling, and the folders to search for it and for what `sources` include. */
  readonly header: string;
  readonly includes: readonly string[];
  /** What must be compiled besides the tests. With none, `mainMacro` makes the header define all. */
  readonly sources: readonly string[];
}

export interface Framework {
  readonly name: Exclude<FrameworkName, 'plain'>;
  readonly title: string;
  /** How to get it. */
  readonly remedy: string;
  /** Matches a source file that uses it. */
  readonly inSource: RegExp;
  /** Matches a build file that asks for it. */
  readonly inBuild: RegExp;
  /** The year of the oldest C++ that its releases of today accept. */
  readonly leastStandard: number;

  /** What a test file includes of an installed copy. The first shows that it is installed. */
  readonly headers: readonly [string, ...string[]];
  /** Names for -l, the one that holds `main` first. */
  readonly libraries: readonly string[];
  /** Makes the header define `main`, where no library does. */
  readonly mainMacro?: string;
  /** The copy that this file of a project belongs to, if it is the framework's header. */
  vendored(file: string): Vendored | undefined;
  /** The arguments of find_package, and the targets that may stand for the framework, the best first. */
  readonly cmake: { readonly find: string; readonly targets: readonly string[] };

  /** A test's name as the framework reports it, from the words for its file and for itself. */
  testName(topic: string, name: string): string;
  /** What stands before a test's brace. */
  testOpening(topic: string, testName: string): string;
  /** The same two, for a test that has a fixture class. */
  fixtureTest(fixture: string, topic: string, name: string): { readonly name: string; readonly opening: string };
  /** The macro that checks a condition. */
  readonly truthMacro: string;
  /** The class that compares near values, if it has one. */
  readonly approx?: string;
  /** One statement. A failure of one that `isRequired` ends the test. */
  assert(assertion: FrameworkAssertion, isRequired: boolean): string;
  readonly protocol: Protocol;
}
