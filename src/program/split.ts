// Cuts a sequence into shorter ones, by which steps share values.
import type { ApiSpec } from './api-spec.js';
import { takesPath } from './contract.js';
import { FAIL_ALLOCATION, SUPPLY } from './helpers.js';
import { named } from './lexicon-names.js';
import { refIn, type Step } from './sequence.js';

/** The bytes that callbacks feed and collect are shared as files are. */
function usesFiles(spec: ApiSpec, { op, args }: Step): boolean {
  return (
    op === SUPPLY ||
    args.some((arg) => arg.kind === 'callback' && (arg.script === 'feed' || arg.script === 'collect')) ||
    takesPath(spec.get(op).contract)
  );
}

/** The ids of the steps whose values it takes. */
export const sourcesOf = ({ args }: Step): number[] => args.flatMap((arg) => refIn(arg)?.step ?? []);

/** The steps that share a value or the file system with the last one, directly or through others. */
function connected(spec: ApiSpec, steps: readonly Step[]): Step[] {
  if (steps.some(({ op }) => op === FAIL_ALLOCATION)) return [...steps];
  const members = new Set(steps.slice(-1));
  for (const member of members) {
    // A function that tells the last error reports on the call before it.
    const isReport = member.args.length === 0 && named('error', member.op);
    const before = isReport ? steps[steps.indexOf(member) - 1] : undefined;
    for (const step of steps) {
      const isLinked = sourcesOf(member).includes(step.id) || sourcesOf(step).includes(member.id);
      if (step === before || isLinked || (usesFiles(spec, member) && usesFiles(spec, step))) members.add(step);
    }
  }
  return steps.filter((step) => members.has(step));
}

/** The last step, what makes its values, and the writes that prepare them. */
function essentials(spec: ApiSpec, steps: readonly Step[]): Step[] {
  const needed = new Set(steps.slice(-1).map(({ id }) => id));
  const prepares = (step: Step): boolean => {
    const { operation, contract } = spec.get(step.op);
    const isSetUp =
      operation.kind !== 'call' ||
      contract.roles.some((role) => role.kind === 'object' && role.effect === 'initialises');
    return (
      isSetUp && (sourcesOf(step).length === 0 ? operation.kind === 'helper' : needed.has(sourcesOf(step)[0] ?? -1))
    );
  };
  for (let size = 0; size < needed.size; ) {
    size = needed.size;
    for (const step of steps)
      if (needed.has(step.id) || prepares(step)) for (const id of [step.id, ...sourcesOf(step)]) needed.add(id);
  }
  return steps.filter(({ id }) => needed.has(id));
}

/** The groups of steps that have nothing to do with each other. */
export function independentParts(spec: ApiSpec, steps: readonly Step[]): Step[][] {
  const last = connected(spec, steps);
  return steps.length === 0
    ? []
    : [
        ...independentParts(
          spec,
          steps.filter((step) => !last.includes(step)),
        ),
        last,
      ];
}

/** For each call, the steps connected with it, and the fewest that it needs. These may be invalid. */
export function split(spec: ApiSpec, steps: readonly Step[]): Step[][] {
  return steps.flatMap((step, index) => {
    const part = spec.get(step.op).operation.kind === 'call' ? connected(spec, steps.slice(0, index + 1)) : [];
    return [part, essentials(spec, part)].filter((part) => part.length > 0 && part.length < steps.length);
  });
}
