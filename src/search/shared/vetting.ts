// A worker's word is not taken for what a sequence does.
import type { Model } from '../../program/model.js';
import { isFit } from '../../program/observation.js';
import { allSteps, MAX_STEPS, refIn, type Sequence, type Step } from '../../program/sequence.js';
import { namesOnly } from '../../program/stored-steps.js';
import { firstMisuse } from '../../program/validate.js';
import type { Runner } from '../../runner/runner.js';
import type { Entries } from '../attack/ledger.js';
import type { Corpus } from '../corpus.js';
import { type Delta, findFrom, type Slice } from '../slice.js';

const isCallable = (model: Model, steps: readonly Step[]): boolean =>
  namesOnly(model.constants, steps) &&
  steps.every(
    ({ op, args }) => model.find(op)?.params.length === args.length && model.get(op).contract.unusable === undefined,
  );

/** Triage runs each suspect again, so they need only be fit to run. */
export function vettedEntries(model: Model, { tallies, suspects }: Entries): Entries {
  return { tallies, suspects: suspects.filter(({ steps }) => steps.length > 0 && isCallable(model, steps)) };
}

function isValid(model: Model, sequence: Sequence): boolean {
  const [{ steps, cleanup }, all] = [sequence, allSteps(sequence)];
  if (all.length > MAX_STEPS || new Set(all.map(({ id }) => id)).size < all.length) return false;
  if (steps.length === 0 || !isCallable(model, all) || firstMisuse(model, steps)) return false;
  // The cleanup serves only this run. A test's is planned anew.
  return cleanup.every(({ args }) =>
    args.every((arg) => !refIn(arg) || steps.some(({ id }) => id === refIn(arg)?.step)),
  );
}

/** The finds that the corpus would keep run again here, and count for what they reach here. `model` is the slice's. */
export async function vetted(
  delta: Delta,
  { count }: Slice,
  model: Model,
  corpus: Corpus,
  runner: Runner,
): Promise<Delta> {
  const wanted = delta.finds
    .filter((find) => corpus.wants(find) && isValid(model, find.sequence))
    .map(({ sequence: { steps, cleanup } }) => ({ sequence: { steps, cleanup } }));
  const traced = wanted.length > 0 ? await runner.traceEach(model, wanted, { alone: true }) : [];
  return {
    ...delta,
    run: Math.min(delta.run, count),
    finds: traced.filter(({ trace }) => isFit(trace)).map(({ sequence, trace }) => findFrom(sequence, trace)),
    verdicts: vettedEntries(model, delta.verdicts),
  };
}
