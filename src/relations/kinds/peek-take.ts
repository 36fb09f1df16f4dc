import { binary, literal } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { checkSame } from '../compare.js';
import { endOf } from '../keyed.js';
import { areAlike } from '../ports.js';
import { need } from '../probe.js';
import { implied, type Relation } from '../relation.js';
import { type Survey, TAKE } from '../survey.js';

const PEEK = /^(peek|top|front|back|first|last)$/;

function fit(survey: Survey, taker: Callable, peeker: Callable): boolean {
  const [taken, seen] = [survey.ports(taker), survey.ports(peeker)];
  return (
    taken.inputs.length + seen.inputs.length === 0 &&
    taken.outputs.length > 0 &&
    taken.outputs.every((port, index) => areAlike(port, seen.outputs[index]))
  );
}

function areOpposite(survey: Survey, ...both: readonly Callable[]): boolean {
  const [ours, theirs] = both.map((each) => endOf(survey, each));
  return ours !== undefined && theirs !== undefined && ours !== theirs;
}

export const peekTake: Relation = {
  name: 'peek-take',
  suggest: (survey) =>
    survey.pairs(
      (taker) => survey.does(taker, TAKE) && !survey.onlyAsks(taker),
      (peeker, taker) => {
        const [ours, theirs] = [survey.nouns(taker, TAKE).join(), survey.nouns(peeker, /^(peek|top|get)$/).join()];
        return (
          survey.does(peeker, PEEK) &&
          survey.onlyAsks(peeker) &&
          fit(survey, taker, peeker) &&
          !areOpposite(survey, taker, peeker) &&
          (ours === theirs ||
            (ours === '' && endOf(survey, taker) !== undefined && endOf(survey, taker) === endOf(survey, peeker)))
        );
      },
    ),
  instantiate(survey, [taker, peeker]) {
    if (!taker || !peeker || !fit(survey, taker, peeker)) return undefined;
    const size = survey.size(survey.typeOf(taker));
    return {
      statement: `${taker.name} takes what ${peeker.name} has just shown`,
      support: implied(taker, peeker),
      derive(probe) {
        probe.keep(...probe.before);
        if (!peeker.contract.success)
          probe.assume(binary(probe.result(probe.call(need(size), probe.subject)), '>', literal(0)));
        const seen = probe.call(peeker, probe.subject);
        probe.keep(probe.anchor);
        probe.assume(probe.succeeded(seen), probe.succeeded(probe.anchor));
        const shown = probe.outputs(seen);
        const { outputs } = survey.ports(taker);
        for (const taken of probe.outputs(probe.anchor))
          checkSame(probe, 'value', taken, need(shown[outputs.indexOf(taken.port)]));
      },
    };
  },
};
