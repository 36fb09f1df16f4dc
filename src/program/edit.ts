// Changes a step's argument, and keeps its length arguments in step with it.
import type { Role } from './contract.js';
import type { ApiSpec } from './api-spec.js';
import { type Arg, lengthOf, number, type Step, withArg } from './sequence.js';

/** The argument for a length parameter, in a cell if it is passed by address. */
export function asLength(byAddress: boolean, value: Arg): Arg {
  return byAddress ? { kind: 'cell', initial: value } : value;
}

/** Replaces an argument. If it is a buffer, its lengths become its whole size. */
export function replaceArg(spec: ApiSpec, step: Step, index: number, arg: Arg): Step {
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
