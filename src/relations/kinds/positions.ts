import { saying } from '../../contracts/docs/phrases.js';
import { binary, type Expression, literal } from '../../program/expression.js';
import type { Callable } from '../../program/api-spec.js';
import { number, type Step } from '../../program/sequence.js';
import { storageOf } from '../caveats.js';
import { checkSame } from '../compare.js';
import { elementOf, endOf, isFinder, isPosition, isUnique } from '../keyed.js';
import { areAlike } from '../ports.js';
import { need, type Probe } from '../probe.js';
import { implied, type Relation, unless } from '../relation.js';
import { REMOVE, type Survey } from '../survey.js';

interface Edit {
  readonly adds: boolean;
  readonly place: 'front' | 'back' | 'given';
}

const WATCHED = [0, 1, 2, 3, 4, 7, 8, 15, 16];

function editOf(survey: Survey, changer: Callable): Edit | undefined {
  const { inputs } = survey.ports(changer);
  const place = isPosition(changer, inputs[0]) ? 'given' : endOf(survey, changer);
  const adds = elementOf(survey, changer) !== undefined && !survey.does(changer, /^(set|put|store)$/);
  const takes = survey.does(changer, REMOVE) || survey.does(changer, /^(pop|dequeue|take|poll)$/);
  const isPlain =
    inputs.length === Number(place === 'given') ||
    (place === 'given' && inputs.length === 2 && /^(count|n|len|length)$/.test(inputs[1]?.name ?? ''));
  const reorders =
    survey.does(changer, /^(swap|fast|unordered|sorted)$/) ||
    saying([changer], /\b(swap|order is not|not (preserve|keep)|last element (takes|is moved)|unordered|any order)/i);
  return place && !reorders && !survey.onlyAsks(changer) && (adds || (takes && isPlain)) ? { adds, place } : undefined;
}

function isIndexer(survey: Survey, observerCall: Callable): boolean {
  const { inputs, outputs } = survey.ports(observerCall);
  const countsOddly = saying(
    [observerCall],
    /\b(from the (top|end|back|newest)|(1|one)-based|from (1|one)\b|newest first|most recent)/i,
  );
  return (
    isFinder(survey, observerCall) &&
    inputs.length === 1 &&
    isPosition(observerCall, inputs[0]) &&
    outputs.length === 1 &&
    !countsOddly &&
    !survey.isAccident(observerCall)
  );
}

/** Adding or taking one element moves the others by one place at most, and keeps their order. */
export const positions: Relation = {
  name: 'positions',
  suggest: (survey) =>
    survey.pairs(
      (changer) => editOf(survey, changer) && !isUnique(survey, survey.typeOf(changer)),
      (observerCall) => isIndexer(survey, observerCall),
    ),
  instantiate(survey, [changer, indexer]) {
    const [edit, size] = changer ? [editOf(survey, changer), survey.size(survey.typeOf(changer))] : [];
    if (!changer || !indexer || !edit || !size || !isIndexer(survey, indexer)) return undefined;
    const at = (probe: Probe, index: number): Step => probe.observe(indexer, probe.subject, [{ arg: number(index) }]);
    return {
      statement: `${changer.name} keeps the other elements in their order, as ${indexer.name} shows them`,
      support: unless(
        implied(changer, indexer),
        edit.adds ? storageOf(survey, changer, indexer, implied()).support.doubt?.quote : undefined,
      ),
      derive(probe) {
        const inputs = probe.inputs(probe.anchor);
        const [given, count = 1] =
          edit.place === 'given'
            ? inputs.slice(0, edit.adds ? 1 : 2).map(({ arg }) => need(probe.spec.valueOf(arg)))
            : [0];
        const place = edit.place === 'back' ? Number.POSITIVE_INFINITY : need(given);
        need(place >= 0 && count >= 0 && count < 64);
        const indexes = probe.some(
          WATCHED.filter((index) => index <= probe.before.length || probe.before.some(({ repeat }) => repeat)),
          4,
        );
        probe.keep(...probe.before);
        const counted = probe.call(size, probe.subject);
        const before = probe.result(counted);
        const earlier = indexes.map((index) => at(probe, index));
        probe.keep(probe.anchor);
        const moved = edit.adds ? 1 : -count;
        probe.assume(
          probe.succeeded(probe.anchor),
          binary(probe.result(probe.call(size, probe.subject)), '==', binary(before, '+', literal(moved))),
        );
        if (edit.place === 'given') probe.assume(binary(before, '>=', literal(place)));
        const [taken] = edit.adds ? [] : probe.outputs(probe.anchor);
        indexes.forEach((index, nth) => {
          const was = need(earlier[nth]);
          const old = need(probe.outputs(was)[0]);
          const exists: Expression[] = [binary(before, '>', literal(index)), probe.succeeded(was)];
          const isLast = binary(before, '==', literal(index + 1));
          if (
            taken &&
            areAlike(taken.port, old.port) &&
            inputs.length < 2 &&
            (edit.place === 'back' || index === place)
          )
            checkSame(probe, 'taken', taken, old, ...exists, ...(edit.place === 'back' ? [isLast] : []));
          if (!edit.adds && index >= place && index < place + count) return;
          const now = at(probe, index < place ? index : index + moved);
          if (!edit.adds && edit.place === 'back') exists.push(binary(before, '>', literal(index + 1)));
          checkSame(probe, 'kept', need(probe.outputs(now)[0]), old, ...exists, probe.succeeded(now));
        });
        const added = inputs.find(({ port, arg }) => !isPosition(changer, port) && arg.kind !== 'null');
        if (!edit.adds || !added || edit.place === 'given') return;
        const now =
          edit.place === 'front'
            ? at(probe, 0)
            : probe.observe(indexer, probe.subject, [{ arg: { kind: 'ref', ref: { step: counted.id } } }]);
        const found = need(probe.outputs(now)[0]);
        if (
          areAlike(found.port, added.port) &&
          !(added.port.kind === 'object' && survey.does(changer, /^(reference|copy)$/))
        )
          checkSame(probe, 'added', found, added, probe.succeeded(now));
      },
    };
  },
};
