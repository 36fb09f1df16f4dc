// Triage of a search between two versions: its differences, the promises that only the newer breaks, and the faults that it mends.
import type { ViolationLog } from '../../search/oracles/violation-log.js';
import type { TriageContext } from '../reduce.js';
import { openTriageContext } from '../triage.js';
import type { UserVerdicts } from '../verdicts.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { RuleChoices } from '../../relations/rules.js';
import { Runner, withRunner } from '../../exec/harness/runner.js';
import { OracleSet } from '../../search/oracles/oracle-set.js';
import { VersionPair } from '../../search/version-pair.js';
import type { SearchResult } from '../../search/result.js';
import { newFaults, triageNewer } from './faults.js';
import { type DifferenceContext, type DifferenceWithKeys, findDifferences } from './differences.js';
import type { HarnessPair } from './pair.js';
import { keptByOlder, withOlderTallies, withPromisesOf } from './promises.js';
import type { DifferenceFinding, VersionComparison } from './result.js';
import type { VersionSites } from './witness.js';

export interface DifferenceTriage extends Pick<DifferenceContext, 'roles' | 'purpose' | 'aim' | 'targets' | 'effort'> {
  readonly pair: HarnessPair;
  /** It ran under the older version's docs and contracts. */
  readonly searched: SearchResult;
  readonly choices: RuleChoices;
  readonly verdicts: UserVerdicts;
  /** What the newer version promises counts too. What it leaves out or forbids does not. */
  readonly newSpec: ApiSpec;
  readonly sites: Required<VersionSites>;
  /** Whether to look for the crashes, hangs and leaks that only the older version has. */
  readonly withMended: boolean;
}

export type TriagedDifferences = Pick<VersionComparison, 'differences' | 'mended'>;

/** A difference gets the plainest witness, which may keep a promise that other calls of the search broke. */
async function otherBrokenPromises(
  input: DifferenceTriage,
  violationLog: ViolationLog,
  [older, newer]: readonly [TriageContext, TriageContext],
  differences: readonly DifferenceWithKeys[],
): Promise<DifferenceFinding[]> {
  const reported = new Set(differences.flatMap(({ isBroken, brokenKeys }) => (isBroken ? brokenKeys : [])));
  const violations = await keptByOlder(older, violationLog);
  if (violations.every(({ key }) => reported.has(key))) return [];
  const { findings } = await triageNewer(newer, input, { violationLog, violations, listing: { least: 0, most: 0 } });
  const others = findings.filter((each) => ![each, ...each.also].some(({ key }) => reported.has(key)));
  return newFaults(others, input.sites.passing);
}

/** The same with the two versions exchanged. The aim's regions are edges of the newer one, so they are left out. */
function reversed(context: DifferenceContext): DifferenceContext {
  const { versions, sites, contexts, roles, aim } = context;
  return {
    ...context,
    versions: versions.reversed,
    sites: { passing: sites.failing, failing: sites.passing },
    contexts: [contexts[1], contexts[0]],
    roles: [roles[1], roles[0]],
    aim: { ...aim, regions: new Uint16Array() },
  };
}

export function findAllDifferences(input: DifferenceTriage): Promise<TriagedDifferences> {
  const { pair, searched, choices, newSpec, effort, purpose, withMended } = input;
  const { spec, corpus } = searched;
  const [oldOracles, newOracles] = [
    new OracleSet(spec, choices),
    new OracleSet(withPromisesOf(spec, newSpec), choices),
  ];
  const contextsOn = (runner: Runner): [TriageContext, TriageContext] => [
    openTriageContext(oldOracles, runner, effort),
    openTriageContext(newOracles, runner, effort),
  ];
  const kept = [...corpus.entries.map(({ sequence }) => sequence), ...searched.violationLog.groups().flat()];
  return withRunner(pair.base, (older) =>
    withRunner(pair.head, async (newer) => {
      const [before, after] = [contextsOn(older), contextsOn(newer)];
      const violationLog = await withOlderTallies(before[0], searched);
      const context: DifferenceContext = {
        ...input,
        versions: new VersionPair(spec, older, newer),
        contexts: [before, after],
        corpus: kept.map(({ steps }) => steps),
        violationLog,
      };
      const differences = await findDifferences(context, 'difference');
      const broken =
        purpose === 'difference'
          ? await otherBrokenPromises(input, violationLog, [before[0], after[0]], differences)
          : [];
      return {
        differences: [...differences, ...broken],
        mended: withMended ? await findDifferences(reversed(context), 'mending') : [],
      };
    }),
  );
}
