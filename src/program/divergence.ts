// The first difference between two runs of one sequence.
import { isChar, pointee } from './api.js';
import { beforeLeftovers, hasFailed } from './failure.js';
import type { ApiSpec } from './api-spec.js';
import { describeObserved, type Ending, isComplete, type Observed, resultOf, type Trace } from './observation.js';
import { allSteps, keyOf, RESULT, type Ref, refAt, type Sequence, type Step } from './sequence.js';
import type { Expected } from './test-case.js';

/** The records that callbacks keep, which belong to no single step. */
type Channel = 'log' | 'calls' | 'stream';

export type Divergence = { readonly step: Step } & (
  | { readonly kind: 'ending'; readonly ending: Ending }
  | {
      readonly kind: 'value';
      readonly place: Ref | Channel;
      /** In the first run, and in the second. */
      readonly expected: Expected;
      readonly actual: Expected;
    }
);

/** Reordered arithmetic changes the last digits. */
export const TOLERANCE: Readonly<Record<number, number>> = { 4: 1e-5, 8: 1e-12 };
const WHOLE_TEXT = 120;
const SLICE = { before: 8, size: 24 };

function firstDifference(a: string, b: string): number {
  const size = Math.max(a.length, b.length);
  let at = 0;
  while (at < size && (a[at] ?? '\0') === (b[at] ?? '\0')) at++;
  return at < size ? at : -1;
}

/** The bytes around the first that differs, which is the last of each. Elements of `width` bytes stay whole. */
function slices(a: string, b: string, width = 1): [Expected, Expected] | undefined {
  const differing = firstDifference(a, b);
  const end = (Math.floor(differing / width) + 1) * width;
  const at = width > 1 ? end - width : end <= SLICE.size ? 0 : end - SLICE.before;
  const slice = (text: string): Expected => ({ kind: 'slice', at, text: text.padEnd(end, '\0').slice(at, end) });
  return differing < 0 ? undefined : [slice(a), slice(b)];
}

const areNear = (a: number, b: number, bytes: number): boolean =>
  Object.is(a, b) ||
  a === b ||
  (Number.isFinite(a - b) && Math.abs(a - b) <= (TOLERANCE[bytes] ?? 0) * Math.max(Math.abs(a), Math.abs(b)));

function differingValues(a: Observed, b: Observed, floatBytes: number): [Expected, Expected] | undefined {
  if (a.kind === 'float' && b.kind === 'float') return areNear(a.value, b.value, floatBytes) ? undefined : [a, b];
  // A test can assert that two pointers are the same, but not that they differ.
  if (a.kind === 'pointer' && b.kind === 'pointer' && !a.same) return undefined;
  if (a.kind === 'int' && b.kind === 'int')
    return BigInt.asUintN(64, a.value) === BigInt.asUintN(64, b.value) ? undefined : [a, b];
  if (describeObserved(a) === describeObserved(b)) return undefined;
  const isLong = a.kind === 'text' && b.kind === 'text' && a.length > WHOLE_TEXT;
  return (isLong ? slices(a.text, b.text) : undefined) ?? [a, b];
}

const NOTHING: Observed = { kind: 'null' };

class Comparer {
  constructor(
    private readonly spec: ApiSpec,
    private readonly first: Trace,
    private readonly second: Trace,
  ) {}

  private valuesAt(ref: Ref): readonly [Observed | undefined, Observed | undefined] {
    return [this.first.values.get(keyOf(ref)), this.second.values.get(keyOf(ref))];
  }

  results(step: Step): Divergence | undefined {
    const { operation, params } = this.spec.get(step.op);
    for (const position of [RESULT, ...step.args.keys()]) {
      const place = refAt(step.id, position);
      const [a, b] = this.valuesAt(place);
      const throws = a?.kind === 'thrown' || b?.kind === 'thrown';
      if (a?.kind === 'bytes' || (!throws && (!a || !b))) continue;
      const type = position === RESULT ? operation.result : pointee(params[position]?.type ?? operation.result);
      const pair = differingValues(a ?? NOTHING, b ?? NOTHING, type?.kind === 'float' ? type.bytes : 8);
      if (pair) return { kind: 'value', step, place, expected: pair[0], actual: pair[1] };
    }
    return undefined;
  }

