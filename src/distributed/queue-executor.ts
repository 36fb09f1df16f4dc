import { type SharedExecutor, turnsOf } from './tasks.js';

/** Of one setup. */
export interface Line<Task, Result> {
  cores(): number;
  /** Has one worker build. */
  prepare(turn: number): Promise<unknown>;
  run(task: Task): Promise<Result>;
  withdraw(): void;
}

/** For each core. Those that wait keep the workers busy, but know less of what has been found. */
const ON_ORDER = 1.5;

export class QueuedExecutor<Task, Result> implements SharedExecutor<Task, Result> {
  readonly inTurn = turnsOf(() => this.width);
  private readonly prepared: Promise<unknown>;

  constructor(private readonly line: Line<Task, Result>) {
    this.prepared = Promise.all(Array.from({ length: this.cores }, (_, turn) => line.prepare(turn)));
    // A task meets the same error.
    this.prepared.catch(() => {});
  }

  get cores(): number {
    return Math.max(1, this.line.cores());
  }

  get width(): number {
    return Math.ceil(ON_ORDER * this.cores);
  }

  async ready(): Promise<void> {
    await this.prepared;
  }

  run(task: Task): Promise<Result> {
    return this.line.run(task);
  }

  withdraw(): void {
    this.line.withdraw();
  }
}
