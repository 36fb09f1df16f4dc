// All of the client's waiting goes through a clock, so that a test can run an outage without sitting through it.
import { setTimeout as sleep } from 'node:timers/promises';

export interface Clock {
  /** In milliseconds. */
  readonly now: () => number;
  /** Ends early, without an error, if `signal` aborts. */
  readonly sleep: (ms: number, signal: AbortSignal) => Promise<void>;
  /** Runs `work` with a signal that aborts after `ms`. */
  readonly within: <T>(ms: number, work: (deadline: AbortSignal) => Promise<T>) => Promise<T>;
}

/** The longest that a timer of Node can wait. */
const LONGEST_MS = 2 ** 31 - 1;

export const REAL_CLOCK: Clock = {
  now: () => performance.now(),
  sleep: (ms, signal) => sleep(Math.min(LONGEST_MS, ms), undefined, { signal }).catch(() => {}),
  within(ms, work) {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), Math.min(LONGEST_MS, ms));
    return work(deadline.signal).finally(() => clearTimeout(timer));
  },
};
