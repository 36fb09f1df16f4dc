import { printWitness } from '../../emit/witness.js';
import { contentId } from '../../program/content-id.js';
import type { Model } from '../../program/api-spec.js';
import type { TestSite } from '../../exec/test-program.js';
import type { Suspect } from '../../search/attack/ledger.js';

/** A program that makes the calls of a suspect as they are, and releases nothing. */
export function replayOf(model: Model, { library }: TestSite, { steps, anchor }: Suspect): string {
  const sequence = { steps, cleanup: [] };
  const test = {
    kind: 'sequence',
    id: contentId(steps),
    sequence,
    focus: anchor,
    observers: [],
    invariants: [],
  } as const;
  return printWitness(model, library, test, [], undefined, true);
}
