// What the relations about equality and ordering share.
import { saying } from '../contracts/docs/phrases.js';
import { isText } from '../program/api.js';
import type { Callable } from '../program/api-spec.js';
import { binary, type Expression, FALSE, literal, TRUE } from '../program/expression.js';
import { isTruthType } from '../program/failure.js';
import { Lifetimes } from '../program/lifetimes.js';
import { type Arg, number, refIn, type Step, withArg, without } from '../program/sequence.js';
import { suggestCodecs } from './codec.js';
import { areAlike } from './dataflow.js';
import { canReplayHistory, LONGEST_HISTORY, Replica, usesObject } from './paired-runs.js';
import { need, type RelationTest } from './relation-test.js';
import { type ApiTraits, EQUAL } from './traits.js';

const ONE_SIDED = /^(less|lesser|greater|smaller|larger|lower|higher|before|after|above|below|not|or)$/;

/** The positions of the two things that a function compares. */
export function operandsOf(traits: ApiTraits, callable: Callable): readonly [number, number] | undefined {
  const { subject, inputs } = traits.dataflow(callable);
  const [first, second] = inputs;
  if (callable.operation.result.kind !== 'int' || !first) return undefined;
  if (subject >= 0) return first.object === traits.typeOf(callable) ? [subject, first.position] : undefined;
  return second && areAlike(first, second) && first.length === undefined && second.length === undefined
    ? [first.position, second.position]
    : undefined;
}

export const isComparer = (traits: ApiTraits, callable: Callable): boolean =>
  (traits.does(callable, EQUAL) || /(compare|cmp)$/i.test(callable.name)) &&
  !traits.does(callable, ONE_SIDED) &&
  operandsOf(traits, callable) !== undefined &&
  traits.dataflow(callable).inputs.length <= 3;

/** Whether it answers with a sign, as `strcmp` does, rather than with yes or no. */
export function isOrdering(traits: ApiTraits, callable: Callable): boolean {
  const saysYes =
    saying([callable], /\b(true|1|non-?zero) (if|when) .*\b(equal|same|identical)|for equality/i) &&
    !saying([callable], /negative|-1\b|less|< ?0/);
  return !traits.does(callable, EQUAL) && !isTruthType(callable.operation.result) && !saysYes;
}

export function meansEqual(test: RelationTest, step: Step): Expression {
  const comparer = test.spec.get(step.op);
  return binary(test.result(step), isOrdering(test.traits, comparer) ? '==' : '!=', literal(0));
}

/** The library's own test for equal objects, or else its ordering. */
export function equalityOf(traits: ApiTraits, type: string | undefined): Callable | undefined {
  const takesFlags = (each: Callable): boolean =>
    each.contract.roles.every((role) => role.kind === 'object' || (role.kind === 'number' && role.style === 'truth'));
  const all = traits.on(type).filter((each) => isComparer(traits, each) && takesFlags(each));
  return all.find((each) => !isOrdering(traits, each)) ?? all[0];
}

export const isPrinter = (traits: ApiTraits, observerCall: Callable): boolean =>
  traits.does(observerCall, /^(print|format|fmt|stringify|render|dump|serialize|serialise|string|str|cstr)$/) &&
  traits.dataflow(observerCall).outputs[0]?.kind === 'bytes' &&
  !traits.does(observerCall, /^get$/);

/** Whether it prints text that the library can parse. */
export function isReadBack(traits: ApiTraits, observerCall: Callable): boolean {
  const [output] = traits.dataflow(observerCall).outputs;
  return (
    isPrinter(traits, observerCall) &&
    output !== undefined &&
    isText(output.type) &&
    suggestCodecs(traits).some(([encoder]) => encoder === observerCall)
  );
}

/** That the library finds two objects equal. Any flag, such as one for case, is set. */
export function isEqual(test: RelationTest, equality: Callable, a: Arg, b: Arg): Expression {
  return meansEqual(test, test.observe(equality, a, [{ arg: b }, { arg: number(1) }, { arg: number(1) }]));
}

/**
 * That an object equals another with the same history. Some values, such as an invalid one, equal nothing, and that is
 * no fault of a copy.
 */
export function isEqualToItself(test: RelationTest, equality: Callable, object: Arg): Expression {
  const { before, spec } = test;
  const isOriginal = before.some(({ id }) => id === refIn(object)?.step);
  if (!isOriginal || !canReplayHistory(test)) {
    if (new Lifetimes(spec, test.steps).find(object)?.isStruct) return TRUE;
    // With no replica, an equality that means identity could not be told from one that compares contents.
    return isOriginal ? FALSE : isEqual(test, equality, object, object);
  }
  const replica = new Replica(test);
  replica.replayAll(before);
  return isEqual(test, equality, object, replica.arg(object));
}

/**
 * Runs the sequence up to a comparison, and gives that step. Half of the time its second operand is replaced by an
 * object with the first one's history, less one change, since near misses are what comparisons get wrong.
 */
export function comparison(test: RelationTest, [left, right]: readonly [number, number]): Step {
  const { anchor, before, spec, traits } = test;
  const first = need(anchor.args[left]);
  const changes = before.filter(
    (step) =>
      usesObject(step, first) && spec.get(step.op).contract.yields.length === 0 && !traits.isQuery(spec.get(step.op)),
  );
  const skipped =
    test.salt % 2 === 0 && before.length <= LONGEST_HISTORY ? changes[(test.salt >> 1) % changes.length] : undefined;
  test.keep(...before);
  if (!skipped) return test.again(anchor);
  const replica = new Replica(test);
  replica.replayAll(without(before, (step) => step === skipped));
  const pair = test.salt % 4 === 0 ? [first, replica.arg(first)] : [replica.arg(first), first];
  return test.again(withArg(withArg(anchor, left, need(pair[0])), right, need(pair[1])));
}
