// Adds observer calls to a sequence: read-only functions and public fields, whose results show the state of its objects.
import { pointee } from '../../program/api.js';
import { Lifetimes, setUpLength, type Tracked, withCleanup } from '../../program/lifetimes.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { describeObserved, type Observed, resultOf, settle, type Trace } from '../../program/observation.js';
import {
  allSteps,
  keyOf,
  MAX_STEPS,
  nextId,
  RESULT,
  type Ref,
  refIn,
  refTo,
  type Sequence,
  type Step,
} from '../../program/sequence.js';
import { isValidStep } from '../../program/validate.js';
import { onlyDoes } from '../../program/code-facts.js';
import { factsOf, isSmallValue } from '../../program/operation.js';
import { groupBy, inGroups } from '../../program/lists.js';
import type { Runner } from '../../exec/harness/runner.js';
import { isStandardResult, withContents } from './contents.js';
import type { Pinner } from './invariants.js';

/** One read-only function or public field, applied to one object after the set-up or after the last step. */
interface ObserverCall {
  /** The index of its sequence. */
  readonly test: number;
  /** How many of the test's steps come before it. */
  readonly after: number;
  readonly step: Step;
  readonly object: Ref;
  /** It reads a field of a struct into which the step before it has written its result. */
  readonly isOfResult?: boolean;
}

interface ObserverResult extends ObserverCall {
  readonly value: Observed;
}

export interface ObservedSequence {
  readonly sequence: Sequence;
  /** The ids of the added steps. */
  readonly observers: readonly number[];
}

const MOST_OBJECTS = 3;
const MOST_PER_OBJECT = 3;
const MOST_PER_TEST = 4;
const OBSERVER_CALLS_PER_RUN = 16;
/** For structs that calls write their results into: how many a test looks at, and how many fields of each. */
const MOST_RESULTS = 3;
const MOST_PER_RESULT = 5;

const isObserver = ({ operation, contract }: Callable): boolean =>
  contract.observes === true || operation.kind === 'read';
const describeResult = ({ step, value }: ObserverResult): string => `${step.op} ${describeObserved(value)}`;

/** The caller's own struct, which no call can have changed. */
function isUntouched(spec: ApiSpec, lifetimes: Lifetimes, steps: readonly Step[], object: Tracked): boolean {
  const mayChange = ({ op, args }: Step): boolean => {
    const { operation, params } = spec.get(op);
    return (
      operation.kind === 'call' &&
      params.some(({ type }, index) => pointee(type)?.isConst === false && lifetimes.find(args[index]) === object)
    );
  };
  return spec.get(object.calls[0] ?? '').operation.kind === 'construct' && !steps.some(mayChange);
}

/** A C++ object that was only constructed to be shown to a later call. */
function isOnlyAnArgument(spec: ApiSpec, lifetimes: Lifetimes, steps: readonly Step[], ref: Ref): boolean {
  const object = lifetimes.find(refTo(ref));
  const uses = steps.flatMap(({ op, args }) =>
    spec.get(op).params.filter((_, index) => lifetimes.find(args[index]) === object),
  );
  return (
    object?.isAutomatic === true &&
    spec.get(object.calls[0] ?? '').operation.form === 'constructor' &&
    uses.length > 0 &&
    uses.every(({ type }) => pointee(type)?.isConst)
  );
}

/** The caller's struct into which a step writes its result: one that it fills unread, or one that holds a tagged union. */
function outStructOf(spec: ApiSpec, lifetimes: Lifetimes, step: Step | undefined): Tracked | undefined {
  if (!step) return undefined;
  const { operation, contract } = spec.get(step.op);
  const position = contract.roles.findIndex((role, index) => {
    const facts = factsOf(operation)?.params[index];
    if (role.kind !== 'object' || !facts?.fills || (index === 0 && role.effect === 'initialises')) return false;
    return (
      onlyDoes('writes', facts) || spec.api.records.some(({ name, unionMembers }) => name === role.type && unionMembers)
    );
  });
  const object = lifetimes.find(step.args[position]);
  return object?.isStruct ? object : undefined;
}

