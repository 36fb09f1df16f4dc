import { saying } from '../../contracts/docs/phrases.js';
import { binary } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { type Arg, refIn, refTo, type Step, withArg } from '../../program/sequence.js';
import { lengthOfDatum } from '../compare.js';
import { evictionOf } from '../keyed.js';
import { IN_PIECES, isRunning, piecesOf, withPiece } from '../pieces.js';
import { need, type Probe } from '../probe.js';
import { implied, type Relation, stated, UNMENTIONED, unless } from '../relation.js';
import type { Survey } from '../survey.js';
import { asGiven, compareTwins } from '../twins.js';

function isFeeder(survey: Survey, callable: Callable): boolean {
  const { inputs, outputs, subject } = survey.ports(callable);
  const rest = survey.nouns(callable, /^(bytes|data|n|len|buf|mem)$/);
  const verb =
    /^(update|feed|absorb|append)$/.test(rest.at(-1) ?? '') ||
    (/^(write|add|put|push|process|input)$/.test(rest.at(-1) ?? '') && inputs[0]?.length !== undefined);
  return (
    subject >= 0 &&
    inputs.length === 1 &&
    inputs[0]?.kind === 'bytes' &&
    outputs.every(({ position }) => position < 0) &&
    !survey.onlyAsks(callable) &&
    verb
  );
}

/** The state is a number, which each call takes and gives. */
function throughValue(probe: Probe): void {
  const { anchor, before, spec } = probe;
  const { position } = need(probe.inputs(anchor).find(({ port }) => port.kind === 'number')).port;
  const calls = [...before, anchor].filter(({ op }) => op === anchor.op);
  // Not every number is a state that the function could have reached.
  const isState = (arg: Arg | undefined): boolean =>
    arg?.kind === 'constant' ||
    calls.some(({ id }) => id === refIn(arg)?.step) ||
    [0, 1].includes(spec.valueOf(arg) ?? -1);
  need(calls.every(({ args }) => isState(args[position])));
  const [head, tail] = piecesOf(probe, anchor);
  probe.keep(...before, anchor);
  const first = probe.again(withPiece(probe, anchor, head));
  const second = probe.again(withArg(withPiece(probe, anchor, tail), position, refTo({ step: first.id })));
  probe.check('value', binary(probe.result(second), '==', probe.result(anchor)));
}

function throughObject(probe: Probe): void {
  const { anchor, before } = probe;
  const tookAll = (step: Step): void => probe.assume(probe.tookAll(step, lengthOfDatum(need(probe.inputs(step)[0]))));
  compareTwins(probe, {
    isNear: true,
    expected: asGiven(probe, tookAll),
    actual(track) {
      track.replayAll(before);
      for (const piece of piecesOf(probe, anchor)) tookAll(track.replay(withPiece(probe, anchor, piece)));
    },
  });
}

/** Data that comes in two pieces has the same effect as in one. */
export const streamed: Relation = {
  name: 'streamed',
  suggest: (survey) =>
    survey.calls
      .filter((each) => isFeeder(survey, each) || (isRunning(survey, each) && saying([each], IN_PIECES)))
      .map((each) => [each]),
  instantiate(survey, [feeder]) {
    const { subject, inputs } = feeder ? survey.ports(feeder) : { subject: -1, inputs: [] };
    if (!feeder || !(isRunning(survey, feeder) || (subject >= 0 && inputs.length === 1 && inputs[0]?.kind === 'bytes')))
      return undefined;
    const framing = saying(
      [feeder],
      /\b(messages?|records?|packets?|frames?|prefix|separator|printf|fewer|delimiter|newline|(one|an?|new) (\w+ )?(element|item|entry|line|field|component|segment))\b/i,
      'own',
    );
    const promise = saying([feeder], IN_PIECES);
    const isPlain =
      survey.does(feeder, /^(update|feed|absorb)$/) ||
      survey.observerCalls(survey.typeOf(feeder)).some((observerCall) => survey.does(observerCall, /^c?str$/)) ||
      saying([feeder], /\b(bytes|text|characters|string|data)\b/i, 'own');
    return {
      statement: `${feeder.name} gives the same for data in two pieces as in one`,
      support:
        stated(promise) ??
        unless(
          isPlain ? implied(feeder) : UNMENTIONED,
          framing ?? (feeder.contract.failure ? undefined : evictionOf(feeder)),
        ),
      derive: subject < 0 ? throughValue : throughObject,
    };
  },
};
