// `holdfast diff`: shows how the behaviour of two versions of a library differs.
import { refuseFallback } from '../build/fallback.js';
import type { VersionComparison } from '../findings/diff/result.js';
import {
  afterDifference,
  areSame,
  compareHeaders,
  mapCode,
  pairVersions,
  searchDifferences,
  triageDifferences,
} from './diff/compare.js';
import { concludeComparison, NO_CHANGE } from './diff/conclude.js';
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

async function compare(
  job: Job,
  base: Subject,
  head: Subject,
  options: DiffCommandOptions,
): Promise<VersionComparison> {
  const { onSearch, isOneEnough, public: isPublic = false } = options;
  const map = await mapCode({ ...job, subject: head });
  const paired = await pairVersions({ ...job, base, head, map, roles: ['BASE', 'HEAD'], purpose: 'difference' });
  const input = { ...job, ...paired };
  const headers = await compareHeaders(input);
  job.progress.status('Learning valid use by experiment');
  const [signal, isDone] = [onSearch?.(), isOneEnough ? afterDifference() : undefined];
  const added = await searchNewFunctions({ ...input, signal });
  const search = await searchDifferences({ ...input, signal, isDone, settings: base.settings, budget: added?.budget });
  const interrupted = signal?.aborted ?? false;
  const triaged = await triageDifferences({ ...input, ...search, interrupted, withMended: !isPublic });
  return concludeComparison({ ...input, ...search, ...triaged, headers, added, interrupted, isPublic });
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
