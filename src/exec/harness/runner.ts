// Sends sequences to a running harness, and reads what they did.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import type { ApiSpec } from '../../program/api-spec.js';
import type { Comparison, Outcome, Trace } from '../../program/observation.js';
import type { Sequence } from '../../program/sequence.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import { start } from '../../system/sandbox.js';
import { decodeComparisons, decodeOutcome, decodeTrace, splitReports } from './decode.js';
import { Encoder } from './encode.js';
import type { Harness } from './build.js';

const Mode = {
  trace: 1,
  alone: 2,
  disturb: 4,
  setKnown: 8,
  compare: 32,
  longTexts: 64,
  deadStack: 128,
  timed: 256,
  states: 512,
};
const VARIANT_MODES = { unoptimized: Mode.deadStack, memory: 0, optimized: Mode.timed, 'clang-optimized': Mode.timed };

export interface TraceOptions {
  /** Each in a process of its own, rather than one after another. */
  readonly alone?: boolean;
  /** With other contents in fresh heap, stack and output buffers, and another clock, time zone and random source. */
  readonly disturbed?: boolean;
  /** With the `states` of each. */
  readonly withStates?: boolean;
}

/** One long-lived harness in its sandbox. Every batch starts in a fresh process. Await each call before the next. */
export class Runner {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly chunks: AsyncIterator<Buffer>;
  private readonly closed: Promise<unknown>;
  private readonly encoder: Encoder;
  private readonly traceMode: number;
  private stderr = '';

  constructor(harness: Harness) {
    this.encoder = new Encoder(harness);
    this.traceMode =
      Mode.trace |
      (harness.readsLongTexts ? Mode.longTexts : 0) |
      (harness.variant ? VARIANT_MODES[harness.variant] : 0);
    this.child = start(harness.launch);
    this.closed = once(this.child, 'close').catch(() => {});
    this.chunks = this.child.stdout[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
    this.child.stderr.on('data', (text: Buffer) => {
      this.stderr = (this.stderr + text.toString()).slice(0, 4000);
    });
    // A broken pipe shows as a missing reply.
    this.child.stdin.on('error', () => {});
  }

  private async exchange(request: Buffer): Promise<Buffer[]> {
    this.child.stdin.write(request);
    const parts: Buffer[] = [];
    for (let [size, wanted] = [0, 4]; size < wanted; ) {
      const next = await this.chunks.next();
      if (next.done) {
        await this.closed;
        throw new JobError(
          `The harness stopped: ${firstError(this.stderr) || 'it was killed'}`,
          'Run `holdfast doctor`. The library may also fail as it is loaded.',
        );
      }
      parts.push(next.value);
      size += next.value.length;
      if (wanted === 4 && size >= 4) wanted += Buffer.concat(parts, 4).readUInt32LE();
    }
    return splitReports(Buffer.concat(parts).subarray(4));
  }

  /** Sets what `run` judges novelty against: for each edge, a bit for each bucket. */
  async setKnownCoverage(spec: ApiSpec, known: Uint8Array): Promise<void> {
    await this.exchange(this.encoder.request(spec, Mode.setKnown, [], known));
  }

  async run(spec: ApiSpec, sequences: readonly Sequence[], withStates = false): Promise<Outcome[]> {
    const reports = await this.exchange(this.encoder.request(spec, withStates ? Mode.states : 0, sequences));
    return sequences.map((sequence, index) => decodeOutcome(reports[index] ?? Buffer.alloc(0), sequence));
  }

  /** What the library compared in each sequence. */
  async comparisons(spec: ApiSpec, sequences: readonly Sequence[]): Promise<Comparison[][]> {
    return (await this.exchange(this.encoder.request(spec, Mode.compare, sequences))).map(decodeComparisons);
  }

  async trace(
    spec: ApiSpec,
    sequences: readonly Sequence[],
    { alone, disturbed, withStates }: TraceOptions = {},
  ): Promise<Trace[]> {
    const mode =
      this.traceMode | (alone ? Mode.alone : 0) | (disturbed ? Mode.disturb : 0) | (withStates ? Mode.states : 0);
    const reports = await this.exchange(this.encoder.request(spec, mode, sequences));
    return sequences.map((sequence, index) => decodeTrace(reports[index] ?? Buffer.alloc(0), sequence));
  }

  /** The same, with each trace beside the item that it belongs to. */
  async traceEach<T extends { readonly sequence: Sequence }>(
    spec: ApiSpec,
    items: readonly T[],
    options?: TraceOptions,
  ): Promise<(T & { trace: Trace })[]> {
    const traces = await this.trace(
      spec,
      items.map(({ sequence }) => sequence),
      options,
    );
    return traces.flatMap((trace, index) => (items[index] ? [{ ...items[index], trace }] : []));
  }

  async close(): Promise<void> {
    this.child.stdin.end();
    this.child.stdout.destroy();
    await this.closed;
  }
}

export async function withRunner<T>(harness: Harness, use: (runner: Runner) => Promise<T>): Promise<T> {
  const runner = new Runner(harness);
  try {
    return await use(runner);
  } finally {
    await runner.close();
  }
}
