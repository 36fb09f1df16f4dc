// Changes a step's argument, and keeps lengths and the sizes of buffers in step with it.
import { lengthPosition, type Role } from './contract.js';
import type { ApiSpec } from './api-spec.js';
import { partsOf } from './expression.js';
import { type Arg, isBytes, lengthOf, number, type Step, withArg } from './sequence.js';
import { mostElements, neededSize, resized } from './sizes.js';

/** The argument for a length parameter, in a cell if it is passed by address. */
export function asLength(byAddress: boolean, value: Arg): Arg {
  return byAddress ? { kind: 'cell', initial: value } : value;
}

function withLengths(spec: ApiSpec, step: Step, index: number, arg: Arg): Step {
  const { contract, params } = spec.get(step.op);
  const size = lengthOf(arg);
  const follow = (changed: Step, role: Role, position: number): Step => {
    if (role.kind !== 'length' || role.of !== index || size === undefined) return changed;
    const unit = role.unit === undefined ? 1 : spec.valueOf(step.args[role.unit]) || 1;
    return withArg(
      changed,
      position,
      asLength(params[position]?.type.kind === 'pointer', number(Math.floor(size / unit))),
    );
  };
  return contract.roles.reduce(follow, withArg(step, index, arg));
}

/**
 * Gives each buffer whose size has a formula exactly that size, so that an access past it shows. An input or a buffer
 * with a length may be larger. `earlier` are the steps that made the call's objects.
 */
export function withRoom(spec: ApiSpec, step: Step, earlier: readonly Step[]): Step {
  const { sizes, contract } = spec.get(step.op);
  let fitted = step;
  for (const [index, formula] of sizes) {
    const [arg, needed] = [fitted.args[index], neededSize(spec, fitted, index, earlier)];
    const [size, length] = [lengthOf(arg), lengthPosition(contract, index)];
    if (!arg || arg.kind === 'null' || size === undefined || needed === undefined || needed > mostElements(arg))
      continue;
    if (size >= needed && (isBytes(arg) || length >= 0)) continue;
    const buffer = resized(arg, Math.max(1, needed));
    const usesLength = partsOf(formula).some((part) => 'index' in part && part.index === length);
    fitted = usesLength ? withArg(fitted, index, buffer) : withLengths(spec, fitted, index, buffer);
  }
  return fitted;
}

/** Replaces an argument. If it is a buffer, its lengths become its whole size. Buffers that depend on it follow. */
export function replaceArg(spec: ApiSpec, step: Step, index: number, arg: Arg, earlier: readonly Step[] = []): Step {
  return withRoom(spec, withLengths(spec, step, index, arg), earlier);
}
