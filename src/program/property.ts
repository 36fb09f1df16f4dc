// The user's properties: functions of their own that take arguments as the library's do, and assert what must hold.
import type { Property } from './api.js';
import type { ApiSpec } from './api-spec.js';
import type { Outcome } from './observation.js';
import type { Step } from './sequence.js';

export const PROPERTY_PREFIX = 'property_';

/** Stands before a file of properties in every program that includes one, so that no build switches their asserts off. */
export const WITH_ASSERTS = '#undef NDEBUG\n#include <assert.h>';

/** The key of a property in the violation log. */
export const propertyKey = (name: string): string => `property(${name})`;
export const isPropertyKey = (key: string): boolean => key.startsWith('property(');
/** The key of the tally that counts the calls of a property which an exception ended. */
export const thrownKey = (name: string): string => `thrown(${name})`;

export function propertyNamed(spec: ApiSpec, name: string): Property | undefined {
  const operation = spec.find(name)?.operation;
  return operation?.kind === 'property' ? operation.source : undefined;
}

/** A sequence calls at most one property, though it may do so several times. */
export function propertyIn(spec: ApiSpec, steps: readonly Step[]): Property | undefined {
  if (!spec.api.properties) return undefined;
  return propertyNamed(spec, steps.findLast(({ op }) => propertyNamed(spec, op))?.op ?? '');
}

/** What one call of a property did. */
export interface PropertyCall {
  /** The index of its step. */
  readonly at: number;
  /** A bit for each `assert` that ran and held. */
  readonly held: number;
  readonly isBroken: boolean;
}

/** The calls of properties in which an `assert` ran. runtime/properties.c reports each as a promise of the step. */
export function appliedIn(spec: ApiSpec, steps: readonly Step[], { verdicts }: Outcome): PropertyCall[] {
  const calls = new Map<number, PropertyCall>();
  for (const { at, of, held, broken } of verdicts) {
    if (of !== 'promises' || !propertyNamed(spec, steps[at]?.op ?? '')) continue;
    calls.set(at, { at, held: held | (calls.get(at)?.held ?? 0), isBroken: broken !== 0 });
  }
  return [...calls.values()];
}
