// Finds the numbers that a sequence gives to a call, and adds the steps that show the numbers which come out.
import type { ApiSpec } from '../../program/api-spec.js';
import { integerOf } from '../../program/integers.js';
import type { Trace } from '../../program/observation.js';
import { type Arg, keyOf, type Ref, refIn, refTo, type Step } from '../../program/sequence.js';
import { need } from '../relation-test.js';
import { addCall, isPlainCall, placeAt, type StepSink, TEXT_ROOM } from './calls.js';
import { fromReal, isZero, power, ratio, stored } from './exact.js';
import type { NumberSlot } from './formula.js';
import { type NumberReading, readParts, type ValuePart } from './notations.js';

/** A text that nearly fills its buffer may have been cut short. */
const LONGEST_TEXT = TEXT_ROOM - 8;
const FINEST_BY_HAND = power(10, -6);

export function partAt(trace: Trace, ref: Ref): ValuePart | undefined {
  const seen = trace.values.get(keyOf(ref));
  if (seen?.kind === 'int') return ratio(seen.value);
  if (seen?.kind === 'float') return fromReal(seen.value);
  const [text] = seen?.kind === 'text' || seen?.kind === 'bytes' ? seen.text.split('\0') : [];
  return text !== undefined && text.length < LONGEST_TEXT ? text : undefined;
}

function literalOf(arg: Arg | undefined): ValuePart {
  if (arg?.kind === 'text') return arg.text;
  return need(arg?.kind === 'number' && (arg.exact ? ratio(integerOf(arg)) : fromReal(arg.value)));
}

/** Adds the steps that read quantities after one step. It asks each reader once. */
class SlotReader {
  private readonly asked = new Map<string, Step>();

  constructor(
    private readonly sink: StepSink,
    private readonly step: Step,
  ) {}

  private ask(op: string, object: Ref): Step {
    const [key, reader] = [`${op} ${keyOf(object)}`, this.sink.spec.get(op)];
    const given = reader.contract.roles.map(({ kind }) => (kind === 'object' ? refTo(object) : undefined));
    const step = this.asked.get(key) ?? addCall(this.sink, reader, given);
    this.asked.set(key, step);
    return step;
  }

  partsOf({ at, unwrap, readers }: NumberSlot): Ref[] {
    const places = at.map((position) => placeAt(this.step, position));
    const inner = unwrap ? places.map((place) => ({ step: this.ask(unwrap, place).id })) : places;
    return readers?.map(({ op, position }) => placeAt(this.ask(op, need(inner[0])), position)) ?? inner;
  }
}

const mentions = ({ args }: Step, object: Ref): boolean =>
  args.some((arg) => keyOf(refIn(arg) ?? { step: -1 }) === keyOf(object));

function writtenByHand(
  spec: ApiSpec,
  writes: readonly Step[],
  { notation, readers = [] }: NumberSlot,
): NumberReading | undefined {
  const fields = new Map<string, ValuePart>(
    writes.flatMap(({ op, args }) => {
      const { operation, params } = spec.get(op);
      const record = need(operation.kind === 'write' && operation.record.name);
      return params.slice(1).map(({ name }, index) => [`${record}.${name}`, literalOf(args[index + 1])] as const);
    }),
  );
  const others = [...fields].filter(([name]) => !readers.some(({ op }) => op === name));
  need(others.every(([, part]) => typeof part === 'object' && isZero(part)));
  const reading = readParts(
    notation,
    readers.map(({ op }) => fields.get(op)),
  );
  // Nothing refuses a scale that is set by hand, and every type has a limit on it.
  return reading?.step?.lt(FINEST_BY_HAND) ? undefined : reading;
}

/** The value that an object was given, if nothing else was done to it. */
function madeValue(
  spec: ApiSpec,
  earlier: readonly Step[],
  object: Ref,
  quantity: NumberSlot,
): NumberReading | undefined {
  const history = earlier.filter((step) => step.id === object.step || mentions(step, object));
  const [first, last] = [need(history[0]), need(history.at(-1))];
  const maker = need(
    quantity.makers?.find(({ op }) => op === last.op) ?? quantity.makers?.find(({ op }) => op === first.op),
  );
  if (spec.get(maker.op).operation.kind === 'construct') return writtenByHand(spec, history.slice(1), quantity);
  const isBlank = (step: Step): boolean => isPlainCall(spec, step, []) && spec.get(step.op).contract.yields.length > 0;
  need(maker.op === last.op && isPlainCall(spec, last, maker.at) && history.slice(0, -1).every(isBlank));
  const made = readParts(
    maker.notation,
    maker.at.map((position) => literalOf(last.args[position])),
  );
  return made && { value: made.value.mul(stored(maker.factor)) };
}

