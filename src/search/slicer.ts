// Runs slices one after another, with a harness of its own.
import pLimit from 'p-limit';
import type { Hints } from '../contracts/usage.js';
import type { Api } from '../program/api.js';
import type { Contracts } from '../program/contract.js';
import { ApiSpec } from '../program/api-spec.js';
import type { RuleChoices } from '../relations/rules.js';
import type { Harness } from '../exec/harness/build.js';
import { Runner } from '../exec/harness/runner.js';
import type { Aim } from './aim/aim.js';
import { OracleSet } from './oracles/oracle-set.js';
import { type SliceResult, runSlice, type Slice } from './slice.js';

export interface SliceSetup {
  readonly api: Api;
  readonly harness: Harness;
  readonly hints: Hints;
  readonly choices: RuleChoices;
  readonly aim?: Aim;
  readonly baseline?: Harness;
}

export interface Slicing {
  /** How many slices to have on order. */
  readonly width: number;
  run(slice: Slice, contracts: Contracts): Promise<SliceResult>;
  /** Slices that have not begun never end. */
  close(): Promise<void>;
}

export class Slicer implements Slicing {
  readonly width = 2;
  private readonly context: Parameters<typeof runSlice>[0];
  private readonly inTurn = pLimit(1);
  private oracles: OracleSet;
  private contracts: Contracts | undefined;

  constructor(private readonly setup: SliceSetup) {
    const { api, harness, hints, choices, aim, baseline } = setup;
    this.context = { runner: new Runner(harness), hints, aim, baseline: baseline && new Runner(baseline) };
    this.oracles = new OracleSet(new ApiSpec(api, {}), choices);
  }

  run(slice: Slice, contracts: Contracts): Promise<SliceResult> {
    return this.inTurn(() => {
      if (contracts !== this.contracts)
        this.oracles = new OracleSet(this.oracles.spec.with(contracts), this.setup.choices);
      this.contracts = contracts;
      return runSlice(this.context, this.oracles, slice);
    });
  }

  async close(): Promise<void> {
    this.inTurn.clearQueue();
    await this.inTurn(() => Promise.all([this.context.runner.close(), this.context.baseline?.close()]));
  }
}
