// The experiment that finds functions which change the library's global state for the worse.
import { withCleanup } from '../../program/lifetimes.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { isDerailed } from '../../program/observation.js';
import { constructorName } from '../../program/operation.js';
import type { Sequence } from '../../program/sequence.js';
import { type Experiment, stepsOf } from './experiment.js';

/** Whether a function works on no handle, so that whatever it changes belongs to the whole library. */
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

/**
 * Bars a function if the `bystanders` break down when they run after it in one process. It would spoil every batch and
 * every suite.
 */
export async function learnDisruption(experiment: Experiment, bystanders: readonly Sequence[]): Promise<void> {
  const items = bystanders.map((sequence) => ({ sequence }));
  const calls = experiment.returned
    .slice(0, 12)
    .map((sampleCall) => ({ sequence: withCleanup(experiment.spec, stepsOf(sampleCall)) }));
  if (calls.length === 0 || items.length === 0) return;
  // They run twice, so that the library's one-time initialisation does not count.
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
