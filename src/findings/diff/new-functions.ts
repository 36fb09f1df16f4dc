// Triage for the functions that only the newer version has: which violations are their own, and not those of older code.
import type { Finding } from '../finding.js';
import type { TriageContext } from '../reduce.js';
import type { UserVerdicts } from '../verdicts.js';
import type { Violation } from '../../search/oracles/violation-log.js';
import type { SearchResult } from '../../search/result.js';
import { doubtfulFaults, neverReturned } from './doubtful.js';
import { findingsAmong, newFaults, sitesOfNewer } from './faults.js';
import type { DifferenceFinding } from './result.js';
import type { VersionSites } from './witness.js';

interface NewFunctionSearch {
  readonly names: readonly string[];
  readonly searched: SearchResult;
  readonly sites: Required<VersionSites>;
  readonly verdicts: UserVerdicts;
}

export async function triageNewFunctions(
  context: TriageContext,
  { names, searched, sites: versions, verdicts }: NewFunctionSearch,
): Promise<{ faults: DifferenceFinding[]; untried: string[] }> {
  const { spec, violationLog, endings } = searched;
  // In C, an operation such as `set_option(OPTION)` is one form of a call of `set_option`.
  const isNew = (name: string): boolean =>
    names.includes(name) || (!spec.api.cpp && names.includes(name.replace(/\(.*/, '')));
  const usesNew = ({ kind, key, steps }: Violation): boolean =>
    isNew(key) ||
    steps.some(({ op }) => isNew(op)) ||
    (kind === 'relation' && context.oracles.rules.some((rule) => rule.key === key && rule.members.some(isNew)));
  const related = violationLog
    .groups()
    .filter((violations) => violations.some(usesNew))
    .flat();
  const [withNew, withoutNew] = [related.filter(usesNew), related.filter((each) => !usesNew(each))];
  const sites = sitesOfNewer(versions);
  const found = await findingsAmong(context, searched, withNew, sites, verdicts);

  // A new function may only have made the object on which an old one fails, as it does without it.
  const blamesOld = ({ functions }: Finding): boolean => !functions.some(isNew);
  const old = found.some(blamesOld) ? await findingsAmong(context, searched, withoutNew, sites, verdicts) : [];
  const isOld = (finding: Finding): boolean =>
    blamesOld(finding) && old.some((each) => [each, ...each.also].some(({ family }) => family === finding.family));
  const violations = withNew.filter(
    ({ kind, key }) => isNew(key) || !withoutNew.some((each) => each.kind === kind && each.key === key),
  );
  const doubtful = await doubtfulFaults(context, { violations, found, isNew, searched, sites, verdicts });
  const faults = await newFaults([...found.filter((each) => !isOld(each)), ...doubtful.faults], versions.passing);
  return {
    faults: faults.map((each) => ({
      ...each,
      isBroken: each.isBroken || neverReturned(endings, each.functions[0] ?? ''),
    })),
    untried: doubtful.untried,
  };
}
