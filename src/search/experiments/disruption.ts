import { withCleanup } from '../../program/lifetimes.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { isDerailed } from '../../program/observation.js';
import { constructorName } from '../../program/operation.js';
import type { Sequence } from '../../program/sequence.js';
import { type Experiment, stepsOf } from './experiment.js';

/** It works on no handle, so whatever it changes is the whole library's. */
export const isGlobal = (spec: ApiSpec, { contract, operation }: Callable): boolean =>
  operation.kind === 'call' &&
  contract.yields.length === 0 &&
  contract.roles.every(
    (role) =>
      role.kind !== 'object' ||
      (!spec.initialised.has(role.type) &&
        spec.find(constructorName(role.type))?.contract.unusable === undefined &&
        spec.find(constructorName(role.type)) !== undefined),
  );

/** A call after which other sequences in the same process break down would spoil every batch, and could be in no suite. */
export async function learnDisruption(experiment: Experiment, bystanders: readonly Sequence[]): Promise<void> {
  const items = bystanders.map((sequence) => ({ sequence }));
  const calls = experiment.returned
    .slice(0, 12)
    .map((sampleCall) => ({ sequence: withCleanup(experiment.spec, stepsOf(sampleCall)) }));
  if (calls.length === 0 || items.length === 0) return;
  // The second time round, what is done once in a process has been done.
  const usual = (await experiment.trace([...items, ...items])).slice(-items.length);
  for (const count of new Set([1, Math.ceil(calls.length / 2), calls.length])) {
    const after = (await experiment.trace([...calls.slice(0, count), ...items])).slice(-items.length);
    if (after.some(({ trace }, index) => isDerailed(usual[index]?.trace, trace)))
      return experiment.conclude(
        'call',
        'usable',
        'changes the library for all later calls',
        'other sequences broke down after it',
        {
          unusable: 'it changes the library for all later calls in the process',
        },
      );
  }
}
