// What runtime/server.c writes: a u32 size, then one report for each sequence.
//
//   report   u32 size, u8 ending, u8 step, u8 reading, u8 novel, u32 cost, a bit for each step that was skipped, then facts
//   fact     u8 kind, u16 subject (a slot, or a step's index), u32 size, then the payload
import type { Fault } from '../../program/fault.js';
import {
  type Comparison,
  ENDINGS,
  type Observed,
  type Outcome,
  type Trace,
  type Verdicts,
} from '../../program/observation.js';
import {
  allSteps,
  keyOf,
  MAX_ARGS,
  MAX_STEPS,
  type Ref,
  refAt,
  type Sequence,
  type Step,
} from '../../program/sequence.js';
import { decodeFault } from './decode-fault.js';

const FACTS = [
  'int',
  'unsigned',
  'float',
  'null',
  'pointer',
  'text',
  'bytes',
  'freed',
  'opened',
  'growth',
  'callbacks',
  'log',
  'features',
  'promises',
  'checks',
  'numbers',
  'texts',
  'thrown',
  'collected',
  'printed',
  'fault',
  'leaked',
  'states',
] as const;
const REPORT_HEAD = 12 + MAX_STEPS / 8;
const FACT_HEAD = 7;
const NO_SLOT = 0xffff;
const UNEXPLAINED: Fault = { kind: 'other', site: 0 };

export function splitReports(reply: Buffer): Buffer[] {
  const reports: Buffer[] = [];
  for (let at = 0; at < reply.length; at += reports.at(-1)?.length || reply.length)
    reports.push(reply.subarray(at, at + reply.readUInt32LE(at)));
  return reports;
}

const refAtSlot = (steps: readonly Step[], slot: number): Ref =>
  refAt(steps[Math.floor(slot / (MAX_ARGS + 1))]?.id ?? -1, (slot % (MAX_ARGS + 1)) - 1);

export function decodeOutcome(report: Buffer, sequence: Sequence): Outcome {
  const skipped: number[] = [];
  for (let word = 0; word < MAX_STEPS / 32; word++) {
    for (let bits = report.readUInt32LE(12 + 4 * word), index = 32 * word; bits !== 0; bits >>>= 1, index++)
      if (bits & 1) skipped.push(index);
  }
  const verdicts: Verdicts[] = [];
  const thrown: number[] = [];
  const ending = ENDINGS[report.readUInt8(4)] ?? 'crash';
  // A process that is killed, or leaves by `_exit`, says nothing.
  let fault: Fault = UNEXPLAINED;
  let leakedAt: number | undefined;
  let states: Uint32Array | undefined;
  for (let at = REPORT_HEAD; at < report.length; at += FACT_HEAD + report.readUInt32LE(at + 3)) {
    const of = FACTS[report.readUInt8(at)];
    if (of === 'thrown') thrown.push(report.readUInt16LE(at + 1));
    if (of === 'leaked') leakedAt = report.readUInt16LE(at + 1);
    if (of === 'states') {
      states = new Uint32Array(report.readUInt32LE(at + 3) / 4);
      report.copy(new Uint8Array(states.buffer), 0, at + FACT_HEAD);
    }
    if (of === 'fault') {
      const payload = report.subarray(at + FACT_HEAD, at + FACT_HEAD + report.readUInt32LE(at + 3));
      fault = decodeFault(payload, (slot) => refAtSlot(allSteps(sequence), slot));
    }
    if (of !== 'promises' && of !== 'checks') continue;
    const [held, broken] = [report.readUInt32LE(at + FACT_HEAD), report.readUInt32LE(at + FACT_HEAD + 4)];
    verdicts.push({ at: report.readUInt16LE(at + 1), of, held, broken });
  }
  const outcome = {
    verdicts,
    thrown,
    ending,
    at: report.readUInt8(5),
    whileReading: report.readUInt8(6) !== 0,
    novel: report.readUInt8(7) !== 0,
    cost: report.readUInt32LE(8),
    skipped,
  };
  if (states) Object.assign(outcome, { states });
  if (ending === 'crash') return { ...outcome, fault };
  return ending === 'leak' && leakedAt !== undefined ? { ...outcome, leakedAt } : outcome;
}

