// Which calls can stand in a loop, and what may change from round to round.
import { isChar, pointee } from './api.js';
import type { Callable } from './api-spec.js';
import { type Arg, nextId, number, type Step, text, withArg } from './sequence.js';

/** In round 17 the text is `k0017`. runtime/interpreter.c spells it so too. */
export const KEY_FORMAT = 'k%04d';
export const keyInRound = (round: number): string => `k${String(round).padStart(4, '0')}`;

const keepsArguments = ({ contract: { roles } }: Callable): boolean =>
  roles.every(
    (role) =>
      role.kind !== 'cell' && (role.kind !== 'object' || (role.effect === 'uses' && !role.retains && !role.finishes)),
  );

/** Whether it can be called again and again while it gives one result. */
export function isRepeatable(callable: Callable): boolean {
  const { operation, contract } = callable;
  return (
    operation.kind === 'call' &&
    operation.result.kind === 'int' &&
    contract.yields.length === 0 &&
    !contract.observes &&
    keepsArguments(callable) &&
    contract.roles.some(({ kind }) => kind === 'object')
  );
}

/** Whether it can be called a fixed number of times, with its results ignored. Its state may be global. */
export function isLoopable(callable: Callable): boolean {
  const { operation, contract, params } = callable;
  const { kind, cpp } = operation.result;
  return (
    operation.kind === 'call' &&
    kind !== 'record' &&
    (kind !== 'pointer' || !cpp || cpp.passing === 'reference') &&
    contract.yields.every(({ ownership }) => ownership === 'borrowed') &&
    !contract.observes &&
    keepsArguments(callable) &&
    // A length that is passed by address would be another in the second round.
    contract.roles.every((role, index) => role.kind !== 'length' || params[index]?.type.kind !== 'pointer')
  );
}

/** The argument of the first round, if this parameter can count the rounds: as a number, or in a short text. */
export function counterFor({ contract, params }: Callable, index: number): Arg | undefined {
  const [role, type] = [contract.roles[index], params[index]?.type];
  if (role?.kind === 'number')
    return type?.kind === 'int' && role.style === 'any' && role.constants.length === 0 ? number(0) : undefined;
  const element = type && pointee(type);
  const isFree = role?.kind === 'bytes' && (role.style === 'text' || role.style === 'data') && !role.isClosed;
  return isFree && !role.least && element?.isConst && (isChar(element) || element.kind === 'void')
    ? text(keyInRound(0))
    : undefined;
}

/** The steps with each loop of at most `most` fixed rounds written out. */
export function unrolled(steps: readonly Step[], most: number): Step[] {
  let id = nextId(steps);
  return steps.flatMap((step) => {
    const { repeat, ...call } = step;
    if (!repeat || repeat.while !== undefined || repeat.limit > most) return [step];
    const { counts = -1 } = repeat;
    const counter = (round: number): Arg =>
      call.args[counts]?.kind === 'text' ? text(keyInRound(round)) : number(round);
    return Array.from({ length: repeat.limit }, (_, round) => ({
      ...(counts < 0 ? call : withArg(call, counts, counter(round))),
      id: id++,
    }));
  });
}

export function isValidLoop(callable: Callable, { repeat, args }: Step): boolean {
  if (repeat?.counts !== undefined) {
    const first = counterFor(callable, repeat.counts);
    if (!first || repeat.while !== undefined || JSON.stringify(first) !== JSON.stringify(args[repeat.counts]))
      return false;
  }
  return !repeat || (repeat.while === undefined ? isLoopable(callable) : isRepeatable(callable));
}
