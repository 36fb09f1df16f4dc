// What a command that writes to an output folder holds while it runs.
import { withOutput } from '../store/lock.js';
import { realPath } from '../system/files.js';
import type { Progress } from '../system/progress.js';
import type { Opening } from './stages/build.js';
import { Stopwatch } from './stage.js';

/** The options that `run`, `diff`, `witness` and `unit` share. */
export interface SearchCommandOptions extends Omit<Opening, 'excluded'> {
  readonly out: string;
  /** Called when the search begins. The signal that it returns ends the search early, and what was found is still written. */
  readonly onSearch?: () => AbortSignal;
}

/** A command spreads it into each stage's input, and the stage's type names the parts that it uses. */
export interface Job {
  /** The real path of the output folder. */
  readonly out: string;
  /** A folder that is removed when the job ends. */
  readonly scratch: string;
  readonly progress: Progress;
  readonly stopwatch: Stopwatch;
}

/** Locks the output folder for as long as `perform` takes. */
export function withJob<T>(
  { out, progress }: Pick<Job, 'out' | 'progress'>,
  perform: (job: Job) => Promise<T>,
): Promise<T> {
  return withOutput({ out, progress }, (scratch) =>
    perform({ out: realPath(out), scratch, progress, stopwatch: new Stopwatch() }),
  );
}
