// A worker's word is not taken for what a sequence does.
import { randomInt } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { ApiSpec } from '../../program/api-spec.js';
import { edgeOf, isFit } from '../../program/observation.js';
import { allSteps, MAX_STEPS, refIn, type Sequence, type Step } from '../../program/sequence.js';
import { namesOnly } from '../../program/stored-steps.js';
import { firstMisuse } from '../../program/validate.js';
import type { Runner } from '../../exec/harness/runner.js';
import type { LogEntries } from '../oracles/violation-log.js';
import type { Corpus } from '../corpus.js';
import { type SliceResult, type CorpusCandidate, candidateFrom, type Slice } from '../slice.js';

/** Most finds only reach known code more lightly, and are soon replaced. Running them all would keep the coordinator busy. */
const SAMPLE_EVERY = 10;

const isCallable = (spec: ApiSpec, steps: readonly Step[]): boolean =>
  namesOnly(spec.constants, steps) &&
  steps.every(
    ({ op, args }) => spec.find(op)?.params.length === args.length && spec.get(op).contract.unusable === undefined,
  );

/** Triage runs each violation again, so they need only be fit to run. */
export function vettedEntries(spec: ApiSpec, { tallies, violations }: LogEntries): LogEntries {
  return { tallies, violations: violations.filter(({ steps }) => steps.length > 0 && isCallable(spec, steps)) };
}

function isValid(spec: ApiSpec, sequence: Sequence): boolean {
  const [{ steps, cleanup }, all] = [sequence, allSteps(sequence)];
  if (all.length > MAX_STEPS || new Set(all.map(({ id }) => id)).size < all.length) return false;
  if (steps.length === 0 || !isCallable(spec, all) || firstMisuse(spec, steps)) return false;
  // The cleanup serves only this run. A test's is planned anew.
  return cleanup.every(({ args }) =>
    args.every((arg) => !refIn(arg) || steps.some(({ id }) => id === refIn(arg)?.step)),
  );
}

/** Undefined for one that is not fit. */
async function runAgain(
  spec: ApiSpec,
  runner: Runner,
  finds: readonly CorpusCandidate[],
): Promise<(CorpusCandidate | undefined)[]> {
  const bare = finds.map(({ sequence: { steps, cleanup } }) => ({ sequence: { steps, cleanup } }));
  const traced = bare.length > 0 ? await runner.traceEach(spec, bare, { alone: true }) : [];
  return traced.map(({ sequence, trace }) => (isFit(trace) ? candidateFrom(sequence, trace) : undefined));
}

/**
 * Of the finds that the corpus would keep, each that claims a new edge runs again here, and so does a sample of the others. If one of them
 * does not do as it claims, all run again, and count for what they reach here. `model` is the slice's.
 */
export async function vetted(
  delta: SliceResult,
  { count }: Slice,
  spec: ApiSpec,
  corpus: Corpus,
  runner: Runner,
): Promise<SliceResult> {
  const wanted = delta.finds.filter((find) => corpus.wants(find) && isValid(spec, find.sequence));
  const [claimed, turn] = [new Set<number>(), randomInt(SAMPLE_EVERY)];
  const isNew = (edge: number): boolean => !corpus.reaches(edge) && claimed.size < claimed.add(edge).size;
  const sample = wanted.filter(
    ({ features }, index) => features.map(edgeOf).filter(isNew).length > 0 || index % SAMPLE_EVERY === turn,
  );
  const again = await runAgain(spec, runner, sample);
  const isTrue = sample.every(({ features }, index) => isDeepStrictEqual(features, again[index]?.features));
  return {
    ...delta,
    run: Math.min(delta.run, count),
    finds: isTrue ? wanted : (await runAgain(spec, runner, wanted)).filter((find) => find !== undefined),
    verdicts: vettedEntries(spec, delta.verdicts),
  };
}
