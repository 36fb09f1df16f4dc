import type { Model } from '../program/model.js';
import { describeObserved, type Trace } from '../program/observation.js';
import { allSteps, keyOf, RESULT, refAt, type Sequence } from '../program/sequence.js';
import type { Runner } from '../runner/runner.js';

interface Traced {
  readonly sequence: Sequence;
  /** Of a run in a process of its own. */
  readonly trace: Trace;
}

const MOST_ROUNDS = 40;

/**
 * The operation that went differently from how it goes alone. A function with no parameters is there to report
 * global state, so a change in its result is its own weakness, and only costs it that assertion later.
 */
function upset(model: Model, { sequence, trace: alone }: Traced, shared: Trace | undefined): string | undefined {
  const steps = allSteps(sequence);
  if (!shared) return undefined;
  if (shared.ending !== 'clean' && shared.ending !== 'leak') return steps[shared.at]?.op;
  const differs = (key: number): boolean =>
    describeObserved(alone.values.get(key)) !== describeObserved(shared.values.get(key));
  return steps.find(
    ({ id, op, args }) =>
      model.get(op).params.length > 0 &&
      [RESULT, ...args.keys()].some((position) => differs(keyOf(refAt(id, position)))),
  )?.op;
}

/** The last test of the shortest start of `before` after which `victim` is upset. */
async function culpritAmong<T extends Traced>(
  model: Model,
  runner: Runner,
  before: readonly T[],
  victim: T,
): Promise<T | undefined> {
  let [low, high] = [0, before.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const traces = await runner.trace(
      model,
      [...before.slice(0, middle), victim].map(({ sequence }) => sequence),
    );
    if (upset(model, victim, traces.at(-1)) === undefined) low = middle + 1;
    else high = middle;
  }
  return before[low - 1];
}

/** Tests share a process. One that changes the library's global state, so that another goes differently, is left out. */
export async function withoutInterference<T extends Traced>(
  model: Model,
  runner: Runner,
  tests: readonly T[],
): Promise<T[]> {
  let kept = [...tests];
  // Operations whose results vary by themselves, such as those that count or draw random numbers.
  const restless = new Set<string | undefined>([undefined]);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const order = [...kept, ...kept.toReversed()];
    const traces = await runner.trace(
      model,
      order.map(({ sequence }) => sequence),
    );
    const at = order.findIndex((test, index) => !restless.has(upset(model, test, traces[index])));
    const victim = order[at];
    if (!victim) break;
    const op = upset(model, victim, traces[at]);
    const [, again] = await runner.trace(model, [victim.sequence, victim.sequence]);
    const culprit =
      upset(model, victim, again) === undefined
        ? await culpritAmong(model, runner, order.slice(0, at), victim)
        : undefined;
    if (culprit) kept = kept.filter((test) => test !== culprit);
    else if (again?.ending === 'clean') restless.add(op);
    else kept = kept.filter((test) => test !== victim);
  }
  return kept;
}
