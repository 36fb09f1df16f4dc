// The one loop of verification: print the tests, build them, run them, blame some, drop or amend those, and repeat.
import { groupBy } from '../../program/lists.js';

/** Something that is wrong with a test. With an `invariant`, only that assertion of it is at fault. */
export interface Objection<Test> {
  readonly test: Test;
  readonly reason: string;
  /** Where it matters to the caller: the test does not compile or link cleanly, or one of its assertions fails. */
  readonly kind?: 'build' | 'assertion';
  readonly invariant?: number;
}

export interface Verifier<Test, Round> {
  /** Prints, builds and runs the tests together. What it gives besides its objections is for the caller. */
  examine(tests: readonly Test[]): Promise<Round & { readonly objections: readonly Objection<Test>[] }>;
  /** What is left of a test that drew objections in that round, from 0. By default nothing is. */
  amend?(test: Test, objections: readonly Objection<Test>[], round: number): Test | undefined;
  /** Ends the loop after this many rounds, though the last drew objections. */
  readonly mostRounds?: number;
}

export interface Verification<Test, Round> {
  readonly tests: readonly Test[];
  /** The first objection to each test that went, in the order in which they went. */
  readonly dropped: readonly Objection<Test>[];
  readonly last: Round;
}

/** Goes on until a round objects to none of the tests that are left. */
export async function verifyInRounds<Test, Round>(
  given: readonly Test[],
  verifier: Verifier<Test, Round>,
): Promise<Verification<Test, Round>> {
  const dropped: Objection<Test>[] = [];
  for (let tests = given, round = 0; ; round++) {
    const last = await verifier.examine(tests);
    const byTest = groupBy(last.objections, ({ test }) => test);
    if (!tests.some((test) => byTest.has(test))) return { tests, dropped, last };
    tests = tests.flatMap((test) => {
      const own = byTest.get(test);
      const left = own ? verifier.amend?.(test, own, round) : test;
      if (left === undefined) dropped.push(...(own ?? []).slice(0, 1));
      return left === undefined ? [] : [left];
    });
    if (round + 1 === verifier.mostRounds) return { tests, dropped, last };
  }
}

/** A fault that points to no test counts against them all. */
export function orAgainstAll<Test>(
  objections: readonly Objection<Test>[],
  tests: readonly { readonly test: Test }[],
  reason: string,
  kind?: Objection<Test>['kind'],
): Objection<Test>[] {
  return objections.length > 0 ? [...objections] : tests.map(({ test }) => ({ test, reason, ...(kind && { kind }) }));
}
