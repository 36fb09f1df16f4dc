// Under `--time`, the clock of a search on a queue runs only while some worker is running its slices.

/** A shorter pause is the queue's usual delay. */
const LEAST_PAUSE_MS = 1000;
/**
 * Once one slice has come in past the deadline, the others get this long, so that a lost worker does not hold up the
 * end.
 */
const GRACE_MS = 5000;

export class SharedDeadline {
  private heardAt = 0;
  private readonly controller = new AbortController();

  /** Aborts when the unfinished slices are to be given up. */
  get overdue(): AbortSignal {
    return this.controller.signal;
  }

  /** Call it when a slice comes in after `ms` of work. Gives the deadline, moved by the time in which nobody worked. */
  extended(deadline: number, submittedAt: number, ms: number, now = Date.now()): number {
    const silentSince = Math.max(this.heardAt, submittedAt);
    const pause = now - ms - silentSince;
    const later = silentSince < deadline && pause >= LEAST_PAUSE_MS ? deadline + pause : deadline;
    this.heardAt = now;
    if (now >= later) setTimeout(() => this.controller.abort(), GRACE_MS).unref();
    return later;
  }
}
