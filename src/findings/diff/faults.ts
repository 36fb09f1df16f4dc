// Faults of the newer version that no comparison of values shows. They are triaged as a run's findings are.
import { type Finding, idOf, isBadEnding } from '../finding.js';
import type { TriageContext } from '../reduce.js';
import { runWitness, type WitnessSites } from '../run-witness.js';
import { triage } from '../triage.js';
import { knownIds, retiredIds, type UserVerdicts } from '../verdicts.js';
import { isFailure } from '../witness-outcome.js';
import { extensionOf } from '../../program/language.js';
import type { TestSite } from '../../exec/programs/site.js';
import { type Violation, ViolationLog } from '../../search/oracles/violation-log.js';
import type { SearchResult } from '../../search/result.js';
import type { DifferenceFinding } from './result.js';
import type { VersionSites } from './witness.js';

/** Where the newer version's faults are confirmed. The files of both builds go in one folder. */
export const sitesOfNewer = ({ failing, plain }: Required<VersionSites>): WitnessSites => ({
  sanitized: failing,
  optimized: { ...plain, folder: failing.folder },
});

/** Triages only these of a search's violations, and gives the findings that are neither doubtful nor known. */
export async function findingsAmong(
  context: TriageContext,
  { violationLog: whole, endings }: Pick<SearchResult, 'violationLog' | 'endings'>,
  violations: readonly Violation[],
  sites: WitnessSites,
  verdicts: UserVerdicts,
): Promise<readonly Finding[]> {
  if (violations.length === 0) return [];
  const violationLog = new ViolationLog();
  violationLog.merge({ tallies: whole.tallies, violations });
  const [retired, known] = [retiredIds(verdicts), new Set(knownIds(verdicts))];
  return (await triage(context, { violationLog, endings, sites, retired, known, purpose: 'new fault' })).findings;
}

/** Those whose witness does not fail against the older version too. Each gets an id that no finding of a run has. */
export async function newFaults(findings: readonly Finding[], older: TestSite): Promise<DifferenceFinding[]> {
  const file = `fault${extensionOf(older.library)}`;
  const faults: DifferenceFinding[] = [];
  for (const finding of findings) {
    const { kind, family, source, functions, expected, happened, doubt, steps = [] } = finding;
    const outcome = await runWitness(older, { file, source });
    if (isFailure(outcome)) continue;
    const id = `new-${idOf(family)}`;
    const ending = isBadEnding(kind) ? kind : undefined;
    faults.push({
      ...finding,
      ...{ id, ending, cause: functions[0], alsoIn: [], remark: doubt, isBroken: doubt === undefined },
      base: outcome.kind === 'does not build' ? 'no such call' : 'no fault',
      head: happened,
      calls: steps.map(({ op }) => op),
      breaks: { base: [], head: ending ? [] : [expected] },
    });
  }
  return faults;
}
