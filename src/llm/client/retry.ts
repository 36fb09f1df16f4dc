// Waits out a server's outages.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Failure } from './transport.js';

const PAUSE_SECONDS = { first: 0.5, longest: 5 };
/** The longest that a timer of Node can wait. */
export const LONGEST_MS = 2 ** 31 - 1;
/** These may be the fault of the one request, and may be billed. One that is turned away has no limit but time. */
const ATTEMPTS: Partial<Record<Failure['kind'], number>> = { broken: 6, 'timed out': 3 };

/** Whether the server did no work on the request, so that it costs nothing. */
export const isTurnedAway = ({ kind }: { readonly kind: string }): boolean => kind === 'busy' || kind === 'unreachable';
const isPassing = (reply: { readonly kind: string }): reply is Failure =>
  isTurnedAway(reply) || Object.hasOwn(ATTEMPTS, reply.kind);

/** One for each model. A failure pauses all of its requests, since a limit or an outage is not one request's. */
export class Retrier {
  private quietUntil = 0;
  /** How many replies have shown the server to be working. */
  private replies = 0;

  constructor(private readonly patienceSeconds: number) {}

  /**
   * The last reply, or undefined if `attempt` sent nothing. It is `refused` if the server stayed away for longer than
   * the patience, or says that it will. `signal` ends the wait.
   */
  async run<Answer extends { readonly kind: 'answer' }>(
    attempt: () => Promise<Answer | Failure | undefined>,
    signal: AbortSignal,
  ): Promise<Answer | Failure | undefined> {
    let last: Failure | undefined;
    let start: { time: number; replies: number } | undefined;
    for (let [turn, faults] = [0, 0]; ; turn++) {
      while (!signal.aborted && performance.now() < this.quietUntil)
        await sleep(Math.min(LONGEST_MS, this.quietUntil - performance.now()), undefined, { signal }).catch(() => {});
      const reply = signal.aborted ? undefined : await attempt();
      if (!reply) return last;
      if (!isPassing(reply)) {
        this.replies++;
        return reply;
      }
      if (signal.aborted) return last ?? reply;
      last = reply;
      start ??= { time: performance.now(), replies: this.replies };
      const { waitSeconds = 0, cause, kind } = reply;
      if (waitSeconds > this.patienceSeconds)
        return { kind: 'refused', cause: `${cause}, and asks for a wait of ${Math.ceil(waitSeconds)} s` };
      const pause = Math.max(waitSeconds, Math.min(PAUSE_SECONDS.longest, PAUSE_SECONDS.first * 2 ** turn));
      this.quietUntil = Math.max(this.quietUntil, performance.now() + pause * 1000);
      if (!isTurnedAway(reply)) {
        if (++faults >= (ATTEMPTS[kind] ?? 0)) return reply;
      } else if (performance.now() - start.time > this.patienceSeconds * 1000)
        return this.replies > start.replies
          ? reply
          : { kind: 'refused', cause: `${cause}, for over ${this.patienceSeconds} s` };
    }
  }
}
