import pMap from 'p-map';
import { withCleanup } from '../program/lifetimes.js';
import type { Model } from '../program/model.js';
import { edgeOf, isFit, type Observed, resultOf, settle, type Trace } from '../program/observation.js';
import { type Candidate, reduce, shares } from '../program/reduce.js';
import { allSteps, renumber, type Sequence, weightOf } from '../program/sequence.js';
import { type Keeps, shrink } from '../program/shrink.js';
import { firstMisuse } from '../program/validate.js';
import { Batcher } from '../runner/batcher.js';
import type { Harness } from '../runner/harness.js';
import { withRunner } from '../runner/runner.js';

/** An edge, or a function together with one kind of result. */
type Feature = number | string;
type Rated = Candidate<Sequence, Feature>;

/** Tests are shrunk side by side in groups of a fixed size, so that the result does not depend on the workers. */
const GROUP = 48;
/** The lines that any test takes besides its steps. */
const OVERHEAD = 6;

function kindOf(result: Observed | undefined, isNamed: boolean): string {
  if (result?.kind !== 'int') return result?.kind ?? 'nothing';
  return isNamed || (result.value >= -1n && result.value <= 1n)
    ? String(result.value)
    : result.value < 0n
      ? 'negative'
      : 'positive';
}

function featuresOf(model: Model, sequence: Sequence, trace: Trace): Feature[] {
  const behaviours = allSteps(sequence).flatMap(({ id, op }) => {
    const { operation, contract } = model.get(op);
    const result = resultOf(trace, id);
    const isNamed = result?.kind === 'int' && contract.resultNames.some(({ value }) => BigInt(value) === result.value);
    return operation.kind === 'call' ? [`${op} ${kindOf(result, isNamed)}`] : [];
  });
  return [...trace.features.map(edgeOf), ...new Set(behaviours)];
}

async function rate(
  model: Model,
  harness: Harness,
  jobs: number,
  sequences: readonly Sequence[],
): Promise<(Rated | undefined)[]> {
  const rateGroup = (group: Sequence[]): Promise<(Rated | undefined)[]> =>
    withRunner(harness, async (runner) => {
      const traced = await runner.traceEach(
        model,
        group.map((sequence) => ({ sequence })),
        { alone: true },
      );
      return traced.map(({ sequence, trace }) =>
        isFit(trace)
          ? { item: sequence, features: featuresOf(model, sequence, trace), weight: OVERHEAD + weightOf(sequence) }
          : undefined,
      );
    });
  return (await pMap(inGroups(sequences, 4 * GROUP), rateGroup, { concurrency: jobs })).flat();
}

function inGroups<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, group) =>
    items.slice(group * size, (group + 1) * size),
  );
}

async function shrinkOne(
  model: Model,
  batcher: Batcher,
  original: Sequence,
  needed: readonly Feature[],
  budget: number,
): Promise<Sequence> {
  let best = original;
  const keeps: Keeps = async (steps) => {
    const proposed = withCleanup(model, steps);
    const trace = await batcher.trace(proposed);
    const sequence = settle(proposed, trace);
    const found = new Set(featuresOf(model, sequence, trace));
    if (
      trace.ending !== 'clean' ||
      sequence.steps.length === 0 ||
      !needed.every((feature) => found.has(feature)) ||
      firstMisuse(model, sequence.steps)
    )
      return undefined;
    best = sequence;
    return sequence.steps;
  };
  await shrink(model, original.steps, keeps, budget);
  return renumber(best);
}

export interface Selection {
  readonly harness: Harness;
  readonly jobs: number;
  /** Runs to spend on shrinking each sequence. */
  readonly effort: number;
}

/** The few sequences that keep every edge and every kind of result, each shrunk to its part, the most valuable first. */
export async function select(
  model: Model,
  corpus: readonly Sequence[],
  { harness, jobs, effort }: Selection,
): Promise<Sequence[]> {
  const chosen = reduce((await rate(model, harness, jobs, corpus)).filter((each) => each !== undefined));
  const needs = shares(chosen);
  const tasks = chosen.map(({ item }, index) => ({ item, needed: needs[index] ?? [] }));
  const shrinkGroup = (group: typeof tasks): Promise<Sequence[]> =>
    withRunner(harness, (runner) => {
      const batcher = new Batcher(runner, model);
      return Promise.all(group.map(({ item, needed }) => shrinkOne(model, batcher, item, needed, effort)));
    });
  const shrunk = (await pMap(inGroups(tasks, GROUP), shrinkGroup, { concurrency: jobs })).flat();
  // Shrinking ran in shared processes. What does not hold up alone gives way to its original.
  const confirmed = await rate(model, harness, jobs, shrunk);
  const best = chosen.map((original, index) => {
    const smaller = confirmed[index];
    return smaller && needs[index]?.every((feature) => smaller.features.includes(feature)) ? smaller : original;
  });
  return reduce(best).map(({ item }) => item);
}
