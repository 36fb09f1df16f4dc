import * as names from '../../contracts/names.js';
import type { Callable } from '../../program/api-spec.js';
import { words } from '../../program/words.js';
import { checkSame } from '../compare.js';
import { piecesOf } from '../pieces.js';
import { areAlike } from '../ports.js';
import { need } from '../probe.js';
import { implied, type Relation } from '../relation.js';
import type { Survey } from '../survey.js';

const STAGE =
  /^(init|new|create|start|begin|update|feed|add|write|final|finish|finalize|digest|value|result|end|get|ctx|state|stream|oneshot|one|shot|once|buf|buffer|bytes|data|compute|\d+)$/;

const stemOf = ({ name }: Callable): string =>
  words(name)
    .filter((word) => !STAGE.test(word))
    .join();

function fit(survey: Survey, [whole, start, feed, finish]: readonly Callable[]): boolean {
  if (!whole || !start || !feed || !finish) return false;
  const { inputs, outputs, subject } = survey.ports(whole);
  const type = survey.typeOf(feed);
  const isGiven = ({ name }: { name: string }): boolean => inputs.some((port) => port.name === name);
  const options = survey.ports(start).inputs;
  const isStarted =
    survey.ports(start).outputs.some(({ object }) => object === type) &&
    survey.typeOf(start) === undefined &&
    options.every(isGiven) &&
    options.length === inputs.length - 1;
  const isFed =
    survey.ports(feed).inputs.length === 1 &&
    survey.ports(feed).inputs[0]?.length !== undefined &&
    !survey.onlyAsks(feed);
  return (
    subject < 0 &&
    isStarted &&
    isFed &&
    survey.typeOf(finish) === type &&
    survey.ports(finish).inputs.length === 0 &&
    outputs.length === 1 &&
    areAlike(outputs[0], survey.ports(finish).outputs[0])
  );
}

/** A function of a whole buffer gives what starting, feeding in pieces and finishing give. */
export const oneShot: Relation = {
  name: 'one-shot',
  suggest: (survey) =>
    survey
      .pairs(
        (feed) => survey.does(feed, /^(update|feed|add|write|absorb)$/),
        (finish) =>
          survey
            .words(finish)
            .every((word) => /^(final|finish|finalize|digest|value|result|sum|hash|get|\d+)$/.test(word)),
      )
      .flatMap(([feed, finish]) =>
        survey.calls
          .filter((whole) => feed && stemOf(whole) === stemOf(feed))
          .flatMap((whole) =>
            survey.calls
              .filter(({ name }) => names.initialises(name) || /start|begin/i.test(name))
              .map((start) => [whole, start, feed ?? whole, finish ?? whole])
              .filter((members) => fit(survey, members)),
          ),
      ),
  instantiate(survey, members) {
    const [whole, start, feed, finish] = members;
    if (!whole || !start || !feed || !finish || !fit(survey, members)) return undefined;
    return {
      statement: `${whole.name} gives what ${start.name}, ${feed.name} and ${finish.name} give`,
      support: implied(whole, feed, finish),
      derive(probe) {
        const { anchor } = probe;
        const given = probe.inputs(anchor);
        const options = survey
          .ports(start)
          .inputs.map(({ name }) => need(given.find(({ port }) => port.name === name)));
        const data = need(given.find((each) => !options.includes(each)));
        probe.keep(...probe.before, anchor);
        const started = probe.call(start, undefined, options);
        const state = need(probe.outputs(started).find(({ port }) => port.kind === 'object')).arg;
        const fed = (probe.salt % 2 === 0 ? [data] : piecesOf(probe, anchor, data)).map((piece) =>
          probe.call(feed, state, [piece]),
        );
        const finished = probe.call(finish, state);
        probe.assume(...[anchor, started, ...fed, finished].map((step) => probe.succeeded(step)));
        checkSame(probe, 'value', need(probe.outputs(anchor)[0]), need(probe.outputs(finished)[0]));
      },
    };
  },
};
