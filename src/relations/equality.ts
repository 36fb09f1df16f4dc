// What the relations about equality and ordering share.
import { quotesOf, saying } from '../contracts/docs/phrases.js';
import { isText } from '../program/api.js';
import type { Callable } from '../program/api-spec.js';
import { binary, type Expression, FALSE, literal, TRUE } from '../program/expression.js';
import { isTruthType } from '../program/failure.js';
import { mentions, named } from '../program/lexicon.js';
import { Lifetimes } from '../program/lifetimes.js';
import { type Arg, number, refIn, type Step, withArg, without } from '../program/sequence.js';
import { suggestCodecs } from './codec.js';
import { areAlike } from './dataflow.js';
import { canReplayHistory, LONGEST_HISTORY, Replica, usesObject } from './paired-runs.js';
import { need, type RelationTest } from './relation-test.js';
import type { ApiTraits } from './traits.js';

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
  (traits.does(callable, 'equals') || named('comparer', callable.name)) &&
  !traits.does(callable, 'oneSided') &&
  operandsOf(traits, callable) !== undefined &&
  traits.dataflow(callable).inputs.length <= 3;

export const speaksOfSign = (comparer: Callable): boolean =>
  quotesOf(comparer).some(({ text }) => mentions('ordering', text) || /-1\b|< ?0/.test(text));

/** Whether it answers with a sign, as `strcmp` does, rather than with yes or no. */
export function isOrdering(traits: ApiTraits, callable: Callable): boolean {
  const saysYes = saying([callable], 'saysEqual') && !speaksOfSign(callable);
  return !traits.does(callable, 'equals') && !isTruthType(callable.operation.result) && !saysYes;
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
  traits.does(observerCall, 'prints') &&
  traits.dataflow(observerCall).outputs[0]?.kind === 'bytes' &&
  !traits.does(observerCall, 'gets');

/** Whether it prints text that the library can parse. */
export function isReadBack(traits: ApiTraits, observerCall: Callable): boolean {
  const [output] = traits.dataflow(observerCall).outputs;
  const isParsed = suggestCodecs(traits).some(([encoder]) => encoder === observerCall);
  return isPrinter(traits, observerCall) && output !== undefined && isText(output.type) && isParsed;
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
