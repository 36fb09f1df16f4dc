import { contentId } from '../../program/content-id.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { isFit } from '../../program/observation.js';
import { allSteps, type Sequence } from '../../program/sequence.js';
import type { SequenceTest } from '../../program/test-case.js';
import type { Runner } from '../../exec/harness/runner.js';
import { withoutInterference } from '../verify/interference.js';
import { Pinner } from './invariants.js';
import { addObservers, type ObservedSequence } from './observers.js';

function focusOf(spec: ApiSpec, { sequence, observers }: ObservedSequence): number {
  const calls = sequence.steps.filter(
    ({ id, op }) => spec.get(op).operation.kind === 'call' && !observers.includes(id),
  );
  return (calls.at(-1) ?? allSteps(sequence).findLast(({ op }) => spec.get(op).operation.kind === 'call'))?.id ?? 0;
}

/**
 * Turns sequences into tests: adds observer calls, and pins the values that are the same in a usual and a disturbed run.
 * A test with nothing to assert is dropped, unless `keepsUnasserted`.
 */
export async function draftTests(
  spec: ApiSpec,
  runner: Runner,
  sequences: readonly Sequence[],
  neverPin: ReadonlySet<string>,
  keepsUnasserted = false,
): Promise<SequenceTest[]> {
  const pinner = new Pinner(spec, neverPin);
  const observed = await runner.traceEach(spec, await addObservers(spec, runner, pinner, sequences), { alone: true });
  const independent = await withoutInterference(
    spec,
    runner,
    observed.filter(({ trace }) => isFit(trace)),
  );
  const repeated = await runner.traceEach(
    spec,
    independent.map((test) => ({ ...test, usual: test.trace })),
    { alone: true, disturbed: true },
  );
  return repeated
    .filter(({ trace }) => isFit(trace))
    .map((test): SequenceTest => {
      const { sequence, observers, usual, trace } = test;
      return {
        kind: 'sequence',
        id: contentId(sequence),
        sequence,
        observers,
        focus: focusOf(spec, test),
        invariants: pinner.invariants({ sequence, usual, disturbed: trace }),
      };
    })
    .filter(({ invariants }) => keepsUnasserted || invariants.length > 0);
}
