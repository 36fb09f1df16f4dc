// Adds the steps that pass one input through a flow, in pieces, and tells what came of it.
import { pointee, rangeOf } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { lengthPosition, MEMORY } from '../../program/contract.js';
import { asLength } from '../../program/edit.js';
import {
  allOf,
  anyOf,
  binary,
  call,
  type Expression,
  FALSE,
  literal,
  not,
  TRUE,
  valueAt,
} from '../../program/expression.js';
import { destruction } from '../../program/lifetimes.js';
import { constructorName, readerName } from '../../program/operation.js';
import { PIPE, PIPE_ROOM, wroteAllOf } from '../../program/pipes.js';
import { type Arg, lengthOf, number, RESULT, refAt, refIn, refTo, type Step, text } from '../../program/sequence.js';
import { need, type RelationTest } from '../relation-test.js';
import { partsOf } from '../sight.js';
import {
  bufferSetter,
  cursorOf,
  isCursor,
  FIELDS,
  type Flow,
  isByteFeed,
  isFixed,
  isWhole,
  objectsOf,
  type FlowPort,
  portsOf,
  SOURCE,
  type Statuses,
  type Tell,
  takesSink,
  typeAt,
  UNLIMITED,
} from './flow.js';
import type { Options } from './options.js';

export interface FlowInput {
  readonly bytes: Arg;
  readonly size: Arg;
  /** Its size, or where only a run will tell that, the size of the data from which it is made. */
  readonly scale: number;
}

/** The pieces have `first` and `second` bytes in turn. `room` is for output, and 0 stands for plenty. */
export interface Cut {
  readonly first: number;
  readonly second: number;
  readonly room: number;
}

/** Room that is to spare if all of the output has fitted. */
const MARGIN = 64;
const LONGEST_BY_BYTES = 600;
const DIGEST = 32;
const MOST_FIELDS = 4;

const resultOf = ({ id }: Step): Arg => refTo({ step: id });
const within = (value: Expression, [least, most]: Statuses): Expression =>
  least === most
    ? binary(value, '==', literal(least))
    : allOf(binary(value, '>=', literal(least)), most < UNLIMITED ? binary(value, '<=', literal(most)) : TRUE);

/** The most that the length of the buffer at `buffer` can say. */
function longest({ params, contract }: Callable, buffer: number): number {
  const type = params[lengthPosition(contract, buffer)]?.type;
  const held = type && (pointee(type) ?? type);
  return held?.kind === 'int' ? Math.min(rangeOf(held)[1], PIPE_ROOM) : PIPE_ROOM;
}

export class FlowRun {
  readonly pipe: Arg;
  /** Whether its output buffers are small on purpose. */
  readonly isTight: boolean;
  /** The last call, where that is made only once. */
  last: Step | undefined;
  /** These describe the run once it has been fed. */
  hasStopped = FALSE;
  status = FALSE;
  /** The status of the call that finished it, if it has one. */
  ending: Expression | undefined;
  private readonly room: number;
  private carrier: Arg | undefined;
  private hasBegun = false;
  private readonly answers = new Map<string, Step>();

  /** Opens the pipe, which hears what callbacks are given from here on. With no `cut` the input is one piece. */
  constructor(
    private readonly test: RelationTest,
    readonly flow: Flow,
    private readonly options: Options,
    private readonly input: FlowInput,
    cut?: Cut,
  ) {
    const { leastRoom, takesEmpty, feed } = flow;
    this.isTight = cut !== undefined && cut.room > 0 && leastRoom !== undefined;
    const plenty = Math.min(8 * input.scale + 1024, PIPE_ROOM - 1);
    const limits = [feed, flow.drain, flow.finish].map((port) =>
      port?.output ? longest(test.spec.get(port.op), port.output.at) : PIPE_ROOM,
    );
    this.room = Math.min(this.isTight ? Math.max(cut?.room ?? 0, leastRoom ?? 0) : plenty, ...limits);
    const most = longest(test.spec.get(feed.op), feed.input ?? FIELDS);
    const sizes = isByteFeed(test.traits, feed)
      ? [1, 1]
      : cut && !isWhole(test.traits, flow)
        ? [Math.max(cut.first, takesEmpty ? 0 : 1), flow.isFramed ? most : Math.max(cut.second, 1)]
        : undefined;
    need(sizes ?? input.scale < (input.size.kind === 'number' ? most : most / 8));
    need(!isByteFeed(test.traits, feed) || input.scale <= LONGEST_BY_BYTES);
    const cuts = sizes?.map((size) => number(Math.min(size, most))) ?? [input.size, input.size];
    this.pipe = resultOf(
      test.add(need(test.spec.find(PIPE.open)), [input.bytes, input.size, ...cuts, number(this.room)]),
    );
    if (feed.input === SOURCE || (this.isTight && flow.script === 'collect')) this.help(PIPE.attach);
  }

