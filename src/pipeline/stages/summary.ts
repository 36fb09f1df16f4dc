import type { AuthorFigures } from '../../llm/author/figures.js';
import type { Verified } from '../../suite/verify/verify.js';
import { type Ground, GROUNDS } from '../../program/ground.js';
import { TROUBLE } from '../../program/observation.js';
import { allSteps } from '../../program/sequence.js';
import { callsOf, type TestCase } from '../../program/test-case.js';
import type { FrameworkName } from '../../build/settings.js';
import type { NeverRun, ReportedFinding } from '../../report/data.js';
import type { Coverage } from '../../exec/coverage/measure.js';
import type { Failure } from '../../exec/programs/protocol.js';
import { Catalogue } from '../../search/catalogue.js';
import { entriesOf } from '../../search/endings.js';
import type { SearchResult } from '../../search/result.js';
import type { Skipped } from '../../suite/check/files.js';
import type { MutationFigures } from './mutation.js';

export interface Unreached {
  readonly name: string;
  readonly reason: string;
  /** No test calls it, but another function does. */
  readonly runsIndirectly?: boolean;
}

export type ListedFinding = Pick<ReportedFinding, 'id' | 'kind' | 'functions' | 'reason' | 'witness' | 'remark'>;

export const listed = ({ id, kind, functions, reason, witness, remark }: ReportedFinding): ListedFinding => ({
  id,
  kind,
  functions,
  reason,
  witness,
  remark,
});

/** summary.json */
export interface Summary extends MutationFigures {
  readonly format: 1;
  readonly api: { readonly functions: number; readonly called: number };
  readonly sequences: { readonly run: number; readonly kept: number };
  readonly tests: number;
  /** Those of them that this run wrote. The others are of the suite that it extended. */
  readonly added: number;
  readonly assertions: number;
  /** The suite's invariants, by their ground. */
  readonly grounds: Readonly<Record<Ground, number>>;
  readonly coverage: Coverage;
  readonly findings: readonly ListedFinding[];
  /** These two lists do not set the exit code. */
  readonly doubtful: readonly ListedFinding[];
  readonly known: readonly ListedFinding[];
  /** Of the suite that was there before, as `check` gives them. The failures set the exit code. */
  readonly failures: readonly Failure[];
  readonly skipped: readonly Skipped[];
  readonly seconds: { readonly build: number; readonly search: number; readonly finish: number };
  readonly seed: number;
  /** Relative to the output folder. */
  readonly suite: string;
  readonly framework: FrameworkName;
  readonly interrupted: boolean;
  readonly files: Readonly<Record<string, Coverage>>;
  readonly unreached: readonly Unreached[];
  /** The functions with a body, public or not, that no test runs. */
  readonly neverRun: readonly NeverRun[];
  /** Only where a model or an agent took part. */
  readonly llm?: AuthorFigures;
}

/** Why no test that passes calls a function, though the suite has or had tests that call it. */
export interface Setback {
  readonly reason: string;
  /** Whether the counts hold one of those tests, which may have made the call before it failed. */
  readonly hasRun: boolean;
}
/** By the name of each form of a function. */
export type Setbacks = ReadonlyMap<string, Setback>;

export const namesOf = (calls: readonly string[]): Set<string> =>
  new Set(calls.flatMap((name) => [name, name.replace(/\(.*/, '')]));
export const namesIn = (tests: readonly TestCase[]): Set<string> => namesOf(tests.flatMap(callsOf));

export function countAssertions({ suite }: Verified): number {
  return suite.programs.reduce(
    (count, file) => count + (suite.files[file]?.match(/^\s+(if \(.*\) )?(CHECK|REQUIRE)\w*\(/gm)?.length ?? 0),
    0,
  );
}

export function countGrounds({ suite }: Verified): Summary['grounds'] {
  const all = suite.tests.flatMap(({ test }) =>
    test.kind === 'sequence' ? test.invariants.map(({ ground }) => ground) : (test.grounds ?? []),
  );
  return Object.fromEntries(
    GROUNDS.map((ground) => [ground, all.filter((each) => each === ground).length]),
  ) as Summary['grounds'];
}

/** Tests that were drafted and not written: beyond the cap, of no use beside the project's own, spoilt by a finding, or with nothing promised in them. */
export type LeftOut = Readonly<Record<'cut' | 'needless' | 'tainted' | 'unpromised', readonly TestCase[]>>;

/** The forms of functions that no written test calls, each with the first point at which it dropped out. */
export function unreachedFunctions(
  { spec, corpus, endings }: SearchResult,
  { suite, dropped, setbacks }: Verified & { readonly setbacks?: Setbacks },
  { cut, needless, tainted, unpromised }: LeftOut,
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
    if (namesIn(tainted).has(name)) return 'its tests would pin what a finding says is wrong';
    if (namesIn(unpromised).has(name)) return 'nothing is promised of it that a test could check';
    const objection = dropped.find(({ test }) => namesIn([test]).has(name));
    if (objection) return `its test was dropped: ${objection.reason}`;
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
