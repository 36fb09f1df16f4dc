// The operators and special members of a C++ class, whose laws go without saying.
import { ownName } from '../program/cpp-name.js';
import { binary, type Expression, literal } from '../program/expression.js';
import { Lifetimes } from '../program/lifetimes.js';
import type { Callable } from '../program/api-spec.js';
import { type Arg, refTo, type Step } from '../program/sequence.js';
import { checkSameObserverCalls } from './compare.js';
import { need, type Probe } from './probe.js';
import type { Survey } from './survey.js';
import { Track } from './twins.js';

const LONGEST_HISTORY = 12;

/** The class of which it takes two objects, and nothing else. */
export function classOfBoth({ operation, contract: { roles } }: Callable): string | undefined {
  const [first, second] = roles;
  const isPair =
    roles.length === 2 && first?.kind === 'object' && second?.kind === 'object' && first.type === second.type;
  return isPair && operation.pattern !== undefined ? first.type : undefined;
}

/** Those between two objects of one class, by their names in words: `equals`, `less`, `assign`. */
export function binaries(survey: Survey, name: string): readonly Callable[] {
  const isMeant = (each: Callable): boolean =>
    ownName(each.name) === name && (name === 'swap' || each.name.includes('operator'));
  return survey.remembered(`binaries ${name}`, () =>
    survey.calls.filter((each) => isMeant(each) && classOfBoth(each) !== undefined),
  );
}

export const binaryOf = (survey: Survey, name: string, type: string | undefined): Callable | undefined =>
  binaries(survey, name).find((each) => classOfBoth(each) === type && each.operation.result.kind === 'int');

export function isTrue(probe: Probe, operator: Callable, a: Arg, b: Arg): Expression {
  const step = probe.again({ op: operator.name, args: [a, b] });
  probe.observerCalls.add(step.id);
  return binary(probe.result(step), '!=', literal(0));
}

export const operands = ({ args: [a, b] }: Step): readonly [Arg, Arg] => [
  need(a?.kind === 'ref' && a),
  need(b?.kind === 'ref' && b),
];

/** Runs the steps before the anchor twice. The second run's objects are never touched again. */
export function withTwins(probe: Probe): Track {
  const { before, spec } = probe;
  const usesFiles = before.some(({ op }) =>
    spec.get(op).contract.roles.some((role) => role.kind === 'bytes' && role.style === 'path'),
  );
  need(before.length <= LONGEST_HISTORY && !usesFiles);
  const twins = new Track(probe);
  probe.keep(...before);
  twins.replayAll(before);
  return twins;
}

/** Whether each was made from nothing that the other, or any part of it, has been through. */
export function areApart(probe: Probe, a: Arg, b: Arg): boolean {
  const lifetimes = new Lifetimes(probe.spec, probe.before);
  const isAlone = (arg: Arg): boolean => {
    const object = lifetimes.find(arg);
    const isTied = ({ args }: Step): boolean =>
      args.some((each) => lifetimes.find(each) === object) && args.filter((each) => lifetimes.find(each)).length > 1;
    return object?.isAutomatic === true && object.sources.length === 0 && !probe.before.some(isTied);
  };
  return isAlone(a) && isAlone(b);
}

/** Makes the anchor's call, after which each target must look as its source's twin does. The control compares the source itself. */
export function checkBecomes(
  probe: Probe,
  twins: Track,
  type: string | undefined,
  pairs: readonly (readonly [target: Arg, source: Arg])[],
): void {
  const { survey, anchor, isControl } = probe;
  const observerCalls = survey
    .observerCalls(type)
    .filter((observerCall) => !survey.isExempt(observerCall, probe.spec.get(anchor.op)));
  if (!isControl) probe.keep(anchor);
  for (const [target, source] of pairs)
    checkSameObserverCalls(probe, isControl ? source : target, twins.arg(source), observerCalls);
}

export function othersOf(probe: Probe, type: string | undefined, ...taken: readonly Arg[]): Arg[] {
  const lifetimes = new Lifetimes(probe.spec, probe.steps);
  const others = lifetimes.objects.filter(
    (each) => each.type === type && each.state === 'live' && !taken.some((arg) => lifetimes.find(arg) === each),
  );
  return probe.some(others, 3).map(({ ref }) => refTo(ref));
}
