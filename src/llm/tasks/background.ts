// Small means of coordination for tasks that run beside the search.
/** An event that happens once, and can be waited for. */
export class Latch {
  isOpen = false;
  private resolve: () => void = () => {};
  readonly opened = new Promise<void>((resolve) => (this.resolve = resolve));

  open(): void {
    this.isOpen = true;
    this.resolve();
  }
}

/** Work that goes on in the background, and may start more. A failure is kept until someone waits. */
export class BackgroundWork {
  private readonly running = new Set<Promise<void>>();
  private readonly waiting: (() => Promise<void>)[] = [];
  private readonly failures: unknown[] = [];
  private workers = 0;

  add(task: Promise<void>): void {
    const tracked: Promise<void> = task
      .catch((error: unknown) => void this.failures.push(error))
      .then(() => void this.running.delete(tracked));
    this.running.add(tracked);
  }

  /** In order, and at most `width` at a time. */
  queue(start: () => Promise<void>, width: number): void {
    this.waiting.push(start);
    if (this.workers >= width) return;
    const work = async (): Promise<void> => {
      this.workers++;
      try {
        for (let next = this.waiting.shift(); next; next = this.waiting.shift()) await next();
      } finally {
        this.workers--;
      }
    };
    this.add(work());
  }

  async fewerThan(count: number): Promise<void> {
    while (this.running.size >= count) await Promise.race(this.running);
  }

  async drained(): Promise<void> {
    await this.fewerThan(1);
    if (this.failures.length > 0) throw this.failures[0];
  }
}
