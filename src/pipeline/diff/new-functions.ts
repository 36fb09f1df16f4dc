// A function that BASE lacks has nothing to be compared with, so `diff` searches it for faults as a run would.
import type { AimTarget } from '../../search/aim/changes.js';
import type { CodeMap } from '../../search/aim/code-map.js';
import { aimAt } from '../../search/aim/steer.js';
import { withValuesFor } from '../../search/aim/values.js';
import { doubtedFaults, neverReturned } from '../../findings/diff/doubtful.js';
import { findingsAmong, newFaults } from '../../findings/diff/faults.js';
import type { DifferenceFinding } from '../../findings/diff/result.js';
import { type Reach, reachOf } from './coverage.js';
import type { VersionSites } from '../../findings/diff/witness.js';
import type { Finding } from '../../findings/finding.js';
import { EFFORT, openTriageContext } from '../../findings/triage.js';
import { plural } from '../../program/words.js';
import { withRunner } from '../../exec/harness/runner.js';
import { OracleSet } from '../../search/oracles/oracle-set.js';
import type { Violation } from '../../search/oracles/violation-log.js';
import { search, type SearchPlan } from '../../search/search.js';
import { planFor } from '../stages/search.js';
import type { Subject } from '../stages/analyze.js';
import type { Progress } from '../../system/progress.js';
import { sharedSearch } from '../tasks/search.js';

export interface NewFunctions extends Pick<SearchPlan, 'budget' | 'seed' | 'signal' | 'seeds'> {
  readonly head: Subject;
  readonly names: readonly string[];
  /** Of `head`'s own harness. */
  readonly map: CodeMap;
  /** All that changed. */
  readonly targets: readonly AimTarget[];
  readonly stands: Required<VersionSites>;
  readonly progress: Progress;
}

export interface Tried {
  readonly faults: readonly DifferenceFinding[];
  /** The new functions that crashed in every call, where each crash may be the caller's doing. */
  readonly untried: readonly string[];
  readonly reach: Reach;
  readonly run: number;
}

export async function tryNewFunctions({
  head,
  names,
  map,
  targets: changed,
  stands,
  progress,
  ...given
}: NewFunctions): Promise<Tried> {
  const targets = changed.filter(({ routine }) => map.entriesTo([routine]).some((name) => names.includes(name)));
  const aim = { ...aimAt(map, targets, names), favourites: names };
  const searched = await search(withValuesFor(head.spec, map, targets), {
    ...planFor(head),
    ...given,
    aim,
    share: sharedSearch(head, progress, { signal: given.signal }),
    onProgress: ({ run }) => progress.status(`Trying the new functions: ${plural(run, 'sequence')}`),
  });
  progress.note(`Tried ${plural(names.length, 'new function')} in ${plural(searched.run, 'sequence')}`);

  const oracles = new OracleSet(searched.spec, head.choices);
  const isNew = (name: string): boolean =>
    names.includes(name) || (!head.spec.api.cpp && names.includes(name.replace(/\(.*/, '')));
  const usesNew = ({ kind, key, steps }: Violation): boolean =>
    isNew(key) ||
    steps.some(({ op }) => isNew(op)) ||
    (kind === 'relation' && oracles.rules.some((rule) => rule.key === key && rule.members.some(isNew)));
  const cases = searched.violationLog
    .groups()
    .filter((violations) => violations.some(usesNew))
    .flat();
  const sites = { sanitized: stands.failing, optimized: { ...stands.plain, folder: stands.failing.folder } };
  return withRunner(head.harness, async (runner) => {
    const context = openTriageContext(oracles, runner, given.signal?.aborted ? EFFORT.hurried : EFFORT.usual);
    const judged = (violations: readonly Violation[]): Promise<readonly Finding[]> =>
      findingsAmong(context, searched, violations, sites, head.verdicts);
    const found = await judged(cases.filter(usesNew));
    // A new function may only have made the object on which an old one fails, as it does without it.
    const blamesOld = ({ functions }: Finding): boolean => !functions.some(isNew);
    const old = found.some(blamesOld) ? await judged(cases.filter((each) => !usesNew(each))) : [];
    const isOld = (finding: Finding): boolean =>
      blamesOld(finding) && old.some((each) => [each, ...each.also].some(({ family }) => family === finding.family));
    const isOnlyNew = ({ kind, key }: Violation): boolean =>
      isNew(key) || !cases.some((each) => each.kind === kind && each.key === key && !usesNew(each));
    const violations = cases.filter((each) => usesNew(each) && isOnlyNew(each));
    const { endings } = searched;
    const doubted = await doubtedFaults(context, { violations, found, isNew, endings, sites, verdicts: head.verdicts });
    const faults = (await newFaults([...found.filter((each) => !isOld(each)), ...doubted.faults], stands.passing)).map(
      (each) => ({ ...each, isBroken: each.isBroken || neverReturned(endings, each.functions[0] ?? '') }),
    );
    const reach = await reachOf({ searched, aim, targets, findings: faults }, runner, stands.plain);
    return { faults, untried: doubted.untried, reach, run: searched.run };
  });
}
