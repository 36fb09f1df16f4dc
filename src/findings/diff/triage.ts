// From a finished search between two versions to all that it shows.
import type { TriageContext } from '../reduce.js';
import { openTriageContext } from '../triage.js';
import type { UserVerdicts } from '../verdicts.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { RuleChoices } from '../../relations/rules.js';
import { withRunner } from '../../exec/harness/runner.js';
import { OracleSet } from '../../search/oracles/oracle-set.js';
import { VersionPair } from '../../search/version-pair.js';
import type { SearchResult } from '../../search/result.js';
import { findingsAmong, newFaults } from './faults.js';
import { type JudgedDifference, type DifferenceContext, findDifferences } from './differences.js';
import type { Pair } from './pair.js';
import { keptByOlder, withOlderTallies, withPromisesOf } from './promises.js';
import type { Comparison, DifferenceFinding } from './result.js';
import { type Reach, reachOf } from '../../pipeline/diff/coverage.js';
import type { VersionSites } from './witness.js';

export interface Judging extends Pick<DifferenceContext, 'roles' | 'purpose' | 'aim' | 'targets' | 'effort'> {
  readonly pair: Pair;
  /** Under the older version's docs and contracts. */
  readonly searched: SearchResult;
  readonly choices: RuleChoices;
  readonly verdicts: UserVerdicts;
  /** The newer version's own. What it promises counts too, and what it leaves out or forbids does not. */
  readonly newModel: ApiSpec;
  readonly stands: Required<VersionSites>;
  readonly withMended: boolean;
}

/**
 * A difference has the plainest witness, which may keep a promise that other calls now break. The search met those too.
 */
async function otherBrokenPromises(
  { searched, stands, verdicts }: Judging,
  { violationLog }: DifferenceContext,
  [older, newer]: readonly [TriageContext, TriageContext],
  heard: readonly JudgedDifference[],
): Promise<DifferenceFinding[]> {
  const told = new Set(heard.flatMap(({ isBroken, brokenKeys }) => (isBroken ? brokenKeys : [])));
  const violations = await keptByOlder(older, violationLog);
  if (violations.every(({ key }) => told.has(key))) return [];
  const sites = { sanitized: stands.failing, optimized: { ...stands.plain, folder: stands.failing.folder } };
  const found = await findingsAmong(newer, { ...searched, violationLog }, violations, sites, verdicts);
  const untold = found.filter((each) => ![each, ...each.also].some(({ key }) => told.has(key)));
  return newFaults(untold, stands.passing);
}

export function judge(
  judging: Judging,
): Promise<Pick<Comparison, 'differences' | 'mended'> & { readonly reach: Reach }> {
  const { pair, searched, choices, newModel, stands, roles, aim, targets, effort } = judging;
  const { spec, corpus } = searched;
  const oracleSets = [new OracleSet(spec, choices), new OracleSet(withPromisesOf(spec, newModel), choices)] as const;
  return withRunner(pair.base, (older) =>
    withRunner(pair.head, async (newer) => {
      const before = [
        openTriageContext(oracleSets[0], older, effort),
        openTriageContext(oracleSets[1], older, effort),
      ] as const;
      const after = [
        openTriageContext(oracleSets[0], newer, effort),
        openTriageContext(oracleSets[1], newer, effort),
      ] as const;
      const comparing: DifferenceContext = {
        ...judging,
        versions: new VersionPair(spec, older, newer),
        contexts: [before, after],
        corpus: [...corpus.entries.map(({ sequence }) => sequence), ...searched.violationLog.groups().flat()].map(
          ({ steps }) => steps,
        ),
        violationLog: await withOlderTallies(before[0], searched),
      };
      const heard = await findDifferences(comparing, 'difference');
      const broken =
        judging.purpose === 'difference'
          ? await otherBrokenPromises(judging, comparing, [before[0], after[0]], heard)
          : [];
      const reversed: DifferenceContext = {
        ...comparing,
        versions: comparing.versions.reversed,
        stands: { passing: stands.failing, failing: stands.passing },
        contexts: [after, before],
        roles: [roles[1], roles[0]],
        aim: { ...aim, regions: new Uint16Array() },
      };
      const mended = judging.withMended ? await findDifferences(reversed, 'mending') : [];
      const differences = [...heard, ...broken];
      return {
        differences,
        mended: mended.filter(({ remark }) => remark === undefined),
        reach: await reachOf({ searched, aim, targets, findings: [...differences, ...mended] }, newer, stands.plain),
      };
    }),
  );
}
