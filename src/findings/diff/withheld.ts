// A memory fault that the base has too is in released code, and a pull request's log is no place to announce it.
import type { AimTarget } from '../../search/aim/changes.js';
import { writtenName } from '../../search/aim/code-map.js';
import { runWitness } from '../run-witness.js';
import { isFailure } from '../witness-outcome.js';
import { extensionOf } from '../../program/language.js';
import type { Harness } from '../../exec/harness/build.js';
import { withRunner } from '../../exec/harness/runner.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { SearchResult } from '../../search/result.js';
import { oneOfEachSort, replayOf } from './replay.js';
import type { DifferenceFinding } from './result.js';
import type { VersionSites } from './witness.js';

/** The library's function in which the program fails. Lines move with a change, and one fault may draw either sanitizer's report. */
async function placeOfFault(site: TestSite, source: string): Promise<string | undefined> {
  const outcome = await runWitness(site, { file: `shared${extensionOf(site.library)}`, source }, { withStack: true });
  if (!isFailure(outcome)) return undefined;
  return ('stack' in outcome && outcome.stack.functions[0]) || '';
}

/** The places of the faults that the search met and that the older version, which `harness` runs, has too. */
async function oldFaults({ spec, violationLog }: SearchResult, harness: Harness, site: TestSite): Promise<string[]> {
  const crashes = violationLog
    .entries()
    .violations.filter(({ kind }) => kind === 'crash' || kind === 'mending')
    .map((violation) => ({ ...violation, sequence: { steps: violation.steps, cleanup: [] } }));
  const traced = await withRunner(harness, (runner) => runner.traceEach(spec, crashes, { alone: true }));
  const places: (string | undefined)[] = [];
  for (const violation of oneOfEachSort(traced.filter(({ trace }) => trace.ending === 'crash')))
    places.push(await placeOfFault(site, replayOf(spec, site, violation)));
  return places.filter((place) => place !== undefined);
}

/**
 * The differences that may be a new way into an old fault: a crash in a function that the change left alone, whether or
 * not a call of `base` can reach it, and a fault in a function in which the search also met one in `base`.
 * `harness` is that of `base`.
 */
export async function sharedWithBase(
  searched: SearchResult,
  harness: Harness,
  { base, head }: VersionSites,
  changed: readonly AimTarget[],
  differences: readonly DifferenceFinding[],
): Promise<DifferenceFinding[]> {
  const crashes = differences.filter(({ ending }) => ending === 'crash' || ending === 'leak' || ending === 'misuse');
  const faults = crashes.length > 0 ? await oldFaults(searched, harness, base.sanitized) : [];
  const shared: DifferenceFinding[] = [];
  for (const each of crashes) {
    const place = await placeOfFault(head.sanitized, each.source);
    // A report may name no function of the library, and then the call that crashed is all that is known.
    const blamed = place || (each.kind === 'crash' ? each.functions[0] : undefined);
    const isChanged = !blamed || changed.some(({ routine }) => routine.names.includes(writtenName(blamed)));
    // A leak is reported where the block was allocated, which is seldom where the fault is.
    if (faults.some((old) => old === place) || (each.ending !== 'leak' && !isChanged)) shared.push(each);
  }
  return shared;
}
