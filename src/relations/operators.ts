// The operators and special members of a C++ class, whose laws go without saying.

import type { Callable } from '../program/api-spec.js';
import { ownName } from '../program/cpp-name.js';
import { binary, type Expression, literal } from '../program/expression.js';
import { Lifetimes } from '../program/lifetimes.js';
import { type Arg, refTo, type Step } from '../program/sequence.js';
import { checkSameObserverCalls } from './compare.js';
import { asGiven, canReplayHistory, compareRuns, onSubjectAlone, Replica } from './paired-runs.js';
import { need, type RelationTest } from './relation-test.js';
import type { ApiTraits } from './traits.js';

/** The class of both operands, if the function takes two objects of one class and nothing else. */
export function classOfBoth({ operation, contract: { roles } }: Callable): string | undefined {
  const [first, second] = roles;
  const isPair =
    roles.length === 2 && first?.kind === 'object' && second?.kind === 'object' && first.type === second.type;
  return isPair && operation.pattern !== undefined ? first.type : undefined;
}

/**
 * The operators between two objects of one class that have this name in words, such as `equals`, `less` or `assign`.
 */
export function binaries(traits: ApiTraits, name: string): readonly Callable[] {
  const isMeant = (each: Callable): boolean =>
    ownName(each.name) === name && (name === 'swap' || each.name.includes('operator'));
  return traits.memoized(`binaries ${name}`, () =>
    traits.calls.filter((each) => isMeant(each) && classOfBoth(each) !== undefined),
  );
}

export const binaryOf = (traits: ApiTraits, name: string, type: string | undefined): Callable | undefined =>
  binaries(traits, name).find((each) => classOfBoth(each) === type && each.operation.result.kind === 'int');

export function isTrue(test: RelationTest, operator: Callable, a: Arg, b: Arg): Expression {
  return binary(test.result(test.observeAgain({ op: operator.name, args: [a, b] })), '!=', literal(0));
}

export const operands = ({ args: [a, b] }: Step): readonly [Arg, Arg] => [
  need(a?.kind === 'ref' && a),
  need(b?.kind === 'ref' && b),
];

/** Runs the steps before the anchor twice. The second run's objects stay untouched, to compare with. */
export function withReplica(test: RelationTest): Replica {
  need(canReplayHistory(test));
  const replica = new Replica(test);
  test.keep(...test.before);
  replica.replayAll(test.before);
  return replica;
}

/** Whether both are local variables that no earlier call has linked to any other object. */
export function areApart(test: RelationTest, a: Arg, b: Arg): boolean {
  const lifetimes = new Lifetimes(test.spec, test.before);
  const isAlone = (arg: Arg): boolean => {
    const object = lifetimes.find(arg);
    const isTied = ({ args }: Step): boolean =>
      args.some((each) => lifetimes.find(each) === object) && args.filter((each) => lifetimes.find(each)).length > 1;
    return object?.isAutomatic === true && object.sources.length === 0 && !test.before.some(isTied);
  };
  return isAlone(a) && isAlone(b);
}

/**
 * Makes the anchor's call, and checks that each target then equals the replica of its source. The control run compares
 * the source itself.
 */
export function checkBecomes(
  test: RelationTest,
  replica: Replica,
  type: string | undefined,
  pairs: readonly (readonly [target: Arg, source: Arg])[],
): void {
  const { traits, anchor, isControl } = test;
  const observerCalls = traits
    .observerCalls(type)
    .filter((observerCall) => !traits.isExempt(observerCall, test.spec.get(anchor.op)));
  if (!isControl) test.keep(anchor);
  for (const [target, source] of pairs)
    checkSameObserverCalls(test, isControl ? source : target, replica.arg(source), observerCalls);
}

/** Checks that after the anchor, which takes two objects, the first goes on as the second would have. */
export function checkGoesOnAsSource(test: RelationTest): void {
  const [target, source] = operands(test.anchor);
  compareRuns(test, {
    expected(run) {
      run.replayAll(test.before);
      run.substitute(target, run.arg(source));
    },
    actual: asGiven(test),
    further: test.after.filter((step) => onSubjectAlone(test, step)),
    excepts: true,
  });
}

/** Up to `count` live objects of a type, other than the `taken`. */
export function othersOf(test: RelationTest, type: string | undefined, taken: readonly Arg[], count = 3): Arg[] {
  const lifetimes = new Lifetimes(test.spec, test.steps);
  const others = lifetimes.objects.filter(
    (each) => each.type === type && each.state === 'live' && !taken.some((arg) => lifetimes.find(arg) === each),
  );
  return test.some(others, count).map(({ ref }) => refTo(ref));
}
