import { isData, isNumber, isText, type Param, pointee } from '../program/api.js';
import type { Role } from '../program/contract.js';
import { words } from '../program/words.js';
import * as names from './names.js';

const isInteger = ({ type }: Param): boolean => {
  const value = pointee(type) ?? type;
  return value.kind === 'int' && !value.group && !isData(type);
};

function shareAWord(a: string, b: string): boolean {
  const own = words(a).filter((word) => !names.isLength(word) || word.length > 6);
  return own.some((word) =>
    words(b).some((other) => word.length > 1 && other.length > 1 && (other.startsWith(word) || word.startsWith(other))),
  );
}

/** Pairs each length with its buffer: by a word that their names share, else by standing next to it. */
export function guessLengths(params: readonly Param[], isObject: (param: Param) => boolean): Map<number, Role> {
  const isLength = (param: Param | undefined): boolean =>
    param !== undefined && isInteger(param) && names.isLength(param.name);
  const buffers = [...params.entries()].filter(([, param]) => {
    const element = pointee(param.type);
    const holdsElements =
      isData(param.type) ||
      (element !== undefined && (isNumber(element) || (isText(element) && pointee(element)?.isConst)));
    return holdsElements && !isObject(param) && !isLength(param) && !names.isPath(param.name);
  });
  const roles = new Map<number, Role>();
  const free = (): [number, Param][] =>
    buffers.filter(([index]) => ![...roles.values()].some((role) => role.kind === 'length' && role.of === index));
  const choices: ((index: number, length: Param) => number | undefined)[] = [
    (_, length) => free().find(([, buffer]) => shareAWord(length.name, buffer.name))?.[0],
    (index) => free().find(([position]) => position === index - 1)?.[0],
    (index) => free().find(([position]) => position === index + 1)?.[0],
    (index) => free().findLast(([position, { type }]) => position < index && !isText(type) && isData(type))?.[0],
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
        names.isCount(next.name) !== names.isCount(param.name);
      if (isProduct) roles.set(index, { kind: 'unit' }).set(index + 1, { kind: 'length', of, unit: index });
      else roles.set(index, { kind: 'length', of });
    }
  }
  return roles;
}
