// A function that BASE lacks has nothing to be compared with, so `diff` searches it for faults as a run would.
import { triageNewFunctions } from '../../findings/diff/faults.js';
import { newFunctions } from '../../search/aim/common-api.js';
import { aimAt } from '../../search/aim/steer.js';
import { withValuesFor } from '../../search/aim/values.js';
import type { DifferenceFinding } from '../../findings/diff/result.js';
import type { Job } from '../job.js';
import { stage } from '../stage.js';
import type { PairedVersions } from './compare.js';
import { type ChangeCoverage, measureChanges } from './coverage.js';
import { EFFORT, openTriageContext } from '../../findings/triage.js';
import { plural } from '../../program/words.js';
import { withRunner } from '../../exec/harness/runner.js';
import { OracleSet } from '../../search/oracles/oracle-set.js';
import { search, type SearchPlan } from '../../search/search.js';
import { planFor } from '../stages/search.js';
import { sharedSearch } from '../tasks/search.js';

interface NewFunctionsInput extends PairedVersions, Pick<Job, 'progress'>, Pick<SearchPlan, 'signal'> {}

export interface NewFunctionResults {
  readonly faults: readonly DifferenceFinding[];
  /** The new functions that crashed in every call, where each crash may be the caller's doing. */
  readonly untried: readonly string[];
  readonly coverage: ChangeCoverage;
  readonly run: number;
  /** Half of the settings' budget. The comparison gets the other half. */
  readonly budget: SearchPlan['budget'];
}

const halved = (budget: SearchPlan['budget']): SearchPlan['budget'] =>
  'runs' in budget ? { runs: Math.ceil(budget.runs / 2) } : { seconds: budget.seconds / 2 };

/** Undefined if there is no new function. It needs `map` with the edges of `head`'s own harness, so it goes before the comparison. */
export const searchNewFunctions = stage(
  'search',
  async (input: NewFunctionsInput): Promise<NewFunctionResults | undefined> => {
    const { base, head, map, changes, sites, seeds, signal, progress } = input;
    const names = newFunctions(base.spec.api, head.spec.api).map(({ name }) => name);
    if (names.length === 0) return undefined;
    const targets = changes.targets.filter(({ routine }) =>
      map.entriesTo([routine]).some((name) => names.includes(name)),
    );
    const aim = { ...aimAt(map, targets, names), favourites: names };
    const { seed, budget: whole } = planFor(base);
    const budget = halved(whole);
    const searched = await search(withValuesFor(head.spec, map, targets), {
      ...planFor(head),
      ...{ signal, seeds, seed, budget, aim },
      share: sharedSearch(head, progress, { signal }),
      onProgress: ({ run }) => progress.status(`Trying the new functions: ${plural(run, 'sequence')}`),
    });
    progress.note(`Tried ${plural(names.length, 'new function')} in ${plural(searched.run, 'sequence')}`);

    const oracles = new OracleSet(searched.spec, head.choices);
    const effort = signal?.aborted ? EFFORT.hurried : EFFORT.usual;
    const { faults, untried } = await withRunner(head.harness, (runner) =>
      triageNewFunctions(openTriageContext(oracles, runner, effort), {
        names,
        searched,
        sites,
        verdicts: head.verdicts,
      }),
    );
    const coverage = await measureChanges({
      searched,
      aim,
      targets,
      findings: faults,
      harness: head.harness,
      site: sites.head.optimized,
    });
    return { faults, untried, coverage, budget, run: searched.run };
  },
);
