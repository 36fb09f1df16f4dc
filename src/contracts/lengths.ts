// Which parameter gives the length of which buffer, and how large a buffer must be.
import { isData, isNumber, isText, type Param, pointee } from '../program/api.js';
import type { Callable } from '../program/api-spec.js';
import { type Contract, lengthPosition, type Role } from '../program/contract.js';
import { binary, type Expression, partsOf } from '../program/expression.js';
import { named } from '../program/lexicon.js';
import { words } from '../program/words.js';
import { type ClaimSource, requiring, withRole } from './claims.js';

/** Room for an output that comes with no length. */
export const UNMEASURED = 1024;
export const UNMEASURED_ITEMS = 16;

const isInteger = ({ type }: Param): boolean => {
  const value = pointee(type) ?? type;
  return value.kind === 'int' && !value.group && !isData(type);
};

function shareAWord(a: string, b: string): boolean {
  const own = words(a).filter((word) => !named('length', word));
  return own.some((word) =>
    words(b).some((other) => word.length > 1 && other.length > 1 && (other.startsWith(word) || word.startsWith(other))),
  );
}

/** Pairs each length with its buffer: by a word that their names share, else by standing next to it. */
export function guessLengths(params: readonly Param[], isObject: (param: Param) => boolean): Map<number, Role> {
  const isLength = (param: Param | undefined): boolean =>
    param !== undefined && isInteger(param) && named('length', param.name);
  const buffers = [...params.entries()].filter(([, param]) => {
    const element = pointee(param.type);
    const holdsElements =
      isData(param.type) ||
      (element !== undefined && (isNumber(element) || (isText(element) && pointee(element)?.isConst)));
    return holdsElements && !isObject(param) && !isLength(param) && !named('path', param.name);
  });
  const roles = new Map<number, Role>();
  const free = (): [number, Param][] =>
    buffers.filter(([index]) => ![...roles.values()].some((role) => role.kind === 'length' && role.of === index));
  const choices: ((index: number, length: Param) => number | undefined)[] = [
    (_, length) => free().find(([, buffer]) => shareAWord(length.name, buffer.name))?.[0],
    (index) => free().find(([position]) => position === index - 1)?.[0],
    (index) => free().find(([position]) => position === index + 1)?.[0],
  ];
  for (const choose of choices) {
    for (const [index, param] of params.entries()) {
      const of = isLength(param) && !roles.has(index) ? choose(index, param) : undefined;
      if (of === undefined) continue;
      const next = params[index + 1];
      const isProduct =
        of === index - 1 &&
        next?.type.kind === 'int' &&
        param.type.kind === 'int' &&
        isLength(next) &&
        named('amount', next.name) !== named('amount', param.name);
      if (isProduct) roles.set(index, { kind: 'unit' }).set(index + 1, { kind: 'length', of, unit: index });
      else roles.set(index, { kind: 'length', of });
    }
  }
  return roles;
}

export const COUNT: Role = { kind: 'number', style: 'size', constants: [], combines: false, samples: [2, 3] };

/** The contract in which `buffer` must hold `size` elements: a constant, its length parameter, or a formula. */
export function withSize(callable: Callable, buffer: number, size: Expression, why: ClaimSource): Contract {
  const { params, contract } = callable;
  const [old, length] = [contract.roles[buffer], lengthPosition(contract, buffer)];
  const fixed =
    size.kind === 'number' && !contract.sizeFactors?.some((each) => each.buffer === buffer) ? size.value : undefined;
  const sized = (room: number | undefined): Role =>
    old?.kind === 'bytes'
      ? { ...old, style: fixed === undefined ? 'data' : old.style, least: fixed }
      : { kind: old?.kind === 'output' ? 'output' : 'array', size: room };
  const evidence = contract.evidence.filter(
    ({ subject, topic }) => subject !== params[buffer]?.name || topic !== 'role',
  );
  if (fixed !== undefined)
    return withRole(callable, { ...contract, evidence }, buffer, sized(fixed), { ...why, topic: 'size' });
  const isLength =
    size.kind === 'param' &&
    !contract.sizeFactors?.length &&
    (length < 0 ? contract.roles[size.index]?.kind === 'number' : length === size.index);
  if (isLength) {
    const measured = withRole(callable, contract, buffer, sized(undefined), why);
    return withRole(callable, measured, size.index, { kind: 'length', of: buffer }, why);
  }
  const isMispaired = partsOf(size).some((part) => part.kind === 'param' && part.index === length);
  const freed = isMispaired ? withRole(callable, contract, length, COUNT, why) : contract;
  // Where a function's result tells the size, rooms of all sizes are tried, and the harness skips those that are too small.
  const varies =
    (length >= 0 && !isMispaired) || (old?.kind === 'output' && partsOf(size).some(({ kind }) => kind === 'call'));
  // The fixed room is for calls whose other arguments only a run will tell.
  const room = varies ? undefined : old?.kind === 'output' ? UNMEASURED : UNMEASURED_ITEMS;
  const condition = binary({ kind: 'capacity', index: buffer }, '>=', size);
  return requiring(callable, { ...freed, roles: freed.roles.with(buffer, sized(room)) }, condition, why);
}
