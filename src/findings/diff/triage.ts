// Triage of a search between two versions: its differences, the promises that only the newer breaks, and the faults that it mends.
import { openTriageContext } from '../triage.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { RuleChoices } from '../../relations/rules.js';
import { type Runner, withRunner } from '../../exec/harness/runner.js';
import { OracleSet } from '../../search/oracles/oracle-set.js';
import { VersionPair } from '../../search/version-pair.js';
import { type NewerSearch, otherBrokenPromises } from './faults.js';
import { type DifferenceContext, findDifferences, type VersionContexts } from './differences.js';
import type { HarnessPair } from './pair.js';
import { withOlderTallies, withPromisesOf } from './promises.js';
import type { VersionComparison } from './result.js';

interface DifferenceTriage extends Omit<DifferenceContext, 'versions' | 'contexts'>, NewerSearch {
  readonly pair: HarnessPair;
  readonly choices: RuleChoices;
  /** What the newer version promises counts too. What it leaves out or forbids does not. */
  readonly newSpec: ApiSpec;
  /** Runs spent on shrinking one violation. */
  readonly effort: number;
  /** Whether to look for the crashes, hangs and leaks that only the older version has. */
  readonly withMended: boolean;
}

export type TriagedDifferences = Pick<VersionComparison, 'differences' | 'mended'>;

/** The same with the two versions exchanged. The aim's regions are edges of the newer one, so they are left out. */
function reversed(context: DifferenceContext): DifferenceContext {
  const { versions, sites, contexts, roles, aim } = context;
  return {
    ...context,
    versions: versions.reversed,
    sites: { passing: sites.failing.sanitized, failing: { sanitized: sites.passing, optimized: sites.passing } },
    contexts: [contexts[1], contexts[0]],
    roles: [roles[1], roles[0]],
    aim: { ...aim, regions: new Uint16Array() },
  };
}

export function findAllDifferences(input: DifferenceTriage): Promise<TriagedDifferences> {
  const { pair, choices, newSpec, effort, purpose, withMended } = input;
  const { spec } = input.searched;
  const oldOracles = new OracleSet(spec, choices);
  const newOracles = new OracleSet(withPromisesOf(spec, newSpec), choices);
  const contextsOn = (runner: Runner): VersionContexts => [
    openTriageContext(oldOracles, runner, effort),
    openTriageContext(newOracles, runner, effort),
  ];
  return withRunner(pair.base, (base) =>
    withRunner(pair.head, async (head) => {
      const [older, newer] = [contextsOn(base), contextsOn(head)];
      const searched = { ...input.searched, violationLog: await withOlderTallies(older[0], input.searched) };
      const versions = new VersionPair(spec, base, head);
      const context = { ...input, searched, versions, contexts: [older, newer] as const };
      const differences = await findDifferences(context, 'difference');
      const broken = purpose === 'report' ? [] : await otherBrokenPromises(older[0], newer[0], context, differences);
      return {
        differences: [...differences, ...broken],
        mended: withMended ? await findDifferences(reversed(context), 'mending') : [],
      };
    }),
  );
}
