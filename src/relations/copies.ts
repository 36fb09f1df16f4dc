// What the relations about copies share.
import { saying } from '../contracts/docs/phrases.js';
import type { Callable } from '../program/api-spec.js';
import { ownName } from '../program/cpp-name.js';
import { binary, valueAt } from '../program/expression.js';
import { named } from '../program/lexicon.js';
import { type Arg, refIn, type Step, without } from '../program/sequence.js';
import { usesObject } from './paired-runs.js';
import { caveat, doubted, ifSuccessKnown, law, type ObjectLaws, stated, type Support, unless } from './relation.js';
import { need, type RelationTest } from './relation-test.js';
import type { ApiTraits } from './traits.js';

const isCopier = (traits: ApiTraits, callable: Callable): boolean =>
  named('copies', ownName(callable.name)) &&
  traits.dataflow(callable).inputs.every(({ position }) => {
    const role = callable.contract.roles[position];
    return role?.kind === 'number' && role.style === 'truth';
  });

export const suggestCopiers = (traits: ApiTraits): Callable[] => traits.calls.filter((each) => isCopier(traits, each));

export const makesItsLike = (traits: ApiTraits, copier: Callable): boolean =>
  traits.dataflow(copier).outputs.some(({ object }) => object !== undefined && object === traits.typeOf(copier));

/** Whatever makes a new object from one of its type alone may be a copy. */
export const COPY_LAWS: ObjectLaws = {
  isExact: true,
  candidates: (traits, { calls }) =>
    calls
      .filter((each) => makesItsLike(traits, each) && traits.dataflow(each).inputs.length === 0)
      .filter(({ contract }) => contract.yields.every(({ ownership }) => ownership === 'owned'))
      .map((each) => ({ members: [each] })),
  hint(traits, copier) {
    // "Returns a sorted copy" does not promise an equal one, and then its name says what else it does.
    const isPlain = saying([copier], 'deepCopy', 'own') && !traits.does(copier, 'settles', 'involution');
    return isPlain && saying([copier], 'copying', 'own') ? 'the docs call what it makes a copy' : undefined;
  },
};

export function copySupport(copier: Callable): Support {
  const promised = stated(saying([copier], 'deepCopy')) ?? law(copier);
  const support = ifSuccessKnown(unless(promised, caveat([copier], 'shallowCopy')), copier);
  const fillsAnother = copier.operation.form === 'method' && copier.contract.yields.length === 0;
  return fillsAnother ? doubted(support, 'the object that it copies into may keep settings of its own') : support;
}

/** The copy that a step made. Any flag, such as `deep`, must be set. */
export function copyOf(test: RelationTest, step: Step): Arg {
  need(test.inputs(step).every(({ arg }) => test.spec.valueOf(arg) === 1));
  test.assumeSuccess(step);
  const { arg, value, slot } = test.madeObject(step);
  // Two handles may be one, as where a function that sets an object up gives it back.
  const isHandle = (each: Arg): boolean =>
    test.spec.get(test.steps.find(({ id }) => id === refIn(each)?.step)?.op ?? step.op).operation.result.kind ===
    'pointer';
  const source = step.args[test.traits.dataflow(test.spec.get(step.op)).subject];
  if (slot.position >= 0 && !slot.type.cpp && source?.kind === 'ref' && isHandle(arg) && isHandle(source))
    test.assume(binary(value, '!=', valueAt(source.ref)));
  return arg;
}

/** The steps after the anchor that can be done to either the original or the copy. */
export function onSourceAlone(test: RelationTest): Step[] {
  const { anchor, subject } = test;
  const filled = anchor.args.filter((arg) => arg.kind === 'ref' && arg !== subject);
  const isPart = (step: Step): boolean =>
    step.args.some(
      (arg) => arg.kind === 'ref' && test.before.some((made) => made.id === arg.ref.step && usesObject(made, subject)),
    );
  const isShared = test.before.some(
    (step) => usesObject(step, subject) && step.args.filter(({ kind }) => kind === 'ref').length > 1,
  );
  const rest = without(
    test.after,
    (step) => filled.some((arg) => usesObject(step, arg)) || isPart(step),
    new Set([anchor.id]),
  );
  return rest.filter(
    (step) => !isShared || (usesObject(step, subject) && step.args.filter(({ kind }) => kind === 'ref').length === 1),
  );
}
