// Chooses from the corpus the few short sequences that keep its coverage, and shrinks them.
import pMap from 'p-map';
import { withCleanup } from '../program/lifetimes.js';
import type { ApiSpec } from '../program/api-spec.js';
import { edgeOf, resultOf, settle, type Trace } from '../program/observation.js';
import { type Candidate, reduce, shares } from '../program/reduce.js';
import { allSteps, nextId, renumber, type Sequence, type Step, weightOf } from '../program/sequence.js';
import { type Keeps, shrink } from '../program/shrink.js';
import { split, independentParts } from '../program/split.js';
import { firstMisuse } from '../program/validate.js';
import { inGroups } from '../program/lists.js';
import { Batcher } from '../exec/harness/batcher.js';
import type { Harness } from '../exec/harness/build.js';
import { withRunner } from '../exec/harness/runner.js';
import { PRINTING } from '../search/corpus.js';

/** An edge, or a function together with one kind of result. */
type CoveredFeature = number | string;
/** `cost` is that of running and reading it once, in executed edges. */
type RatedSequence = Candidate<Sequence, CoveredFeature> & { readonly cost: number; readonly hasPrinted: boolean };

interface SelectionOptions {
  readonly harness: Harness;
  readonly jobs: number;
  /** Runs to spend on shrinking each sequence. */
  readonly effort: number;
  /** How many tests there is room for. */
  readonly room: number;
  /** How much of that room to leave for other tests, if longer tests can. */
  readonly spared?: number;
  /** The only edges, and the only functions' results, that are worth a test. */
  readonly only?: { readonly edges: ReadonlySet<number>; readonly functions: ReadonlySet<string> };
}

/** Work is shared out in groups of a fixed size, so that the result does not depend on the workers. */
const GROUP = 48;
/** A test's weight is its length to one of these powers. The higher makes more and shorter tests, and is used if they fit. */
const EXPONENTS = [2, 1.5, 1, 0.3];
/** What shrinking, and trying the parts of sequences, may cost in all: about half a minute of one core each. */
const ALLOWANCE = { shrinking: 4e9, parts: 2e9 };
const COST = { run: 30_000, feature: 30, fork: 250_000 };
const LEAST_EFFORT = 16;
/** The lines that any test takes besides its steps. */
const OVERHEAD = 2;
const MOST_MERGED = 6;

function behaviourOf(spec: ApiSpec, { id, op }: Step, trace: Trace): string {
  const result = resultOf(trace, id);
  const isNamed =
    result?.kind === 'int' && spec.get(op).contract.resultNames.some(({ value }) => BigInt(value) === result.value);
  return `${op} ${result?.kind === 'int' && (isNamed || (result.value >= -1n && result.value <= 1n)) ? result.value : result?.kind}`;
}

/** Scores a sequence as a candidate test. Undefined if it misuses the API, fails, has unrelated parts, or has nothing to assert. */
function rated(spec: ApiSpec, { only }: SelectionOptions, proposed: Sequence, trace: Trace): RatedSequence | undefined {
  const sequence = settle(proposed, trace);
  const hasStruct = sequence.steps.some(({ op }) => spec.get(op).operation.result.kind === 'record');
  const hasNothingToAssert = trace.values.size === 0 && trace.callbackCalls === 0 && !hasStruct;
  if (trace.ending !== 'clean' || hasNothingToAssert || firstMisuse(spec, sequence.steps)) return undefined;
  if (independentParts(spec, sequence.steps).length > 1) return undefined;
  const calls = allSteps(sequence).filter(({ op }) => spec.get(op).operation.kind === 'call');
  if (calls.length === 0) return undefined;
  const features = [
    ...trace.features.map(edgeOf).filter((edge) => only?.edges.has(edge) ?? true),
    ...new Set(calls.filter(({ op }) => only?.functions.has(op) ?? true).map((step) => behaviourOf(spec, step, trace))),
  ];
  if (features.length === 0) return undefined;
  return {
    item: sequence,
    features,
    hasPrinted: trace.hasPrinted,
    weight: OVERHEAD + weightOf(sequence) + (trace.hasPrinted ? PRINTING : 0),
    cost: COST.run + trace.cost + COST.feature * (only ? trace.features : features).length,
  };
}

/** Ordered by what each adds, whatever its length. */
const byValue = (candidates: readonly RatedSequence[]): RatedSequence[] =>
  reduce(candidates.map((item) => ({ ...item, item, weight: 1 }))).map(({ item }) => item);

class Selector {
  constructor(
    private readonly spec: ApiSpec,
    private readonly selection: SelectionOptions,
  ) {}

  /** Runs each in a process of its own. */
  async rate(proposals: readonly (readonly Step[])[]): Promise<RatedSequence[]> {
    const { spec } = this;
    const distinct = new Map(
      proposals.map((steps) => renumber({ steps, cleanup: [] }).steps).map((steps) => [JSON.stringify(steps), steps]),
    );
    const items = [...distinct.values()]
      .filter((steps) => !firstMisuse(spec, steps))
      .map((steps) => ({ sequence: withCleanup(spec, steps) }));
    const rateGroup = (group: typeof items): Promise<RatedSequence[]> =>
      withRunner(this.selection.harness, async (runner) => {
        const traced = await runner.traceEach(spec, group, { alone: true });
        return traced.flatMap(({ sequence, trace }) => rated(spec, this.selection, sequence, trace) ?? []);
      });
    return (await pMap(inGroups(items, 4 * GROUP), rateGroup, { concurrency: this.selection.jobs })).flat();
  }

