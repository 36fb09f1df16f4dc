import { roleClaim, subjectAt } from '../../contracts/claims.js';
import { type Contract, noted, type Role } from '../../program/contract.js';
import { withCleanup } from '../../program/lifetimes.js';
import type { Callable, Model } from '../../program/api-spec.js';
import type { Trace } from '../../program/observation.js';
import type { Sequence, Step } from '../../program/sequence.js';
import type { Runner } from '../../exec/runner.js';

/** Steps that end with a call of the function under study. */
export interface Specimen {
  readonly before: readonly Step[];
  readonly call: Step;
}

export interface Tried extends Specimen {
  /** Of the steps without their cleanup. */
  readonly trace: Trace;
}

export const stepsOf = ({ before, call }: Specimen): Step[] => [...before, call];
export const unfinished = (specimen: Specimen): Sequence => ({ steps: stepsOf(specimen), cleanup: [] });
export const ranThrough = ({ ending }: Trace): boolean => ending === 'clean' || ending === 'leak';

/** The study of one function: its specimens, a way to run variations of them, and the contract so far. */
export class Lab {
  /** Specimens in which the call returned, and, if there are such, which were clean without it. */
  returned: readonly Tried[] = [];
  /** Specimens that ended inside the call. */
  failed: readonly Tried[] = [];
  /** The shortest of those from each round. */
  readonly everFailed: Tried[] = [];

  constructor(
    private readonly runner: Runner,
    public model: Model,
    readonly name: string,
  ) {}

  get callable(): Callable {
    return this.model.get(this.name);
  }

  trace<T extends { readonly sequence: Sequence }>(items: readonly T[]): Promise<(T & { trace: Trace })[]> {
    return items.length === 0 ? Promise.resolve([]) : this.runner.traceEach(this.model, items);
  }

  /** Runs each specimen, with its cleanup or without. One whose call was never reached is left out. */
  async run<T extends Specimen>(specimens: readonly T[], cleansUp = false): Promise<(T & Tried)[]> {
    const items = specimens.map((specimen) => ({
      ...specimen,
      sequence: cleansUp ? withCleanup(this.model, stepsOf(specimen)) : unfinished(specimen),
    }));
    return (await this.trace(items)).filter(
      ({ before, trace }) => trace.at >= before.length && !trace.skipped.includes(before.length),
    );
  }

  async admit(specimens: readonly Specimen[]): Promise<void> {
    const tried = (await this.run(specimens)).map(({ before, call, trace }) => ({
      before: before.filter((_, index) => !trace.skipped.includes(index)),
      call,
      trace,
    }));
    const byLength = tried.sort((a, b) => a.before.length - b.before.length);
    const returned = byLength.filter(({ trace }) => ranThrough(trace));
    const controls = await this.trace(returned.map(({ before }) => ({ sequence: withCleanup(this.model, before) })));
    const sound = returned.filter((_, index) => controls[index]?.trace.ending === 'clean');
    this.returned = sound.length > 0 ? sound : returned;
    this.failed = byLength.filter(({ trace }) => !ranThrough(trace));
    this.everFailed.push(...this.failed.slice(0, 4));
  }

  /** Records what an experiment showed of the parameter at `position`, of the result, or of the call. */
  conclude(position: number | 'call', topic: string, claim: string, detail: string, change: Partial<Contract>): void {
    const { contract, params } = this.callable;
    const subject = position === 'call' ? position : subjectAt(params, position);
    this.model = this.model.with({
      [this.name]: noted(contract, { subject, topic, claim, source: 'experiment', detail }, change),
    });
  }

  concludeRole(index: number, role: Role, detail: string, change: Partial<Contract> = {}): void {
    const { contract, params } = this.callable;
    this.conclude(index, 'role', roleClaim(role, params), detail, {
      roles: contract.roles.with(index, role),
      ...change,
    });
  }
}
