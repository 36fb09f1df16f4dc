// The call that made the bad state in which a later call fails.
import { ownName } from '../program/cpp-name.js';
import { withCleanup } from '../program/lifetimes.js';
import { holdsForAny } from '../program/lists.js';
import { allSteps, type Step, withArg } from '../program/sequence.js';
import type { Reproducer, TriageContext } from './reduce.js';
import type { Trigger } from './signs/arguments.js';
import type { Scene } from './signs/scene.js';

export interface Culprit {
  readonly step: Step;
  /** The position of the number that did it, if one did. */
  readonly index?: number;
  /** That number is of a kind that does harm, such as a negative one, so its very value does not matter. */
  readonly isOdd?: boolean;
  /** It freed the memory, or lost it. */
  readonly isFreeing?: boolean;
}

/** The call that freed or lost the memory, or else the last that was given a telling number, or else telling bytes. */
export function culpritOf({ spec, sequence, focus, trace }: Scene, triggers: readonly Trigger[]): Culprit | undefined {
  const freeing =
    trace.ending === 'leak' ? sequence.steps.at(-1) : allSteps(sequence)[trace.fault?.memory?.freedAt ?? -1];
  // That an object must be made with some room does not make its maker the cause.
  const telling = triggers.filter(
    ({ step, signs }) => signs.length > 0 || spec.get(step.op).contract.yields.length === 0,
  );
  const numbers = telling.filter(({ step, index }) => step.args[index]?.kind === 'number');
  const odd = numbers.findLast(({ step, signs }) => step !== focus && signs.some(Boolean));
  const byNumber = odd ?? numbers.at(-1);
  const step = freeing ?? (byNumber ?? telling.at(-1))?.step;
  const isOther = step && step.op !== focus.op && spec.get(step.op).operation.kind === 'call';
  return isOther
    ? { step, index: freeing ? undefined : byNumber?.index, isOdd: odd !== undefined, isFreeing: freeing !== undefined }
    : undefined;
}

/** A key that variants of one call share, such as one for each type of sample, if they fail on an object made with one number. */
export function sizingOf({ spec, focus }: Scene, triggers: readonly Trigger[]): string | undefined {
  const { params } = spec.get(focus.op);
  const size = triggers
    .filter(({ step }) => step !== focus && spec.get(step.op).contract.yields.length > 0)
    .map(({ step, index }) => step.args[index])
    .findLast((arg) => arg?.kind === 'number');
  return size && params.length > 1 ? JSON.stringify([size, params.map(({ name }) => name)]) : undefined;
}

/** Whether these steps give the culprit's function a number with which the fault shows. They then pin the bad state. */
export function makesBadState(
  context: TriageContext,
  { kind, reproducer, culprit }: { readonly kind: string; readonly reproducer: Reproducer; readonly culprit?: Culprit },
  steps: readonly Step[],
): Promise<boolean> | false {
  const { step: blamed, index } = culprit ?? {};
  if (!blamed || index === undefined) return false;
  // Each instance of a template has an operation of its own.
  const alike = steps.filter(
    ({ op, args }) => ownName(op) === ownName(blamed.op) && args.length === blamed.args.length,
  );
  const numbers = alike.flatMap(({ args }) => args[index] ?? []).filter((arg) => arg.kind === 'number');
  return holdsForAny(numbers, async (arg) => {
    const changed = reproducer.sequence.steps.map((step) => (step === blamed ? withArg(step, index, arg) : step));
    return (await context.trace(withCleanup(context.oracles.intended, changed))).ending === kind;
  });
}