  /** Adds a call of one of the pipe's operations. */
  help(op: string, ...args: Arg[]): Step {
    return this.test.again({ op, args: [this.pipe, ...args] });
  }

  /** What one of the pipe's operations says at this point. */
  ask(op: string): Expression {
    const step = this.answers.get(op) ?? this.test.observeAgain({ op, args: [this.pipe] });
    this.answers.set(op, step);
    return this.test.result(step);
  }

  get output(): Expression {
    return call(PIPE.output, valueAt(need(refIn(this.pipe))));
  }

  /** Its output, as the input of another flow. */
  asInput(): FlowInput {
    return { ...this.input, bytes: resultOf(this.help(PIPE.output)), size: resultOf(this.help(PIPE.outputSize)) };
  }

  /** The size of the output, where that is a buffer which is filled whole. */
  get fixedSize(): number | undefined {
    const port = this.flow.finish ?? this.flow.feed;
    return isFixed(this.test.traits, port) ? lengthOf(this.last?.args[port.output?.at ?? -1]) : undefined;
  }

  /** That the pipe kept track of the run, and that no output was lost for lack of room. */
  get isSound(): Expression {
    const size = this.ask(PIPE.outputSize);
    const fits = this.flow.leastRoom === undefined && !isFixed(this.test.traits, this.flow.finish ?? this.flow.feed);
    return allOf(binary(size, '>=', literal(0)), fits ? binary(size, '<', literal(this.room - MARGIN)) : TRUE);
  }

  /** That a status stopped it. One that only stalled was called again past its error, as often as the cuts had it. */
  get hasRefused(): Expression {
    const { good } = this.flow.feed;
    return good ? allOf(this.hasStopped, not(within(this.status, good))) : FALSE;
  }

  get endsWell(): Expression {
    const { good } = this.flow.finish ?? {};
    return good && this.ending ? within(this.ending, good) : TRUE;
  }

  /** That it took all of its input, and no call failed. */
  get isGood(): Expression {
    return allOf(not(this.hasStopped), this.endsWell);
  }

  /** That no call failed, though it may have stopped at an end marker with the status that its finish gives too. */
  get isAccepted(): Expression {
    const hasEnded = this.ending && this.flow.finish?.good ? binary(this.status, '==', this.ending) : FALSE;
    return allOf(anyOf(not(this.hasStopped), hasEnded), this.endsWell);
  }

  /** Makes a new object for the stream, if it needs one. */
  open(start = this.flow.start): Arg | undefined {
    const { test, options, flow } = this;
    const { type } = objectsOf(test.traits, test.spec.get(flow.feed.op));
    if (type === undefined) return undefined;
    const maker = need(test.spec.find(start ?? constructorName(type)));
    const made = test.add(maker, options.argsFor(maker, [], flow.script));
    const subject = start === undefined ? resultOf(made) : test.madeObject(made).arg;
    test.assumeSuccess(made);
    const own = portsOf(flow).map(({ op }) => op);
    for (const setter of test.traits.on(type).filter((each) => takesSink(each) && !own.includes(each.name)))
      if (test.traits.dataflow(setter).inputs.length === 0) test.add(setter, this.argsOn(setter, subject));
    return subject;
  }

  private blank(type: string): Arg {
    const maker = this.test.spec.find(constructorName(type)) ?? this.test.spec.find(`${type}::new`);
    return resultOf(this.test.add(need(maker), []));
  }

  /** The arguments of a call on the stream, with new objects for it to fill. */
  private argsOn(
    callable: Callable,
    subject: Arg | undefined,
    given: (Arg | undefined)[] = [],
    flag?: Arg,
  ): (Arg | undefined)[] {
    const objects = objectsOf(this.test.traits, callable);
    const args = callable.contract.roles.map((role, index) => {
      if (given[index] || index === objects.subject) return given[index] ?? subject;
      const type = pointee(need(callable.params[index]).type)?.isConst === false ? typeAt(callable, index) : undefined;
      if (type !== undefined) return this.blank(type);
      if (role.kind !== 'number' || !subject) return undefined;
      const zero = role.constants.find(({ value }) => value === 0);
      return flag ?? (zero ? { kind: 'constant' as const, names: [zero.name] } : number(0));
    });
    return this.options.argsFor(callable, args, this.flow.script);
  }

