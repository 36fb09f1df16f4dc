import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { binary, type Expression, literal } from '../../program/expression.js';
import { number, type Step } from '../../program/sequence.js';
import { storageOf } from '../caveats.js';
import { checkSame } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { elementOf, endOf, isFinder, isPosition, isUnique } from '../keyed.js';
import { implied, type Relation, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import { type ApiTraits, REMOVE } from '../traits.js';

interface ListEdit {
  readonly adds: boolean;
  readonly place: 'front' | 'back' | 'given';
}

const WATCHED = [0, 1, 2, 3, 4, 7, 8, 15, 16];

function editOf(traits: ApiTraits, changer: Callable): ListEdit | undefined {
  const { inputs } = traits.dataflow(changer);
  const place = isPosition(changer, inputs[0]) ? 'given' : endOf(traits, changer);
  const adds = elementOf(traits, changer) !== undefined && !traits.does(changer, /^(set|put|store)$/);
  const takes = traits.does(changer, REMOVE) || traits.does(changer, /^(pop|dequeue|take|poll)$/);
  const isPlain =
    inputs.length === Number(place === 'given') ||
    (place === 'given' && inputs.length === 2 && /^(count|n|len|length)$/.test(inputs[1]?.name ?? ''));
  const reorders =
    traits.does(changer, /^(swap|fast|unordered|sorted)$/) ||
    saying([changer], /\b(swap|order is not|not (preserve|keep)|last element (takes|is moved)|unordered|any order)/i);
  return place && !reorders && !traits.isQuery(changer) && (adds || (takes && isPlain)) ? { adds, place } : undefined;
}

function isIndexer(traits: ApiTraits, observerCall: Callable): boolean {
  const { inputs, outputs } = traits.dataflow(observerCall);
  const countsOddly = saying(
    [observerCall],
    /\b(from the (top|end|back|newest)|(1|one)-based|from (1|one)\b|newest first|most recent)/i,
  );
  return (
    isFinder(traits, observerCall) &&
    inputs.length === 1 &&
    isPosition(observerCall, inputs[0]) &&
    outputs.length === 1 &&
    !countsOddly &&
    !traits.isUnspecified(observerCall)
  );
}

/** Adding or taking one element moves the others by one place at most, and keeps their order. */
export const positions: Relation = {
  name: 'positions',
  suggest: (traits) =>
    traits.pairs(
      (changer) => editOf(traits, changer) && !isUnique(traits, traits.typeOf(changer)),
      (observerCall) => isIndexer(traits, observerCall),
    ),
  instantiate(traits, changer, indexer) {
    const [edit, size] = [editOf(traits, changer), traits.size(traits.typeOf(changer))];
    if (!edit || !size || !isIndexer(traits, indexer)) return undefined;
    const at = (test: RelationTest, index: number): Step =>
      test.observe(indexer, test.subject, [{ arg: number(index) }]);
    return {
      statement: `${changer.name} keeps the other elements in their order, as ${indexer.name} shows them`,
      support: unless(
        implied(changer, indexer),
        edit.adds ? storageOf(traits, changer, indexer, implied()).support.doubt?.quote : undefined,
      ),
      derive(test) {
        const inputs = test.inputs(test.anchor);
        const [given, count = 1] =
          edit.place === 'given'
            ? inputs.slice(0, edit.adds ? 1 : 2).map(({ arg }) => need(test.spec.valueOf(arg)))
            : [0];
        const place = edit.place === 'back' ? Number.POSITIVE_INFINITY : need(given);
        need(place >= 0 && count >= 0 && count < 64);
        const indexes = test.some(
          WATCHED.filter((index) => index <= test.before.length || test.before.some(({ repeat }) => repeat)),
          4,
        );
        test.keep(...test.before);
        const counted = test.call(size, test.subject);
        const before = test.result(counted);
        const earlier = indexes.map((index) => at(test, index));
        test.keep(test.anchor);
        const moved = edit.adds ? 1 : -count;
        test.assume(test.succeeded(test.anchor), binary(test.ask(size), '==', binary(before, '+', literal(moved))));
        if (edit.place === 'given') test.assume(binary(before, '>=', literal(place)));
        const [taken] = edit.adds ? [] : test.outputs(test.anchor);
        indexes.forEach((index, nth) => {
          const was = need(earlier[nth]);
          const old = test.output(was);
          const exists: Expression[] = [binary(before, '>', literal(index)), test.succeeded(was)];
          const isLast = binary(before, '==', literal(index + 1));
          if (
            taken &&
            areAlike(taken.slot, old.slot) &&
            inputs.length < 2 &&
            (edit.place === 'back' || index === place)
          )
            checkSame(test, 'taken', taken, old, ...exists, ...(edit.place === 'back' ? [isLast] : []));
          if (!edit.adds && index >= place && index < place + count) return;
          const now = at(test, index < place ? index : index + moved);
          if (!edit.adds && edit.place === 'back') exists.push(binary(before, '>', literal(index + 1)));
          checkSame(test, 'kept', test.output(now), old, ...exists, test.succeeded(now));
        });
        const added = inputs.find(({ slot, arg }) => !isPosition(changer, slot) && arg.kind !== 'null');
        if (!edit.adds || !added || edit.place === 'given') return;
        const now =
          edit.place === 'front'
            ? at(test, 0)
            : test.observe(indexer, test.subject, [{ arg: { kind: 'ref', ref: { step: counted.id } } }]);
        const found = test.output(now);
        if (
          areAlike(found.slot, added.slot) &&
          !(added.slot.kind === 'object' && traits.does(changer, /^(reference|copy)$/))
        )
          checkSame(test, 'added', found, added, test.succeeded(now));
      },
    };
  },
};