function observerCallsAt(spec: ApiSpec, { steps, cleanup }: Sequence, test: number): ObserverCall[][] {
  const observers = spec.callables.filter(isObserver);
  let id = nextId([...steps, ...cleanup]);
  const usual = [setUpLength(spec, steps), steps.length];
  const atEnd = new Lifetimes(spec, steps);
  // A later call may write another result into the same struct.
  const results = steps
    .flatMap((step, index) => (outStructOf(spec, atEnd, step) ? [index + 1] : []))
    .slice(-MOST_RESULTS);
  return [...new Set([...usual, ...results])]
    .sort((a, b) => a - b)
    .flatMap((after) => {
      const before = steps.slice(0, after);
      const lifetimes = new Lifetimes(spec, before);
      // What was given away is seen through its holder.
      const live = lifetimes.objects.filter(
        (object) =>
          object.state === 'live' && object.ownership !== 'given' && !isUntouched(spec, lifetimes, before, object),
      );
      const out = results.includes(after) ? outStructOf(spec, lifetimes, before.at(-1))?.ref : undefined;
      const groups = live.map(({ ref }) =>
        observers
          .map(({ name, operation }) => ({
            ...{ test, after, object: ref, step: { id: id++, op: name, args: [refTo(ref)] } },
            isOfResult: ref === out && operation.kind === 'read',
          }))
          .filter(
            ({ step, isOfResult }) =>
              (isOfResult || usual.includes(after)) && isValidStep(spec, lifetimes, before, step),
          ),
      );
      return groups
        .filter((observerCalls) => observerCalls.length > 0)
        .slice(-MOST_OBJECTS)
        .flatMap((observerCalls) => inGroups(observerCalls, OBSERVER_CALLS_PER_RUN));
    });
}

/** The calls of a group share a run. Where that goes wrong, each is tried alone. */
async function runObserverCalls(
  spec: ApiSpec,
  runner: Runner,
  pinner: Pinner,
  sequences: readonly Sequence[],
  groups: readonly ObserverCall[][],
): Promise<ObserverResult[]> {
  const items = groups.map((observerCalls) => {
    const before = sequences[observerCalls[0]?.test ?? 0]?.steps.slice(0, observerCalls[0]?.after) ?? [];
    return { observerCalls, sequence: withCleanup(spec, [...before, ...observerCalls.map(({ step }) => step)]) };
  });
  const traced = await runner.traceEach(
    spec,
    items.filter(({ sequence }) => allSteps(sequence).length <= MAX_STEPS),
  );
  const answers = traced.flatMap(({ observerCalls, trace }) =>
    observerCalls.flatMap((observerCall) => {
      const seen = trace.ending === 'clean' ? resultOf(trace, observerCall.step.id) : undefined;
      const value = seen && pinner.scalar(observerCall.step.op, RESULT, seen);
      return value ? [{ ...observerCall, value }] : [];
    }),
  );
  const again = traced
    .filter(({ observerCalls, trace }) => trace.ending !== 'clean' && observerCalls.length > 1)
    .flatMap(({ observerCalls }) => observerCalls.map((observerCall) => [observerCall]));
  return again.length === 0
    ? answers
    : [...answers, ...(await runObserverCalls(spec, runner, pinner, sequences, again))];
}

