// Metamorphic testing: two runs of one sequence that differ in one place, and must agree from there on.

import { pointee } from '../program/api.js';
import type { ApiSpec, Callable } from '../program/api-spec.js';
import { takesPath } from '../program/contract.js';
import { builtin, literal, valueAt } from '../program/expression.js';
import { constructorName } from '../program/operation.js';
import { TAKE_LOG } from '../program/helpers.js';
import { named } from '../program/lexicon.js';
import {
  type Arg,
  keyOf,
  lengthOf,
  mapRefs,
  type Ref,
  refAt,
  refIn,
  refTo,
  type Step,
  without,
} from '../program/sequence.js';
import { allowedOn, askBoth, breadthOf, checkSameAnswers, checkSameObserverCalls, hasRoom } from './compare.js';
import { need, type RelationTest } from './relation-test.js';
import { allObservers, drainsOf, isIncidental, onlyAsks } from './sight.js';

const MOST_FURTHER_STEPS = { brief: 6, full: 40 };
/** The steps that the further calls leave free, to look at both objects in the end. */
const LAST_LOOK = 16;
/** Among the exceptions of a law, it stands for every call after the anchor that is no query. */
export const LATER_CHANGES = 'later changes';
const LARGEST_TAME = 10_000;
/** The most steps before the anchor that are run a second time to make an equal object. */
export const LONGEST_HISTORY = 40;

const usesFiles = (spec: ApiSpec, steps: readonly Step[]): boolean =>
  steps.some(({ op }) => takesPath(spec.get(op).contract));

/** Whether the steps before the anchor can be run twice: they are few, and use no file, which the runs would share. */
export const canReplayHistory = ({ spec, before }: RelationTest): boolean =>
  before.length <= LONGEST_HISTORY && !usesFiles(spec, before);

/** A replay of steps on objects of its own, in place of the sequence's. */
export class Replica {
  private readonly ids = new Map<number, number>();
  private readonly aliases = new Map<number, Ref>();

  constructor(private readonly test: RelationTest) {}

  private own(ref: Ref): Ref {
    return this.aliases.get(keyOf(ref)) ?? { ...ref, step: need(this.ids.get(ref.step)) };
  }

  /** This run's counterpart of an argument. */
  arg(arg: Arg): Arg {
    return arg.kind === 'ref' ? refTo(this.own(arg.ref)) : arg;
  }

  /** From here on, `object` stands where the sequence has `original`. */
  substitute(original: Arg, object: Arg): void {
    this.aliases.set(keyOf(need(refIn(original))), need(refIn(object)));
  }

  replay(step: Step): Step {
    const added = this.test.again(mapRefs(step, (ref) => this.own(ref)));
    this.ids.set(step.id, added.id);
    if (step.id !== this.test.anchor.id) this.test.replays.set(added.id, step.id);
    return added;
  }

  /** Lets this run use the values of a step that the test has as it is. */
  share({ id }: Step): void {
    this.ids.set(id, id);
  }

  replayAll(steps: readonly Step[]): void {
    for (const step of steps) this.replay(step);
  }
}

export interface RunPair {
  /** Each runs the steps before the anchor, and then its own version of it. */
  expected(run: Replica): void;
  actual(run: Replica): void;
  /** What both go on to do. By default, the rest of the sequence. */
  readonly further?: readonly Step[];
  /** Those of them that only the actual run makes. */
  readonly isExtra?: (step: Step) => boolean;
  /** The calls whose results are compared. By default, all whose results are specified. */
  readonly counts?: (callable: Callable) => boolean;
  /** Whether to skip the properties that the docs exempt from the anchor, as in "the tag is not copied". */
  readonly excepts?: boolean;
  /** Whether floats may differ by rounding. */
  readonly isNear?: boolean;
  /** Makes more checks on the two objects, after the further calls and before the usual observers. */
  atEnd?(objects: readonly [actual: Arg, expected: Arg]): void;
  /** The object to compare, if it is not the anchor's. */
  readonly object?: { readonly arg: Arg; readonly type: string | undefined };
}

