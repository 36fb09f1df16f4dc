// A standard container or wrapper that a C++ call gives is worth asserting for what it holds.
import { Lifetimes, type Tracked, withCleanup } from '../../program/lifetimes.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { isFit, resultOf } from '../../program/observation.js';
import { allSteps, MAX_STEPS, nextId, refTo, type Sequence, type Step } from '../../program/sequence.js';
import type { Runner } from '../../exec/harness/runner.js';

interface UnwrappedSequence {
  readonly sequence: Sequence;
  /** The step that was added, which can go if no observer call uses its result. */
  readonly unwrapping?: number;
}

export const isStandardResult = (spec: ApiSpec, { type, calls: [maker = ''] }: Tracked): boolean =>
  type.startsWith('std::') && spec.get(maker).operation.kind === 'call';

function unwrappingStep(spec: ApiSpec, { steps, cleanup }: Sequence): Step | undefined {
  const wrapper = new Lifetimes(spec, steps).objects.findLast(
    (object) => object.state === 'live' && object.calls.length === 1 && isStandardResult(spec, object),
  );
  const accessor = spec.callables.find(
    ({ operation, contract: { roles, yields, unusable } }) =>
      operation.kind === 'helper' &&
      operation.form === 'method' &&
      !unusable &&
      yields.length === 1 &&
      roles.length === 1 &&
      roles[0]?.kind === 'object' &&
      roles[0].type === wrapper?.type,
  );
  return wrapper && accessor && { id: nextId([...steps, ...cleanup]), op: accessor.name, args: [refTo(wrapper.ref)] };
}

/** Ends each sequence, where it can, with a step that takes an object out of its last such result. */
export async function withContents(
  spec: ApiSpec,
  runner: Runner,
  sequences: readonly Sequence[],
): Promise<UnwrappedSequence[]> {
  const proposed = sequences.flatMap((plain) => {
    const step = spec.api.cpp && allSteps(plain).length < MAX_STEPS ? unwrappingStep(spec, plain) : undefined;
    return step ? [{ plain, unwrapping: step.id, sequence: withCleanup(spec, [...plain.steps, step]) }] : [];
  });
  const unwrapped = (await runner.traceEach(spec, proposed)).filter(
    ({ unwrapping, trace }) => isFit(trace) && resultOf(trace, unwrapping)?.kind === 'pointer',
  );
  return sequences.map((sequence) => unwrapped.find(({ plain }) => plain === sequence) ?? { sequence });
}
