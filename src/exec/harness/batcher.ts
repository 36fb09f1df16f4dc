import type { ApiSpec } from '../../program/api-spec.js';
import type { Trace } from '../../program/observation.js';
import type { Sequence } from '../../program/sequence.js';
import type { Runner } from './runner.js';

/** A runner, or something that traces sequences with the help of several. */
export type Tracer = Pick<Runner, 'trace'>;

interface PendingTrace {
  readonly sequence: Sequence;
  readonly resolve: (trace: Trace) => void;
  readonly reject: (error: unknown) => void;
}

/** Lets many tasks that each want one trace at a time share a batch, and so a fork. The tasks must await nothing else. */
export class Batcher {
  private waiting: PendingTrace[] = [];

  constructor(
    private readonly runner: Tracer,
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
      const traces = await this.runner.trace(
        this.spec,
        batch.map(({ sequence }) => sequence),
      );
      for (const [index, trace] of traces.entries()) batch[index]?.resolve(trace);
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
  }
}
