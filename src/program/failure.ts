import type { CType } from './api.js';
import { evaluate } from './evaluate.js';
import type { Callable } from './model.js';
import type { Observed } from './observation.js';
import { RESULT } from './sequence.js';

export const isTruthType = (type: CType): boolean =>
  type.kind === 'int' && (type.base === '_Bool' || type.typedefs.some((name) => /bool/i.test(name)));

/** By the contract or by custom. What such a call leaves in its buffers is no promise. */
export function hasFailed({ contract: { failure }, operation }: Callable, result: Observed | undefined): boolean {
  if (result?.kind !== 'int') return result?.kind === 'null' || result?.kind === 'thrown';
  if (result.value < 0n || (result.value === 0n && isTruthType(operation.result))) return true;
  const number = Number(result.value);
  return Boolean(
    failure && evaluate(failure, ({ kind, index }) => (kind === 'param' && index === RESULT ? number : undefined)),
  );
}
