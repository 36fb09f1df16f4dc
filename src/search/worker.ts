// The entry point of each thread that local-slices.ts starts.
import { deserialize } from 'node:v8';
import { Tinypool } from 'tinypool';
import type { Contracts } from '../program/contract.js';
import { HoldfastError } from '../system/errors.js';
import type { Slice, SliceResult, SliceSetup } from './slice.js';
import { SliceRunner } from './slice-runner.js';

export interface ThreadTask {
  readonly slice: Slice;
  /** Serialized, because they seldom change, and bytes are far cheaper to copy and compare than objects. */
  readonly contracts: Uint8Array;
}

/** An error loses its class and its fields between threads, so one that is meant for the user goes as data. */
export type ThreadReply = SliceResult | Pick<HoldfastError, 'message' | 'next'>;

const runner = new SliceRunner(Tinypool.workerData as SliceSetup);
let latest: { readonly bytes: Uint8Array; readonly contracts: Contracts } | undefined;

export default async function run({ slice, contracts: bytes }: ThreadTask): Promise<ThreadReply> {
  if (!latest || Buffer.compare(latest.bytes, bytes) !== 0)
    latest = { bytes, contracts: deserialize(bytes) as Contracts };
  try {
    return await runner.run({ slice, contracts: latest.contracts });
  } catch (error) {
    if (!(error instanceof HoldfastError)) throw error;
    return { message: error.message, next: error.next };
  }
}

/** Called before the thread is stopped. Nobody wants the result of a slice that is still running, so none is awaited. */
export async function close(): Promise<void> {
  if (!runner.isBusy) await runner.close();
}
