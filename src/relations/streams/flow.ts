// A flow says how bytes pass through an object or a function: which call takes them, which calls give output, and where
// each says how much. Types allow several readings of a call, and search/laws/streams/ finds the true one.
import { type CType, isByte, isData, isText, pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { functionOf, isStandardString } from '../../program/callback.js';
import { onlyDoes } from '../../program/code-facts.js';
import { factsOf } from '../../program/operation.js';
import { lengthPosition, type Role, takesPath } from '../../program/contract.js';
import { isTruthType } from '../../program/failure.js';
import { wroteAllOf } from '../../program/pipes.js';
import { type Arg, number, RESULT, type Script } from '../../program/sequence.js';
import { isStatus } from '../dataflow.js';
import type { ApiTraits } from '../traits.js';

/** Stands for the fields of a struct of pointers and lengths, where a parameter's position is expected. */
export const FIELDS = -2;
/** Stands for a callback from which the stream reads its input. */
export const SOURCE = -3;
export const UNLIMITED = 2 ** 31 - 1;

/** The least and the most of some statuses. */
export type Statuses = readonly [number, number];

/** Where a call tells a number of bytes: those that it used or, with `isLeft`, those that it did not. */
export interface Tell {
  readonly at: number;
  readonly isLeft?: boolean;
}

/** One reading of a call. */
export interface FlowPort {
  readonly op: string;
  readonly input?: number;
  /** Without it, the call takes all of its input. */
  readonly taken?: Tell;
  /** With no count and no text, it is a container, or a buffer that is filled whole. */
  readonly output?: { readonly at: number; readonly count?: Tell; readonly isText?: boolean };
  /** The statuses with which it worked. */
  readonly good?: Statuses;
  /** The call is repeated while it gives one of these statuses, or any output. */
  readonly again?: Statuses | 'output';
  /** What its numbers are, such as the flag that asks a compressor to finish. By default 0. */
  readonly flag?: Arg;
  /** With these statuses it has an item ready, such as a row or a token, which the other calls then show. */
  readonly shows?: { readonly when: Statuses; readonly looks: readonly FlowPort[] };
}

export interface Flow {
  /** The function that sets up its object. */
  readonly start?: string;
  /** Called before the first piece, where a frame has to be opened. */
  readonly begin?: FlowPort;
  /** One that reads from a callback is repeated as a drain is, and its good statuses are those of a clean end. */
  readonly feed: FlowPort;
  /** Called after each other call, to fetch what is ready. */
  readonly drain?: FlowPort;
  /** Called after the last piece and before the finish, where a row or a frame has to be closed. */
  readonly end?: FlowPort;
  readonly finish?: FlowPort;
  /** Each piece becomes a field or a frame of its own, so the cuts are meant to show in the output. */
  readonly isFramed?: boolean;
  /** What its callbacks answer. */
  readonly script?: Script;
  /** The smallest output buffer that will do. Without it, each call gets room for all. */
  readonly leastRoom?: number;
  /** Whether an empty piece is allowed, and does not mean the end. */
  readonly takesEmpty?: boolean;
}

/** The operation that points a struct's fields at its input or its output. */
export const bufferSetter = (traits: ApiTraits, type: string, kind: 'bytes' | 'output'): Callable | undefined =>
  traits.memoized(`buffer setter ${type} ${kind}`, () =>
    traits.spec.callables.find(
      ({ operation, contract: { roles, unusable } }) =>
        operation.kind === 'write' &&
        operation.record.name === type &&
        !unusable &&
        roles[1]?.kind === kind &&
        roles[2]?.kind === 'length',
    ),
  );

export const portsOf = (flow: Flow | undefined): FlowPort[] =>
  [flow?.begin, flow?.feed, flow?.drain, flow?.end, flow?.finish].flatMap((port) =>
    port ? [port, ...(port.shows?.looks ?? [])] : [],
  );

export const takesCallback = ({ contract }: Callable, script: Script): boolean =>
  contract.roles.some((role) => role.kind === 'callback' && role.scripts[0] === script);

/** Whether objects of this type are given a callback to read from. */
const hasSource = (traits: ApiTraits, type: string | undefined): boolean =>
  traits.memoized(`has source ${type}`, () =>
    traits.spec.callables.some(
      (each) =>
        takesCallback(each, 'feed') &&
        (traits.typeOf(each) === type || each.contract.yields.some((made) => made.type === type)),
    ),
  );

/** Which of a call's parameters hold objects, by what they are for. Each is -1 or empty if there is none. */
export interface Objects {
  /** The state of the stream, and its type. */
  readonly subject: number;
  readonly type?: string;
  /** The struct of pointers and lengths, which may be the subject too. */
  readonly carrier: number;
  readonly containers: readonly number[];
}

const positionsOf = ({ params }: Callable, test: (type: CType, index: number) => unknown): number[] =>
  params.flatMap(({ type }, index) => (test(type, index) ? [index] : []));

/** The positions of the parameters that have one of these roles. */
export const rolesOf = ({ contract }: Callable, ...kinds: Role['kind'][]): number[] =>
  contract.roles.flatMap((role, index) => (kinds.includes(role.kind) ? [index] : []));

export function typeAt({ contract }: Callable, position: number): string | undefined {
  const role = contract.roles[position];
  return role?.kind === 'object' && role.effect === 'uses' && !role.indirect && !role.times ? role.type : undefined;
}

export const objectsOf = (traits: ApiTraits, callable: Callable): Objects =>
  traits.memoized(`stream objects ${callable.name}`, () => {
    const those = (test: (name: string, isConst: boolean) => unknown): number[] =>
      positionsOf(callable, (type, index) => {
        const name = typeAt(callable, index);
        return name !== undefined && test(name, pointee(type)?.isConst ?? true);
      });
    const containers = those((name, isConst) => !isConst && traits.spec.find(wroteAllOf(name)));
    const [carrier = -1] = those((name) => bufferSetter(traits, name, 'bytes') && bufferSetter(traits, name, 'output'));
    // What only reads its object and takes bytes is a function of a whole buffer, and the object holds options.
    const takesBytes = callable.contract.roles.some(({ kind }) => kind === 'bytes');
    const states = those((_, isConst) => !isConst || !takesBytes);
    const subject = states.find((index) => index !== carrier && !containers.includes(index)) ?? carrier;
    return { subject, type: typeAt(callable, subject), carrier, containers };
  });

export const isWhole = (traits: ApiTraits, { feed }: Flow): boolean =>
  objectsOf(traits, traits.spec.get(feed.op)).subject < 0;

export const isByteFeed = (traits: ApiTraits, { op, input = -1 }: FlowPort): boolean =>
  traits.spec.get(op).contract.roles[input]?.kind === 'number';

const isPlain = ({ contract, operation }: Callable): boolean =>
  !takesPath(contract) &&
  operation.form !== 'constructor' &&
  contract.roles.every((role) => role.kind !== 'array' && (role.kind !== 'object' || role.effect === 'uses'));

/** The position of the address of a pointer to bytes that the call advances, with the address of their number after it. */
export const cursorOf = (callable: Callable, side: 'input' | 'output'): number | undefined =>
  positionsOf(callable, (type, index) => {
    const [held, count] = [pointee(type), callable.params[index + 1]?.type];
    // What a call only writes is memory that it lends.
    const areCells = [index, index + 1].every(
      (at) =>
        callable.contract.roles[at]?.kind === 'cell' && !onlyDoes('writes', factsOf(callable.operation)?.params[at]),
    );
    return (
      areCells &&
      held &&
      isData(held) &&
      pointee(held)?.isConst === (side === 'input') &&
      count &&
      pointee(count)?.kind === 'int'
    );
  })[0];

export const isCursor = (callable: Callable, position: number): boolean => cursorOf(callable, 'input') === position;

/** Where the call may take a stream's input. */
export function inputsOf(traits: ApiTraits, callable: Callable): number[] {
  const { subject, carrier, type: own } = objectsOf(traits, callable);
  const { roles } = callable.contract;
  const given = rolesOf(callable, 'bytes');
  const isFree = (index: number): boolean => {
    const role = roles[index];
    if (role?.kind !== 'bytes') return false;
    return (role.style === 'data' || role.style === 'text') && !role.least && !role.isClosed;
  };
  const numbers = rolesOf(callable, 'number');
  if (!isPlain(callable)) return [];
  if (subject < 0) return given.filter(isFree).slice(-2).toReversed();
  if (given.length > 0) return given.length === 1 && numbers.length <= 2 ? given.filter(isFree) : [];
  if (numbers.length > 1 || pointee(callable.params[subject]?.type ?? callable.operation.result)?.isConst) return [];
  const cursor = cursorOf(callable, 'input');
  if (carrier >= 0 || cursor !== undefined) return [cursor ?? FIELDS];
  if (numbers.length === 0 && callable.operation.result.kind === 'int' && !traits.isQuery(callable))
    return hasSource(traits, own) && !rolesOf(callable, 'callback').length ? [SOURCE] : [];
  return numbers.filter((index) => {
    const [role, type] = [roles[index], callable.params[index]?.type];
    return role?.kind === 'number' && type && !isTruthType(type) && (isByte(type) || role.style === 'character');
  });
}

const countsBytes = (callable: Callable): boolean =>
  callable.operation.result.kind === 'int' && !isStatus(callable) && !isTruthType(callable.operation.result);

/** The places where a call may count the bytes of the buffer at `buffer`, the likeliest first. */
function tellsOf(callable: Callable, buffer: number): Tell[] {
  if (buffer === FIELDS) return [{ at: FIELDS, isLeft: true }];
  const own = lengthPosition(callable.contract, buffer);
  const cells = positionsOf(
    callable,
    (type, index) => pointee(type)?.kind === 'int' && callable.contract.roles[index]?.kind === 'cell',
  );
  return [
    ...(callable.params[own]?.type.kind === 'pointer' ? [{ at: own }, { at: own, isLeft: true }] : []),
    ...[...cells.filter((at) => at > buffer), ...cells.filter((at) => at < buffer)].map((at) => ({ at })),
    ...(countsBytes(callable) ? [{ at: RESULT }] : []),
  ];
}

/** The ways in which a call may give bytes, the likeliest first. */
function outputsOf(traits: ApiTraits, callable: Callable, hasCursors = false): NonNullable<FlowPort['output']>[] {
  const cursor = hasCursors ? cursorOf(callable, 'output') : undefined;
  if (cursor !== undefined) return [{ at: cursor, count: { at: cursor + 1, isLeft: true } }];
  const { subject, carrier, containers } = objectsOf(traits, callable);
  const { contract, operation } = callable;
  const rooms = positionsOf(callable, (type, index) => contract.roles[index]?.kind === 'output' && isData(type));
  // A string that is its own handle is returned as the object, and is no output.
  const isEcho = operation.result.spelling === callable.params[subject]?.type.spelling;
  const lent = [
    ...(isData(operation.result) && !isEcho && rooms.length === 0 ? [RESULT] : []),
    ...positionsOf(callable, (type, index) => contract.roles[index]?.kind === 'cell' && isData(pointee(type) ?? type)),
  ];
  const holdsText = (at: number): boolean => {
    const type = callable.params[at]?.type ?? operation.result;
    return isText(type) || isText(pointee(type) ?? type);
  };
  const made = contract.yields.filter(({ type }) => traits.spec.find(wroteAllOf(type)));
  return [
    ...[...(carrier >= 0 ? [FIELDS] : []), ...rooms, ...lent].flatMap((at) => [
      ...tellsOf(callable, at).map((count) => ({ at, count })),
      ...(at !== FIELDS && holdsText(at) ? [{ at, isText: true }] : []),
    ]),
    ...[...containers, ...made.map(({ position }) => position), ...rooms].map((at) => ({ at })),
  ];
}

/** Whether it fills a buffer of a fixed size, as the end of a hash does. */
export const isFixed = (traits: ApiTraits, port: FlowPort | undefined): boolean =>
  port?.output !== undefined &&
  !port.output.count &&
  !port.output.isText &&
  traits.spec.get(port.op).contract.roles[port.output.at]?.kind === 'output';

/** The readings of a call that feeds a stream, the likeliest first. */
export function feedsOf(traits: ApiTraits, callable: Callable, input: number): FlowPort[] {
  const op = callable.name;
  const isOneByte = callable.contract.roles[input]?.kind === 'number';
  const takes: Tell[] = isCursor(callable, input)
    ? [{ at: input + 1, isLeft: true }]
    : isOneByte || input === SOURCE
      ? []
      : tellsOf(callable, input);
  const outputs = outputsOf(traits, callable, isCursor(callable, input)).filter(
    (output) => !isFixed(traits, { op, output }),
  );
  return [...outputs, ...(outputs.length > 0 && outputs[0]?.at !== RESULT ? [] : [undefined])].flatMap((output) =>
    [
      ...takes.filter(({ at }) => at === FIELDS || at !== output?.count?.at),
      ...(input === FIELDS || isCursor(callable, input) ? [] : [undefined]),
    ].map((taken) => ({ op, input, taken, output })),
  );
}

/** The likeliest reading of a function of a whole buffer. */
export function wholeOf(traits: ApiTraits, callable: Callable, input: number): Flow {
  const [output] = outputsOf(traits, callable);
  return { feed: { op: callable.name, input, output } };
}

/** Whether it is given a callback that takes bytes with their size, through which a stream may deliver. */
export const takesSink = ({ params }: Callable): boolean =>
  params.some(({ type }) =>
    functionOf(type)?.params.some(
      (each, index, all) => isStandardString(each) || (isData(each) && all[index + 1]?.kind === 'int'),
    ),
  );

/** The calls that show a stream's state. An error and its position are no part of an object's contents, but are of a stream's. */
export const observersOf = (traits: ApiTraits, type: string | undefined): readonly Callable[] =>
  traits.memoized(`stream observers ${type}`, () => {
    const isFigure = (each: Callable): boolean =>
      each.params.length === 1 && each.operation.result.kind === 'int' && traits.isConst(each);
    const figures = traits.on(type).filter((each) => isFigure(each) && traits.does(each, 'error', 'runningTotal'));
    return [...new Set([...traits.observerCalls(type), ...figures])];
  });

/** The likeliest reading of each call that may show a stream's current item. One that takes a position is made for the first few. */
export const looksOf = (traits: ApiTraits, type: string | undefined): FlowPort[][] =>
  observersOf(traits, type).flatMap((each) => {
    const [[key, another], [output]] = [traits.dataflow(each).inputs, outputsOf(traits, each)];
    const port = { op: each.name, output };
    if (another || (key && key.type.kind !== 'int') || isFixed(traits, port)) return [];
    if (!output && each.operation.result.kind !== 'int') return [];
    return [key ? (output ? [0, 1, 2] : [0]).map((at) => ({ ...port, flag: number(at) })) : [port]];
  });

/** The readings of the calls that take no input, and may end a stream or fetch its output. */
export function endsOf(traits: ApiTraits, feed: FlowPort): FlowPort[] {
  const feeder = traits.spec.get(feed.op);
  const { type } = objectsOf(traits, feeder);
  const isEnd = (each: Callable): boolean =>
    isPlain(each) &&
    objectsOf(traits, each).type === type &&
    each.contract.roles.every(({ kind }) => kind !== 'bytes') &&
    rolesOf(each, 'number').length === 0 &&
    !(traits.isConst(each) && traits.isUnspecified(each));
  const others = traits.calls
    .filter((each) => each !== feeder && isEnd(each))
    .flatMap((each) =>
      [...outputsOf(traits, each, isCursor(feeder, feed.input ?? FIELDS)), undefined].map((output) => ({
        op: each.name,
        output,
      })),
    );
  const flags = rolesOf(feeder, 'number')
    .filter((index) => index !== feed.input)
    .flatMap((index): Arg[] => {
      const role = feeder.contract.roles[index];
      const constants = role?.kind === 'number' ? role.constants.filter(({ value }) => value !== 0) : [];
      return constants.length > 0
        ? constants.map(({ name }) => ({ kind: 'constant', names: [name] }))
        : [{ kind: 'number', value: 1 }];
    });
  return [...others, ...flags.map((flag) => ({ op: feed.op, input: feed.input, output: feed.output, flag }))];
}
