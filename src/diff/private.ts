// A memory fault that the base has too is in released code, and a pull request's log is no place to announce it.
import { printWitness } from '../emit/witness.js';
import { contentId } from '../program/content-id.js';
import { extensionOf } from '../program/language.js';
import type { Model } from '../program/model.js';
import { faultReason } from '../runner/test-output.js';
import type { TestSite } from '../runner/test-program.js';
import type { Ledger } from '../search/attack/ledger.js';
import type { DifferenceFinding } from './result.js';
import { runsOf } from './witness.js';

const MOST_TRIED = 24;

/** A change moves lines, and addresses and indexes vary. What is left may well match too much, which is the safe side. */
const faultOf = (report: string): string =>
  report.replace(/0x\w+|\d+/g, '').replace(/^.*?(?=\S+Sanitizer: |\S+ runtime error)/, '');

/** The differences that are a new way into a fault which the search also met in `base`. */
export async function sharedWithBase(
  model: Model,
  base: TestSite,
  ledger: Ledger,
  differences: readonly DifferenceFinding[],
): Promise<DifferenceFinding[]> {
  const crashes = differences.filter(({ isTrouble, needsSanitizers }) => isTrouble && needsSanitizers);
  const suspects = ledger
    .cases()
    .flatMap(([first]) => (first?.kind === 'crash' || first?.kind === 'mending' ? first : []));
  const faults = new Set<string>();
  for (const { steps, anchor } of crashes.length > 0 ? suspects.slice(0, MOST_TRIED) : []) {
    const sequence = { steps, cleanup: [] };
    const test = {
      kind: 'sequence',
      id: contentId(steps),
      sequence,
      focus: anchor,
      observers: [],
      invariants: [],
    } as const;
    const source = printWitness(model, base.library, test, [], undefined, true);
    const [run] = await runsOf(base, `shared${extensionOf(base.library)}`, source, 1);
    if (run && !run.ok) faults.add(faultOf(faultReason(run)));
  }
  return crashes.filter(({ happened }) => faults.has(faultOf(happened)));
}