  /** What a failed call left in a buffer does not count, nor what follows the end of a string. */
  buffers(step: Step): Divergence | undefined {
    const callable = this.spec.get(step.op);
    if (hasFailed(callable, resultOf(this.first, step.id))) return undefined;
    const { params, contract } = callable;
    for (const [position, { type }] of params.entries()) {
      const place = refAt(step.id, position);
      const [a, b] = this.valuesAt(place);
      const element = pointee(type);
      if (a?.kind !== 'bytes' || b?.kind !== 'bytes' || !element) continue;
      const isString =
        isChar(element) &&
        !contract.roles.some(
          (role) =>
            role.kind === 'length' &&
            role.of === position &&
            params[contract.roles.indexOf(role)]?.type.kind === 'pointer',
        );
      const cut = (text: string): string =>
        isString && /^[ -~\s]*\0/.test(text) && text[0] !== '\0' ? text.slice(0, text.indexOf('\0')) : text;
      const pair = slices(cut(a.text), cut(b.text), 'bytes' in element ? element.bytes : 1);
      const numbers = element.kind === 'float' && pair?.map((each) => floatIn(each));
      if (pair && !(numbers && areNear(numbers[0] ?? 0, numbers[1] ?? 0, element.bytes)))
        return { kind: 'value', step, place, expected: pair[0], actual: pair[1] };
    }
    return undefined;
  }

  callbacks(step: Step): Divergence | undefined {
    const [a, b] = [this.first, this.second];
    const count = ({ callbackCalls }: Trace): Observed => ({ kind: 'int', value: BigInt(callbackCalls) });
    const pairs: [Channel, [Expected, Expected] | undefined][] = [
      ['calls', differingValues(count(a), count(b), 8)],
      ['log', slices(a.callbackLog, b.callbackLog)],
      ['stream', slices(a.collected, b.collected)],
    ];
    const [place, pair] = pairs.find(([, each]) => each) ?? [];
    return place && pair && { kind: 'value', step, place, expected: pair[0], actual: pair[1] };
  }
}

export function floatIn(slice: Expected): number {
  const bytes = Buffer.from(slice.kind === 'slice' ? slice.text : '', 'latin1');
  return bytes.length === 4 ? bytes.readFloatLE() : bytes.length === 8 ? bytes.readDoubleLE() : Number.NaN;
}

/** Undefined if the first run was cut short, or if nothing differs that a program could assert. */
export function divergence(spec: ApiSpec, sequence: Sequence, first: Trace, second: Trace): Divergence | undefined {
  const last = sequence.steps.at(-1);
  if (!isComplete(first) || !last) return undefined;
  const comparer = new Comparer(spec, first, second);
  const hasEnded = !isComplete(second);
  const steps = allSteps(sequence);
  const comparable = beforeLeftovers(spec, steps, first);
  for (const [index, step] of comparable.entries()) {
    if (hasEnded && index === second.at)
      return second.ending !== 'escape' && !first.skipped.includes(index)
        ? { kind: 'ending', step, ending: second.ending }
        : undefined;
    if (first.skipped.includes(index) !== second.skipped.includes(index)) return undefined;
    const found =
      comparer.results(step) ??
      (step === last
        ? (sequence.steps.reduce<Divergence | undefined>((known, each) => known ?? comparer.buffers(each), undefined) ??
          comparer.callbacks(last))
        : undefined);
    if (found) return found;
  }
  return first.ending === 'clean' && second.ending === 'leak' && comparable.length === steps.length
    ? { kind: 'ending', step: last, ending: 'leak' }
    : undefined;
}

/**
 * Whether a test of a suite would notice a difference. Such a test runs cleanly at first, and has no limit on memory or
 * output.
 */
export function isNoticed(spec: ApiSpec, sequence: Sequence, first: Trace, second: Trace): boolean {
  const found = first.ending === 'clean' ? divergence(spec, sequence, first, second) : undefined;
  return found?.kind === 'ending' ? found.ending !== 'excess' && found.ending !== 'misuse' : found !== undefined;
}

/** Tells apart the ways in which one function can differ. */
export function labelOf(found: Divergence): string {
  if (found.kind === 'ending') return found.ending;
  return typeof found.place === 'string'
    ? found.place
    : `${found.place.arg ?? 'result'} ${found.expected.kind} ${found.actual.kind}`;
}
