// Checks a slice's result from another machine, whose word is not taken for what a sequence does.
import { randomInt } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { ApiSpec } from '../../program/api-spec.js';
import { edgeOf, isFit } from '../../program/observation.js';
import { allSteps, MAX_STEPS, refIn, type Sequence, type Step } from '../../program/sequence.js';
import { namesOnly, stepsSchema } from '../../program/stored-steps.js';
import { firstMisuse } from '../../program/validate.js';
import type { Runner } from '../../exec/harness/runner.js';
import type { KeptBase } from '../oracles/base-pools.js';
import type { LogEntries } from '../oracles/violation-log.js';
import { type Corpus, type CorpusCandidate, candidateFrom } from '../corpus.js';
import type { Slice, SliceResult } from '../slice.js';

/**
 * Most candidates reach only known code and are soon replaced. Running them all again would keep the coordinator busy.
 */
const SAMPLE_EVERY = 10;

const isCallable = (spec: ApiSpec, steps: readonly Step[]): boolean =>
  namesOnly(spec.constants, steps) &&
  steps.every(
    ({ op, args }) => spec.find(op)?.params.length === args.length && spec.get(op).contract.unusable === undefined,
  );

/** Keeps the violations that can be run. No more is checked, since triage runs each again. */
export function runnableEntries(spec: ApiSpec, { tallies, violations }: LogEntries): LogEntries {
  return { tallies, violations: violations.filter(({ steps }) => steps.length > 0 && isCallable(spec, steps)) };
}

/** A slice checks the rest before it uses a base, since the contracts may have changed by then. */
function holdsSteps({ json }: KeptBase): boolean {
  try {
    return stepsSchema.safeParse(JSON.parse(json)).success;
  } catch {
    return false;
  }
}

function isValid(spec: ApiSpec, sequence: Sequence): boolean {
  const [{ steps, cleanup }, all] = [sequence, allSteps(sequence)];
  if (all.length > MAX_STEPS || new Set(all.map(({ id }) => id)).size < all.length) return false;
  if (steps.length === 0 || !isCallable(spec, all) || firstMisuse(spec, steps)) return false;
  // The cleanup is used for this run only. A test's cleanup is planned anew.
  return cleanup.every(({ args }) =>
    args.every((arg) => !refIn(arg) || steps.some(({ id }) => id === refIn(arg)?.step)),
  );
}

/** Gives undefined for each that does not run cleanly and in full. */
async function runAgain(
  spec: ApiSpec,
  runner: Runner,
  candidates: readonly CorpusCandidate[],
): Promise<(CorpusCandidate | undefined)[]> {
  const bare = candidates.map(({ sequence: { steps, cleanup } }) => ({ sequence: { steps, cleanup } }));
  const traced = bare.length > 0 ? await runner.traceEach(spec, bare, { alone: true }) : [];
  return traced.map(({ sequence, trace }) => (isFit(trace) ? candidateFrom(sequence, trace) : undefined));
}

/**
 * Of the candidates that the corpus would keep, runs again each that claims a new edge, and a sample of the others. If
 * one does not do as claimed, all are run again and count for what they reach here. `spec` is the slice's.
 */
export async function revalidated(
  result: SliceResult,
  { count }: Slice,
  spec: ApiSpec,
  corpus: Corpus,
  runner: Runner,
): Promise<SliceResult> {
  const wanted = result.candidates.filter((candidate) => corpus.wants(candidate) && isValid(spec, candidate.sequence));
  const [claimed, offset] = [new Set<number>(), randomInt(SAMPLE_EVERY)];
  const isNew = (edge: number): boolean => !corpus.reaches(edge) && claimed.size < claimed.add(edge).size;
  const sample = wanted.filter(
    ({ features }, index) => features.map(edgeOf).filter(isNew).length > 0 || index % SAMPLE_EVERY === offset,
  );
  const again = await runAgain(spec, runner, sample);
  const isTrue = sample.every(({ features }, index) => isDeepStrictEqual(features, again[index]?.features));
  return {
    ...result,
    run: Math.min(result.run, count),
    candidates: isTrue ? wanted : (await runAgain(spec, runner, wanted)).filter((candidate) => candidate !== undefined),
    logEntries: runnableEntries(spec, result.logEntries),
    bases: result.bases && new Map([...result.bases].map(([key, bases]) => [key, bases.filter(holdsSteps)])),
  };
}