  /** Points the fields of the carrier at the input and at new room. Gives the step that holds the room. */
  private fillCarrier(type: string, carrier: Arg, piece: readonly Arg[]): Step {
    const { test } = this;
    test.add(need(bufferSetter(test.traits, type, 'bytes')), [carrier, ...piece]);
    return test.add(need(bufferSetter(test.traits, type, 'output')), [carrier], this.room);
  }

  private pieceFor(callable: Callable, input: number): Arg[] {
    const { contract } = callable;
    if (contract.roles[input]?.kind === 'number') return [resultOf(this.help(PIPE.pieceByte))];
    const isMeasured = input === FIELDS || lengthPosition(contract, input) >= 0 || isCursor(callable, input);
    return (isMeasured ? [PIPE.piece, PIPE.pieceSize] : [PIPE.pieceText]).map((op) => resultOf(this.help(op)));
  }

  private get hasCursors(): boolean {
    const { op, input = FIELDS } = this.flow.feed;
    return isCursor(this.test.spec.get(op), input);
  }

  /** Adds a port's call, and tells the pipe what it took and gave. Gives the call, and how much it gave. */
  private transfer(port: FlowPort, subject: Arg | undefined): { step: Step; amount?: Arg } {
    const { test } = this;
    const { input = FIELDS, taken, output } = port;
    const callable = test.spec.get(port.op);
    const { contract, params } = callable;
    const objects = objectsOf(test.traits, callable);
    const piece = port === this.flow.feed && input !== SOURCE ? this.pieceFor(callable, input) : [text(''), number(0)];
    const cursor = this.hasCursors ? cursorOf(callable, 'output') : undefined;
    const lent = cursor === undefined ? undefined : resultOf(this.help(PIPE.room));
    const cells = new Map([
      ...(isCursor(callable, input) ? piece.map((arg, offset) => [input + offset, arg] as const) : []),
      ...(lent ? [lent, number(this.room)].map((arg, offset) => [need(cursor) + offset, arg] as const) : []),
    ]);
    const given = contract.roles.map((role, index): Arg | undefined => {
      const initial = cells.get(index);
      if (initial) return { kind: 'cell', initial };
      if (index === input) return piece[0];
      // An integer right after a buffer is its size, whatever else may count it.
      const isSize =
        role.kind === 'length'
          ? role.of === input
          : role.kind === 'number' && role.style === 'size' && index === input + 1;
      if (isSize && piece[1]) return asLength(params[index]?.type.kind === 'pointer', piece[1]);
      if (role.kind !== 'output') return undefined;
      return {
        kind: 'space',
        size: isFixed(test.traits, port) ? (role.size ?? DIGEST) : Math.max(this.room, role.size ?? 0),
      };
    });
    const carried = typeAt(callable, objects.carrier);
    const carrier = carried === undefined ? undefined : objects.carrier === objects.subject ? subject : this.carrier;
    const rooms = carried !== undefined && carrier ? this.fillCarrier(carried, carrier, piece) : undefined;
    if (carrier) given[objects.carrier] = carrier;
    const step = test.add(callable, this.argsOn(callable, subject, given, port.flag));
    const told = ({ at }: Tell, side: 'bytes' | 'output'): Arg => {
      if (at !== FIELDS) return refTo(refAt(step.id, at));
      const field = bufferSetter(test.traits, need(carried), side)?.params[2]?.name;
      return resultOf(test.add(need(test.spec.find(readerName(need(carried), need(field)))), [carrier]));
    };
    if (taken) this.help(taken.isLeft ? PIPE.left : PIPE.took, told(taken, 'bytes'));
    if (!output) return { step };
    const held = lent ?? step.args[output.at];
    const bytes =
      held?.kind === 'ref' ? held : refTo(output.at === FIELDS ? refAt(need(rooms).id, 1) : refAt(step.id, output.at));
    const made = lent ? undefined : contract.yields.find(({ position }) => position === output.at);
    const container = test.spec.find(wroteAllOf(typeAt(callable, output.at) ?? made?.type ?? ''));
    const figure = output.count ? told(output.count, 'output') : number(lengthOf(held) ?? 0);
    const count: Arg = output.count?.isLeft ? { kind: 'rest', total: this.room, ref: need(refIn(figure)) } : figure;
    const kept = container
      ? this.help(container.name, bytes)
      : output.isText
        ? this.help(PIPE.wroteText, bytes)
        : this.help(PIPE.wrote, bytes, count);
    if (made?.type === MEMORY && made.ownership === 'owned' && made.destructor)
      test.again(destruction(test.spec.get(made.destructor), need(refIn(bytes)), 0));
    return { step, amount: container || output.at === RESULT ? resultOf(kept) : count };
  }

