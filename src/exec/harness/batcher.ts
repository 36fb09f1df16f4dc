import type { ApiSpec } from '../../program/api-spec.js';
import type { Trace } from '../../program/observation.js';
import type { Sequence } from '../../program/sequence.js';
import type { Runner } from './runner.js';

interface PendingTrace {
  readonly sequence: Sequence;
  readonly resolve: (trace: Trace) => void;
  readonly reject: (error: unknown) => void;
}

/** Lets many tasks that each want one trace at a time share a batch, and so a fork. The tasks must await nothing else. */
export class Batcher {
  private waiting: PendingTrace[] = [];

  constructor(
    private readonly runner: Runner,
    private readonly spec: ApiSpec,
  ) {}

  trace(sequence: Sequence): Promise<Trace> {
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ sequence, resolve, reject }) === 1) setImmediate(() => void this.flush());
    });
  }

  private async flush(): Promise<void> {
    const batch = this.waiting;
    this.waiting = [];
    try {
      for (const { resolve, trace } of await this.runner.traceEach(this.spec, batch)) resolve(trace);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }
}