export const usesObject = ({ args }: Step, object: Arg): boolean =>
  args.some((arg) => keyOf(refIn(arg) ?? { step: -1 }) === keyOf(refIn(object) ?? { step: -2 }));

/** Whether a step is one call that takes the anchor's object, and no other value of the sequence. */
export const onSubjectAlone = (test: RelationTest, step: Step): boolean =>
  !step.repeat && usesObject(step, test.subject) && step.args.filter((arg) => refIn(arg)).length === 1;

/** The same step on another object. */
export const onObject = (step: Step, object: Arg): Step => ({
  ...step,
  args: step.args.map((arg) => (refIn(arg) ? object : arg)),
});

/** Sums of such numbers differ by rounding alone, in whatever order they are taken. */
const hasTameFloats = (spec: ApiSpec, { op, args }: Step): boolean =>
  spec.get(op).params.every(({ type }, index) => {
    const arg = args[index];
    const values = (arg?.kind === 'array' ? arg.items : [arg]).map((each) => Math.abs(spec.valueOf(each) ?? 0));
    return (pointee(type) ?? type).kind !== 'float' || values.every((value) => value <= LARGEST_TAME);
  });

export function compareRuns(test: RelationTest, pair: RunPair): void {
  const { traits, spec, anchor } = test;
  const { arg: subject, type } = pair.object ?? { arg: test.subject, type: traits.typeOf(spec.get(anchor.op)) };
  const observers = test.except ? allObservers(traits, type) : traits.observerCalls(type);
  const isExcepted = ({ op }: Pick<Step, 'op'>): boolean =>
    test.except?.some((name) => name === op || (name === LATER_CHANGES && !onlyAsks(traits, spec.get(op)))) === true;
  const counts = (callable: Callable): boolean =>
    callable.operation.kind === 'call'
      ? !(test.except ? isIncidental(traits, callable) : traits.isUnspecified(callable)) &&
        !isExcepted({ op: callable.name }) &&
        !(pair.excepts && traits.isQuery(callable) && traits.isExempt(callable, spec.get(anchor.op))) &&
        (pair.counts?.(callable) ?? true)
      : observers.includes(callable);
  const further = without(pair.further ?? test.after, isExcepted, new Set([anchor.id])).slice(
    0,
    MOST_FURTHER_STEPS[test.isBrief ? 'brief' : 'full'],
  );
  // The two runs would share their files.
  need(!usesFiles(spec, [...test.before, anchor, ...further]));
  need(!pair.isNear || [...test.before, anchor, ...further].every((step) => hasTameFloats(spec, step)));
  const [expected, actual] = [new Replica(test), new Replica(test)];
  pair.expected(expected);
  if (test.isControl) pair.expected(actual);
  else pair.actual(actual);

  // How often a library compares or hashes is its own affair, and the log does not tell the callbacks apart.
  const scripts = [...test.before, anchor, ...further].flatMap(({ args }) =>
    args.flatMap((arg) => (arg.kind === 'callback' ? arg.script : [])),
  );
  const isHeard = scripts.length > 0 && scripts.every((script) => script === 'zero' || script === 'one');
  const logger = isHeard && test.except?.includes(TAKE_LOG) === false ? spec.find(TAKE_LOG) : undefined;
  let isAlive = true;
  // The questions since the last change, which need not be asked again.
  let ending: Step[] = [];
  const buffers: (readonly [Step, Step])[] = [];
  for (const step of further) {
    if (!hasRoom(test, step === further[0] ? 0 : LAST_LOOK)) break;
    if (pair.isExtra?.(step)) {
      for (const run of test.isControl ? [expected, actual] : [actual]) run.replay(step);
      continue;
    }
    const callable = spec.get(step.op);
    const log = (): Step | undefined =>
      logger && counts(callable) ? test.again({ op: logger.name, args: [] }) : undefined;
    const [, wanted, wantedLog, got, gotLog] = [log(), expected.replay(step), log(), actual.replay(step), log()];
    if (wantedLog && gotLog) test.check(TAKE_LOG, builtin('same_text', test.result(gotLog), test.result(wantedLog)));
    if (counts(callable)) checkSameAnswers(test, got, wanted, pair);
    ending = onlyAsks(traits, callable) && usesObject(step, subject) ? [...ending, step] : [];
    if (callable.operation.kind === 'write') buffers.push([got, wanted]);
    isAlive &&= !(usesObject(step, subject) && !traits.calls.includes(callable) && callable.operation.kind === 'call');
  }
  for (const [got, wanted] of buffers) {
    // A stream fills the room that a field points to.
    const position = got.args.findIndex(({ kind }) => kind === 'space');
    const [filled, size] = [[got, wanted].map(({ id }) => valueAt(refAt(id, position))), lengthOf(got.args[position])];
    if (size !== undefined) test.check('output', builtin('same_bytes', ...filled, literal(size)));
  }
  if (!isAlive) return;
  const objects = [actual.arg(subject), expected.arg(subject)] as const;
  test.optionally(() => pair.atEnd?.(objects));
  const isAsked = (each: Callable): boolean =>
    !test.isBrief && traits.dataflow(each).inputs.length > 0 && ending.some(({ op }) => op === each.name);
  const left = observers.filter((each) => counts(each) && !isAsked(each));
  checkSameObserverCalls(test, ...objects, left, pair.isNear);
  const takers = traits.takers(type).filter((each) => each.contract.yields.length === 0);
  const all = [...new Set([...takers, ...(test.except ? drainsOf(traits, type) : [])])];
  for (const taker of test.some(allowedOn(test, all.filter(counts), ...objects), 1)) {
    const isFinal = traits.does(taker, 'digests');
    // A taker that cannot report failure is not called, since the object may be empty.
    const isSafe = drainsOf(traits, type).includes(taker) || taker.contract.failure || !traits.does(taker, 'pops');
    for (let count = isFinal ? 1 : isSafe ? 2 * breadthOf(test).items : 0; count > 0 && hasRoom(test); count--)
      askBoth(test, taker, objects, [], pair);
  }
}