/** The value whose payload is in `report` from `at` to `end`. */
function observed(
  kind: (typeof FACTS)[number] | undefined,
  report: Buffer,
  at: number,
  end: number,
  steps: readonly Step[],
): Observed {
  if (kind === 'int' || kind === 'unsigned') {
    const isSmall = report.readUInt32LE(at + 4) === 0;
    if (isSmall) return { kind: 'int', value: BigInt(report.readUInt32LE(at)) };
    return { kind: 'int', value: kind === 'int' ? report.readBigInt64LE(at) : report.readBigUInt64LE(at) };
  }
  if (kind === 'float') return { kind, value: report.readDoubleLE(at) };
  if (kind === 'text') return { kind, length: report.readUInt32LE(at), text: report.toString('latin1', at + 4, end) };
  if (kind === 'bytes') return { kind, text: report.toString('latin1', at, end) };
  if (kind === 'pointer')
    return report.readUInt16LE(at) === NO_SLOT ? { kind } : { kind, same: refAtSlot(steps, report.readUInt16LE(at)) };
  return { kind: 'null' };
}

export function decodeComparisons(report: Buffer): Comparison[] {
  const found: Comparison[] = [];
  for (let at = REPORT_HEAD; at < report.length; at += FACT_HEAD + report.readUInt32LE(at + 3)) {
    const kind = FACTS[report.readUInt8(at)];
    if (kind !== 'numbers' && kind !== 'texts') continue;
    const [start, end] = [at + FACT_HEAD + 1, at + FACT_HEAD + report.readUInt32LE(at + 3)];
    const middle = start + report.readUInt8(start - 1);
    found.push({
      kind,
      at: report.readUInt16LE(at + 1),
      left: report.toString('latin1', start, middle),
      right: report.toString('latin1', middle, end),
    });
  }
  return found;
}

export function decodeTrace(report: Buffer, sequence: Sequence): Trace {
  const steps = allSteps(sequence);
  const refOf = (slot: number): Ref => refAtSlot(steps, slot);
  const [values, freedAt, growth] = [new Map<number, Observed>(), new Map<number, number>(), new Map<number, number>()];
  const opened = new Set<number>();
  const features: number[] = [];
  let callbackCalls = 0;
  let callbackLog = '';
  let collected = '';
  let hasPrinted = false;
  for (let at = REPORT_HEAD; at < report.length; ) {
    const kind = FACTS[report.readUInt8(at)];
    const subject = report.readUInt16LE(at + 1);
    const start = at + FACT_HEAD;
    at = start + report.readUInt32LE(at + 3);
    if (kind === 'features')
      for (let offset = start; offset < at; offset += 4) features.push(report.readUInt32LE(offset));
    else if (kind === 'callbacks') callbackCalls = report.readInt32LE(start);
    else if (kind === 'log') callbackLog = report.toString('latin1', start, at);
    else if (kind === 'collected') collected = report.toString('latin1', start, at);
    else if (kind === 'printed') hasPrinted = true;
    else if (kind === 'growth') growth.set(subject, report.readInt32LE(start));
    else if (kind === 'freed') freedAt.set(keyOf(refOf(subject)), report.readUInt8(start));
    else if (kind === 'thrown')
      values.set(keyOf({ step: steps[subject]?.id ?? -1 }), { kind, type: report.toString('latin1', start, at) });
    else if (kind === 'opened') opened.add(keyOf(refOf(subject)));
    else if (kind !== 'promises' && kind !== 'checks' && kind !== 'fault' && kind !== 'leaked' && kind !== 'states')
      values.set(keyOf(refOf(subject)), observed(kind, report, start, at, steps));
  }
  // To add to a spread object takes several times as long.
  return Object.assign(decodeOutcome(report, sequence), {
    values,
    freedAt,
    opened,
    growth,
    callbackCalls,
    callbackLog,
    collected,
    hasPrinted,
    features,
  });
}
