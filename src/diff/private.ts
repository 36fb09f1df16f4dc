// A memory fault that the base has too is in released code, and a pull request's log is no place to announce it.
import { printWitness } from '../emit/witness.js';
import { framesIn } from '../findings/confirm.js';
import { contentId } from '../program/content-id.js';
import { extensionOf } from '../program/language.js';
import type { Model } from '../program/model.js';
import type { TestSite } from '../runner/test-program.js';
import type { Ledger } from '../search/attack/ledger.js';
import type { DifferenceFinding } from './result.js';
import { runsOf, type Stands } from './witness.js';

/** The library's function in which the program fails. Lines move with a change, and one fault may draw either sanitizer's report. */
async function placeOfFault(site: TestSite, source: string): Promise<string | undefined> {
  const [run] = await runsOf(site, `shared${extensionOf(site.library)}`, source, 1, {
    UBSAN_OPTIONS: 'print_stacktrace=1',
  });
  return !run || run.ok ? undefined : (framesIn(run.output, site)[0] ?? '');
}

/** The differences that are a new way into a fault which the search also met in `base`. */
export async function sharedWithBase(
  model: Model,
  { passing: base, failing: head }: Stands,
  ledger: Ledger,
  differences: readonly DifferenceFinding[],
): Promise<DifferenceFinding[]> {
  const crashes = differences.filter(({ isTrouble, needsSanitizers }) => isTrouble && needsSanitizers);
  const suspects = ledger
    .cases()
    .flatMap(([first]) => (first?.kind === 'crash' || first?.kind === 'mending' ? first : []));
  const faults = new Set<string | undefined>();
  for (const { steps, anchor } of crashes.length > 0 ? suspects : []) {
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
    faults.add(await placeOfFault(base, source));
  }
  faults.delete(undefined);
  const shared: DifferenceFinding[] = [];
  for (const each of faults.size > 0 ? crashes : [])
    if (faults.has(await placeOfFault(head, each.source))) shared.push(each);
  return shared;
}