  /** Splits sequences into shorter ones and rates those, until the allowance is spent. */
  parts(wholes: readonly RatedSequence[]): Promise<RatedSequence[]> {
    let left = ALLOWANCE.parts / 2;
    return this.rate(
      wholes.flatMap(({ item, cost }) => {
        const parts = left > 0 ? split(this.spec, item.steps) : [];
        left -= (parts.length * (COST.fork + cost)) / 2;
        return parts;
      }),
    );
  }

  /** A cover of all features, by the shortest tests that still fit the room. */
  choose(candidates: readonly RatedSequence[]): RatedSequence[] {
    let chosen: RatedSequence[] = [];
    let fitting: RatedSequence[] | undefined;
    const { room, spared = 0 } = this.selection;
    for (const exponent of EXPONENTS) {
      chosen = reduce(
        candidates.map((candidate) => ({ ...candidate, item: candidate, weight: candidate.weight ** exponent })),
      ).map(({ item }) => item);
      const count = merge(this.spec, chosen).length;
      if (count <= room - spared) return chosen;
      if (count <= room) fitting = chosen;
    }
    if (fitting) return fitting;
    // More than there is room for, since some are merged and some prove unstable.
    return byValue(chosen).slice(0, Math.ceil(room * 1.05) + MOST_MERGED * GROUP);
  }

  /** Shrinks each to its share of the features. That runs in shared processes, so the results are rated again. */
  async shrinkAll(chosen: readonly RatedSequence[]): Promise<RatedSequence[]> {
    const { spec } = this;
    const { harness, jobs, effort } = this.selection;
    const needs = shares(chosen);
    const tasks = chosen.map(({ item, cost, hasPrinted }, index) => ({
      steps: item.steps,
      hasPrinted,
      needed: needs[index] ?? [],
      runs: Math.min(effort, Math.max(LEAST_EFFORT, Math.floor(ALLOWANCE.shrinking / chosen.length / cost))),
    }));
    const shrinkGroup = (group: typeof tasks): Promise<(readonly Step[])[]> =>
      withRunner(harness, (runner) => {
        const batcher = new Batcher(runner, spec);
        const keeping =
          ({ needed, hasPrinted }: (typeof group)[number]): Keeps =>
          async (steps) => {
            const proposed = withCleanup(spec, steps);
            const result = rated(spec, this.selection, proposed, await batcher.trace(proposed));
            if (result?.hasPrinted && !hasPrinted) return undefined;
            const wanted = new Set(needed);
            for (const feature of result?.features ?? []) wanted.delete(feature);
            return wanted.size === 0 ? result?.item.steps : undefined;
          };
        return Promise.all(group.map((task) => shrink(spec, task.steps, keeping(task), task.runs)));
      });
    const shrunk = await this.rate((await pMap(inGroups(tasks, GROUP), shrinkGroup, { concurrency: jobs })).flat());
    const kept = new Set(shrunk.flatMap(({ features }) => features));
    return [...shrunk, ...chosen.filter((_, index) => needs[index]?.some((feature) => !kept.has(feature)))];
  }
}

/** Lone calls of one function that end alike read best as one test. */
function merge(spec: ApiSpec, chosen: readonly RatedSequence[]): Sequence[] {
  const groups: { key: CoveredFeature | undefined; sequence: Sequence }[] = [];
  for (const { item, features } of chosen) {
    const isLone =
      item.cleanup.length === 0 &&
      item.steps.filter(({ op }) => spec.get(op).operation.kind !== 'construct').length === 1;
    const key = isLone ? features.at(-1) : undefined;
    const variables = item.steps
      .flatMap(({ args }) => args)
      .filter(({ kind }) => !['text', 'number', 'constant', 'null'].includes(kind));
    const room = variables.length > 0 ? MOST_MERGED / 2 : MOST_MERGED;
    const group =
      key === undefined
        ? undefined
        : groups.find((each) => each.key === key && each.sequence.steps.length < room * item.steps.length);
    if (!group) groups.push({ key, sequence: renumber(item) });
    else
      group.sequence = {
        steps: [...group.sequence.steps, ...renumber(item, nextId(group.sequence.steps)).steps],
        cleanup: [],
      };
  }
  return groups.map(({ sequence }) => sequence);
}

/** The few sequences that keep every edge and every kind of result, each shrunk to its part, the most valuable first. */
export async function select(
  spec: ApiSpec,
  corpus: readonly Sequence[],
  selection: SelectionOptions,
): Promise<Sequence[]> {
  const selector = new Selector(spec, selection);
  const whole = await selector.rate(corpus.flatMap(({ steps }) => independentParts(spec, steps)));
  const parts = await selector.parts(reduce(whole));
  const shrunk = await selector.shrinkAll(selector.choose([...whole, ...parts]));
  const lastParts = await selector.parts(shrunk);
  return merge(spec, byValue(selector.choose([...shrunk, ...lastParts]))).slice(
    0,
    Math.ceil(selection.room * 1.05) + GROUP,
  );
}
