// Runs the calls of a violation outside the harness, to see where they crash or which lines they reach.
import { printWitness } from '../../emit/witness.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { TestSite } from '../../exec/programs/site.js';
import { firstOfEach } from '../../program/lists.js';
import type { Violation } from '../../search/oracles/violation-log.js';
import { sequenceTest } from '../finding.js';

/** A program that makes the calls of a violation as they are, and releases nothing. */
export function replayOf(spec: ApiSpec, { library }: TestSite, { steps, anchor }: Violation): string {
  return printWitness(spec, library, sequenceTest({ steps, cleanup: [] }, anchor), [], undefined, true);
}

/** The first violation for each function and way of failing. */
export const oneOfEachSort = (violations: readonly Violation[]): Violation[] =>
  firstOfEach(violations, ({ key, label }) => JSON.stringify([key, label]));
