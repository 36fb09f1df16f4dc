// One worker thread: a generator with a harness of its own.
import { parentPort, workerData } from 'node:worker_threads';
import type { Hints } from '../contracts/usage.js';
import type { Api } from '../program/api.js';
import type { Contracts } from '../program/contract.js';
import { Model } from '../program/model.js';
import type { RuleChoices } from '../relations/rules.js';
import type { Harness } from '../runner/harness.js';
import { Runner } from '../runner/runner.js';
import { HoldfastError } from '../system/errors.js';
import { Docket } from './attack/docket.js';
import { type Delta, runSlice, type Slice } from './slice.js';

export interface Setup {
  readonly api: Api;
  readonly harness: Harness;
  readonly hints: Hints;
  readonly choices: RuleChoices;
}

/** Contracts come only when they have changed. With no slice, the worker ends. */
export interface Order {
  readonly slice?: Slice;
  readonly contracts?: Contracts;
}

export type Reply = { readonly delta: Delta } | { readonly message: string; readonly next: string };

const { api, harness, hints, choices } = workerData as Setup;
const runner = new Runner(harness);
let docket = new Docket(new Model(api, {}), choices);

async function obey({ slice, contracts }: Order): Promise<void> {
  if (contracts) docket = new Docket(docket.model.with(contracts), choices);
  if (!slice) {
    await runner.close();
    return parentPort?.close();
  }
  try {
    parentPort?.postMessage({ delta: await runSlice(runner, docket, hints, slice) } satisfies Reply);
  } catch (error) {
    if (!(error instanceof HoldfastError)) throw error;
    parentPort?.postMessage({ message: error.message, next: error.next } satisfies Reply);
  }
}

parentPort?.on('message', (order: Order) => void obey(order));
