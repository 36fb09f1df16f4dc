// Whether a call reported failure, and what follows from that.
import type { CType } from './api.js';
import { evaluate } from './evaluate.js';
import type { Callable, ApiSpec } from './api-spec.js';
import { type Observed, resultOf, type Trace } from './observation.js';
import { keyOf, RESULT, refAt, type Step } from './sequence.js';

export const isTruthType = (type: CType): boolean =>
  type.kind === 'int' && (type.base === '_Bool' || type.typedefs.some((name) => /bool/i.test(name)));

/**
 * Whether a result means failure, by the contract or by custom (NULL, negative, false). The call's buffers are then
 * unspecified.
 */
export function hasFailed({ contract: { failure }, operation }: Callable, result: Observed | undefined): boolean {
  if (result?.kind !== 'int') return result?.kind === 'null' || result?.kind === 'thrown';
  if (result.value < 0n || (result.value === 0n && isTruthType(operation.result))) return true;
  const number = Number(result.value);
  return Boolean(
    failure && evaluate(failure, ({ kind, index }) => (kind === 'param' && index === RESULT ? number : undefined)),
  );
}

/** The steps before the first that reads what a failed call left in a buffer. */
export function beforeLeftovers(spec: ApiSpec, steps: readonly Step[], trace: Trace): readonly Step[] {
  const spoiled = new Set<number>();
  for (const [index, { id, op, args }] of steps.entries()) {
    const callable = spec.get(op);
    for (const [position, arg] of args.entries()) {
      if (arg.kind !== 'space' && arg.kind !== 'ref') continue;
      const key = keyOf(arg.kind === 'ref' ? arg.ref : refAt(id, position));
      if (arg.kind === 'ref' && callable.contract.roles[position]?.kind !== 'output') {
        if (spoiled.has(key)) return steps.slice(0, index);
      } else if (hasFailed(callable, resultOf(trace, id))) spoiled.add(key);
      else spoiled.delete(key);
    }
  }
  return steps;
}
