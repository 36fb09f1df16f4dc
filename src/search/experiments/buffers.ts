// Experiments on buffers and strings: their lengths, and which are paths.
import { type CType, isNumber } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import type { Role } from '../../program/contract.js';
import { isComplete } from '../../program/observation.js';
import { type Arg, keyOf, NULL, number, refAt, withArg } from '../../program/sequence.js';
import { sizeBasis } from '../../program/sizes.js';
import type { Experiment } from './experiment.js';

/** The size of the buffers that are used to see an overrun. */
const GUARDED = 32;

/** The parameters that could be buffers. */
export function buffersOf({ contract, params }: Callable): [number, Role][] {
  const isBuffer = (role: Role, type: CType | undefined): boolean =>
    role.kind === 'bytes'
      ? (role.style === 'text' || role.style === 'data') && !role.isClosed
      : role.kind === 'cell'
        ? type?.kind === 'pointer' && isNumber(type.to)
        : role.kind === 'output' || role.kind === 'array';
  return [...contract.roles.entries()].filter(
    ([index, role]) => !params[index]?.type.cpp && isBuffer(role, params[index]?.type),
  );
}

/** Those of them whose size nothing has told yet. */
export const unmeasured = (callable: Callable): [number, Role][] =>
  buffersOf(callable).filter(([index]) => sizeBasis(callable, index) === 'guessed');

export function sized(role: Role, size: number): Arg {
  if (role.kind === 'output') return { kind: 'space', size };
  return role.kind === 'bytes'
    ? { kind: 'repeat', text: 'a', size }
    : { kind: 'array', items: Array.from({ length: size }, () => number(0)) };
}

/** An integer is a buffer's length if the call stays inside N elements when told N, and leaves them when told more. */
export async function learnLengths(experiment: Experiment): Promise<boolean> {
  const { contract, params } = experiment.callable;
  const integers = [...contract.roles.entries()].filter(
    ([index, role]) => role.kind === 'number' && role.constants.length === 0 && params[index]?.type.kind === 'int',
  );
  const sampleCalls = [...experiment.returned, ...experiment.failed].slice(0, 3);
  for (const [of, role] of unmeasured(experiment.callable)) {
    for (const [index] of integers) {
      const told = async (size: number, length: number): Promise<boolean[]> => {
        const varied = sampleCalls.map(({ before, call }) => ({
          before,
          call: withArg(withArg(call, of, sized(role, size)), index, number(length)),
        }));
        return (await experiment.run(varied)).map(({ trace }) => isComplete(trace));
      };
      // Bytes are followed by a zero, so one more than N does not yet leave them.
      if (!(await told(GUARDED, GUARDED + 2)).includes(false)) continue;
      const inside = [
        ...(await told(GUARDED, GUARDED - 1)),
        ...(await told(GUARDED, GUARDED)),
        ...(await told(2 * GUARDED, GUARDED + 2)),
      ];
      if (inside.includes(false)) continue;
      const detail = `with ${GUARDED} elements it ran when told ${GUARDED - 1} or ${GUARDED}, and overran when told ${GUARDED + 2}`;
      experiment.concludeRole(
        of,
        role.kind === 'bytes'
          ? { ...role, style: 'data', least: undefined }
          : { kind: role.kind === 'output' ? 'output' : 'array' },
        detail,
      );
      experiment.concludeRole(index, { kind: 'length', of }, detail);
      return true;
    }
  }
  return false;
}

/** A string is a file's path if the call opens it. One that is only called `path` may be a path into a tree. */
export function learnPaths(experiment: Experiment): boolean {
  const { contract, params } = experiment.callable;
  let hasLearned = false;
  for (const [index, role] of contract.roles.entries()) {
    if (role.kind !== 'bytes') continue;
    const isOpened = [...experiment.returned, ...experiment.failed].some(({ call, trace }) =>
      trace.opened.has(keyOf(refAt(call.id, index))),
    );
    const isDoubtful =
      experiment.returned.length >= 8 &&
      !/file/i.test(`${experiment.name} ${params[index]?.name}`) &&
      !contract.evidence.some(
        ({ subject, topic, source }) => subject === params[index]?.name && topic === 'role' && source === 'experiment',
      );
    if (role.style === 'text' && isOpened)
      experiment.concludeRole(index, { ...role, style: 'path' }, 'the call opened a file of that name');
    else if (role.style === 'path' && !isOpened && isDoubtful)
      experiment.concludeRole(index, { ...role, style: 'text' }, 'no call opened a file of that name');
    else continue;
    hasLearned = true;
  }
  return hasLearned;
}

/** A `char *` result is not a C string if the harness overran it in reading it as one. */
export function learnTermination(experiment: Experiment): boolean {
  if (experiment.callable.contract.unterminated || !experiment.failed.some(({ trace }) => trace.whileReading))
    return false;
  experiment.conclude('call', 'termination', 'gives bytes that are not a C string', 'reading them as one overran', {
    unterminated: true,
  });
  return true;
}

/** A `void *` that makes nearly every call crash, until it is NULL, points to something that cannot be guessed. */
export async function learnOpaque(experiment: Experiment): Promise<boolean> {
  const { contract, params } = experiment.callable;
  const opaque = [...params.keys()].filter((index) => {
    const [role, type] = [contract.roles[index], params[index]?.type];
    return role?.kind === 'bytes' && role.style === 'text' && type?.kind === 'pointer' && type.to.kind === 'void';
  });
  if (opaque.length === 0 || experiment.failed.length <= 2 * experiment.returned.length) return false;
  const nulled = experiment.failed
    .slice(0, 4)
    .map(({ before, call }) => ({ before, call: opaque.reduce((step, index) => withArg(step, index, NULL), call) }));
  const tried = await experiment.run(nulled);
  if (tried.length === 0 || !tried.every(({ trace }) => isComplete(trace))) return false;
  for (const index of opaque)
    experiment.concludeRole(index, { kind: 'context' }, 'the call failed with a string there, and not with NULL');
  return true;
}
