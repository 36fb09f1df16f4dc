import type { Hints } from '../contracts/usage.js';
import { isUsableText } from '../contracts/usage.js';
import { gramsOf } from '../program/energy.js';
import type { Model } from '../program/model.js';
import { isFit, type Outcome, settle, type Trace } from '../program/observation.js';
import { Random, runningTotals } from '../program/random.js';
import { allSteps, renumber, type Sequence, type Step } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import type { Runner } from '../runner/runner.js';
import { Catalogue } from './catalogue.js';
import { countEnding, type Endings } from './endings.js';
import { Generator } from './generator.js';

/** A piece of the search, as plain data. The same slice always gives the same delta. */
export interface Slice {
  readonly seed: number;
  readonly index: number;
  readonly count: number;
  /** Ends the slice early, at this time in milliseconds since 1970. */
  readonly deadline?: number;
  /** The share of sequences that are built from a sampled combination. The rest are mutations. */
  readonly mix: number;
  readonly ngram: number;
  /** The chance of each of the API's functions. */
  readonly chances: readonly number[];
  readonly risks: ReadonlyMap<string, number>;
  /** Each sequence's steps as JSON, since few of them are read and text is cheap to send. */
  readonly corpus: readonly string[];
  readonly weights: readonly number[];
  readonly known: Uint8Array;
  readonly harvest: readonly string[];
}

export interface Find {
  readonly sequence: Sequence;
  readonly features: Uint32Array;
  readonly cost: number;
  /** What the library put out, to be tried as input. */
  readonly outputs: readonly string[];
}

export interface Delta {
  readonly run: number;
  readonly finds: readonly Find[];
  readonly grams: Float64Array;
  readonly endings: Endings;
}

const BATCH = 250;
/** How often a mutation starts from what this slice has just found. */
const FOLLOW_UP = 0.25;

export function findFrom(sequence: Sequence, trace: Trace): Find {
  const texts = [...trace.values.values()].flatMap((value) => ('text' in value ? [value.text] : []));
  return {
    sequence,
    features: Uint32Array.from(trace.features),
    cost: trace.cost,
    outputs: texts.filter((text) => text.length > 2 && text.length <= 200 && isUsableText(text)),
  };
}

/** Some trouble shows only at the end, and then the last call takes the blame. */
function culprit(sequence: Sequence, { ending, at }: Outcome): Step | undefined {
  return ending === 'leak' || ending === 'misuse'
    ? sequence.steps.at(-1)
    : (sequence.steps[at] ?? sequence.steps.at(-1));
}

function generatorFor(model: Model, hints: Hints, slice: Slice, finds: readonly Find[]): () => Sequence {
  const random = new Random(slice.seed, slice.index + 1);
  const totals = runningTotals(slice.weights);
  const parsed = new Map<number, readonly Step[]>();
  const parent = (): readonly Step[] => {
    const recent = totals.length === 0 || random.chance(FOLLOW_UP) ? random.pick(finds) : undefined;
    if (recent) return recent.sequence.steps;
    const index = random.weighted(totals);
    if (!parsed.has(index)) parsed.set(index, JSON.parse(slice.corpus[index] ?? '[]') as Step[]);
    return parsed.get(index) ?? [];
  };
  const catalogue = new Catalogue(model);
  const chances = catalogue.functions.map((callable) => slice.chances[model.callables.indexOf(callable)] ?? 0);
  const generator = new Generator(catalogue, random, {
    hints,
    harvest: slice.harvest,
    chances,
    risks: slice.risks,
    other: parent,
  });
  return () => {
    const steps = random.chance(slice.mix) ? [] : parent();
    const sequence = steps.length === 0 ? generator.combination() : generator.mutation(steps);
    return sequence.steps.length > 0 ? sequence : generator.combination();
  };
}

export async function runSlice(runner: Runner, model: Model, hints: Hints, slice: Slice): Promise<Delta> {
  const finds: Find[] = [];
  const grams = new Set<number>();
  const endings: Endings = new Map();
  const propose = generatorFor(model, hints, slice, finds);
  const numbers = new Map(
    model.callables.flatMap(({ name, operation }, index) => (operation.kind === 'call' ? [[name, index]] : [])),
  );
  await runner.expect(model, slice.known);

  let run = 0;
  while (run < slice.count && Date.now() < (slice.deadline ?? Number.POSITIVE_INFINITY)) {
    const sequences = Array.from({ length: Math.min(BATCH, slice.count - run) }, propose);
    const outcomes = await runner.run(model, sequences);
    run += sequences.length;
    const novel: { sequence: Sequence }[] = [];
    outcomes.forEach((outcome, index) => {
      const proposed = sequences[index] ?? { steps: [], cleanup: [] };
      if (outcome.ending !== 'clean') return countEnding(endings, culprit(proposed, outcome)?.op ?? '', outcome.ending);
      const sequence = outcome.skipped.length > 0 ? settle(proposed, outcome) : proposed;
      for (const { op } of sequence.steps) countEnding(endings, op, 'clean');
      const calls = allSteps(sequence).flatMap(({ op }) => numbers.get(op) ?? []);
      for (const gram of gramsOf(calls, slice.ngram, numbers.size)) grams.add(gram);
      if (outcome.novel && calls.length > 0 && !firstMisuse(model, sequence.steps))
        novel.push({ sequence: renumber(sequence) });
    });
    // In a batch, a sequence may owe what it reached to those before it.
    for (const { sequence, trace } of await runner.traceEach(model, novel, { alone: true }))
      if (isFit(trace)) finds.push(findFrom(sequence, trace));
  }
  return { run, finds, grams: Float64Array.from(grams), endings };
}
