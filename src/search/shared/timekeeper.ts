// Under a budget of time, a shared search is charged only while some worker is at work on it.

/** A shorter pause is the queue's usual delay. */
const LEAST_PAUSE_MS = 1000;
/** Once one slice has come in past the deadline, the others get this long. One whose worker was lost must not hold up the end. */
const GRACE_MS = 5000;

export class Timekeeper {
  private heardAt = 0;
  private readonly controller = new AbortController();

  /** Aborts when the slices that are still out are given up. */
  get overdue(): AbortSignal {
    return this.controller.signal;
  }

  /** Takes a slice that has just come in after `ms` of work, and gives the deadline as it now stands. */
  extended(deadline: number, orderedAt: number, ms: number, now = Date.now()): number {
    const silentSince = Math.max(this.heardAt, orderedAt);
    const pause = now - ms - silentSince;
    const later = silentSince < deadline && pause >= LEAST_PAUSE_MS ? deadline + pause : deadline;
    this.heardAt = now;
    if (now >= later) setTimeout(() => this.controller.abort(), GRACE_MS).unref();
    return later;
  }
}
