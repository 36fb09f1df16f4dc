import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { binary } from '../../program/expression.js';
import { namedOnly } from '../../program/lexicon.js';
import { type Arg, refIn, refTo, type Step, withArg } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { lengthOfValue } from '../compare.js';
import { asGiven, compareRuns } from '../paired-runs.js';
import { isRunning, piecesOf, withPiece } from '../pieces.js';
import { caveat, implied, type Relation, stated, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

function isFeeder(traits: ApiTraits, callable: Callable): boolean {
  const { inputs, outputs, subject } = traits.dataflow(callable);
  const verb = words(traits.nouns(callable, 'bytes')).at(-1) ?? '';
  const isNamedSo = namedOnly('continues', verb) || (namedOnly('consumes', verb) && inputs[0]?.length !== undefined);
  const takesBytes =
    inputs.length === 1 && inputs[0]?.kind === 'bytes' && outputs.every(({ position }) => position < 0);
  return subject >= 0 && takesBytes && !traits.isQuery(callable) && isNamedSo;
}

/** The state is a number, which each call takes and gives. */
function throughValue(test: RelationTest): void {
  const { anchor, before, spec } = test;
  const { position } = need(test.inputs(anchor).find(({ slot }) => slot.kind === 'number')).slot;
  const calls = [...before, anchor].filter(({ op }) => op === anchor.op);
  // Not every number is a state that the function could have reached.
  const isState = (arg: Arg | undefined): boolean =>
    arg?.kind === 'constant' ||
    calls.some(({ id }) => id === refIn(arg)?.step) ||
    [0, 1].includes(spec.valueOf(arg) ?? -1);
  need(calls.every(({ args }) => isState(args[position])));
  const [head, tail] = piecesOf(test, anchor);
  test.keep(...before, anchor);
  const first = test.again(withPiece(test, anchor, head));
  const second = test.again(withArg(withPiece(test, anchor, tail), position, refTo({ step: first.id })));
  test.check('value', binary(test.result(second), '==', test.result(anchor)));
}

function throughObject(test: RelationTest): void {
  const { anchor, before } = test;
  const tookAll = (step: Step): void => test.assume(test.tookAll(step, lengthOfValue(test.input(step))));
  compareRuns(test, {
    isNear: true,
    expected: asGiven(test, tookAll),
    actual(run) {
      run.replayAll(before);
      for (const piece of piecesOf(test, anchor)) tookAll(run.replay(withPiece(test, anchor, piece)));
    },
  });
}

/** Data that comes in two pieces has the same effect as in one. */
export const streamed: Relation = {
  name: 'streamed',
  suggest: (traits) =>
    traits.calls.filter((each) => isFeeder(traits, each) || (isRunning(traits, each) && saying([each], 'inPieces'))),
  instantiate(traits, feeder) {
    const { subject, inputs } = traits.dataflow(feeder);
    if (!(isRunning(traits, feeder) || (subject >= 0 && inputs.length === 1 && inputs[0]?.kind === 'bytes')))
      return undefined;
    const framing = caveat([feeder], 'framing') ?? (feeder.contract.failure ? undefined : caveat([feeder], 'eviction'));
    return {
      statement: `${feeder.name} gives the same for data in two pieces as in one`,
      support: stated(saying([feeder], 'inPieces')) ?? unless(implied(feeder), framing),
      derive: subject < 0 ? throughValue : throughObject,
    };
  },
};