/** The numbers that `takers`, which are calls of one function, are given as one quantity. Only a list has several. */
function givenTo(
  spec: ApiSpec,
  earlier: readonly Step[],
  takers: readonly Step[],
  quantity: NumberSlot,
): NumberReading[] {
  const { notation, at, readers } = quantity;
  return takers.flatMap(({ args }) => {
    const given = at.map((position) => need(args[position]));
    const [container, push] = [refIn(given[0]), quantity.makers?.[0]?.op];
    const filling =
      container && notation.kind === 'list' ? earlier.filter((step) => mentions(step, container)) : undefined;
    if (notation.kind === 'list')
      return (filling?.map(({ op, args: [, item], repeat }) => need(op === push && !repeat && item)) ?? given)
        .flatMap((arg) => (arg.kind === 'array' ? arg.items : [arg]))
        .map((arg) => need(readParts({ kind: 'plain' }, [literalOf(arg)])));
    return need(
      readers ? madeValue(spec, earlier, need(refIn(given[0])), quantity) : readParts(notation, given.map(literalOf)),
    );
  });
}

export interface CallLayout {
  readonly inputs: readonly NumberSlot[];
  readonly source?: string;
  readonly mode?: number;
}

/** One call, with what it is given. */
export interface NumericCall {
  readonly anchor: Step;
  readonly after: SlotReader;
  /** The value of the constant that chooses how to round, or ''. */
  readonly mode: string;
  /** The length of the text that it is given. */
  readonly length?: number;
  /** Undefined if an object does not show the value that it was made with, as when its maker refused. */
  operands(trace: Trace): NumberReading[] | undefined;
}

/** Adds the anchor to a sink that has the `earlier` steps. Gives up unless those only make the operands. */
export function observeCall(
  sink: StepSink,
  earlier: readonly Step[],
  addAnchor: () => Step,
  call: Step,
  { inputs, source, mode }: CallLayout,
): NumericCall {
  const { spec } = sink;
  const takers = source === undefined ? [call] : earlier.filter(({ op }) => op === source);
  const positions = [...inputs.flatMap(({ at }) => at), mode ?? -1];
  need(takers.every((step) => isPlainCall(spec, step, positions)));
  need(earlier.every(({ op, args }) => spec.get(op).contract.yields.length > 0 || args.some(refIn)));
  if (source !== undefined) {
    const holder = need(call.args.map(refIn).find(Boolean));
    const others = earlier.filter((step) => !takers.includes(step));
    need(takers.length === 1 || inputs[0]?.notation.kind === 'list');
    need(takers.every((step) => step.id === holder.step || mentions(step, holder)) && isPlainCall(spec, call, []));
    need(others.every((step) => isPlainCall(spec, step, []) && spec.get(step.op).contract.yields.length > 0));
    need(others.every((step) => earlier.indexOf(step) < earlier.indexOf(need(takers[0]))));
  }
  const given = inputs.map((quantity) => givenTo(spec, earlier, takers, quantity));
  const before = new SlotReader(sink, call);
  const shown = inputs.map((quantity) => (quantity.readers ? before.partsOf(quantity) : undefined));
  const [anchor, text] = [addAnchor(), positions.map((at) => takers[0]?.args[at]).find((arg) => arg?.kind === 'text')];
  const isShown = (trace: Trace, { notation }: NumberSlot, index: number): boolean => {
    const [parts, [meant] = []] = [shown[index]?.map((ref) => partAt(trace, ref)), given[index]];
    return !parts || (meant !== undefined && readParts(notation, parts)?.value.equals(meant.value) === true);
  };
  return {
    anchor,
    after: new SlotReader(sink, anchor),
    mode: mode === undefined ? '' : String(need(spec.valueOf(call.args[mode]))),
    length: text?.text.length,
    operands: (trace) =>
      inputs.every((quantity, index) => isShown(trace, quantity, index)) ? given.flat() : undefined,
  };
}
