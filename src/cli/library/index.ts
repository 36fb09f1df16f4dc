// Holdfast as a library. Each job gives what its command prints with --json, and prints nothing itself.
import { buildGym } from '../../evaluation/gym/build.js';
import { evaluate } from '../../evaluation/gym/evaluate.js';
import { check as checkJob } from '../../pipeline/check.js';
import { diff as diffJob } from '../../pipeline/diff.js';
import { init as initJob } from '../../pipeline/init.js';
import { apiOf, contractsOf } from '../../pipeline/inspect.js';
import type { Progress } from '../../system/progress.js';
import { run as runJob } from '../../pipeline/run.js';
import type { QueueFlags } from '../../pipeline/tasks/with-queue.js';
import { unit as unitJob } from '../../pipeline/unit.js';
import { witness as witnessJob } from '../../pipeline/witness.js';
import { cancellable } from '../../system/cancel.js';
import { refuseOtherHosts } from '../../system/host.js';
import { type JobInput, startJob } from '../start-job.js';
import type { WorkerResult } from '../worker/serve.js';
import type * as Given from './options.js';

export type { GymBuildSummary } from '../../evaluation/gym/results/build-summary.js';
export type { CheckResult } from '../../pipeline/check.js';
export type { DiffSummary } from '../../pipeline/diff/write.js';
export { type Diagnosis, doctor } from '../../pipeline/doctor.js';
export type { Reason } from '../../findings/weigh.js';
export type { ListedFinding, Summary } from '../../report/summary.js';
export { type TriageOptions, type TriageResult, triage } from '../../pipeline/triage.js';
export type { WitnessSummary } from '../../pipeline/witness/write.js';
export { HoldfastError, JobError, UsageError } from '../../system/errors.js';
export type { WorkerResult };
export type * from './options.js';

/** A job checks each number as text, as it comes from the command line. */
type AsFlags<T> = {
  readonly [Key in keyof T]: Exclude<T[Key], number> | ([Extract<T[Key], number>] extends [never] ? never : string);
};

const progressFor = ({ onProgress }: Given.JobOptions): Progress => ({
  note: (text) => onProgress?.({ kind: 'note', text }),
  status: (text) => onProgress?.({ kind: 'status', text }),
});

/** Until the search begins, `signal` cancels the whole job. From then on it only ends the search. */
async function perform<T extends Given.OutputOptions, Result>(
  name: string,
  options: T,
  job: (input: JobInput<AsFlags<T> & QueueFlags>) => Promise<Result>,
): Promise<Result> {
  const { folder = '.', signal = new AbortController().signal } = options;
  refuseOtherHosts();
  signal.throwIfAborted();
  const flags = Object.fromEntries(
    Object.entries(options).map(([key, value]: [string, unknown]) => [
      key,
      typeof value === 'number' ? String(value) : value,
    ]),
  ) as AsFlags<T> & QueueFlags;
  const outright = new AbortController();
  const cancel = (): void => outright.abort(signal.reason);
  const onSearch = (): AbortSignal => {
    signal.removeEventListener('abort', cancel);
    return signal;
  };
  signal.addEventListener('abort', cancel);
  try {
    return await cancellable(outright.signal, () =>
      startJob({ name, folder, flags, onSearch, progress: progressFor(options) }, job),
    );
  } finally {
    signal.removeEventListener('abort', cancel);
  }
}

/** Writes a suite or extends it, and looks for bugs. */
export const run = (options: Given.RunOptions = {}): ReturnType<typeof runJob> => perform('run', options, runJob);

/** Builds the library as it is now, and runs a suite against it. */
export const check = (options: Given.CheckOptions = {}): ReturnType<typeof checkJob> =>
  perform('check', options, (input) => checkJob({ ...input, out: options.out }));

/** Shows how the behaviour of two versions differs. */
export const diff = (options: Given.DiffOptions): ReturnType<typeof diffJob> => perform('diff', options, diffJob);

/** Turns a bug report into a program that shows the fault. */
export const witness = (options: Given.WitnessOptions): ReturnType<typeof witnessJob> =>
  perform('witness', options, witnessJob);

/** Writes unit tests for functions, classes or files. */
export const unit = (options: Given.UnitOptions = {}): ReturnType<typeof unitJob> => perform('unit', options, unitJob);

export const api = (options: Given.JobOptions = {}): ReturnType<typeof apiOf> => perform('api', options, apiOf);

export const contracts = (options: Omit<Given.SearchOptions, 'out'> = {}): ReturnType<typeof contractsOf> =>
  perform('contracts', options, contractsOf);

/** Writes holdfast.toml, and gives its path. */
export const init = (options: Given.JobOptions = {}): Promise<string> => perform('init', options, initJob);

export const gymBuild = (options: Given.GymBuildOptions): ReturnType<typeof buildGym> =>
  perform('gym build', options, buildGym);

export const gymEval = (options: Given.GymEvalOptions): ReturnType<typeof evaluate> =>
  perform('gym eval', options, evaluate);

/** Works for a queue until `signal` aborts. */
export async function worker(options: Given.WorkerOptions): Promise<WorkerResult> {
  const { queue, jobs, sandbox, signal } = options;
  refuseOtherHosts();
  const { serve } = await import('../worker/serve.js');
  return serve({
    flags: { queue, sandbox, jobs: jobs?.toString() },
    progress: progressFor(options),
    onStart: () => signal,
  });
}
