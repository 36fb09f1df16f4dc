// How much of its budget a search may still spend.

export type SearchBudget = { readonly runs: number } | { readonly seconds: number };

export class BudgetMeter {
  /** In milliseconds since 1970. Undefined under a budget of runs. */
  deadline: number | undefined;
  private readonly start = Date.now();
  private releasedRuns = 0;
  private takenRuns = 0;

  constructor(private readonly budget: SearchBudget) {}

  /** A budget of runs gives the same result every time, and one of seconds does not. */
  get isRepeatable(): boolean {
    return 'runs' in this.budget;
  }

  get runsLeft(): number {
    return this.releasedRuns - this.takenRuns;
  }

  get msLeft(): number {
    return (this.deadline ?? Number.POSITIVE_INFINITY) - Date.now();
  }

  /** Makes a further share of the budget available. */
  release(share: number): void {
    const { budget } = this;
    if ('seconds' in budget) this.deadline = Date.now() + budget.seconds * share * 1000;
    this.releasedRuns =
      'runs' in budget ? Math.min(budget.runs, this.releasedRuns + Math.ceil(budget.runs * share)) : Infinity;
  }

  /** Takes up to `wanted` runs, and gives how many it got. */
  take(wanted: number): number {
    const count = Math.min(wanted, this.runsLeft);
    this.takenRuns += count;
    return count;
  }

  /** The share of the whole budget that is spent once `run` sequences have been run. */
  spent(run: number): number {
    return 'runs' in this.budget ? run / this.budget.runs : (Date.now() - this.start) / 1000 / this.budget.seconds;
  }
}
