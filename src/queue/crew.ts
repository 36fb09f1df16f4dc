import { type SharedCrew, turnsOf } from './work.js';

/** Of one setup. */
export interface Line<Task, Result> {
  cores(): number;
  /** Has one worker build. */
  prepare(turn: number): Promise<unknown>;
  run(task: Task): Promise<Result>;
  withdraw(): void;
}

/** For each core: one task to work on, and one that waits for it. */
const ON_ORDER = 2;

export class QueuedCrew<Task, Result> implements SharedCrew<Task, Result> {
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
    return ON_ORDER * this.cores;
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
