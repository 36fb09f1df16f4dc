// The messages between a worker and one of its child processes.
import type { JobData } from '../../distributed/job.js';

export type ToProcess =
  | { readonly kind: 'job'; readonly job: JobData; readonly skew: number }
  | { readonly kind: 'payload'; readonly id: string; readonly bytes: Uint8Array };

export interface JobFailure {
  readonly message: string;
  readonly next: string;
  readonly exitCode: number;
}

/**
 * - declined: it could not build what the tasks need, and another worker may
 * - failed: the task could not be done
 */
export type JobOutcome =
  | { readonly kind: 'done'; readonly bytes: Uint8Array }
  | { readonly kind: 'declined' | 'failed'; readonly failure: JobFailure };

export type FromProcess = JobOutcome | { readonly kind: 'wanted'; readonly id: string };
