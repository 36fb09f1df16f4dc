// What goes into a call and what comes out, apart from the object that it works on and its status.

import { saying } from '../contracts/docs/phrases.js';
import { subjectOf } from '../contracts/measures.js';
import { type CType, isChar, isData, isNumber, isText, pointee } from '../program/api.js';
import type { Callable } from '../program/api-spec.js';
import { lengthPosition, MEMORY } from '../program/contract.js';
import { isTruthType } from '../program/failure.js';
import { named, namedOnly } from '../program/lexicon.js';
import { RESULT } from '../program/sequence.js';

/** A parameter or the result, as one value that goes into a call or comes out of it. */
export interface ValueSlot {
  readonly position: number;
  readonly name: string;
  /** `bytes` covers strings. A `pointer` is one that only has an identity. */
  readonly kind: 'number' | 'bytes' | 'array' | 'object' | 'pointer';
  /** For a value that is passed by address, the type of the value. */
  readonly type: CType;
  /** The type of an object. */
  readonly object?: string;
  /** The position that tells how long it is. Without one, bytes end with a zero or have a fixed size. */
  readonly length?: number;
  readonly size?: number;
}

export interface Dataflow {
  /** The position of the object that the call works on, or -1. */
  readonly subject: number;
  readonly inputs: readonly ValueSlot[];
  readonly outputs: readonly ValueSlot[];
}

/** Whether a parameter is the default that a getter gives when it finds nothing. */
export const isFallback = (name: string): boolean => namedOnly('fallback', name);

/** Whether the result says only that the call worked or failed. */
export function isStatus({ operation, contract }: Callable): boolean {
  const { success, resultNames } = contract;
  const isExact = success?.kind === 'binary' && success.operator === '==';
  return (
    isExact ||
    resultNames.some(({ name }) => named('success', name)) ||
    (isTruthType(operation.result) && success !== undefined)
  );
}

/** Whether a parameter is a struct that the call fills. */
function isFilled({ name, params, contract }: Callable, index: number): boolean {
  const [role, param] = [contract.roles[index], params[index]];
  if (role?.kind !== 'object' || !param || pointee(param.type)?.isConst !== false) return false;
  const hasOperands = contract.roles.filter((each) => each.kind === 'object' && each.type === role.type).length > 2;
  const isNamed =
    named('output', param.name) ||
    (named('copies', name) && named('destination', param.name)) ||
    (hasOperands && namedOnly('resultOperand', param.name));
  return role.effect === 'initialises' || (role.effect === 'uses' && isNamed);
}

function inputsOf(callable: Callable, subject: number): ValueSlot[] {
  const { params, contract } = callable;
  return params.flatMap(({ name, type }, position): ValueSlot[] => {
    const role = contract.roles[position];
    const length = lengthPosition(contract, position);
    if (position > 1 && isFallback(name)) return [];
    const slot = { position, name, type, ...(length >= 0 && { length }) };
    if (role?.kind === 'number' || role?.kind === 'bytes' || role?.kind === 'array')
      return [{ ...slot, kind: role.kind }];
    return role?.kind === 'object' && position !== subject && !isFilled(callable, position)
      ? [{ ...slot, kind: 'object', object: role.type }]
      : [];
  });
}

function outputsOf(callable: Callable): ValueSlot[] {
  const { params, contract, operation } = callable;
  const counter = params.findIndex(
    ({ name, type }, index) =>
      contract.roles[index]?.kind === 'cell' &&
      pointee(type)?.kind === 'int' &&
      (named('length', name) || named('written', name)),
  );
  const isCount = operation.result.kind === 'int' && !isStatus(callable) && !isTruthType(operation.result);
  const isCounted = saying([callable], 'byteCount', 'own');
  const given = (position: number, name: string, type: CType): ValueSlot[] => {
    const made = contract.yields.find((each) => each.position === position && each.type !== MEMORY);
    const slot = { position, name, type };
    if (made) return [{ ...slot, kind: 'object', object: made.type }];
    if (isNumber(type)) return [{ ...slot, kind: 'number' }];
    if (counter >= 0 && isData(type)) return [{ ...slot, kind: 'bytes', length: counter }];
    return type.kind === 'pointer'
      ? [{ ...slot, kind: isText(type) && !contract.unterminated ? 'bytes' : 'pointer' }]
      : [];
  };
  const filled = params.flatMap(({ name, type }, position): ValueSlot[] => {
    const [role, target] = [contract.roles[position], pointee(type) ?? type];
    if (role?.kind === 'object' && isFilled(callable, position))
      return [{ position, name, type, kind: 'object', object: role.type }];
    if (role?.kind === 'cell')
      return named('aside', name) && operation.result.kind === 'pointer' ? [] : given(position, name, target);
    if (role?.kind !== 'output' || !isData(type)) return [];
    const room = lengthPosition(contract, position);
    const length =
      params[room]?.type.kind === 'pointer'
        ? room
        : counter >= 0
          ? counter
          : isCount && (room >= 0 || isCounted)
            ? RESULT
            : undefined;
    if (length !== undefined) return [{ position, name, type, kind: 'bytes', length }];
    return isChar(target) || role.size !== undefined
      ? [{ position, name, type, kind: 'bytes', ...(!isChar(target) && { size: role.size }) }]
      : [];
  });
  const isEcho = filled.some(({ kind }) => kind === 'bytes' || kind === 'object');
  const hasResult =
    !isStatus(callable) &&
    !(isEcho && operation.result.kind !== 'record') &&
    !(filled.length > 0 && operation.result.kind === 'int');
  const all = [...(hasResult ? given(RESULT, 'result', operation.result) : []), ...filled];
  return all.filter(({ position }) => !all.some(({ length }) => length === position));
}

export function dataflowOf(callable: Callable): Dataflow {
  const first = subjectOf(callable);
  const later = callable.contract.roles.findIndex((role, index) => index > first && role.kind === 'object');
  const subject = isFilled(callable, first) ? later : first;
  return { subject, inputs: inputsOf(callable, subject), outputs: outputsOf(callable) };
}

/** Whether a value from one slot can be compared with, or passed as, the other. */
export function areAlike(a: ValueSlot | undefined, b: ValueSlot | undefined): boolean {
  if (!a || !b || a.kind !== b.kind) return false;
  if (a.kind !== 'number') return a.object === b.object;
  return (
    a.type.kind === b.type.kind &&
    'bytes' in a.type &&
    'bytes' in b.type &&
    a.type.bytes === b.type.bytes &&
    (a.type.kind !== 'int' || (b.type.kind === 'int' && a.type.signed === b.type.signed))
  );
}
