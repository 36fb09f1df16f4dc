// Joins what the stages of `diff` found into one comparison, with what they covered of the change.
import type { ChangedDeclarations } from '../../findings/diff/declarations.js';
import type { VersionComparison } from '../../findings/diff/result.js';
import type { TriagedDifferences } from '../../findings/diff/triage.js';
import { sharedWithBase } from '../../findings/diff/withheld.js';
import { firstOfEach } from '../../program/lists.js';
import type { ApiChanges } from '../../search/aim/common-api.js';
import { COMPARED } from '../../search/differential.js';
import { stage } from '../stage.js';
import type { DifferenceSearch, PairedVersions } from './compare.js';
import { changedFunctions, measureChanges, unreachedLines } from './coverage.js';
import type { NewFunctionResults } from './new-functions.js';

/** The comparison of two versions that have the same files. */
export const NO_CHANGE: VersionComparison = {
  ...{ added: [], removed: [], retyped: [], declarations: [], versions: [] },
  ...{ differences: [], mended: [], withheld: [], untried: [], changed: [], unreachedLines: [] },
  sequences: { run: 0, compared: 0, kept: 0, reused: 0 },
  isSameCode: true,
  interrupted: false,
};

interface ComparisonParts extends PairedVersions, DifferenceSearch, TriagedDifferences {
  readonly headers: ApiChanges & ChangedDeclarations;
  readonly added: NewFunctionResults | undefined;
  readonly interrupted: boolean;
  /** Withholds the crashes that may be a new way into a fault of BASE. */
  readonly isPublic: boolean;
}

export const concludeComparison = stage('verify', async (parts: ComparisonParts): Promise<VersionComparison> => {
  const { pair, sites, map, changes, seeds, searched, aim, targets, differences, mended, headers, added, interrupted } =
    parts;
  const findings = [...differences, ...mended];
  const coverage = await measureChanges({
    searched,
    aim,
    targets,
    findings,
    harness: pair.head,
    site: sites.head.optimized,
  });
  const all = firstOfEach([...differences, ...(added?.faults ?? [])], ({ id }) => id);
  const withheld = parts.isPublic ? await sharedWithBase(searched, pair.base, sites, changes.targets, all) : [];

  const coverages = added ? [coverage, added.coverage] : [coverage];
  return {
    ...headers,
    ...{ withheld, interrupted, isSameCode: false, untried: added?.untried ?? [] },
    differences: all.filter((each) => !withheld.includes(each)),
    mended: mended.filter(({ remark }) => remark === undefined),
    changed: changedFunctions(parts, coverages),
    unreachedLines: unreachedLines(map, changes, coverages),
    sequences: {
      run: searched.run + (added?.run ?? 0),
      compared: searched.violationLog.tally(COMPARED).held,
      kept: searched.corpus.entries.length,
      reused: seeds.length,
    },
  };
});
