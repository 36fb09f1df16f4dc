// A function may newly refuse some arguments on purpose. One that refuses them all is broken, whatever its docs
// promise.
import { keyOf, mapRefs, nextId, refIn } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { SearchResult } from '../../search/result.js';
import type { VersionPair } from '../../search/version-pair.js';
import type { ShrunkDifference } from './shrink.js';

/** Whether a pointer that the call gave is now NULL, or the call throws, and it gives nothing in any sequence that the search kept. */
export async function neverGives(
  { spec, head }: VersionPair,
  { corpus, violationLog }: SearchResult,
  { divergence, sequence }: ShrunkDifference,
): Promise<boolean> {
  if (divergence.kind !== 'value' || typeof divergence.place === 'string') return false;
  const { step, place, expected, actual } = divergence;
  const isNothing = (value?: { readonly kind: string }): boolean =>
    !value || value.kind === 'null' || value.kind === 'thrown';
  if (isNothing(expected) || !isNothing(actual)) return false;
  // A smart pointer is asked for what it holds, and the call that made it is the one to try again.
  const isObserverCall = spec.get(step.op).operation.kind !== 'call';
  const maker = isObserverCall ? sequence.steps.find(({ id }) => id === refIn(step.args[0])?.step) : step;
  if (!maker || spec.get(maker.op).operation.kind !== 'call' || (isObserverCall && step.args.length > 1)) return false;
  const kept = [...corpus.entries.map((each) => each.sequence), ...violationLog.groups().flat()];
  const attempts = kept.flatMap(({ steps }) =>
    steps.flatMap(({ id, op }, index) => {
      const asking = isObserverCall ? [{ ...mapRefs(step, (ref) => ({ ...ref, step: id })), id: nextId(steps) }] : [];
      const calls = [...steps.slice(0, index + 1), ...asking];
      return op === maker.op && !firstMisuse(spec, calls) ? { sequence: { steps: calls, cleanup: [] } } : [];
    }),
  );
  const traced = await head.traceEach(spec, attempts);
  return (
    traced.length > 0 &&
    traced.every(({ sequence: { steps }, trace }) =>
      isNothing(trace.values.get(keyOf({ ...place, step: steps.at(-1)?.id ?? -1 }))),
    )
  );
}
