// Waits out a server's outages.
import type { Clock } from './clock.js';
import type { RequestFailure } from './transport.js';

const PAUSE_SECONDS = { first: 0.5, longest: 5 };
/** The attempts allowed for failures that may be billed. A request that is turned away is retried until patience ends. */
const ATTEMPTS: Partial<Record<RequestFailure['kind'], number>> = { broken: 6, 'timed out': 3 };

/** Whether the server did no work on the request, so that it costs nothing. */
export const isTurnedAway = ({ kind }: { readonly kind: string }): boolean => kind === 'busy' || kind === 'unreachable';
const isTransient = (reply: { readonly kind: string }): reply is RequestFailure =>
  isTurnedAway(reply) || Object.hasOwn(ATTEMPTS, reply.kind);

/** One for each model. A failure pauses all of its requests, since a limit or an outage is not one request's. */
export class Retrier {
  private quietUntil = 0;
  /** How many replies have shown the server to be working. */
  private replies = 0;

  constructor(
    private readonly patienceSeconds: number,
    private readonly clock: Clock,
  ) {}

  /**
   * The last reply, or undefined if `attempt` sent nothing. It is `refused` if the server stayed away for longer than
   * the patience, or says that it will. `signal` ends the wait.
   */
  async run<Answer extends { readonly kind: 'answer' }>(
    attempt: () => Promise<Answer | RequestFailure | undefined>,
    signal: AbortSignal,
  ): Promise<Answer | RequestFailure | undefined> {
    const { clock } = this;
    let last: RequestFailure | undefined;
    let start: { time: number; replies: number } | undefined;
    for (let [turn, faults] = [0, 0]; ; turn++) {
      while (!signal.aborted && clock.now() < this.quietUntil) await clock.sleep(this.quietUntil - clock.now(), signal);
      const reply = signal.aborted ? undefined : await attempt();
      if (!reply) return last;
      if (!isTransient(reply)) {
        this.replies++;
        return reply;
      }
      if (signal.aborted) return last ?? reply;
      last = reply;
      start ??= { time: clock.now(), replies: this.replies };
      const { waitSeconds = 0, cause, kind } = reply;
      if (waitSeconds > this.patienceSeconds)
        return { kind: 'refused', cause: `${cause}, and asks for a wait of ${Math.ceil(waitSeconds)} s` };
      const pause = Math.max(waitSeconds, Math.min(PAUSE_SECONDS.longest, PAUSE_SECONDS.first * 2 ** turn));
      this.quietUntil = Math.max(this.quietUntil, clock.now() + pause * 1000);
      if (!isTurnedAway(reply)) {
        if (++faults >= (ATTEMPTS[kind] ?? 0)) return reply;
      } else if (clock.now() - start.time > this.patienceSeconds * 1000)
        return this.replies > start.replies
          ? reply
          : { kind: 'refused', cause: `${cause}, for over ${this.patienceSeconds} s` };
    }
  }
}
