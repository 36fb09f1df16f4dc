// Chooses which of the values that a sequence gave are pinned by assertions.
import { isUsableText } from '../../contracts/samples.js';
import { type CType, isChar, pointee, sizeOf } from '../../program/api.js';
import { isReadable } from '../../program/c-text.js';
import { isCounted } from '../../program/callback.js';
import { beforeLeftovers, hasFailed } from '../../program/failure.js';
import { OPEN_FILE } from '../../program/helpers.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { named } from '../../program/lexicon.js';
import { describeObserved, type Observed, resultOf, type Trace } from '../../program/observation.js';
import {
  allSteps,
  contentOf,
  isBytes,
  keyOf,
  lengthOf,
  RESULT,
  type Ref,
  refAt,
  type Sequence,
  type Step,
} from '../../program/sequence.js';
import type { Expected, Invariant } from '../../program/test-case.js';
import { encoders, pinningOf } from '../../contracts/accidents.js';

/** Longer values are asserted by their start. */
const LONGEST_TEXT = 200;
const START_OF_TEXT = 48;
const LONGEST_BINARY = 32;
const MOST_ELEMENTS = 4;

/** One sequence, run as usual and with what it must not depend on changed, such as the contents of fresh memory. */
interface UsualAndDisturbed {
  readonly sequence: Sequence;
  readonly usual: Trace;
  readonly disturbed: Trace;
}

/** The start of an output that both runs agree on. They filled the buffer differently, so that is what was written. */
function writtenPart(usual: string, disturbed: string, size: number): string {
  const [first, second] = [usual.padEnd(size, '\0'), disturbed.padEnd(size, '\xa5')];
  let length = 0;
  while (length < size && first[length] === second[length]) length++;
  return first.slice(0, length);
}

function elementsOf(bytes: string, element: CType, count: number): Observed[] {
  const width = sizeOf(element);
  const buffer = Buffer.from(bytes.padEnd(count * width, '\0'), 'latin1');
  return Array.from({ length: Math.min(count, MOST_ELEMENTS) }, (_, index): Observed => {
    const at = index * width;
    if (element.kind === 'float')
      return { kind: 'float', value: width === 4 ? buffer.readFloatLE(at) : buffer.readDoubleLE(at) };
    const bits = Buffer.concat([buffer.subarray(at, at + width)], 8).readBigUInt64LE();
    return { kind: 'int', value: element.kind === 'int' && element.signed ? BigInt.asIntN(8 * width, bits) : bits };
  });
}

/** C89 has no way to write an infinity. */
const isWritable = (value: Observed): boolean =>
  value.kind !== 'float' || Math.abs(value.value) !== Number.POSITIVE_INFINITY;

/** Decides what a test asserts: the values that are stable and are no accident. */
export class Pinner {
  private readonly encoders: ReadonlySet<string>;

  constructor(
    private readonly spec: ApiSpec,
    private readonly neverPin: ReadonlySet<string>,
  ) {
    this.encoders = encoders(spec.api);
  }

  invariants(runs: UsualAndDisturbed): Invariant[] {
    const found = beforeLeftovers(this.spec, allSteps(runs.sequence), runs.usual).flatMap((step) =>
      [RESULT, ...step.args.keys()].flatMap((position): Invariant[] => {
        const expected = this.expected(runs, step, position);
        return expected ? [{ ref: refAt(step.id, position), expected, ground: 'observed' }] : [];
      }),
    );
    return [...found, ...this.callbacks(runs).map((expected): Invariant => ({ expected, ground: 'observed' }))];
  }

  /** The log of the callbacks' arguments if that can be pinned, and else how often they were called. */
  private callbacks({ sequence, usual, disturbed }: UsualAndDisturbed): Observed[] {
    const given = sequence.steps.flatMap(({ op, args }) =>
      this.spec.get(op).operation.result.cpp?.definition
        ? [{ op, index: RESULT }]
        : args.flatMap((arg, index) => (arg.kind === 'callback' && isCounted(arg.script) ? [{ op, index }] : [])),
    );
    const [first] = given;
    if (!first || usual.callbackCalls !== disturbed.callbackCalls) return [];
    const log = usual.callbackLog;
    const isWording = given.some(({ op, index }) =>
      [op, this.spec.get(op).params[index]?.name ?? ''].some((name) => named('logs', name)),
    );
    const isInformative = /[^()]/.test(log) && log === disturbed.callbackLog && isReadable(log) && !isWording;
    const pinned = isInformative
      ? this.scalar(first.op, first.index, { kind: 'text', text: log, length: log.length })
      : undefined;
    return [pinned?.kind === 'text' ? pinned : { kind: 'int', value: BigInt(usual.callbackCalls) }];
  }

