// Checks, without running it, that a sequence keeps to the contracts.
import { isData, isNumber, isText, pointee } from './api.js';
import type { ApiSpec, Callable } from './api-spec.js';
import { lengthPosition } from './contract.js';
import { isFormatFor } from './format.js';
import { Lifetimes } from './lifetimes.js';
import { isValidLoop } from './loops.js';
import { type Arg, isBytes, lengthOf, refIn, type Step } from './sequence.js';
import { meetsFactors } from './sizes.js';

export const FILE_NAMES: readonly [string, ...string[]] = ['data.bin', 'other.bin', 'missing/data.bin'];

/** A mutation or a relation may carry a number over from a parameter of another type. */
function hasFraction(arg: Arg): boolean {
  if (arg.kind === 'number') return !Number.isInteger(arg.value);
  return arg.kind === 'cell' ? hasFraction(arg.initial) : arg.kind === 'array' && arg.items.some(hasFraction);
}

const NUMBER_KINDS: ReadonlySet<Arg['kind']> = new Set(['number', 'constant', 'ref', 'rest', 'cell']);

export function fitsRole({ contract, operation, params, sizes }: Callable, index: number, arg: Arg): boolean {
  const role = contract.roles[index];
  const type = hasFraction(arg) ? params[index]?.type : undefined;
  const held = type && (pointee(type) ?? type).kind;
  if (held && held !== 'float' && held !== 'record') return false;
  if (arg.kind === 'null') return role?.kind === 'context' || contract.nullable.includes(index);
  switch (role?.kind) {
    case 'bytes':
      if (role.style === 'path') return arg.kind === 'text' && FILE_NAMES.includes(arg.text);
      if (role.style === 'mode' && operation.kind === 'helper')
        return arg.kind === 'text' && /^[rwa][b+]?$/.test(arg.text);
      if (role.isClosed) return arg.kind === 'text' && role.samples.includes(arg.text);
      if (role.conversions) return arg.kind === 'text' && isFormatFor(arg.text, role.conversions);
      if (role.style === 'format') return arg.kind !== 'noise' && 'text' in arg && /^[^%]+$/.test(arg.text);
      // A writer may be set up over room that is still empty.
      if (arg.kind === 'space') return role.style === 'data';
      return arg.kind === 'ref' ? role.least === undefined : isBytes(arg) && (lengthOf(arg) ?? 0) >= (role.least ?? 0);
    case 'output':
      return arg.kind === 'space' && (sizes.has(index) || arg.size >= (role.size ?? 1));
    case 'array':
      return arg.kind === 'array' && arg.items.length >= ((sizes.has(index) ? undefined : role.size) ?? 1);
    case 'cell':
      return arg.kind === role.kind;
    case 'callback':
      return arg.kind === role.kind && role.scripts.includes(arg.script);
    case 'object':
      return (
        refIn(arg) !== undefined &&
        (arg.kind === 'array' ? arg.items.length : undefined) === role.times &&
        (arg.kind === 'cell') === (role.indirect === true)
      );
    case 'number':
      if (role.isClosed)
        return (
          arg.kind === 'constant' && arg.names.length === 1 && role.constants.some(({ name }) => name === arg.names[0])
        );
      return NUMBER_KINDS.has(arg.kind);
    case 'length':
    case 'unit':
      return NUMBER_KINDS.has(arg.kind);
    default:
      return false;
  }
}

function readsToTerminator({ contract }: Callable, index: number): boolean {
  const role = contract.roles[index];
  return role?.kind === 'bytes' && role.style === 'text' && lengthPosition(contract, index) < 0;
}

/** Whether the earlier value that an argument names, if any, exists and is of a type that fits. */
function exists(spec: ApiSpec, callable: Callable, index: number, arg: Arg, earlier: readonly Step[]): boolean {
  const ref = refIn(arg);
  if (!ref) return true;
  const source = earlier.find(({ id }) => id === ref.step);
  if (!source || (source.repeat && source.repeat.while === undefined)) return false;
  const held = ref.arg === undefined ? undefined : source.args[ref.arg]?.kind;
  if (ref.arg !== undefined && held !== 'cell' && held !== 'space') return false;
  const role = callable.contract.roles[index]?.kind;
  if (role === 'object' || role === 'cell') return true;
  // A mutation may have put another function in the source's place.
  const { operation, params, contract } = spec.get(source.op);
  const given = params[ref.arg ?? -1]?.type ?? operation.result;
  const type = held === 'cell' ? (pointee(given) ?? given) : given;
  if (ref.arg === undefined && readsToTerminator(callable, index)) return isText(type) && !contract.unterminated;
  return role === 'bytes' ? isData(type) : isNumber(type);
}

/** Whether a step is valid where `lifetimes` stands, after the steps `earlier`. */
export function isValidStep(spec: ApiSpec, lifetimes: Lifetimes, earlier: readonly Step[], step: Step): boolean {
  const callable = spec.find(step.op);
  if (!callable || callable.contract.unusable !== undefined || step.args.length !== callable.params.length)
    return false;
  return (
    isValidLoop(callable, step) &&
    step.args.every((arg, index) => fitsRole(callable, index, arg) && exists(spec, callable, index, arg, earlier)) &&
    (callable.conditions.length === 0 || spec.satisfies(step)) &&
    (!callable.contract.sizeFactors || meetsFactors(spec, step, earlier)) &&
    lifetimes.allows(step, callable)
  );
}

/** The first step that breaks a contract or names a value that does not exist. `lifetimes` follows the steps before it. */
export function firstMisuse(spec: ApiSpec, steps: readonly Step[], lifetimes = new Lifetimes(spec)): Step | undefined {
  const earlier: Step[] = [];
  let highest = -1;
  return steps.find((step) => {
    const isRepeated = step.id <= highest && earlier.some(({ id }) => id === step.id);
    if (isRepeated || !isValidStep(spec, lifetimes, earlier, step)) return true;
    earlier.push(step);
    highest = Math.max(highest, step.id);
    lifetimes.apply(step);
    return false;
  });
}