  /** A drain may give numbers too, such as a code point or the kind of a token. */
  private noteNumbers(port: FlowPort, step: Step): void {
    const { test } = this;
    const callable = test.spec.get(port.op);
    const { subject, carrier } = objectsOf(test.traits, callable);
    for (const [index, { type }] of callable.params.entries()) {
      const [arg, record] = [step.args[index], typeAt(callable, index)];
      if (arg?.kind === 'cell' && pointee(type)?.kind === 'int' && index !== port.output?.count?.at)
        this.help(PIPE.gave, refTo(refAt(step.id, index)));
      const fields = record === undefined || index === subject || index === carrier ? [] : partsOf(test.traits, record);
      const numbers = fields.filter(({ operation }) => operation.kind === 'read' && operation.result.kind === 'int');
      for (const field of numbers.slice(0, MOST_FIELDS)) this.help(PIPE.gave, resultOf(test.add(field, [arg])));
    }
  }

  /** Notes what the stream shows of the item that a call may have made ready. */
  private look({ shows }: FlowPort, step: Step, subject: Arg | undefined): void {
    if (!shows) return;
    this.help(PIPE.look, resultOf(step), ...shows.when.map(number));
    for (const port of shows.looks) {
      const { step: asked, amount } = this.transfer(port, subject);
      this.help(PIPE.gave, amount && refIn(amount) ? amount : resultOf(asked));
    }
  }

  /** Adds the call of a drain or a finish, in a loop if it is repeated. Gives the call if it is not. */
  private fetch(port: FlowPort, subject: Arg | undefined): Step | undefined {
    const { again } = port;
    if (again) this.help(PIPE.loop);
    const { step, amount } = this.transfer(port, subject);
    if (port !== this.flow.finish) this.noteNumbers(port, step);
    else if (this.flow.drain) this.fetch(this.flow.drain, subject);
    this.look(port, step, subject);
    if (!again) return step;
    const [status, range] = again === 'output' ? [need(amount), [1, UNLIMITED]] : [resultOf(step), again];
    this.help(PIPE.again, status, ...range.map(number));
    return undefined;
  }

  /** Feeds it the input, or up to where the pipe pauses. */
  feed(subject: Arg | undefined): void {
    const { test } = this;
    const { begin, feed, drain } = this.flow;
    const callable = test.spec.get(feed.op);
    const objects = objectsOf(test.traits, callable);
    this.answers.clear();
    if (!subject) {
      this.last = this.transfer(feed, subject).step;
      const isCounted = feed.output?.count?.at === RESULT && callable.operation.result.kind === 'int';
      const counted = isCounted ? binary(test.result(this.last), '>=', literal(0)) : TRUE;
      this.hasStopped = not(allOf(counted, test.succeeded(this.last)));
      return;
    }
    if (objects.carrier >= 0 && objects.carrier !== objects.subject)
      this.carrier ??= this.blank(need(typeAt(callable, objects.carrier)));
    if (begin && !this.hasBegun) this.test.assumeSuccess(this.transfer(begin, subject).step);
    this.hasBegun = true;
    if (feed.input === SOURCE) {
      this.fetch(feed, subject);
      this.status = this.ending = this.ask(PIPE.lastStatus);
      this.hasStopped = feed.good ? not(within(this.status, feed.good)) : FALSE;
      return;
    }
    this.help(PIPE.loop);
    const { step } = this.transfer(feed, subject);
    this.look(feed, step, subject);
    if (drain) this.fetch(drain, subject);
    this.help(PIPE.next, feed.good ? resultOf(step) : number(0), ...(feed.good ?? [0, 0]).map(number));
    this.hasStopped = binary(this.ask(PIPE.hasStopped), '!=', literal(0));
    this.status = this.ask(PIPE.lastStatus);
  }

  finish(subject: Arg | undefined): void {
    const { end, finish } = this.flow;
    if (!finish && !end) return;
    this.answers.clear();
    if (end) this.test.assumeSuccess(this.transfer(end, subject).step);
    if (!finish) return;
    this.last = this.fetch(finish, subject);
    if (this.test.spec.get(finish.op).operation.result.kind !== 'int' || finish.again === 'output') return;
    this.ending = this.last ? this.test.result(this.last) : this.ask(PIPE.lastStatus);
  }

  /** Does it all, on a new object. Gives that object. */
  through(start?: string): Arg | undefined {
    const subject = this.open(start);
    this.feed(subject);
    this.finish(subject);
    return subject;
  }
}