/** Picks the results to assert. One is worth more the rarer it is among all tests, and most if the test's own calls changed it. */
function choose(
  spec: ApiSpec,
  { steps }: Sequence,
  trace: Trace,
  answers: readonly ObserverResult[],
  surprise: (answer: ObserverResult) => number,
): ObserverResult[] {
  const isSameObserverCall = (a: ObserverResult, b: ObserverResult): boolean =>
    a.step.op === b.step.op && keyOf(a.object) === keyOf(b.object);
  const earlier = (answer: ObserverResult): ObserverResult | undefined =>
    answers.find(
      (other) =>
        other.after < answer.after &&
        isSameObserverCall(other, answer) &&
        describeResult(other) !== describeResult(answer),
    );
  const isOn = (step: Step | undefined, object: Ref): boolean =>
    keyOf(refIn(step?.args[0]) ?? { step: -1 }) === keyOf(object);
  const isAsked = ({ step, object, value }: ObserverResult): boolean => {
    const last = steps.findLast((each) => isOn(each, object));
    const isSaid =
      value.kind === 'text' &&
      last !== undefined &&
      describeObserved(resultOf(trace, last.id)) === describeObserved(value);
    return last?.op === step.op || isSaid;
  };
  const isEcho = ({ step, object, value }: ObserverResult): boolean => {
    const { operation } = spec.get(step.op);
    const wrote = (each: Step): boolean =>
      operation.kind === 'read' &&
      value.kind === 'int' &&
      isOn(each, object) &&
      spec
        .get(each.op)
        .params.some(
          ({ name }, index) => name === operation.field.name && spec.valueOf(each.args[index]) === Number(value.value),
        );
    return steps.some(wrote);
  };
  const worth = (answer: ObserverResult): number =>
    surprise(answer) + (earlier(answer) ? 3 : 0) - ('text' in answer.value ? answer.value.text.length / 100 : 0);
  const allocates = ({ step }: ObserverResult): boolean =>
    spec.get(step.op).contract.yields.some(({ ownership }) => ownership !== 'borrowed');

  // The fields of a small struct that a call gave or filled are its result, and all are asserted.
  const lifetimes = new Lifetimes(spec, steps);
  const isWholeValue = (answer: ObserverResult): boolean => {
    const [{ operation }, object] = [spec.get(answer.step.op), lifetimes.find(refTo(answer.object))];
    if (operation.kind === 'read') return isSmallValue(operation.record);
    return object !== undefined && isStandardResult(spec, object);
  };
  const repeatsFirst = ({ step, object, value }: ObserverResult): boolean =>
    step.op.endsWith('>::last') &&
    answers.some(
      (other) =>
        other.step.op.endsWith('>::first') &&
        keyOf(other.object) === keyOf(object) &&
        describeObserved(other.value) === describeObserved(value),
    );
  // A result is asserted whole. A call that left the struct as it was, zeroed or with an earlier result, gave none.
  const results = [
    ...groupBy(
      answers.filter(({ isOfResult }) => isOfResult),
      ({ after }) => after,
    ).values(),
  ].filter((fields, at, all) => {
    const previous = all.slice(0, at).findLast(([{ object }]) => keyOf(object) === keyOf(fields[0].object));
    const isZero = ({ value }: ObserverResult): boolean =>
      value.kind === 'null' || ('value' in value && Number(value.value) === 0);
    return previous
      ? String(previous.map(describeResult)) !== String(fields.map(describeResult))
      : !fields.every(isZero);
  });
  const repeatsResult = (answer: ObserverResult): boolean =>
    answers.some(
      (other) =>
        other.isOfResult && isSameObserverCall(other, answer) && describeResult(other) === describeResult(answer),
    );
  const others = answers.filter((each) => !repeatsResult(each));
  const relevant = others.filter(({ object }) => !isOnlyAnArgument(spec, lifetimes, steps, object));

  // An object that the test destroys is last seen at the end of the set-up.
  const isLast = (answer: ObserverResult): boolean =>
    !answers.some((other) => other.after > answer.after && keyOf(other.object) === keyOf(answer.object));
  const chosen: ObserverResult[] = [];
  for (const answer of (relevant.length > 0 ? relevant : others)
    .filter((each) => isLast(each) && !repeatsFirst(each) && !isAsked(each) && !isEcho(each))
    .sort((a, b) => worth(b) - worth(a))) {
    const same = chosen.filter(({ object }) => keyOf(object) === keyOf(answer.object));
    const hasRoom = same.length < MOST_PER_OBJECT && chosen.length < MOST_PER_TEST && worth(answer) > 1;
    // Each observer call that allocates costs four lines, so a test gets one.
    const isRedundant = (other: ObserverResult): boolean =>
      (allocates(answer) && allocates(other)) ||
      (answer.value.kind !== 'int' && describeObserved(answer.value) === describeObserved(other.value));
    if (isWholeValue(answer) || ((hasRoom || same.length === 0) && !chosen.some(isRedundant))) chosen.push(answer);
  }
  const changed = chosen.flatMap((answer) => earlier(answer) ?? []).filter((answer) => !allocates(answer));
  const given = results.flatMap((fields) => fields.toSorted((a, b) => worth(b) - worth(a)).slice(0, MOST_PER_RESULT));
  return [...new Set([...changed.slice(0, 1), ...chosen, ...given])].sort((a, b) => a.step.id - b.step.id);
}

/** Adds to each sequence the few observer calls that say the most about its live objects. */
export async function addObservers(
  spec: ApiSpec,
  runner: Runner,
  pinner: Pinner,
  selected: readonly Sequence[],
): Promise<ObservedSequence[]> {
  const unwrapped = await withContents(spec, runner, selected);
  const sequences = unwrapped.map(({ sequence }) => sequence);
  const answers = await runObserverCalls(
    spec,
    runner,
    pinner,
    sequences,
    sequences.flatMap((sequence, test) => observerCallsAt(spec, sequence, test)),
  );
  const counts = new Map<string, number>();
  for (const key of answers.flatMap((answer) => [describeResult(answer), answer.step.op]))
    counts.set(key, (counts.get(key) ?? 0) + 1);
  const surprise = (answer: ObserverResult): number =>
    Math.log2((counts.get(answer.step.op) ?? 1) / (counts.get(describeResult(answer)) ?? 1));

  const unobserved = await runner.traceEach(
    spec,
    sequences.map((sequence) => ({ sequence })),
  );
  const proposed = unobserved.map(({ sequence: plain, trace }, test) => {
    const chosen = choose(
      spec,
      plain,
      trace,
      answers.filter((answer) => answer.test === test),
      surprise,
    );
    const isIdle = ({ id }: Step): boolean =>
      id === unwrapped[test]?.unwrapping && chosen.every(({ object }) => object.step !== id);
    const steps = plain.steps.flatMap((step, index) => [
      ...(isIdle(step) ? [] : [step]),
      ...chosen.filter(({ after }) => after === index + 1).map((answer) => answer.step),
    ]);
    return { plain, sequence: withCleanup(spec, steps), observers: chosen.map(({ step }) => step.id) };
  });
  return (await runner.traceEach(spec, proposed, { alone: true })).map(({ plain, sequence, observers, trace }) =>
    trace.ending === 'clean' ? { sequence: settle(sequence, trace), observers } : { sequence: plain, observers: [] },
  );
}
