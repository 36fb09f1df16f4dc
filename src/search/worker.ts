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
import type { Aim } from './aim.js';
import { Docket } from './attack/docket.js';
import { type Delta, runSlice, type Slice } from './slice.js';

export interface Setup {
  readonly api: Api;
  readonly harness: Harness;
  readonly hints: Hints;
  readonly choices: RuleChoices;
  readonly aim?: Aim;
  readonly rival?: Harness;
}

/** Contracts come only when they have changed. With no slice, the worker ends. */
export interface Order {
  readonly slice?: Slice;
  readonly contracts?: Contracts;
}

export type Reply = { readonly delta: Delta } | { readonly message: string; readonly next: string };

const { api, harness, hints, choices, aim, rival } = workerData as Setup;
const station = { runner: new Runner(harness), hints, aim, rival: rival && new Runner(rival) };
let docket = new Docket(new Model(api, {}), choices);

async function obey({ slice, contracts }: Order): Promise<void> {
  if (contracts) docket = new Docket(docket.model.with(contracts), choices);
  if (!slice) {
    await Promise.all([station.runner.close(), station.rival?.close()]);
    return parentPort?.close();
  }
  try {
    parentPort?.postMessage({ delta: await runSlice(station, docket, slice) } satisfies Reply);
  } catch (error) {
    if (!(error instanceof HoldfastError)) throw error;
    parentPort?.postMessage({ message: error.message, next: error.next } satisfies Reply);
  }
}

parentPort?.on('message', (order: Order) => void obey(order));
