import { contentId } from '../program/content-id.js';
import type { Model } from '../program/model.js';
import { describeObserved, isFit, type Trace } from '../program/observation.js';
import { allSteps, type Sequence } from '../program/sequence.js';
import type { SequenceTest } from '../program/test-case.js';
import type { Runner } from '../runner/runner.js';
import { Pinner } from './invariants.js';
import { addObservers, type Watched } from './observers.js';

const CANARIES = 6;

const valuesOf = ({ values }: Trace): string => [...values.values()].map(describeObserved).join();

/** Tests share a process. One that changes the library's global state, so that others break after it, is left out. */
async function withoutDisturbers<T extends Watched & { trace: Trace }>(
  model: Model,
  runner: Runner,
  tests: readonly T[],
): Promise<T[]> {
  const kept: T[] = [];
  const canaries = tests.filter((_, index) => index % Math.ceil(tests.length / CANARIES) === 0);
  for (const test of tests) {
    const others = canaries.filter((canary) => canary !== test);
    const [, ...after] = await runner.trace(
      model,
      [test, ...others].map(({ sequence }) => sequence),
    );
    const [isBroken, changed] = [
      after.some(({ ending, skipped }) => (ending !== 'clean' && ending !== 'leak') || skipped.length > 0),
      after.filter((trace, index) => valuesOf(trace) !== valuesOf(others[index]?.trace ?? trace)),
    ];
    if (!isBroken && (changed.length < 2 || changed.length * 2 < others.length)) kept.push(test);
  }
  // If most seem to disturb, the fault lies with a canary.
  return kept.length * 2 >= tests.length ? kept : [...tests];
}

function focusOf(model: Model, { sequence, observers }: Watched): number {
  const calls = sequence.steps.filter(
    ({ id, op }) => model.get(op).operation.kind === 'call' && !observers.includes(id),
  );
  return (calls.at(-1) ?? allSteps(sequence).findLast(({ op }) => model.get(op).operation.kind === 'call'))?.id ?? 0;
}

/** Turns sequences into tests, by looking at their objects and pinning what stays the same in a disturbed world. */
export async function draftTests(
  model: Model,
  runner: Runner,
  sequences: readonly Sequence[],
  neverPin: ReadonlySet<string>,
): Promise<SequenceTest[]> {
  const pinner = new Pinner(model, neverPin);
  const watched = await runner.traceEach(model, await addObservers(model, runner, pinner, sequences), { alone: true });
  const calm = await withoutDisturbers(
    model,
    runner,
    watched.filter(({ trace }) => isFit(trace)),
  );
  const repeated = await runner.traceEach(
    model,
    calm.map((test) => ({ ...test, usual: test.trace })),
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
        focus: focusOf(model, test),
        invariants: pinner.invariants({ sequence, usual, disturbed: trace }),
      };
    })
    .filter(({ invariants }) => invariants.length > 0);
}
