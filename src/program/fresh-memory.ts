// Whether what a call answers depends on memory that was never given a value.
import { isChar, pointee } from './api.js';
import type { ApiSpec, Callable } from './api-spec.js';
import { evaluate } from './evaluate.js';
import { hasFailed } from './failure.js';
import { withCleanup } from './lifetimes.js';
import { describeObserved, isComplete, type Observed, resultOf, type Trace } from './observation.js';
import { type Fill, keyOf, RESULT, type Ref, refAt, refIn, type Sequence, type Step } from './sequence.js';
import type { Expected } from './test-case.js';

/** As numbers, floating or not, they are zero, large and negative. */
export const FILL_BYTES = [0x00, 0x5a, 0xbe] as const;

const SUFFIX = '#fresh';
/** The key under which a function's dependence is logged, as a broken promise. */
export const freshKey = (name: string): string => name + SUFFIX;
export const isFreshKey = (key: string): boolean => key.endsWith(SUFFIX);

export interface Dependence {
  readonly step: Step;
  readonly ref: Ref;
  /** The answer under the first fill. */
  readonly seen: Expected;
  /** Under each fill the answer is the fill itself: the library only hands on what it was never given. */
  readonly isCopied: boolean;
}

function isFill(seen: Observed, byte: number): boolean {
  const bytes = Buffer.alloc(8, byte);
  if (seen.kind === 'float') return seen.value === bytes.readFloatLE() || seen.value === bytes.readDoubleLE();
  if (seen.kind !== 'int') return seen.kind !== 'text';
  const bits = bytes.readBigUInt64LE();
  return [8, 16, 32, 64].some((size) => [BigInt.asIntN(size, bits), BigInt.asUintN(size, bits)].includes(seen.value));
}

function differ([first, ...others]: readonly Observed[]): boolean {
  // A string that zeros cut short may be a buffer with a length of its own, or room for the caller to fill.
  if (first?.kind === 'text') return others.some((each) => each.kind !== 'text' || !each.text.startsWith(first.text));
  const shown = (seen: Observed | undefined): string => (seen?.kind === 'pointer' ? '' : describeObserved(seen));
  return others.some((each) => shown(each) !== shown(first));
}

/** An out-parameter is an answer only where the call is known to have succeeded. */
function hasSucceeded({ contract: { success }, operation }: Callable, result: Observed | undefined): boolean {
  if (result?.kind !== 'int') return operation.result.kind === 'void';
  const value = Number(result.value);
  return Boolean(
    success && evaluate(success, ({ kind, index }) => (kind === 'param' && index === RESULT ? value : undefined)),
  );
}

/**
 * Whether a call means the byte at `offset` of a buffer as part of its output. It does not after a failure, past a count
 * that it reports, past the end of a string, or where the buffer may hold structs, which have padding.
 */
export function isMeantByte(callable: Callable, step: Step, buffer: Ref, trace: Trace, offset: number): boolean {
  const [type, content] = [callable.params[buffer.arg ?? -1]?.type, trace.values.get(keyOf(buffer))];
  const element = type && pointee(type);
  if (!element || content?.kind !== 'bytes' || hasFailed(callable, resultOf(trace, step.id))) return false;
  const counts = [RESULT, ...step.args.keys()].flatMap((position) => {
    const seen = trace.values.get(keyOf(refAt(step.id, position)));
    const isStatus = position === RESULT && hasSucceeded(callable, seen) && callable.contract.succeeds !== undefined;
    return seen?.kind === 'int' && !isStatus ? [Number(seen.value)] : [];
  });
  const width = element.kind === 'int' || element.kind === 'float' ? element.bytes : 1;
  if (counts.length > 0) return element.kind !== 'record' && counts.some((count) => offset < count * width);
  const isPastString = isChar(element) && /^[ -~\s]*\0/.test(content.text.padEnd(offset, '\0').slice(0, offset));
  return (element.kind === 'int' || element.kind === 'float') && !isPastString;
}

