// Reads from a base sequence what a law of streams is to be tested with: the input, its cuts and damage, and the options.
import { pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { SUPPLY } from '../../program/helpers.js';
import { isPipeOperation, PIPE } from '../../program/pipes.js';
import { type Arg, isBytes, lengthOf, number, refIn, type Step, without } from '../../program/sequence.js';
import { makersOf } from '../messages/wire.js';
import { canReplayHistory, onObject, Replica, usesObject } from '../paired-runs.js';
import { need, type RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';
import { bufferSetter, type Flow, objectsOf, portsOf, rolesOf, takesSink, typeAt } from './flow.js';
import { type Cut, type FlowInput, FlowRun } from './flow-run.js';
import { MATCHINGS, type Matching, Options, withScript } from './options.js';

/** The encoder whose output a decoder understands. */
export interface FlowSource {
  readonly flow: Flow;
  readonly matching: Matching;
}

const SMALL_CUTS = [1, 2, 3, 5, 8, 17, 64] as const;
/** One case in so many gives a decoder the data as it is. A writer of fields shows a parser little of its syntax. */
const RAW = { encoded: 8, framed: 2 };

/** Whether it takes plain settings for an object, and nothing that would count as input. */
export const isSetter = (traits: ApiTraits, callable: Callable): boolean =>
  rolesOf(callable, 'number', 'callback').length > 0 &&
  rolesOf(callable, 'bytes', 'output', 'cell').length === 0 &&
  (!traits.does(callable, 'puts') || traits.does(callable, 'sets') || takesSink(callable));

const takesBytes = ({ contract }: Callable): boolean =>
  contract.roles.some((role) => role.kind === 'bytes' && !role.isClosed && !role.least);

export class StreamCase {
  readonly input: FlowInput;
  readonly cut: Cut;
  readonly options: Options;
  /** The call that set up the anchor's stream, if it has one. */
  readonly birth: Step | undefined;
  private readonly subject: Arg | undefined;
  private readonly steps: readonly Step[];
  private hasKeptOptions = false;

  /** `own` is the flow that the anchor belongs to, or works on. */
  constructor(
    private readonly test: RelationTest,
    private readonly own: Flow,
    matching = MATCHINGS[0],
  ) {
    const { anchor, spec, traits, salt } = test;
    const callable = spec.get(anchor.op);
    const { subject, carrier, containers, type } = objectsOf(traits, callable);
    const input = anchor.op === own.feed.op ? own.feed.input : undefined;
    const isStream = type !== undefined && type === objectsOf(traits, spec.get(own.feed.op)).type;
    this.subject = isStream ? anchor.args[subject] : undefined;
    need(canReplayHistory(test) && (!this.subject || refIn(this.subject)));
    const carried = typeAt(callable, carrier) ?? '';
    const [reader, writer] = (['bytes', 'output'] as const).map((side) => bufferSetter(traits, carried, side)?.name);
    this.steps = without(test.before, ({ op }) => isPipeOperation(op) || [reader, writer, SUPPLY].includes(op));

    // A base that was made for streams has a pipe. Any other gives the bytes of its own call.
    const plan = test.before.find(({ op }) => op === PIPE.open)?.args;
    const bytes = plan?.[0] ?? anchor.args[input ?? -1] ?? test.before.findLast(({ op }) => op === reader)?.args[1];
    const scale = need(bytes && (isBytes(bytes) || plan) && lengthOf(bytes));
    need(scale > 0 || own.takesEmpty);
    const picked = (index: number): number =>
      Math.max(0, spec.valueOf(plan?.[index + 2]) ?? (SMALL_CUTS[(salt >> (3 * index)) % 8] ?? 0) + (scale >> 5));
    this.input = { bytes: need(bytes), size: number(scale), scale };
    this.cut = { first: picked(0), second: picked(1), room: picked(2) };

    this.birth = this.steps.findLast((step) => spec.get(step.op).operation.kind === 'call' && this.makesStream(step));
    // An object that is made from bytes, though it need not be, starts with contents and is no new stream.
    need(!this.birth || !takesBytes(spec.get(this.birth.op)) || makersOf(traits, type).every(takesBytes));
    this.options = new Options(test, matching);
    if (this.birth) this.options.add(this.birth);
    // A stream's own calls may take a table of options or callbacks too.
    const isTable = (index: number): boolean =>
      typeAt(callable, index) !== undefined && index !== subject && index !== carrier;
    const others = this.subject
      ? [...callable.params.keys()].filter(
          (index) => !isTable(index) || pointee(need(callable.params[index]).type)?.isConst === false,
        )
      : [];
    this.options.add(anchor, input, ...containers, ...others);
  }

  private makesStream(step: Step): boolean {
    const { subject } = this;
    const { yields } = this.test.spec.get(step.op).contract;
    if (!subject) return false;
    return (
      refIn(subject)?.step === step.id ||
      yields.some(({ position }) => usesObject({ ...step, args: step.args.slice(position, position + 1) }, subject))
    );
  }

  /** A run of `flow`, which is yet to get its object. */
  run(flow: Flow, input = this.input, cut?: Cut): FlowRun {
    if (!this.hasKeptOptions)
      this.test.keep(...without(this.steps, (step) => this.makesStream(step) || this.isOnStream(step)));
    this.hasKeptOptions = true;
    return new FlowRun(this.test, flow, this.options, input, cut);
  }

  private isOnStream(step: Step): boolean {
    return this.subject !== undefined && usesObject(step, this.subject);
  }

  private isSetting(step: Step): boolean {
    const { traits, spec } = this.test;
    const isPort = portsOf(this.own).some(({ op }) => op === step.op);
    return isSetter(traits, spec.get(step.op)) && !isPort && !this.makesStream(step);
  }

  /** Makes the anchor's stream anew, with its callbacks, and with its other settings unless it `isBare`. */
  replay(isBare = false): Arg {
    const { test, own } = this;
    const replica = new Replica(test);
    const isLeftOut = (step: Step): boolean => {
      const isSetting = this.isSetting(step) && (!isBare || takesSink(test.spec.get(step.op)));
      return this.isOnStream(step) && !this.makesStream(step) && (!isSetting || step.repeat !== undefined);
    };
    const kept = new Set(test.steps.map(({ id }) => id));
    for (const step of without(this.steps, isLeftOut)) {
      const { roles } = test.spec.get(step.op).contract;
      const args = step.args.map((arg, index) => withScript(roles[index], arg, own.script));
      if (kept.has(step.id)) replica.share(step);
      else if (step === this.birth) test.assumeSuccess(replica.replay({ ...step, args }));
      else replica.replay({ ...step, args });
    }
    return replica.arg(need(this.subject));
  }

  /** Gives a stream that was made bare the base's plain settings. Each call is assumed to succeed. */
  configure(subject: Arg): void {
    const { test } = this;
    for (const step of this.steps) {
      const isPlain = this.isOnStream(step) && step.args.filter(refIn).length === 1 && !step.repeat;
      if (isPlain && this.isSetting(step) && !takesSink(test.spec.get(step.op)))
        test.assumeSuccess(test.again(onObject(step, subject)));
    }
  }

  /** The input for a decoder: mostly what its encoder makes of the data, with the damage that the base asks for. */
  inputFrom(source: FlowSource | undefined): FlowInput {
    if (!source || this.test.salt % RAW[source.flow.isFramed ? 'framed' : 'encoded'] === 0) return this.input;
    const run = this.run(source.flow, this.input, source.flow.isFramed ? { ...this.cut, room: 0 } : undefined);
    run.through();
    for (const { op, args } of this.test.before) if (op === PIPE.edit) run.help(op, ...args.slice(1));
    return run.asInput();
  }
}
