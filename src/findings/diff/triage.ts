// Triage of a search between two versions: its differences, the promises that only the newer breaks, and the faults that it mends.
import { openTriageContext } from '../triage.js';
import type { ApiSpec } from '../../program/api-spec.js';
import type { RuleChoices } from '../../relations/rules.js';
import { type Runner, withRunner } from '../../exec/harness/runner.js';
import { OracleSet } from '../../search/oracles/oracle-set.js';
import { type NewerSearch, otherBrokenPromises } from './faults.js';
import { type ComparedVersion, type DifferenceContext, findDifferences } from './differences.js';
import type { HarnessPair } from './pair.js';
import { withOlderTallies, withPromisesOf } from './promises.js';
import type { VersionComparison } from './result.js';

export interface DifferenceTriage extends DifferenceContext, NewerSearch {
  /** The names of the older version and the newer in messages, such as BASE and HEAD. */
  readonly roles: readonly [string, string];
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

export function findAllDifferences(input: DifferenceTriage): Promise<TriagedDifferences> {
  const { pair, roles, sites, aim, choices, newSpec, effort, purpose, withMended } = input;
  const { spec } = input.searched;
  const oldOracles = new OracleSet(spec, choices);
  const newOracles = new OracleSet(withPromisesOf(spec, newSpec), choices);
  const opened = (runner: Runner): Pick<ComparedVersion, 'runner' | 'contexts'> => ({
    runner,
    contexts: [openTriageContext(oldOracles, runner, effort), openTriageContext(newOracles, runner, effort)],
  });
  return withRunner(pair.base, (base) =>
    withRunner(pair.head, async (head) => {
      const older = { ...opened(base), role: roles[0], sites: sites.base };
      const newer = { ...opened(head), role: roles[1], sites: sites.head };
      const [[before], [after]] = [older.contexts, newer.contexts];
      const context = { ...input, searched: await withOlderTallies(before, input.searched) };
      const differences = await findDifferences(context, [older, newer], 'difference');
      const broken = purpose === 'report' ? [] : await otherBrokenPromises(before, after, context, differences);
      // The aim's regions are edges of the newer version.
      const unaimed = { ...context, aim: { ...aim, regions: new Uint16Array() } };
      const mended = withMended ? await findDifferences(unaimed, [newer, older], 'mending') : [];
      return { differences: [...differences, ...broken], mended };
    }),
  );
}