/** The first byte of a step's output buffers that differs between the fills, if it is one that the call means. */
function bufferDependence(callable: Callable, step: Step, traces: readonly Trace[]): Dependence | undefined {
  for (const position of step.args.keys()) {
    const ref = refAt(step.id, position);
    const texts = traces
      .flatMap(({ values }) => values.get(keyOf(ref)) ?? [])
      .map((each) => (each.kind === 'bytes' ? each.text : ''));
    if (!traces[0] || new Set(texts).size < 2) continue;
    const bytesAt = (offset: number): number[] => texts.map((text) => text.charCodeAt(offset) || 0);
    let at = 0;
    while (new Set(bytesAt(at)).size === 1) at++;
    if (!isMeantByte(callable, step, ref, traces[0], at)) continue;
    const isCopied = bytesAt(at).every((byte, index) => byte === FILL_BYTES[index]);
    return { step, ref, seen: { kind: 'slice', at, text: texts[0]?.[at] ?? '\0' }, isCopied };
  }
  return undefined;
}

/**
 * The first answer that differs between `traces`, one for each of FILL_BYTES. An answer is the result of a call, or a
 * number or the bytes that it gives through a pointer. Fields are none, since nothing tells which of them are meant, and
 * neither is anything after a call that failed.
 */
export function dependenceIn(spec: ApiSpec, steps: readonly Step[], traces: readonly Trace[]): Dependence | undefined {
  if (!traces.every(isComplete)) return undefined;
  for (const [index, step] of steps.entries()) {
    const callable = spec.get(step.op);
    const skips = traces.filter(({ skipped }) => skipped.includes(index)).length;
    if (skips === traces.length) continue;
    if (skips > 0 || traces.some(({ thrown }) => thrown.includes(index))) return undefined;
    const results = traces.map((trace) => resultOf(trace, step.id));
    const hasCells = results.every((result) => hasSucceeded(callable, result));
    for (const position of [RESULT, ...step.args.keys()]) {
      const ref = refAt(step.id, position);
      const answers = traces.flatMap(({ values }) => values.get(keyOf(ref)) ?? []);
      const [seen] = answers;
      if (!seen || seen.kind === 'bytes' || answers.length < traces.length || !differ(answers)) continue;
      const isAnswer = position === RESULT || (hasCells && (seen.kind === 'int' || seen.kind === 'float'));
      if (isAnswer && callable.operation.kind === 'call' && !step.repeat)
        return { step, ref, seen, isCopied: answers.every((each, at) => isFill(each, FILL_BYTES[at] ?? 0)) };
      // The sequence itself may pass such a value on.
      if (steps.some(({ args }) => args.some((arg) => keyOf(refIn(arg) ?? { step: -1 }) === keyOf(ref))))
        return undefined;
    }
    const written = callable.operation.kind === 'call' && !step.repeat && bufferDependence(callable, step, traces);
    if (written) return written;
    if (!callable.contract.observes && results.some((result) => hasFailed(callable, result))) return undefined;
  }
  return undefined;
}

type Run = (sequence: Sequence) => Promise<Trace>;

/**
 * Whether the last step's answer follows the fill. Each fill runs twice, since runs that share a process differ in their
 * addresses and global state too.
 */
export async function dependenceOfLast(
  spec: ApiSpec,
  run: Run,
  steps: readonly Step[],
  where: Omit<Fill, 'byte'> = { of: 'both' },
): Promise<Dependence | undefined> {
  const sequence = withCleanup(spec, steps);
  const round = (): Promise<Trace[]> =>
    Promise.all(FILL_BYTES.map((byte) => run({ ...sequence, fill: { ...where, byte } })));
  const [first, second] = await Promise.all([round(), round()]);
  const found = dependenceIn(spec, steps, first);
  if (!found || found.step !== steps.at(-1) || first.some(({ skipped }) => skipped.some((at) => at < steps.length)))
    return undefined;
  const answers = (traces: readonly Trace[]): string =>
    traces.map(({ values }) => describeObserved(values.get(keyOf(found.ref)))).join();
  return answers(first) === answers(second) ? found : undefined;
}

/** The first call whose own fresh memory decides the last step's answer, and which memory that is. */
export async function unsetBy(
  spec: ApiSpec,
  run: Run,
  steps: readonly Step[],
): Promise<{ maker: Step; of: Exclude<Fill['of'], 'both'> } | undefined> {
  for (const [at, maker] of steps.entries()) {
    const follows = (of: Fill['of']): Promise<unknown> => dependenceOfLast(spec, run, steps, { of, at });
    if (await follows('heap')) return { maker, of: (await follows('fields')) ? 'fields' : 'heap' };
    if (await follows('stack')) return { maker, of: 'stack' };
  }
  return undefined;
}
