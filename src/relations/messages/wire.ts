// A wire says how what a writer wrote gets to a reader: through the caller's buffer, memory that the writer lends, a
// file, callbacks, or one object that does both. Types allow many, and search/laws/messages/ finds the true one.
import { isData, pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { lengthPosition, MEMORY, takesPath } from '../../program/contract.js';
import { constructorName } from '../../program/operation.js';
import { bytesOf, sizeOfAll } from '../../program/pipes.js';
import { type Arg, NULL, number, RESULT, refAt, refTo, type Step, text } from '../../program/sequence.js';
import { FILE_NAMES } from '../../program/validate.js';
import { need, type RelationTest } from '../relation-test.js';
import { rolesOf, takesCallback, typeAt } from '../streams/flow.js';
import { Options } from '../streams/options.js';
import type { ApiTraits } from '../traits.js';

/** One of the values that a call gives. */
export interface Outlet {
  readonly op: string;
  readonly at: number;
}

export interface Wire {
  /** Makes the writer. `spare` is the value of its numbers, such as a limit. */
  readonly open: string;
  readonly spare: number;
  /** Called once all is written, such as a flush. */
  readonly close?: string;
  /** Where the writer gives its bytes, if they are not in the caller's buffer, and where their number. */
  readonly bytes?: Outlet;
  readonly size?: Outlet;
  /** Makes the reader. Without it, the writer reads too. */
  readonly reopen?: string;
  /** Moves the reader to the next value, and may fill a struct on which the gets are then called. */
  readonly next?: string;
}

const MOST = { makers: 3, closers: 4, outlets: 3 };
const SPARES = [0, 1 << 18];

/** The position of the bytes over which a maker sets up a reader or a writer, or -1. */
function mediumOf(maker: Callable): number {
  const [at = -1, another] = rolesOf(maker, 'bytes', 'output');
  return another === undefined && !takesPath(maker.contract) ? at : -1;
}

export const makersOf = (traits: ApiTraits, type: string | undefined): Callable[] =>
  traits.spec.callables.filter(
    (each) =>
      (each.operation.kind === 'call' || each.operation.form === 'constructor') &&
      !each.contract.unusable &&
      each.contract.yields.some((made) => made.type === type && made.ownership !== 'borrowed') &&
      traits.typeOf(each) !== type,
  );

/** The calls that take nothing but this object. */
export const plainCallsOn = (traits: ApiTraits, type: string | undefined): Callable[] =>
  traits
    .on(type)
    .filter((each) => traits.dataflow(each).inputs.length === 0 && rolesOf(each, 'callback', 'output').length === 0);

/** The places where a call gives a value of some kind. */
const outletsOf = (
  callable: Callable,
  test: (type: Callable['operation']['result'], at: number) => unknown,
): Outlet[] =>
  [RESULT, ...rolesOf(callable, 'cell')]
    .filter((at) =>
      test(
        at === RESULT
          ? callable.operation.result
          : (pointee(need(callable.params[at]).type) ?? callable.operation.result),
        at,
      ),
    )
    .map((at) => ({ op: callable.name, at }));

/** The ways to finish a writer and to tell its size, the likeliest first. */
export function closingsOf(
  traits: ApiTraits,
  type: string | undefined,
  bytes?: Outlet,
): Pick<Wire, 'close' | 'size'>[] {
  const calls = plainCallsOn(traits, type).filter(({ name }) => name !== bytes?.op);
  const isFlush = (each: Callable): number => Number(traits.does(each, 'flushes', 'digests'));
  const closers = calls
    .filter((each) => !traits.isConst(each) && !traits.does(each, 'resets'))
    .toSorted((a, b) => isFlush(b) - isFlush(a))
    .slice(0, MOST.closers);
  const counts = (callable: Callable): Outlet[] =>
    outletsOf(callable, (each) => each.kind === 'int' && each.bytes > 1 && !each.group);
  const [flushes, others] = [closers.filter(isFlush), closers.filter((each) => !isFlush(each))];
  return [...flushes, undefined, ...others].flatMap((closer) => {
    const tellers = [
      ...(bytes ? [traits.spec.get(bytes.op)] : []),
      ...(closer ? [closer] : []),
      ...calls.filter((each) => traits.isQuery(each)),
    ];
    return [...tellers.flatMap(counts).slice(0, MOST.outlets), undefined].map((size) => ({
      close: closer?.name,
      size,
    }));
  });
}

/** The wires that types allow from a writer of one type to a reader of another, each with no more than it must have. */
export function wiresOf(traits: ApiTraits, writer: string, reader: string): Wire[] {
  const lent = plainCallsOn(traits, writer).flatMap((each) =>
    outletsOf(
      each,
      (type, at) =>
        isData(type) ||
        each.contract.yields.some((made) => made.position === at && traits.spec.find(bytesOf(made.type))),
    ),
  );
  const readers = makersOf(traits, reader);
  return makersOf(traits, writer)
    .slice(0, MOST.makers)
    .flatMap((opener): Wire[] => {
      const wire = { open: opener.name, spare: 0 };
      if (takesPath(opener.contract))
        return readers.filter(({ contract }) => takesPath(contract)).map(({ name }) => ({ ...wire, reopen: name }));
      if (takesCallback(opener, 'collect'))
        return readers.filter((each) => takesCallback(each, 'feed')).map(({ name }) => ({ ...wire, reopen: name }));
      const medium = opener.params[mediumOf(opener)];
      if (medium && pointee(medium.type)?.isConst) return [];
      const sources = medium ? [undefined] : lent.slice(0, MOST.outlets);
      const takers = readers.filter(
        (each) => mediumOf(each) >= 0 || each.params.some((_, at) => traits.spec.find(bytesOf(typeAt(each, at) ?? ''))),
      );
      const wires = [
        ...takers
          .slice(0, MOST.makers)
          .flatMap(({ name }) => sources.map((bytes) => ({ ...wire, bytes, reopen: name }))),
        ...(writer === reader ? [wire] : []),
      ];
      return (rolesOf(opener, 'number').length > 0 ? SPARES : [0]).flatMap((spare) =>
        wires.map((each) => ({ ...each, spare })),
      );
    });
}

/** Adds the steps that make a writer, and later those that hand what it wrote to a reader. */
export class Transmission {
  readonly writer: Arg;
  /** How many bytes the writer says that it wrote. */
  size: Arg | undefined;
  private readonly opened: Step;

  constructor(
    private readonly test: RelationTest,
    private readonly wire: Wire,
    private readonly room: number,
  ) {
    const opener = test.spec.get(wire.open);
    this.opened = this.make(opener, 'wb', takesPath(opener.contract) ? [] : [{ kind: 'space', size: room }]);
    this.writer = test.madeObject(this.opened).arg;
  }

  private make(maker: Callable, mode: string, [bytes, size]: readonly (Arg | undefined)[], container?: Arg): Step {
    const { test } = this;
    const medium = mediumOf(maker);
    const given = maker.contract.roles.map((role, index) => {
      if (index === medium || index === lengthPosition(maker.contract, medium)) return index === medium ? bytes : size;
      if (role.kind === 'bytes') return text(role.style === 'path' ? FILE_NAMES[0] : mode);
      return typeAt(maker, index) === undefined ? undefined : container;
    });
    const made = test.add(maker, new Options(test, { isByType: false, spare: this.wire.spare }).argsFor(maker, given));
    test.assumeSuccess(made);
    return made;
  }

  /** Finishes the writer, and gives the reader. */
  toReader(): Arg {
    const { test, wire, writer, opened } = this;
    const { spec } = test;
    const calls = new Map<string, Step>();
    const called = (op: string): Step => {
      const step = calls.get(op) ?? test.call(spec.get(op), writer);
      if (!calls.has(op))
        test.assume(test.spec.get(op).contract.failure ? test.succeeded(step) : { kind: 'number', value: 1 });
      calls.set(op, step);
      return step;
    };
    const valueOf = ({ op, at }: Outlet): Arg => refTo(refAt(called(op).id, at));
    if (wire.close !== undefined) called(wire.close);
    if (wire.reopen === undefined) return writer;
    const [opener, reader] = [spec.get(wire.open), spec.get(wire.reopen)];
    // What a callback collects is what one that reads is then given.
    if (takesPath(opener.contract) || takesCallback(opener, 'collect')) {
      const destructor = opener.contract.yields[0]?.destructor;
      if (destructor !== undefined) test.assumeSuccess(test.add(spec.get(destructor), [writer]));
      return test.madeObject(this.make(reader, 'rb', [])).arg;
    }
    const bytes = wire.bytes ? valueOf(wire.bytes) : refTo(refAt(opened.id, mediumOf(opener)));
    const held =
      wire.bytes &&
      spec
        .get(wire.bytes.op)
        .contract.yields.find(({ position, type }) => position === wire.bytes?.at && type !== MEMORY);
    if (held && mediumOf(reader) < 0) return test.madeObject(this.make(reader, '', [], bytes)).arg;
    const ask = (op: string): Arg => refTo({ step: test.add(need(spec.find(op)), [bytes]).id });
    const data = held ? ask(bytesOf(held.type)) : bytes;
    this.size = held ? ask(sizeOfAll(held.type)) : wire.size && valueOf(wire.size);
    need(this.size ?? !wire.bytes);
    return test.madeObject(this.make(reader, '', [data, this.size ?? number(this.room)])).arg;
  }

  /** Moves a reader on to its next value, if that takes a call. Gives the object from which to get the value. */
  advance(reader: Arg): { readonly holder: Arg; readonly step?: Step } {
    const { test, wire } = this;
    if (wire.next === undefined) return { holder: reader };
    const step = this.callFilling(test.spec.get(wire.next), reader);
    return { holder: objectGiven(test, step, reader), step };
  }

  /** Adds a call on `subject`, with a struct to fill for each other object that it takes. */
  callFilling(callable: Callable, subject: Arg): Step {
    const { test, wire } = this;
    const own = test.traits.dataflow(callable).subject;
    const args = callable.contract.roles.map((role, index) => {
      if (role.kind !== 'object') return role.kind === 'callback' ? NULL : undefined;
      if (index === own) return subject;
      // A reader that is to be pointed at a group may have to be set up first.
      if (role.effect === 'uses' && test.spec.initialised.has(role.type))
        return test.madeObject(this.make(test.spec.get(need(wire.reopen)), '', [text(''), number(0)])).arg;
      return refTo({ step: test.add(need(test.spec.find(constructorName(role.type))), []).id });
    });
    return test.add(callable, args);
  }
}

/** The object that a call of `callFilling` has filled or made, or else its subject. */
export function objectGiven(test: RelationTest, step: Step, subject: Arg): Arg {
  const { roles, yields } = test.spec.get(step.op).contract;
  const made = yields.find(({ type, position }) => type !== MEMORY && roles[position]?.kind !== 'object');
  return made
    ? refTo(refAt(step.id, made.position))
    : (step.args.find((arg, index) => roles[index]?.kind === 'object' && arg !== subject) ?? subject);
}
