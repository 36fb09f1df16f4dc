import { saying } from '../contracts/docs/phrases.js';
import { isText } from '../program/api.js';
import { binary, type Expression, FALSE, literal, TRUE } from '../program/expression.js';
import { isTruthType } from '../program/failure.js';
import { Lifetimes } from '../program/lifetimes.js';
import type { Callable } from '../program/api-spec.js';
import { type Arg, number, refIn, type Step, withArg, without } from '../program/sequence.js';
import { suggestCodecs } from './codec.js';
import { areAlike } from './ports.js';
import { need, type Probe } from './probe.js';
import { EQUAL, type Survey } from './survey.js';
import { Track, usesObject } from './twins.js';

const ONE_SIDED = /^(less|lesser|greater|smaller|larger|lower|higher|before|after|above|below|not|or)$/;

/** The positions of the two things that a function compares. */
export function operandsOf(survey: Survey, callable: Callable): readonly [number, number] | undefined {
  const { subject, inputs } = survey.ports(callable);
  const [first, second] = inputs;
  if (callable.operation.result.kind !== 'int' || !first) return undefined;
  if (subject >= 0) return first.object === survey.typeOf(callable) ? [subject, first.position] : undefined;
  return second && areAlike(first, second) && first.length === undefined && second.length === undefined
    ? [first.position, second.position]
    : undefined;
}

export const isComparer = (survey: Survey, callable: Callable): boolean =>
  (survey.does(callable, EQUAL) || /(compare|cmp)$/i.test(callable.name)) &&
  !survey.does(callable, ONE_SIDED) &&
  operandsOf(survey, callable) !== undefined &&
  survey.ports(callable).inputs.length <= 3;

/** It answers with a sign, and not with yes or no. */
export function isOrdering(survey: Survey, callable: Callable): boolean {
  const saysYes =
    saying([callable], /\b(true|1|non-?zero) (if|when) .*\b(equal|same|identical)|for equality/i) &&
    !saying([callable], /negative|-1\b|less|< ?0/);
  return !survey.does(callable, EQUAL) && !isTruthType(callable.operation.result) && !saysYes;
}

export function meansEqual(probe: Probe, step: Step): Expression {
  const comparer = probe.spec.get(step.op);
  return binary(probe.result(step), isOrdering(probe.survey, comparer) ? '==' : '!=', literal(0));
}

/** The library's own test for equal objects, or else its ordering. */
export function equalityOf(survey: Survey, type: string | undefined): Callable | undefined {
  const takesFlags = (each: Callable): boolean =>
    each.contract.roles.every((role) => role.kind === 'object' || (role.kind === 'number' && role.style === 'truth'));
  const all = survey.on(type).filter((each) => isComparer(survey, each) && takesFlags(each));
  return all.find((each) => !isOrdering(survey, each)) ?? all[0];
}

export const isPrinter = (survey: Survey, observerCall: Callable): boolean =>
  survey.does(observerCall, /^(print|format|fmt|stringify|render|dump|serialize|serialise|string|str|cstr)$/) &&
  survey.ports(observerCall).outputs[0]?.kind === 'bytes' &&
  !survey.does(observerCall, /^get$/);

/** It prints text that the library can parse. */
export function isReadBack(survey: Survey, observerCall: Callable): boolean {
  const [output] = survey.ports(observerCall).outputs;
  return (
    isPrinter(survey, observerCall) &&
    output !== undefined &&
    isText(output.type) &&
    suggestCodecs(survey).some(([encoder]) => encoder === observerCall)
  );
}

/** Asks the library. Any flag, such as one for case, is set. */
export function isEqual(probe: Probe, equality: Callable, a: Arg, b: Arg): Expression {
  return meansEqual(probe, probe.observe(equality, a, [{ arg: b }, { arg: number(1) }, { arg: number(1) }]));
}

/**
 * Some values, such as an invalid one, equal nothing, and that is no fault of a copy. So the object is first compared
 * with one that has the same history.
 */
export function isEqualToItself(probe: Probe, equality: Callable, object: Arg): Expression {
  const { before, spec } = probe;
  const isOriginal = before.some(({ id }) => id === refIn(object)?.step);
  const isRepeatable =
    before.length <= 12 &&
    before.every(({ op }) =>
      spec.get(op).contract.roles.every((role) => role.kind !== 'bytes' || role.style !== 'path'),
    );
  if (!isOriginal || !isRepeatable) {
    if (new Lifetimes(spec, probe.steps).find(object)?.isStruct) return TRUE;
    // With no twin, an equality that means identity could not be told from one that compares contents.
    return isOriginal ? FALSE : isEqual(probe, equality, object, object);
  }
  const twin = new Track(probe);
  twin.replayAll(before);
  return isEqual(probe, equality, object, twin.arg(object));
}

/**
 * Runs the sequence up to a comparison, and gives that step. Half of the time its second operand is replaced by an
 * object with the first one's history, less one change, since near misses are what comparisons get wrong.
 */
export function comparison(probe: Probe, [left, right]: readonly [number, number]): Step {
  const { anchor, before, spec, survey } = probe;
  const first = need(anchor.args[left]);
  const changes = before.filter(
    (step) =>
      usesObject(step, first) && spec.get(step.op).contract.yields.length === 0 && !survey.onlyAsks(spec.get(step.op)),
  );
  const skipped = probe.salt % 2 === 0 && before.length <= 12 ? changes[(probe.salt >> 1) % changes.length] : undefined;
  probe.keep(...before);
  if (!skipped) return probe.again(anchor);
  const twin = new Track(probe);
  twin.replayAll(without(before, (step) => step === skipped));
  const pair = probe.salt % 4 === 0 ? [first, twin.arg(first)] : [twin.arg(first), first];
  return probe.again(withArg(withArg(anchor, left, need(pair[0])), right, need(pair[1])));
}
