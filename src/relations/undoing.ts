// What the relations share in which one call takes back another.
import type { Callable } from '../program/api-spec.js';
import { anyOf, binary, type Expression } from '../program/expression.js';
import { named } from '../program/lexicon.js';
import type { Arg, Step } from '../program/sequence.js';
import { lengthOfValue } from './compare.js';
import { areAlike } from './dataflow.js';
import { evictionIn, takesPlainValues } from './effects.js';
import type { Replica } from './paired-runs.js';
import { caveat, type Support, tried, unless } from './relation.js';
import type { RelationTest } from './relation-test.js';
import type { ApiTraits } from './traits.js';

/** The second call takes the first inputs of the first call, or else what that gave, such as a mark. */
export const SOURCES = ['inputs', 'outputs'] as const;
export const MOST_BETWEEN = 3;

export function fits(traits: ApiTraits, source: string, act: Callable, undo: Callable): boolean {
  const [given, { inputs }] = [traits.dataflow(act)[source === 'inputs' ? 'inputs' : 'outputs'], traits.dataflow(undo)];
  return (
    act !== undo &&
    traits.typeOf(act) === traits.typeOf(undo) &&
    takesPlainValues(traits, undo) &&
    (source === 'inputs' || inputs.length > 0) &&
    inputs.every((slot, index) => areAlike(slot, given[index]))
  );
}

export const isPrefixed = (traits: ApiTraits, act: Callable, undo: Callable): boolean =>
  !traits.does(act, 'sets') && traits.words(act).some((word) => traits.words(undo).includes(`un${word}`));

export const areNamedSo = (traits: ApiTraits, act: Callable, undo: Callable): boolean =>
  isPrefixed(traits, act, undo) || (traits.does(act, 'nests') && traits.does(undo, 'unnests'));

export function supportOf(traits: ApiTraits, source: string, act: Callable, undo: Callable): Support {
  // What is given a handle of its own takes the place of nothing else.
  const isHandle = source === 'outputs' && traits.dataflow(undo).inputs.every(({ name }) => named('ticket', name));
  const isNamed = isHandle || areNamedSo(traits, act, undo) || traits.does(undo, 'reverts');
  return unless(
    tried(isNamed ? `the names say that ${undo.name} undoes ${act.name}` : undefined),
    (isHandle ? undefined : caveat([act, undo], 'joining', 'overwriting', 'clamping')) ??
      (traits.does(act, 'stores') ? evictionIn(traits, act) : undefined),
  );
}

export function takeBack(test: RelationTest, source: string, undo: Callable, subject: Arg, act: Step): void {
  const step = test.call(undo, subject, source === 'inputs' ? test.inputs(act) : test.outputs(act));
  test.assumeSuccess(act, step);
}

/** A call that had nothing to do may leave nothing to undo, so that an earlier one is undone in its place. */
export function actVisibly(test: RelationTest, run: Replica, step: Step): Step {
  const { traits } = test;
  const size = traits.size(traits.typeOf(test.spec.get(step.op)));
  const measure = (): Expression[] => (size ? [test.result(test.call(size, run.arg(test.subject)))] : []);
  const [[before], made, [after]] = [measure(), run.replay(step), measure()];
  const filled = test.inputs(made).flatMap((datum) => (datum.slot.kind === 'bytes' ? [lengthOfValue(datum)] : []));
  test.assume(before && after ? binary(before, '!=', after) : anyOf(...filled));
  return made;
}
