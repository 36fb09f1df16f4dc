import { roleClaim, subjectAt } from '../../contracts/claims.js';
import type { Runner } from '../../exec/harness/runner.js';
import type { ApiSpec, Callable } from '../../program/api-spec.js';
import { type Contract, noted, type Role } from '../../program/contract.js';
import { withCleanup } from '../../program/lifetimes.js';
import type { Trace } from '../../program/observation.js';
import { isComplete } from '../../program/observation.js';
import { keyOf, refAt, type Sequence, type Step } from '../../program/sequence.js';

/** Steps that end with a call of the function that is being examined. */
export interface SampleCall {
  readonly before: readonly Step[];
  readonly call: Step;
}

export interface TracedCall extends SampleCall {
  /** The trace of the steps without their cleanup. */
  readonly trace: Trace;
}

export interface TracedSequence {
  readonly sequence: Sequence;
  readonly trace: Trace;
}

export const stepsOf = ({ before, call }: SampleCall): Step[] => [...before, call];
export const hasMade = ({ contract }: Callable, { call, trace }: TracedCall): boolean =>
  contract.yields.some(({ position }) => trace.values.get(keyOf(refAt(call.id, position)))?.kind === 'pointer');
const unfinished = (sampleCall: SampleCall): Sequence => ({ steps: stepsOf(sampleCall), cleanup: [] });

/** The experiments on one function: its sample calls, a way to run variations of them, and its contract so far. */
export class Experiment {
  /** The sample calls that returned. If some of them are clean without the call, only those. */
  returned: readonly TracedCall[] = [];
  /** The sample calls that crashed, hung or otherwise ended inside the call. */
  failed: readonly TracedCall[] = [];
  /** The runs that may show a bug, the most telling first. What is learned from them keeps the search from repeating them. */
  readonly suspect: TracedSequence[] = [];

  constructor(
    private readonly runner: Runner,
    public spec: ApiSpec,
    readonly name: string,
  ) {}

  get callable(): Callable {
    return this.spec.get(this.name);
  }

  trace<T extends { readonly sequence: Sequence }>(items: readonly T[]): Promise<(T & { trace: Trace })[]> {
    return items.length === 0 ? Promise.resolve([]) : this.runner.traceEach(this.spec, items);
  }

  revise(contract: Contract): void {
    this.spec = this.spec.with({ [this.name]: contract });
  }

  /** Does `work` as if `change` were made to the contract. What it concludes is lost. */
  async supposing<T>(change: Partial<Contract>, work: () => Promise<T>): Promise<T> {
    const { spec } = this;
    this.revise({ ...this.callable.contract, ...change });
    try {
      return await work();
    } finally {
      this.spec = spec;
    }
  }

  /** Runs each sample call, with its cleanup or without. One whose call was never reached is left out. */
  async run<T extends SampleCall>(sampleCalls: readonly T[], cleansUp = false): Promise<(T & TracedSequence)[]> {
    const items = sampleCalls.map((sampleCall) => ({
      ...sampleCall,
      sequence: cleansUp ? withCleanup(this.spec, stepsOf(sampleCall)) : unfinished(sampleCall),
    }));
    return (await this.trace(items)).filter(
      ({ before, trace }) => trace.at >= before.length && !trace.skipped.includes(before.length),
    );
  }

  /** Runs new sample calls, and sorts them into `returned` and `failed`. */
  async admit(sampleCalls: readonly SampleCall[]): Promise<void> {
    const tried = (await this.run(sampleCalls)).map(({ before, call, sequence, trace }) => ({
      before: before.filter((_, index) => !trace.skipped.includes(index)),
      ...{ call, sequence, trace },
    }));
    const byLength = tried.sort((a, b) => a.before.length - b.before.length);
    const returned = byLength.filter(({ trace }) => isComplete(trace));
    const controls = await this.trace(returned.map(({ before }) => ({ sequence: withCleanup(this.spec, before) })));
    const sound = returned.filter((_, index) => controls[index]?.trace.ending === 'clean');
    this.returned = sound.length > 0 ? sound : returned;
    const failed = byLength.filter(({ trace }) => !isComplete(trace));
    this.failed = failed;
    this.suspect.push(...failed);
  }

  /** Records what an experiment showed of the parameter at `position`, of the result, or of the call. */
  conclude(
    position: number | 'call',
    topic: string,
    claim: string,
    detail: string | undefined,
    change: Partial<Contract>,
  ): void {
    const { contract, params } = this.callable;
    const subject = position === 'call' ? position : subjectAt(params, position);
    this.revise(noted(contract, { subject, topic, claim, source: 'experiment', detail }, change));
  }

  concludeRole(index: number, role: Role, detail: string): void {
    const { contract, params } = this.callable;
    this.conclude(index, 'role', roleClaim(role, params), detail, { roles: contract.roles.with(index, role) });
  }
}
