// Picks out functions by their effect on their object, which spares trying the laws that would be empty.
import { quotesOf } from '../contracts/docs/phrases.js';
import type { Callable } from '../program/api-spec.js';
import type { Quote } from '../program/contract.js';
import { takesPath } from '../program/contract.js';
import { ownName } from '../program/cpp-name.js';
import { identifiersIn } from '../program/words.js';
import { caveat, type Effects } from './relation.js';
import { onlyAsks } from './sight.js';
import type { ApiTraits } from './traits.js';

/** Whether a function may change its object, and two runs can each make the call on an object of their own. */
export const isChanger = (traits: ApiTraits, callable: Callable): boolean =>
  traits.typeOf(callable) !== undefined &&
  callable.operation.form !== 'constructor' &&
  !onlyAsks(traits, callable) &&
  !takesPath(callable.contract);

/** Whether all its inputs are numbers or bytes, which a test can take apart and pass on. */
export const takesPlainValues = (traits: ApiTraits, callable: Callable): boolean =>
  traits.dataflow(callable).inputs.every(({ kind }) => kind === 'number' || kind === 'bytes') &&
  callable.contract.roles.every(({ kind }) => kind !== 'callback');

export const visibleChangers = (traits: ApiTraits, effects: Effects): Callable[] =>
  effects.calls.filter((each) => isChanger(traits, each) && effects.changedBy(each).length > 0);

/** A sentence which says that the object may let go of one thing to take another, which no later call brings back. */
export const evictionIn = (traits: ApiTraits, callable: Callable): Quote | undefined =>
  traits.memoized(`eviction ${traits.typeOf(callable)}`, () =>
    caveat(traits.on(traits.typeOf(callable)), 'pushingOut'),
  );

/** Whether the docs of one function name another. */
export const refersTo = (speaker: Callable, { name }: Callable): boolean =>
  quotesOf(speaker, 'own').some(({ text }) => identifiersIn(text).includes(ownName(name)));

export const shareAnEffect = (effects: Effects, a: Callable, b: Callable): boolean =>
  effects.changedBy(a).some((name) => effects.changedBy(b).includes(name));
