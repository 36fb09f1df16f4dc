import { printWitness } from '../../emit/witness.js';
import { contentId } from '../../program/content-id.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { Violation } from '../../search/oracles/violation-log.js';

/** A program that makes the calls of a violation as they are, and releases nothing. */
export function replayOf(spec: ApiSpec, { library }: TestSite, { steps, anchor }: Violation): string {
  const sequence = { steps, cleanup: [] };
  const test = {
    kind: 'sequence',
    id: contentId(steps),
    sequence,
    focus: anchor,
    observers: [],
    invariants: [],
  } as const;
  return printWitness(spec, library, test, [], undefined, true);
}
