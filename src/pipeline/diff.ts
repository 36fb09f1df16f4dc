// `holdfast diff`: shows how the behaviour of two versions of a library differs.
import { refuseFallback } from '../build/fallback.js';
import type { VersionComparison } from '../findings/diff/result.js';
import { sharedWithBase } from '../findings/diff/withheld.js';
import { firstOfEach } from '../program/lists.js';
import { COMPARED } from '../search/differential.js';
import {
  afterDifference,
  areSame,
  compareHeaders,
  mapCode,
  pairVersions,
  searchDifferences,
  triageDifferences,
} from './diff/compare.js';
import { changedFunctions, measureChanges, unreachedLines } from './diff/coverage.js';
import { searchNewFunctions } from './diff/new-functions.js';
import { findSides, openSide, type SideNames } from './diff/sides.js';
import { type DiffSummary, writeDiff } from './diff/write.js';
import { type Job, type SearchCommandOptions, withJob } from './job.js';
import type { Subject } from './stages/analyze.js';

export interface DiffCommandOptions extends SearchCommandOptions, SideNames {
  /** Ends the search soon after the first difference. */
  readonly isOneEnough?: boolean;
  /** The results will be seen by anybody, so they show no memory fault that BASE has. */
  readonly public?: boolean;
}

const NO_CHANGE: VersionComparison = {
  ...{ added: [], removed: [], retyped: [], declarations: [], versions: [] },
  ...{ differences: [], mended: [], withheld: [], untried: [], changed: [], unreachedLines: [] },
  sequences: { run: 0, compared: 0, kept: 0, reused: 0 },
  isSameCode: true,
  interrupted: false,
};

async function compare(
  job: Job,
  base: Subject,
  head: Subject,
  options: DiffCommandOptions,
): Promise<VersionComparison> {
  const map = await mapCode({ ...job, subject: head });
  const paired = await pairVersions({ ...job, base, head, map, roles: ['BASE', 'HEAD'], purpose: 'difference' });
  const headers = await compareHeaders({ ...job, ...paired });

  job.progress.status('Learning valid use by experiment');
  const [signal, isDone] = [options.onSearch?.(), options.isOneEnough ? afterDifference() : undefined];
  const added = await searchNewFunctions({ ...job, ...paired, signal });
  const search = await searchDifferences({
    ...job,
    ...paired,
    signal,
    isDone,
    settings: base.settings,
    budget: added?.budget,
  });

  const interrupted = signal?.aborted ?? false;
  const { differences, mended } = await triageDifferences({
    ...job,
    ...paired,
    ...search,
    interrupted,
    withMended: !options.public,
  });
  const [{ pair, sites, changes, seeds }, { searched }] = [paired, search];
  const coverage = await measureChanges({
    ...job,
    ...search,
    findings: [...differences, ...mended],
    harness: pair.head,
    site: sites.plain,
  });
  const all = firstOfEach([...differences, ...(added?.faults ?? [])], ({ id }) => id);
  const withheld = options.public ? await sharedWithBase(searched, pair.base, sites, changes.targets, all) : [];

  const coverages = added ? [coverage, added.coverage] : [coverage];
  return {
    ...headers,
    ...{ withheld, interrupted, isSameCode: false, untried: added?.untried ?? [] },
    differences: all.filter((each) => !withheld.includes(each)),
    mended: mended.filter(({ remark }) => remark === undefined),
    changed: changedFunctions(paired, coverages),
    unreachedLines: unreachedLines(map, changes, coverages),
    sequences: {
      run: searched.run + (added?.run ?? 0),
      compared: searched.violationLog.tally(COMPARED).held,
      kept: searched.corpus.entries.length,
      reused: seeds.length,
    },
  };
}

export function diff(options: DiffCommandOptions): Promise<DiffSummary> {
  const { folder, flags, queue, progress } = options;
  return withJob(options, async (job) => {
    const sides = await findSides({ ...options, ...job });
    const settingsFolder = sides[options.baseSettings ? 'base' : 'head'].folder;
    const base = await openSide(sides.base, { ...job, flags, queue });
    const head = await openSide(sides.head, { ...job, flags, queue, settingsFolder });
    refuseFallback(head.library, base.library.system, 'in BASE');
    const comparison = areSame(base, head, progress) ? NO_CHANGE : await compare(job, base, head, options);
    return writeDiff({ ...job, folder, sides, base, head, comparison });
  });
}
