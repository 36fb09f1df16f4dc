// The calls of a numeric case: the arguments that carry no number are always the same, so only the numbers can matter.
import { type CType, isChar, pointee } from '../../program/api.js';
import type { ApiSpec, Callable } from '../../program/api-spec.js';
import { asLength } from '../../program/edit.js';
import { named } from '../../program/lexicon.js';
import { factsOf } from '../../program/operation.js';
import {
  type Arg,
  lengthOf,
  NULL,
  number,
  RESULT,
  type Ref,
  refAt,
  refIn,
  type Step,
  text,
} from '../../program/sequence.js';
import { need } from '../relation-test.js';
import type { NumberSlot } from './formula.js';

export type ChosenArgs = readonly (Arg | undefined)[];

/** Where steps go, each under a new id. */
export interface StepSink {
  readonly spec: ApiSpec;
  add(step: Omit<Step, 'id'>): Step;
}

export const TEXT_ROOM = 256;
/** For a call that makes an object and takes no operand, whose numbers may be capacities. */
const CAPACITY = 64;

/** Whether the call prints into the buffer at `index`. */
export function isPrintedInto({ contract, params, operation }: Callable, index: number): boolean {
  const [role, target] = [contract.roles[index], pointee(params[index]?.type ?? operation.result)];
  const isWritten =
    role?.kind === 'bytes' && role.style === 'data' && factsOf(operation)?.params[index]?.effects?.writes;
  return target !== undefined && isChar(target) && (role?.kind === 'output' || isWritten === true);
}

function fillerAt(callable: Callable, index: number, args: ChosenArgs, takesOperands: boolean): Arg | undefined {
  const [role, { name, type }] = [callable.contract.roles[index], need(callable.params[index])];
  if (isPrintedInto(callable, index)) return { kind: 'space', size: TEXT_ROOM };
  switch (role?.kind) {
    case 'cell':
      return { kind: 'cell', initial: pointee(type)?.kind === 'pointer' ? NULL : number(0) };
    case 'length': {
      const length = lengthOf(args[role.of] ?? fillerAt(callable, role.of, args, takesOperands));
      return length === undefined ? undefined : asLength(type.kind === 'pointer', number(length));
    }
    case 'number':
      return role.constants[0] && type.kind === 'int' && type.group
        ? { kind: 'constant', names: [role.constants[0].name] }
        : number(takesOperands || callable.contract.yields.length === 0 ? 0 : CAPACITY);
    case 'bytes':
      return text(named('currency', name) ? 'USD' : 'k');
    default:
      return role?.kind === 'context' || (role?.kind !== 'object' && callable.contract.nullable.includes(index))
        ? NULL
        : undefined;
  }
}

const carriesNumbers = (given: ChosenArgs): boolean => given.some((arg) => arg && !refIn(arg));

/** Adds a call with `given` for its operands and objects. */
export function addCall(sink: StepSink, callable: Callable, given: ChosenArgs): Step {
  const args = callable.params.map((_, index) =>
    need(given[index] ?? fillerAt(callable, index, given, carriesNumbers(given))),
  );
  return sink.add({ op: callable.name, args });
}

/** Whether a step is as `addCall` makes it, with its operands at these positions. */
export function isPlainCall(spec: ApiSpec, { op, args, repeat }: Step, operands: readonly number[]): boolean {
  const callable = spec.get(op);
  const given = args.map((arg, index) =>
    operands.includes(index) || callable.contract.roles[index]?.kind === 'object' ? arg : undefined,
  );
  const isUsual = (arg: Arg, index: number): boolean =>
    JSON.stringify(arg) === JSON.stringify(fillerAt(callable, index, given, carriesNumbers(given)));
  return !repeat && args.every((arg, index) => given[index] !== undefined || isUsual(arg, index));
}

/** What stands at a position after the call: the object that was passed there, or what the call gave. */
export const placeAt = (step: Step, position: number): Ref =>
  (step.args[position]?.kind === 'ref' && refIn(step.args[position])) || refAt(step.id, position);

/** The type of the value at a position, past the pointer of an out-parameter. */
export function typeAt({ params, operation, contract }: Callable, position: number): CType {
  const type = position === RESULT ? operation.result : (params[position]?.type ?? operation.result);
  const { kind } = contract.roles[position] ?? {};
  return kind === 'cell' || kind === 'array' ? (pointee(type) ?? type) : type;
}

/** The type of each part of a quantity of this function. */
export function partTypes(spec: ApiSpec, callable: Callable, { at, readers, unwrap }: NumberSlot): CType[] {
  if (readers) return readers.map(({ op, position }) => typeAt(spec.get(op), position));
  return unwrap ? [spec.get(unwrap).operation.result] : at.map((position) => typeAt(callable, position));
}
