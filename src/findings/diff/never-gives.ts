// A function may newly refuse some arguments on purpose. One that refuses them all is broken, whatever its docs
// promise.
import { keyOf, mapRefs, nextId, refIn, type Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { VersionPair } from '../../search/version-pair.js';
import type { ShrunkDifference } from './shrink.js';

/** Whether a pointer that the call gave is now NULL, or the call throws, and it gives nothing in any sequence of `corpus` either. */
export async function neverGives(
  { spec, head }: VersionPair,
  corpus: readonly (readonly Step[])[],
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
  const attempts = corpus.flatMap((steps) =>
    steps.flatMap(({ id, op }, index) => {
      const upTo = steps.slice(0, index + 1);
      const observerCall = { ...mapRefs(step, (ref) => ({ ...ref, step: id })), id: nextId(steps) };
      return op === maker.op
        ? { sequence: { steps: isObserverCall ? [...upTo, observerCall] : upTo, cleanup: [] } }
        : [];
    }),
  );
  const traced = await head.traceEach(
    spec,
    attempts.filter((each) => !firstMisuse(spec, each.sequence.steps)),
  );
  return (
    traced.length > 0 &&
    traced.every(({ sequence: { steps }, trace }) =>
      isNothing(trace.values.get(keyOf({ ...place, step: steps.at(-1)?.id ?? -1 }))),
    )
  );
}
