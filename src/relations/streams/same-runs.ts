// Runs a stream twice on one input, once plainly and once in a way that should make no difference, and compares.
import { isText } from '../../program/api.js';
import { allOf, anyOf, binary, builtin, type Expression, literal, not } from '../../program/expression.js';
import { PIPE } from '../../program/pipes.js';
import { type Arg, contentOf, isBytes } from '../../program/sequence.js';
import { allowedOn, askBoth, checkSameAnswers, checkSameObserverCalls } from '../compare.js';
import { need, type RelationTest } from '../relation-test.js';
import type { FlowInput, FlowRun } from './flow-run.js';
import { objectsOf, observersOf } from './flow.js';
import type { StreamLaw } from './laws.js';
import { StreamCase } from './stream-case.js';

/** The labels of the checks that every stream must pass. Any other counts only if the law lists it. */
export const ESSENTIAL = ['output', 'value', 'status'];
/** Beyond this many bytes of input, or twice as many of output, full buffers may divide the output in other ways. */
const LONGEST_WITH_EVENTS = 500;

export const equal = (a: Expression, b: Expression): Expression => binary(a, '==', b);

/** Whether to make a check. A law that lists no views is being surveyed, or was declared. */
export type Wanted = (label: string) => boolean;
export const wantedBy =
  ({ views }: StreamLaw): Wanted =>
  (label) =>
    ESSENTIAL.includes(label) || views?.includes(label) === true || views?.includes('*') === true;

/** Checks that two runs have given the same bytes so far. */
export function checkSameOutput(
  test: RelationTest,
  label: string,
  [actual, expected]: readonly [FlowRun, FlowRun],
  given: Expression,
  [size, wanted] = [actual.ask(PIPE.outputSize), expected.ask(PIPE.outputSize)],
): void {
  test.check(label, equal(size, wanted), given);
  test.check(label, builtin('same_bytes', actual.output, expected.output, wanted), given, equal(size, wanted));
}

export interface FedRun {
  readonly run: FlowRun;
  readonly subject: Arg;
}

/** Sets up the run that differs, and feeds it. */
export type Twist = (scene: StreamCase, input: FlowInput) => FedRun;

/** With `isLate`, the stream gets its settings only once it is made, as one does that has been reset. */
export function fed(scene: StreamCase, run: FlowRun, isLate = false): FedRun {
  const subject = scene.replay(isLate);
  if (isLate) scene.configure(subject);
  run.feed(subject);
  return { run, subject };
}

/** Gives the two runs, the plain one last. */
export function compareStreams(
  test: RelationTest,
  law: StreamLaw,
  twist: Twist,
  isLate = false,
): readonly [FlowRun, FlowRun] {
  const { flow, source, kind } = law;
  const [scene, isWanted] = [new StreamCase(test, flow, source?.matching), wantedBy(law)];
  const input = scene.inputFrom(source);
  // What only keeps characters may take a zero for their end.
  const { type } = test.spec.get(flow.feed.op).params[flow.feed.input ?? -1] ?? {};
  const onlyKeeps =
    kind === 'store' || (kind && !flow.script && [flow.feed, flow.drain, flow.finish].every((port) => !port?.output));
  if (onlyKeeps && type && isText(type)) need(isBytes(input.bytes) && !contentOf(input.bytes).includes('\0'));
  const plain: Twist = () => fed(scene, scene.run(flow, input), isLate);
  const finished = (make: Twist): FedRun & { readonly early: Expression } => {
    const { run, subject } = make(scene, input);
    const early = run.ask(PIPE.outputSize);
    run.finish(subject);
    test.assume(run.isSound);
    return { run, subject, early };
  };
  const [second, first] = [finished(plain), finished(test.isControl ? plain : twist)];
  const runs = [first.run, second.run] as const;
  const [actual, expected] = runs;
  const check = (label: string, holds: () => Expression, given: Expression): void => {
    if (isWanted(label)) test.check(label, holds(), given);
  };
  const same = (op: string) => (): Expression => equal(actual.ask(op), expected.ask(op));
  const areGood = allOf(actual.isGood, expected.isGood);
  checkSameOutput(test, 'output', runs, allOf(actual.isAccepted, expected.isAccepted));
  if (actual.last && expected.last && !flow.finish?.good && !flow.finish?.output)
    checkSameAnswers(test, actual.last, expected.last, { given: [areGood], label: 'value', isNear: true });

  // A call may fail for lack of room: in a small output buffer, or in a store that is drained between the pieces.
  const mayLackRoom = actual.isTight || kind === 'store' || (flow.drain !== undefined && !flow.feed.taken);
  const [haveStopped, ranOn] = [
    allOf(...runs.map((run) => run.hasRefused)),
    allOf(...runs.map((run) => not(run.hasStopped))),
  ];
  const stoppedAlike = allOf(haveStopped, equal(actual.status, expected.status));
  if (!mayLackRoom) {
    test.check('status', actual.isGood, expected.isGood);
    test.check('status', expected.isGood, actual.isGood);
    check('error code', () => equal(actual.status, expected.status), haveStopped);
    const [ending, wanted] = [actual.ending, expected.ending];
    if (ending && wanted)
      check('last code', () => equal(ending, wanted), allOf(ranOn, not(anyOf(actual.endsWell, expected.endsWell))));
    if (input.scale <= LONGEST_WITH_EVENTS) check('events after a stop', same(PIPE.events), stoppedAlike);
  }
  const isShort = binary(expected.ask(PIPE.outputSize), '<=', literal(2 * LONGEST_WITH_EVENTS));
  if (!actual.isTight && input.scale <= LONGEST_WITH_EVENTS)
    check('events', same(PIPE.events), allOf(areGood, isShort));
  const areUnfinished = allOf(ranOn, not(anyOf(actual.endsWell, expected.endsWell)));
  if (!actual.isTight && isWanted('output of unfinished input'))
    checkSameOutput(test, 'output of unfinished input', runs, areUnfinished);
  if (!actual.isTight && input.scale <= LONGEST_WITH_EVENTS)
    check('events of unfinished input', same(PIPE.events), areUnfinished);
  // A stream that stops at its end marker has not failed, and must have delivered all that it had.
  if (flow.finish?.good)
    checkSameOutput(
      test,
      'output at the end marker',
      runs,
      allOf(stoppedAlike, actual.isAccepted, expected.isAccepted),
      [first.early, second.early],
    );
  const isAlike = actual.isTight ? allOf(stoppedAlike, actual.endsWell, expected.endsWell) : stoppedAlike;
  if (flow.feed.taken) check('input taken at a stop', same(PIPE.inputTaken), isAlike);
  if (isWanted('output at a stop') && !actual.isTight)
    checkSameOutput(test, 'output at a stop', runs, isAlike, [first.early, second.early]);

  const objects = [first.subject, second.subject] as const;
  const observers = observersOf(test.traits, objectsOf(test.traits, test.spec.get(flow.feed.op)).type).filter(
    (each) => kind === 'store' || !test.traits.does(each, 'capacity', 'buffer'),
  );
  const plainObservers = observers.filter((each) => test.traits.dataflow(each).inputs.length === 0);
  for (const observer of allowedOn(test, test.some(plainObservers, 3), ...objects)) {
    const label = `${observer.name} after a stop`;
    if (isWanted(label) && flow.feed.good) askBoth(test, observer, objects, [], { label, given: [isAlike] });
  }
  test.assume(areGood);
  checkSameObserverCalls(
    test,
    ...objects,
    observers.filter(({ name }) => isWanted(name)),
    true,
  );
  return runs;
}
