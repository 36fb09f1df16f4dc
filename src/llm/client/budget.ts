// The limits on requests, tokens and cost, and what has been spent of them.
import type { LlmSettings } from '../../build/llm-settings.js';
import type { TokenUsage } from './transport.js';

/** No program fits in fewer. */
const SHORTEST_ANSWER = 200;
const MILLION = 1e6;

/** What one request may take at most. It is held back until the request ends, so that concurrent ones cannot overspend. */
export interface Reservation extends TokenUsage {
  readonly model: string;
}

export class Budget {
  requests = 0;
  inputTokens = 0;
  outputTokens = 0;
  cost = 0;
  /** The limit that was reached, if one was. */
  spent: 'requests' | 'tokens' | 'cost' | undefined;
  private readonly open = new Set<Reservation>();

  constructor(private readonly limits: Pick<LlmSettings, 'max_requests' | 'max_tokens' | 'max_cost' | 'prices'>) {}

  private costOf(model: string, { inputTokens, outputTokens }: TokenUsage): number {
    const { input = 0, output = 0 } = this.limits.prices[model] ?? {};
    return (inputTokens * input + outputTokens * output) / MILLION;
  }

  /** The answer is shortened to what is left. `later` means that an open request may yet leave room. */
  reserve(model: string, wanted: TokenUsage): Reservation | 'later' | undefined {
    const { max_requests, max_tokens = Infinity, max_cost = Infinity } = this.limits;
    const held = [...this.open, { ...wanted, outputTokens: 0, model }];
    const tokens = held.reduce(
      (left, each) => left - each.inputTokens - each.outputTokens,
      max_tokens - this.inputTokens - this.outputTokens,
    );
    const money = held.reduce((left, each) => left - this.costOf(each.model, each), max_cost - this.cost);
    const price = this.costOf(model, { inputTokens: 0, outputTokens: 1 });
    const affordable = money < 0 ? 0 : price > 0 ? money / price : Infinity;
    const outputTokens = Math.floor(Math.min(wanted.outputTokens, tokens, affordable));
    const isShort = outputTokens < Math.min(wanted.outputTokens, SHORTEST_ANSWER);
    if ((this.requests >= max_requests || outputTokens < wanted.outputTokens) && this.open.size > 0) return 'later';
    if (this.requests >= max_requests || isShort) {
      this.spent = this.requests >= max_requests ? 'requests' : tokens <= affordable ? 'tokens' : 'cost';
      return undefined;
    }
    const reservation = { model, inputTokens: wanted.inputTokens, outputTokens };
    this.requests++;
    this.open.add(reservation);
    return reservation;
  }

  /** For a request that the server turned away. */
  refund(reservation: Reservation): void {
    this.open.delete(reservation);
    this.requests--;
  }

  settle(reservation: Reservation, used: TokenUsage | undefined): void {
    this.open.delete(reservation);
    if (!used) return;
    this.inputTokens += used.inputTokens;
    this.outputTokens += used.outputTokens;
    this.cost += this.costOf(reservation.model, used);
  }
}
