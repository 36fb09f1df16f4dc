// Experiments on buffers and strings: their lengths and sizes, and which are paths.
import { UNMEASURED, UNMEASURED_ITEMS, UNMEASURED_LARGE } from '../../contracts/roles.js';
import { type CType, isNumber } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import type { Role } from '../../program/contract.js';
import { lengthPosition } from '../../program/contract.js';
import { isComplete } from '../../program/observation.js';
import { type Arg, keyOf, NULL, number, refAt, withArg } from '../../program/sequence.js';
import { type Experiment, type SampleCall } from './experiment.js';

/** The size of the buffers that are used to see an overrun. */
const GUARDED = 32;

/** The parameters that could be buffers, and have no length parameter yet. */
function unmeasured({ contract, params }: Callable): [number, Role][] {
  const isBuffer = (role: Role, type: CType | undefined): boolean =>
    role.kind === 'bytes'
      ? role.style === 'text' && !role.isClosed
      : role.kind === 'cell'
        ? type?.kind === 'pointer' && isNumber(type.to)
        : role.kind === 'output' || role.kind === 'array';
  return [...contract.roles.entries()].filter(
    ([index, role]) =>
      lengthPosition(contract, index) < 0 && !params[index]?.type.cpp && isBuffer(role, params[index]?.type),
  );
}

function sized(role: Role, size: number): Arg {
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

/** A call that overruns a buffer with no length, and stops doing so with a larger one, expects a fixed size. */
export async function learnSizes(experiment: Experiment): Promise<boolean> {
  const crashed = experiment.failed.filter(({ trace }) => trace.ending === 'crash' && !trace.whileReading).slice(0, 4);
  const sizesFor = (role: Role): number[] =>
    role.kind === 'output'
      ? [UNMEASURED_LARGE]
      : role.kind === 'bytes'
        ? [16, 32, 64, UNMEASURED]
        : [UNMEASURED_ITEMS, 256];
  // A string that makes a call crash now and then may have found a bug. Only one that nearly always does is too short.
  const isAlways = experiment.failed.length > 2 * experiment.returned.length;
  const open = unmeasured(experiment.callable).filter(([, role]) => role.kind !== 'bytes' || isAlways);
  for (const group of crashed.length === 0
    ? []
    : [...open.map((buffer) => [buffer]), ...(open.length > 1 ? [open] : [])]) {
    for (let level = 0; level < 4; level++) {
      const sizeOf = (role: Role): number => sizesFor(role)[level] ?? sizesFor(role).at(-1) ?? 0;
      const enlarge = ({ before, call }: SampleCall): SampleCall => ({
        before,
        call: group.reduce((step, [index, role]) => withArg(step, index, sized(role, sizeOf(role))), call),
      });
      const tried = await experiment.run(crashed.map(enlarge));
      if (tried.length === 0 || !tried.every(({ trace }) => isComplete(trace))) continue;
      for (const [index, role] of group) {
        const size = sizeOf(role);
        experiment.concludeRole(
          index,
          role.kind === 'bytes'
            ? { ...role, least: size }
            : { kind: role.kind === 'output' ? 'output' : 'array', size },
          'it overran a smaller one',
        );
      }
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
