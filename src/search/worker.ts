// One worker thread of the pool.
import { parentPort, workerData } from 'node:worker_threads';
import type { Contracts } from '../program/contract.js';
import { HoldfastError } from '../system/errors.js';
import type { SliceResult, Slice } from './slice.js';
import { type SliceSetup, Slicer } from './slicer.js';

/** Contracts come only when they have changed. With no slice, the worker ends. */
export interface Order {
  readonly slice?: Slice;
  readonly contracts?: Contracts;
}

export type Reply = { readonly delta: SliceResult } | { readonly message: string; readonly next: string };

const slicer = new Slicer(workerData as SliceSetup);
let latest: Contracts = {};

async function obey({ slice, contracts = latest }: Order): Promise<void> {
  latest = contracts;
  if (!slice) {
    await slicer.close();
    return parentPort?.close();
  }
  try {
    parentPort?.postMessage({ delta: await slicer.run(slice, contracts) } satisfies Reply);
  } catch (error) {
    if (!(error instanceof HoldfastError)) throw error;
    parentPort?.postMessage({ message: error.message, next: error.next } satisfies Reply);
  }
}

parentPort?.on('message', (order: Order) => void obey(order));
