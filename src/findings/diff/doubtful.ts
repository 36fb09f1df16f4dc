// Crashes, hangs and leaks of new functions that a run would doubt. A review shows them, unless the calls are to blame.
import { assess } from '../assess.js';
import { confirm } from '../confirm.js';
import { endingKey, type Finding, idOf, isBadEnding } from '../finding.js';
import type { TriageContext } from '../reduce.js';
import type { WitnessSites } from '../run-witness.js';
import { knownIds, retiredIds, type UserVerdicts } from '../verdicts.js';
import type { Violation } from '../../search/oracles/violation-log.js';
import type { Endings } from '../../search/endings.js';
import type { SearchResult } from '../../search/result.js';

export interface DoubtfulSearch {
  /** For each function, in the order in which to try them. */
  readonly violations: readonly Violation[];
  /** What is already reported without a doubt. */
  readonly found: readonly Finding[];
  readonly isNew: (name: string) => boolean;
  readonly searched: SearchResult;
  readonly sites: WitnessSites;
  readonly verdicts: UserVerdicts;
}

/** How many violations of one function and one way of ending are tried. */
const MOST_VIOLATIONS = 6;
/** A new function is under review, so it is shown at a lower confidence than a run would list. */
const LEAST_CONFIDENCE = 0.15;

/** It crashed, and no call of it was seen to return. A call that leaked did return. */
export function neverReturned(endings: Endings, name: string): boolean {
  const { crash, clean, leak } = endings.get(name) ?? {};
  return Boolean(crash) && !clean && !leak;
}

/** The first fault that these violations of one function show, or `excused` if the docs or the user allow it. */
async function faultAmong(
  context: TriageContext,
  { isNew, searched, sites, verdicts }: DoubtfulSearch,
  violations: readonly Violation[],
): Promise<Finding | 'excused' | undefined> {
  const { intended } = context.oracles;
  const settled = new Set([...retiredIds(verdicts), ...knownIds(verdicts)]);
  for (const violation of violations.filter(({ isRegular }) => isRegular).slice(0, MOST_VIOLATIONS)) {
    const defect = await assess(context, violation, searched);
    if (!defect) continue;
    const { sequence, focus } = defect.reproducer;
    const has = (wanted: string): boolean => defect.signs.some(({ name }) => name === wanted);
    if (settled.has(idOf(defect.family)) || has('documented-stop')) return 'excused';
    if (![focus, ...sequence.steps].some(({ op }) => isNew(op)) || defect.confidence < LEAST_CONFIDENCE) continue;
    const found = await confirm(intended, { sites, purpose: 'new fault' }, defect, 'doubted');
    if (found) return settled.has(found.id) ? 'excused' : found;
  }
  return undefined;
}

/** `untried` are the new functions that never returned, and of which every crash may be the caller's doing. */
export async function doubtfulFaults(
  context: TriageContext,
  search: DoubtfulSearch,
): Promise<{ faults: Finding[]; untried: string[] }> {
  const { violations, found, isNew } = search;
  const { endings } = search.searched;
  const reported = new Set(found.flatMap((each) => [each, ...each.also].map(({ key }) => key)));
  const keyOf = ({ kind, key }: Violation): string => endingKey(kind, key);
  const badEndings = violations.filter(({ kind }) => isBadEnding(kind));
  const faults: Finding[] = [];
  for (const key of new Set(badEndings.map(keyOf))) {
    if (reported.has(key)) continue;
    const fault = await faultAmong(
      context,
      search,
      badEndings.filter((each) => keyOf(each) === key),
    );
    if (fault !== undefined) reported.add(key);
    if (typeof fault === 'object' && ![...found, ...faults].some(({ id }) => id === fault.id)) faults.push(fault);
  }
  const isUntried = (name: string): boolean =>
    isNew(name) && neverReturned(endings, name) && !reported.has(endingKey('crash', name));
  return { faults, untried: [...endings.keys()].filter(isUntried).sort() };
}
