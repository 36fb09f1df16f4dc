// How many tokens a model's prompts and answers may take. Its failures correct what the settings say.
import type { RequestFailure } from './transport.js';

const SMALLEST_CONTEXT = 1000;
/** The limit on output tokens is doubled at most twice. */
const MOST_GROWTH = 4;

export interface TokenLimits {
  readonly context: number;
  readonly promptTokens: number;
  readonly outputTokens: number;
}

export class ContextWindow {
  private growth = 1;
  private mostGrowth = MOST_GROWTH;

  constructor(private context: number) {}

  get sizes(): TokenLimits {
    const half = Math.floor(this.context / 2);
    return { context: this.context, promptTokens: half, outputTokens: half * this.growth };
  }

  /** Whether the request that failed with these sizes is worth sending with the new ones. */
  adapt(tried: TokenLimits, { kind, usage, contextTokens = Infinity }: RequestFailure): boolean {
    const growth = tried.outputTokens / tried.promptTokens;
    if (kind === 'exhausted') {
      // Where the server's own limit or the budget stopped it sooner, asking for more would change nothing.
      const isOurLimit = usage === undefined || usage.outputTokens >= 0.9 * tried.outputTokens;
      if (!isOurLimit || 2 * growth > this.mostGrowth) return false;
      this.growth = Math.max(this.growth, 2 * growth);
      return true;
    }
    if (kind !== 'too long') return false;
    this.mostGrowth = Math.min(this.mostGrowth, Math.max(1, growth / 2));
    this.growth = Math.min(this.growth, this.mostGrowth);
    if (growth > 1) return true;
    const smaller = contextTokens < tried.context ? contextTokens : tried.promptTokens;
    if (smaller < SMALLEST_CONTEXT) return false;
    this.context = Math.min(this.context, smaller);
    return true;
  }
}
