import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { namedOnly } from '../../program/lexicon.js';
import { PIPE_ROOM } from '../../program/pipes.js';
import { type Arg, refIn, refTo, withArg } from '../../program/sequence.js';
import { words } from '../../program/words.js';
import { caveat, type Relation, type RelationInstance, stated, tried, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { FlowRun } from '../streams/flow-run.js';
import { guessFlow, type StreamLaw, streamRelation, unlessCompressing } from '../streams/laws.js';
import { isRunning, piecesOf, withPiece } from '../streams/pieces.js';
import { compareStreams, equal, fed } from '../streams/same-runs.js';
import type { ApiTraits } from '../traits.js';

export function isNamedFeeder(traits: ApiTraits, callable: Callable): boolean {
  const verb = words(traits.nouns(callable, 'bytes')).at(-1) ?? '';
  const isMeasured = traits.dataflow(callable).inputs[0]?.length !== undefined;
  return namedOnly('continues', verb) || (namedOnly('consumes', verb) && isMeasured);
}

export const compareCuts = (test: RelationTest, law: StreamLaw): readonly [FlowRun, FlowRun] =>
  compareStreams(test, law, (scene, input) =>
    fed(scene, scene.run(law.flow, input, law.flow.isFramed ? { ...scene.cut, first: PIPE_ROOM } : scene.cut)),
  );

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
  test.check('value', equal(test.result(second), test.result(anchor)));
}

const statementOf = ({ name }: Callable): string => `${name} gives the same for data in pieces as in one`;

const running = (feeder: Callable): RelationInstance => ({
  statement: statementOf(feeder),
  support: stated(saying([feeder], 'inPieces')) ?? tried('a function does not continue its own results by chance'),
  derive: throughValue,
});

const ofObjects = streamRelation({
  name: 'streamed',
  weight: 5,
  members: 1,
  guess(traits, feeder) {
    const flow = guessFlow(traits, feeder);
    const views = traits.observerCalls(traits.typeOf(feeder)).map(({ name }) => name);
    return flow && traits.typeOf(feeder) !== undefined ? { flow, views } : undefined;
  },
  instantiate(traits, law, feeder) {
    const isStore = law.kind === 'store';
    const hint = isNamedFeeder(traits, feeder)
      ? `the name ${feeder.name} says that it continues its input`
      : isStore
        ? undefined
        : `${feeder.name} carries its work over from one piece to the next`;
    const limit = caveat([feeder], 'framing') ?? (feeder.contract.failure ? undefined : caveat([feeder], 'eviction'));
    const said = saying([feeder], 'sameHoweverCut', isStore ? 'shared' : 'general') ?? saying([feeder], 'inPieces');
    return {
      statement: statementOf(feeder),
      support: unlessCompressing(stated(said) ?? unless(tried(hint), isStore ? limit : undefined), law, feeder),
      derive: (test) => void compareCuts(test, law),
    };
  },
});

/** A stream gives the same however its input is cut, and however small its output buffers are. */
export const streamed: Relation = {
  ...ofObjects,
  candidates: (traits) => traits.calls.filter((each) => isRunning(traits, each)).map((each) => ({ members: [each] })),
  instantiate: (traits, feeder) =>
    isRunning(traits, feeder) ? running(feeder) : ofObjects.instantiate?.(traits, feeder),
};
