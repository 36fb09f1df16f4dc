// Finds, in the harness and so before any test is compiled, the sequences that change the library's global state for others.
import type { ApiSpec } from '../../program/api-spec.js';
import { describeObserved, isDerailed, type Trace } from '../../program/observation.js';
import { allSteps, keyOf, RESULT, refAt, type Sequence } from '../../program/sequence.js';
import type { Runner } from '../../exec/harness/runner.js';
import { culpritAmong } from './blame.js';
import { type Objection, verifyInRounds } from './loop.js';

interface RunAlone {
  readonly sequence: Sequence;
  /** Of a run in a process of its own. */
  readonly trace: Trace;
}

/** How many sequences run after each of the others, to show whether that one derails them. */
const BYSTANDERS = 2;
const MOST_ROUNDS = 40;
/** In executed edges. What is missed once it is spent shows when the written suite is run, and costs the victim its assertion. */
const ALLOWANCE = 1e9;
/** What starting a sequence costs, in the same unit. */
const RUN_COST = 30_000;

/**
 * The operation that went differently from how it goes alone. A function with no parameters is there to report
 * global state, so a change in its result is its own weakness, and only costs it that assertion later.
 */
function upset(spec: ApiSpec, { sequence, trace: alone }: RunAlone, shared: Trace | undefined): string | undefined {
  const steps = allSteps(sequence);
  if (!shared) return undefined;
  if (shared.ending !== 'clean' && shared.ending !== 'leak') return steps[shared.at]?.op;
  const differs = (key: number): boolean =>
    describeObserved(alone.values.get(key)) !== describeObserved(shared.values.get(key));
  return steps.find(
    ({ id, op, args }) =>
      spec.get(op).params.length > 0 &&
      [RESULT, ...args.keys()].some((position) => differs(keyOf(refAt(id, position)))),
  )?.op;
}

/** Leaves out each test after which the bystanders, which reach the most edges for their cost, crash or take another course. */
async function sparingBystanders<T extends RunAlone>(spec: ApiSpec, runner: Runner, tests: readonly T[]): Promise<T[]> {
  const worth = ({ trace }: T): number => trace.features.length / Math.sqrt(RUN_COST + trace.cost);
  const bystanders = tests
    .toSorted((a, b) => worth(b) - worth(a))
    .slice(0, BYSTANDERS)
    .map(({ sequence }) => sequence);
  // The second time round, what is done once in a process has been done.
  const usual = (await runner.trace(spec, [...bystanders, ...bystanders])).slice(bystanders.length);
  const kept: T[] = [];
  for (const test of tests) {
    const after = (await runner.trace(spec, [test.sequence, ...bystanders])).slice(1);
    if (bystanders.includes(test.sequence) || !after.some((trace, index) => isDerailed(usual[index], trace)))
      kept.push(test);
  }
  return kept;
}

/** Tests share a process. One that changes the library's global state, so that another goes differently, is left out. */
export async function withoutInterference<T extends RunAlone>(
  spec: ApiSpec,
  runner: Runner,
  tests: readonly T[],
): Promise<T[]> {
  // Operations whose results vary by themselves, such as those that count or draw random numbers.
  const varying = new Set<string | undefined>([undefined]);
  let left = ALLOWANCE;
  const run = (order: readonly T[]): Promise<Trace[]> => {
    for (const { trace } of order) left -= RUN_COST + trace.cost;
    return runner.trace(
      spec,
      order.map(({ sequence }) => sequence),
    );
  };
  const examine = async (kept: readonly T[]): Promise<{ objections: Objection<T>[] }> => {
    const order = [...kept, ...kept.toReversed()];
    const traces = left > 0 ? await run(order) : [];
    for (const [at, victim] of order.entries()) {
      const op = upset(spec, victim, traces[at]);
      if (varying.has(op) || left <= 0) continue;
      const upsets = async (before: readonly T[]): Promise<boolean> =>
        upset(spec, victim, (await run([...before, victim])).at(-1)) !== undefined;
      const [, again] = await run([victim, victim]);
      const culprit =
        upset(spec, victim, again) === undefined ? await culpritAmong(upsets, order.slice(0, at)) : undefined;
      // Only one goes in a round, since what the rest of it saw may be the culprit's doing too.
      if (culprit || again?.ending !== 'clean')
        return { objections: [{ test: culprit ?? victim, reason: 'it disturbs other tests' }] };
      varying.add(op);
    }
    return { objections: [] };
  };
  const sparing = await sparingBystanders(spec, runner, tests);
  return [...(await verifyInRounds(sparing, { examine, mostRounds: MOST_ROUNDS })).tests];
}