  /** The value as it may be asserted of this function, if at all. */
  scalar(op: string, position: number, seen: Observed): Observed | undefined {
    const isText = seen.kind === 'text';
    const isCppText = position === RESULT && this.spec.get(op).operation.result.cpp !== undefined;
    if (seen.kind === 'thrown' || (isCppText && seen.kind === 'pointer')) return undefined;
    if (
      pinningOf(this.spec.get(op), position, isText, this.neverPin) === 'presence' ||
      (isText && !isUsableText(seen.text.slice(0, LONGEST_TEXT)))
    ) {
      return this.neverPin.has(op) || seen.kind === 'int' || seen.kind === 'float'
        ? undefined
        : seen.kind === 'null'
          ? seen
          : isCppText
            ? undefined
            : { kind: 'pointer' };
    }
    if (isText && seen.length > LONGEST_TEXT) return { ...seen, text: seen.text.slice(0, START_OF_TEXT) };
    return isWritable(seen) ? seen : undefined;
  }

  private expected(runs: UsualAndDisturbed, step: Step, position: number): Expected | undefined {
    const key = keyOf(refAt(step.id, position));
    const [seen, again] = [runs.usual.values.get(key), runs.disturbed.values.get(key)];
    if (!seen || !again || (position === RESULT && this.spec.get(step.op).operation.kind === 'construct'))
      return undefined;
    const { name, operation } = this.spec.get(step.op);
    if (seen.kind === 'thrown') return seen;
    // A C++ object or reference is never null, and a descriptor is any free number.
    if (position === RESULT && ((seen.kind === 'pointer' && operation.result.cpp) || name === OPEN_FILE))
      return undefined;
    if (seen.kind === 'bytes' && again.kind === 'bytes')
      return hasFailed(this.spec.get(step.op), resultOf(runs.usual, step.id))
        ? undefined
        : this.buffer(runs.sequence, step, position, seen.text, again.text);
    if (describeObserved(seen) === describeObserved(again)) return this.scalar(step.op, position, seen);
    return seen.kind === again.kind && seen.kind === 'text'
      ? this.scalar(step.op, position, { kind: 'pointer' })
      : undefined;
  }

  private buffer(
    sequence: Sequence,
    step: Step,
    position: number,
    usual: string,
    disturbed: string,
  ): Expected | undefined {
    const callable = this.spec.get(step.op);
    const [arg, type] = [step.args[position], callable.params[position]?.type];
    const element = type && pointee(type);
    const size = lengthOf(arg) ?? 0;
    if (!element || element.kind === 'record' || pinningOf(callable, position, true, this.neverPin) === 'presence')
      return undefined;
    if (arg?.kind === 'array') {
      const values = elementsOf(usual, element, size);
      const isStable = usual.padEnd(disturbed.length, '\0').startsWith(disturbed);
      return isStable && values.every(isWritable) ? { kind: 'elements', values } : undefined;
    }
    const written = writtenPart(usual, disturbed, size);
    // An input that was left as it was says nothing.
    if (arg?.kind !== 'space' && (arg?.kind !== 'text' || written === arg.text)) return undefined;
    const copy = arg.kind === 'space' ? this.copied(sequence, written) : undefined;
    if (copy) return { kind: 'copy', of: copy, size: written.length };
    const text = written.split('\0')[0] ?? '';
    if (!isUsableText(text.slice(0, LONGEST_TEXT))) return undefined;
    if (isChar(element) && (arg.kind === 'text' || written === `${text}\0`))
      return this.scalar(step.op, position, { kind: 'text', text, length: text.length });
    const isPlain = !/[^\x20-\x7e\n\t\r]/.test(written);
    if (written === '' || (!isPlain && sequence.steps.some(({ op }) => this.encoders.has(op) || this.neverPin.has(op))))
      return undefined;
    return { kind: 'bytes', text: written.slice(0, isReadable(written) ? START_OF_TEXT * 2 : LONGEST_BINARY) };
  }

  /** A long input that the output repeats. */
  private copied({ steps }: Sequence, written: string): Ref | undefined {
    const inputs = steps.flatMap(({ id, args }) => args.map((arg, index) => ({ arg, ref: refAt(id, index) })));
    return written.length > START_OF_TEXT
      ? inputs.find(({ arg }) => isBytes(arg) && contentOf(arg).startsWith(written))?.ref
      : undefined;
  }
}
