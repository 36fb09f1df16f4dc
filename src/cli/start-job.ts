// The one way in which the command line and the library start a job.
import { type QueueFlags, type Sharing, withQueue } from '../pipeline/tasks/with-queue.js';
import { DEFAULT_OUT } from '../store/folder.js';
import { withCache } from '../system/cache-size.js';
import type { Progress } from '../system/progress.js';

export interface JobRequest<Flags> {
  /** The command. With the two folders, it tells this job from others in a queue. */
  readonly name: string;
  /** The library's folder, if the command has one. */
  readonly folder?: string;
  readonly flags: Flags;
  readonly progress: Progress;
  readonly onSearch?: () => AbortSignal;
}

/** What a job is called with. Each flag is an option of its own too, and the defaults are filled in. */
export type JobInput<Flags> = Omit<Flags, 'queue' | 'folder' | 'out'> &
  Sharing &
  Pick<JobRequest<Flags>, 'flags' | 'onSearch'> & { readonly folder: string; readonly out: string };

/** Holds the cache, and the queue if the flags name one, for as long as the job runs. */
export function startJob<Flags extends QueueFlags, Result>(
  { name, folder, flags, progress, onSearch }: JobRequest<Flags>,
  job: (input: JobInput<Flags>) => Promise<Result>,
): Promise<Result> {
  const out = flags.out ?? DEFAULT_OUT;
  return withCache(() =>
    withQueue([name, folder], flags, progress, (sharing) =>
      job({ ...flags, ...sharing, flags, folder: folder ?? '.', out, onSearch }),
    ),
  );
}
