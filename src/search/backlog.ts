// The slices that are in flight, and the order in which their results are merged.
import { EventEmitter, once } from 'node:events';

interface PendingResult<T> {
  outcome?: Promise<T>;
}

export class Backlog<T> {
  private items: PendingResult<T>[] = [];
  private readonly news = new EventEmitter();

  /** With `isInOrder`, results are given in the order of adding. Otherwise they are given as they come. */
  constructor(private readonly isInOrder: boolean) {}

  get size(): number {
    return this.items.length;
  }

  add(outcome: Promise<T>): void {
    const item: PendingResult<T> = {};
    const settle = (): void => {
      item.outcome = outcome;
      this.news.emit('settled');
    };
    this.items.push(item);
    outcome.then(settle, settle);
  }

  /** Undefined if none is left, or if `signal` aborts while it waits. */
  async next(signal?: AbortSignal): Promise<T | undefined> {
    while (this.items.length > 0) {
      const due = this.items.find(({ outcome }) => this.isInOrder || outcome !== undefined);
      if (due?.outcome) {
        this.items = this.items.filter((each) => each !== due);
        return due.outcome;
      }
      if (signal?.aborted) break;
      await once(this.news, 'settled', { signal }).catch(() => {});
    }
    return undefined;
  }
}
