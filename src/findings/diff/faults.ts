// Faults of the newer version that no comparison of values shows. They are triaged as a run's findings are.
import type { Assessment } from '../assess.js';
import { endingKey, type Finding, idOf, isBadEnding } from '../finding.js';
import { isBrokenIn } from '../group.js';
import { findCounterexample, type TriageContext } from '../reduce.js';
import { runWitness } from '../run-witness.js';
import { triage, type Triaged, type TriageRequest } from '../triage.js';
import { knownIds, retiredIds, type UserVerdicts } from '../verdicts.js';
import { LEAST } from '../weigh.js';
import { isFailure } from '../witness-outcome.js';
import { extensionOf } from '../../program/language.js';
import { filterAll } from '../../program/lists.js';
import type { TestSite } from '../../exec/programs/site.js';
import { irregularity } from '../../search/oracles/irregular.js';
import type { Violation } from '../../search/oracles/violation-log.js';
import type { SearchResult } from '../../search/result.js';
import type { DifferenceFinding } from './result.js';
import type { VersionSites } from './witness.js';

export interface NewerSearch {
  readonly searched: SearchResult;
  readonly sites: VersionSites;
  readonly verdicts: UserVerdicts;
}

/** A new function is under review, so more is listed of it than a run would list. */
const UNDER_REVIEW = { least: 0.15, most: 40 };

/** What the user has called wrong counts as known, so that it still explains why a function never returned. */
function triageNewer(
  context: TriageContext,
  { searched, sites, verdicts }: NewerSearch,
  chosen: Partial<TriageRequest>,
): Promise<Triaged> {
  const known = new Set([...retiredIds(verdicts), ...knownIds(verdicts)]);
  const request = { ...searched, ...chosen, sites: sites.head, known, retired: new Set<string>() };
  return triage(context, { ...request, purpose: 'new fault' });
}

/** Those whose witness does not fail against the older version too. Each gets an id that no finding of a run has. */
async function newFaults(findings: readonly Finding[], older: TestSite): Promise<DifferenceFinding[]> {
  const file = `fault${extensionOf(older.library)}`;
  const faults: DifferenceFinding[] = [];
  for (const finding of findings) {
    const { kind, family, source, functions, expected, happened, doubt } = finding;
    const outcome = await runWitness(older, { file, source });
    if (isFailure(outcome)) continue;
    const id = `new-${idOf(family)}`;
    const ending = isBadEnding(kind) ? kind : undefined;
    faults.push({
      ...finding,
      ...{ id, ending, cause: functions[0], alsoIn: [], remark: doubt, isBroken: doubt === undefined },
      base: outcome.kind === 'does not build' ? 'no such call' : 'no fault',
      head: happened,
      breaks: { base: [], head: ending ? [] : [expected] },
    });
  }
  return faults;
}

/** A difference gets the plainest witness, which may keep a promise that other calls of the search broke. */
export async function otherBrokenPromises(
  older: TriageContext,
  newer: TriageContext,
  search: NewerSearch,
  differences: readonly DifferenceFinding[],
): Promise<DifferenceFinding[]> {
  const isReported = ({ key }: { readonly key: string }): boolean =>
    differences.some(({ isBroken, brokenKeys }) => isBroken && brokenKeys?.includes(key));
  const violations = await filterAll(search.searched.violationLog.groups().flat(), async (violation) => {
    const { kind, key, steps } = violation;
    const rule = older.oracles.rules.find((each) => each.key === key);
    if (rule) return !(await findCounterexample(older, rule, violation));
    return kind === 'contract' && !(await isBrokenIn(older, { kind, key }, steps));
  });
  if (violations.every(isReported)) return [];
  const { findings } = await triageNewer(newer, search, { violations, listing: { least: LEAST.finding, most: 0 } });
  const others = findings.filter((each) => ![each, ...each.also].some(isReported));
  return newFaults(others, search.sites.base.sanitized);
}

/** `untried` are the new functions that never returned, and of which every crash may be the caller's doing. */
export async function triageNewFunctions(
  context: TriageContext,
  search: NewerSearch & { readonly names: readonly string[] },
): Promise<{ faults: DifferenceFinding[]; untried: string[] }> {
  const { names, searched, sites, verdicts } = search;
  const { spec, violationLog, endings } = searched;
  // In C, an operation such as `set_option(OPTION)` is one form of a call of `set_option`.
  const isNew = (name: string): boolean =>
    names.includes(name) || (!spec.api.cpp && names.includes(name.replace(/\(.*/, '')));
  const usesNew = ({ key, steps }: Violation): boolean =>
    isNew(key) ||
    steps.some(({ op }) => isNew(op)) ||
    context.oracles.rules.some((rule) => rule.key === key && rule.members.some(isNew));
  // A new function may only have made the object on which an old one fails, as it does without it.
  const violations = violationLog.groups().flatMap((group) => {
    const old = group.filter((each) => each.isRegular && !usesNew(each));
    return group.filter((each) => usesNew(each) && old.every(({ label }) => label !== each.label));
  });
  const excused: Assessment[] = [];
  const review = (defect: Assessment): Assessment | undefined => {
    const { kind, family, doubt, signs, reproducer } = defect;
    const isSettled = ['known', 'wrong'].includes(verdicts.get(idOf(family))?.verdict ?? '');
    if (isSettled || signs.some(({ name }) => name === 'documented-stop')) excused.push(defect);
    const isFair = isBadEnding(kind) && !irregularity(context.oracles.intended, reproducer.sequence.steps);
    return !doubt || (isFair && !excused.includes(defect)) ? defect : undefined;
  };
  const triaged = await triageNewer(context, search, { violations, review, listing: UNDER_REVIEW });
  // A call that leaked did return.
  const neverReturned = (name = ''): boolean => {
    const { crash, clean, leak } = endings.get(name) ?? {};
    return Boolean(crash) && !clean && !leak;
  };
  const faults = await newFaults([...triaged.findings, ...triaged.doubtful], sites.base.sanitized);
  const explained = new Set([...excused, ...triaged.brokenRules].map(({ key }) => key));
  return {
    faults: faults.map((each) => ({ ...each, isBroken: each.isBroken || neverReturned(each.cause) })),
    untried: [...endings.keys()]
      .filter((name) => isNew(name) && neverReturned(name) && !explained.has(endingKey('crash', name)))
      .sort(),
  };
}
