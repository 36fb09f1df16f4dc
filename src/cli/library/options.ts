// What a program passes to each job. The names are those of the command line's flags, which docs/commands.md describes.
import type { FrameworkName } from '../../build/settings.js';

export interface ProgressEvent {
  /** A `note` is something that is done. A `status` is what is going on, until the next event. */
  readonly kind: 'note' | 'status';
  readonly text: string;
}

export interface JobOptions {
  /** The library's folder. Default: the current one. */
  readonly folder?: string;
  /** Default: one per core. */
  readonly jobs?: number;
  readonly sandbox?: 'auto' | 'bubblewrap' | 'landlock' | 'none';
  readonly onProgress?: (event: ProgressEvent) => void;
  /**
   * Once `run`, `unit`, `diff` or `witness` has begun to search, this ends the search, and the job still saves and gives
   * what it found, with `interrupted` set. At any other point the job rejects with the signal's reason.
   */
  readonly signal?: AbortSignal;
}

export interface OutputOptions extends JobOptions {
  /** Default: ./holdfast-out */
  readonly out?: string;
}

export interface SearchOptions extends OutputOptions {
  /** Seconds, or a time such as `5m`. Default: 60. */
  readonly time?: number | string;
  readonly runs?: number;
  readonly seed?: number;
}

export interface QueueOptions {
  /** The URL of a Redis or Valkey server, through which workers share the job. */
  readonly queue?: string;
  readonly queueWait?: number | string;
}

export interface WorkerOptions extends Omit<JobOptions, 'folder' | 'signal'> {
  readonly queue: string;
  /** Makes it give its jobs back, and end. */
  readonly signal: AbortSignal;
}

export interface ModelOptions {
  /** PROVIDER:NAME. The key comes from the environment. */
  readonly model?: string;
  readonly baseUrl?: string;
  readonly strongModel?: string;
  readonly strongBaseUrl?: string;
  readonly maxRequests?: number;
  readonly maxTokens?: number;
  readonly maxCost?: number;
  readonly publicOnly?: boolean;
  readonly offline?: boolean;
}

export interface RunOptions extends SearchOptions, ModelOptions, QueueOptions {
  readonly fresh?: boolean;
  readonly framework?: FrameworkName;
  readonly maxTests?: number;
  readonly promisesOnly?: boolean;
  readonly strengthen?: boolean;
  readonly holdOut?: number;
  readonly onlyMissing?: boolean;
  readonly testCommand?: string;
  readonly without?: string;
}

export interface CheckOptions extends OutputOptions {
  readonly suite?: string;
  readonly update?: boolean;
  readonly junit?: string;
}

export interface DiffOptions extends SearchOptions, QueueOptions {
  /** Each is a revision of `folder`, or a folder. With no `head`, it is the working tree. */
  readonly base: string;
  readonly head?: string;
  readonly baseSettings?: boolean;
  readonly public?: boolean;
}

export interface WitnessOptions extends SearchOptions, ModelOptions, QueueOptions {
  readonly report: string;
  readonly at?: string;
  readonly fixed?: string;
  readonly doubtful?: boolean;
}

export interface UnitOptions extends SearchOptions, ModelOptions, QueueOptions {
  readonly focus?: readonly string[];
  /** A revision or a folder, for only the methods that have changed since. */
  readonly diff?: string;
  readonly framework?: FrameworkName;
  readonly embeddings?: string;
  readonly embeddingsUrl?: string;
  readonly without?: string;
}

export interface GymBuildOptions extends Omit<OutputOptions, 'sandbox'>, ModelOptions, QueueOptions {
  readonly cases: number;
  readonly seed?: number;
  /** Each of these is a list joined by commas. */
  readonly depth?: string;
  readonly types?: string;
  readonly lengths?: string;
  readonly byModel?: string;
  readonly suite?: string;
  readonly spec?: string;
  readonly agent?: string;
  readonly agentTime?: number | string;
}

export interface GymEvalOptions extends Omit<OutputOptions, 'sandbox' | 'folder'>, QueueOptions {
  /** The folder cases/ of a build. */
  readonly cases: string;
  readonly agent?: string;
  readonly baseline?: string | true;
  readonly context?: boolean;
  readonly time?: number | string;
  readonly attempts?: number;
}
