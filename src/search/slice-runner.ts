// Runs slices one after another, with a harness process of its own. Each thread and each worker process has one.
import pLimit from 'p-limit';
import type { TaskRunner } from '../distributed/tasks.js';
import { Runner } from '../exec/harness/runner.js';
import { ApiSpec } from '../program/api-spec.js';
import type { Contracts } from '../program/contract.js';
import { runSlice, type SliceContext } from './fuzz-loop.js';
import { OracleSet } from './oracles/oracle-set.js';
import { runPropertySlice } from './properties/property-loop.js';
import type { SliceResult, SliceSetup, SliceTask } from './slice.js';

export class SliceRunner implements TaskRunner<SliceTask, SliceResult> {
  private readonly context: SliceContext;
  private readonly inTurn = pLimit(1);
  private oracles: OracleSet;
  private contracts: Contracts | undefined;

  constructor(private readonly setup: SliceSetup) {
    const { api, harness, hints, choices, aim, baseline } = setup;
    this.context = { runner: new Runner(harness), hints, aim, baseline: baseline && new Runner(baseline) };
    this.oracles = new OracleSet(new ApiSpec(api, {}), choices);
  }

  get isBusy(): boolean {
    return this.inTurn.activeCount > 0;
  }

  run({ slice, contracts }: SliceTask): Promise<SliceResult> {
    return this.inTurn(() => {
      if (contracts !== this.contracts)
        this.oracles = new OracleSet(this.oracles.spec.with(contracts), this.setup.choices);
      this.contracts = contracts;
      return (slice.firstWithProperty === undefined ? runSlice : runPropertySlice)(this.context, this.oracles, slice);
    });
  }

  /** Waits for the running slice, and drops those that have not begun. */
  async close(): Promise<void> {
    this.inTurn.clearQueue();
    await this.inTurn(() => Promise.all([this.context.runner.close(), this.context.baseline?.close()]));
  }
}
