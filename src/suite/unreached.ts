// Explains why no test of a suite calls a function.
import { TROUBLE } from '../program/observation.js';
import { allSteps } from '../program/sequence.js';
import { callsOf, type TestCase } from '../program/test-case.js';
import { Catalogue } from '../search/catalogue.js';
import { entriesOf } from '../search/endings.js';
import type { SearchResult } from '../search/result.js';
import type { Verified } from './verify/verify.js';

export interface Unreached {
  readonly name: string;
  readonly reason: string;
  /** No test calls it, but another function does. */
  readonly runsIndirectly?: boolean;
}

/** Why no test that passes calls a function, though the suite has or had tests that call it. */
export interface Setback {
  readonly reason: string;
  /** Whether the counts hold one of those tests, which may have made the call before it failed. */
  readonly hasRun: boolean;
}
/** By the name of each form of a function. */
export type Setbacks = ReadonlyMap<string, Setback>;

/** Each name, with and without its parameter list. */
export const namesOf = (calls: readonly string[]): Set<string> =>
  new Set(calls.flatMap((name) => [name, name.replace(/\(.*/, '')]));
export const namesIn = (tests: readonly TestCase[]): Set<string> => namesOf(tests.flatMap(callsOf));

/** The tests that were drafted and not written, by the reason. */
export interface UnwrittenTests {
  /** Beyond --max-tests. */
  readonly cut: readonly TestCase[];
  /** Of no use beside the project's own tests. */
  readonly needless: readonly TestCase[];
  /** They would pin what a finding says is wrong. */
  readonly tainted: readonly TestCase[];
  /** With --promises-only, they check no promise. */
  readonly unpromised: readonly TestCase[];
}

/** The forms of functions that no written test calls, each with the point at which it dropped out. */
export function unreachedFunctions(
  { spec, corpus, endings }: Pick<SearchResult, 'spec' | 'corpus' | 'endings'>,
  { suite, dropped, setbacks }: Verified & { readonly setbacks?: Setbacks },
  { cut, needless, tainted, unpromised }: UnwrittenTests,
): Unreached[] {
  const catalogue = new Catalogue(spec);
  const called = namesIn(suite.tests.map(({ test }) => test));
  const [found, capped] = [
    new Set(corpus.entries.flatMap(({ sequence }) => allSteps(sequence).map(({ op }) => op))),
    namesIn(cut),
  ];
  const reasonFor = (name: string): string => {
    const callable = spec.find(name);
    if (!callable) return 'it has too many parameters';
    if (callable.contract.unusable) return callable.contract.unusable;
    const missing = catalogue.missingType(callable);
    if (missing) return `no function that can be called makes its ${missing}`;
    if (capped.has(name)) return 'its tests fell beyond --max-tests';
    if (namesIn(needless).has(name)) return "its tests add nothing to the project's own";
    if (namesIn(unpromised).has(name)) return 'nothing is promised of it that a test could check';
    const objection = dropped.find(({ test }) => namesIn([test]).has(name));
    if (objection) return `its test was dropped: ${objection.reason}`;
    // A tainted test calls sound functions too, so a finding is the reason only if no other test got further.
    if (namesIn(tainted).has(name)) return 'its tests would pin what a finding says is wrong';
    if (found.has(name)) return 'it gave nothing stable to assert, or disturbed other tests';

    const [worst] = entriesOf(endings.get(name))
      .filter(([ending]) => ending !== 'clean')
      .sort((a, b) => b[1] - a[1]);
    return worst ? `the calls that were tried ${TROUBLE[worst[0]]}` : 'the search found no valid call in its time';
  };
  return spec.api.functions
    .filter(({ name }) => !called.has(name) || setbacks?.get(name)?.hasRun === false)
    .map(({ name }) => ({ name, reason: setbacks?.get(name)?.reason ?? reasonFor(name) }));
}