/** The run that is the sequence as it stands. */
export const asGiven =
  (test: RelationTest, then: (anchor: Step, run: Replica) => void = () => {}) =>
  (run: Replica): void => {
    run.replayAll(test.before);
    then(run.replay(test.anchor), run);
  };

/** The run as given, on the assumption that the anchor succeeds. */
export const succeeding = (test: RelationTest): RunPair['actual'] =>
  asGiven(test, (anchor) => test.assumeSuccess(anchor));

/** The run that makes the anchor's call twice, on the assumption that both succeed. */
export const succeedingTwice = (test: RelationTest): RunPair['actual'] =>
  asGiven(test, (first) => test.assumeSuccess(first, test.again(first)));

/** The run that leaves the anchor out. */
export const withoutAnchor =
  (test: RelationTest) =>
  (run: Replica): void =>
    run.replayAll(test.before);

/** Splits the steps before the anchor into those up to the making of its object, and the rest. */
export function splitAtBirth(test: RelationTest): readonly [readonly Step[], readonly Step[]] {
  const { spec, before, subject } = test;
  const made = before.findIndex(({ id }) => id === refIn(subject)?.step);
  const initialised = before.findIndex(
    (step) =>
      usesObject(step, subject) &&
      spec.get(step.op).contract.yields.some(({ position }) => step.args[position]?.kind === 'ref'),
  );
  const birth = Math.max(made, initialised);
  const maker = spec.get(need(before[birth]).op);
  const source = test.traits.typeOf(maker);
  // An object that was parsed, copied or opened was never in the new, empty state. A struct of options is no source.
  need(
    (source === undefined ||
      (spec.find(constructorName(source)) !== undefined &&
        source !== test.traits.typeOf(spec.get(test.anchor.op)) &&
        test.traits.on(source).length <= 1)) &&
      test
        .inputs(need(before[birth]))
        .every(({ slot }) => slot.kind === 'number' || named('key', slot.name) || named('version', slot.name)),
  );
  return [before.slice(0, birth + 1), before.slice(birth + 1)];
}
