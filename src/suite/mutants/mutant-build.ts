// Runs sequences against mutants in the harness, which takes a fork and no compiler for each.
import type { ApiSpec } from '../../program/api-spec.js';
import { describeObserved, type Ending, type Observed, type Trace } from '../../program/observation.js';
import { keyOf, type Sequence } from '../../program/sequence.js';
import { type Expected, isPinned, type Pinned, type SequenceTest } from '../../program/test-case.js';
import type { Runner } from '../../exec/harness/runner.js';
import { switchesIn } from '../../program/mutant.js';

/** For floating-point values. It is wider than a suite's own, so that a mutant killed here is killed by the written test. */
const TOLERANCE = 1e-4;
const FAILURES: readonly Ending[] = ['crash', 'hang', 'leak', 'exit'];
/** An assertion on the first elements of an array looks at no fewer bytes than this. */
const ELEMENT_BYTES = 4;

/** As much of a value as the assertion looks at. */
function seenBy(expected: Expected, seen: Observed | undefined): string {
  if (expected.kind === 'pointer')
    return expected.same ? describeObserved(seen) : String(seen === undefined || seen.kind === 'null');
  if (seen?.kind === 'text' && expected.kind === 'text')
    return `${seen.length} ${seen.text.slice(0, expected.text.length)}`;
  if (seen?.kind !== 'bytes') return describeObserved(seen);
  const size =
    expected.kind === 'copy'
      ? expected.size
      : 'text' in expected
        ? expected.text.length + Number(expected.kind === 'text')
        : ELEMENT_BYTES;
  return seen.text.padEnd(size, '\0').slice(0, size);
}

/** Whether the assertion, which holds in the `usual` trace, would fail in the `mutated` one. */
function fails({ ref, expected }: Pinned, usual: Trace, mutated: Trace): boolean {
  if (!ref)
    return expected.kind === 'int'
      ? usual.callbackCalls !== mutated.callbackCalls
      : usual.callbackLog !== mutated.callbackLog;
  const [a, b] = [usual.values.get(keyOf(ref)), mutated.values.get(keyOf(ref))];
  if (a?.kind === 'float' && b?.kind === 'float')
    return (
      Number.isNaN(a.value) !== Number.isNaN(b.value) ||
      Math.abs(a.value - b.value) > TOLERANCE * Math.max(Math.abs(a.value), TOLERANCE)
    );
  return seenBy(expected, a) !== seenBy(expected, b);
}

export class MutantBuild {
  constructor(
    readonly spec: ApiSpec,
    readonly runner: Runner,
  ) {}

  /** The switches that a test reaches, and those of `among` that would make it fail. */
  async runAgainst(
    { sequence, invariants }: SequenceTest,
    among: ReadonlySet<number>,
  ): Promise<{ reached: number[]; killed: number[] }> {
    const run = (sequences: readonly Sequence[]): Promise<Trace[]> =>
      this.runner.trace(this.spec, sequences, { alone: true });
    const [usual] = await run([sequence]);
    if (usual?.ending !== 'clean') return { reached: [], killed: [] };
    const reached = switchesIn(usual);
    const tried = reached.filter((id) => among.has(id));
    const traces = tried.length > 0 ? await run(tried.map((mutant) => ({ ...sequence, mutant }))) : [];
    const isFailed = (mutated: Trace | undefined): boolean =>
      mutated !== undefined &&
      (FAILURES.includes(mutated.ending) ||
        (mutated.ending === 'clean' && invariants.filter(isPinned).some((each) => fails(each, usual, mutated))));
    return { reached, killed: tried.filter((_, index) => isFailed(traces[index])) };
  }
}
