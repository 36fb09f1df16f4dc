import type { Callable } from '../../program/api-spec.js';
import { binary, type Expression, literal } from '../../program/expression.js';
import { namedOnly } from '../../program/lexicon.js';
import { number, refTo, type Step } from '../../program/sequence.js';
import { storageOf } from '../caveats.js';
import { checkSame } from '../compare.js';
import { areAlike } from '../dataflow.js';
import { elementOf, endOf, isFinder, isPosition, isUnique } from '../keyed.js';
import { caveat, doubted, implied, type Relation, unless } from '../relation.js';
import { need, type RelationTest } from '../relation-test.js';
import type { ApiTraits } from '../traits.js';

interface ListEdit {
  readonly adds: boolean;
  readonly place: 'front' | 'back' | 'given';
}

const WATCHED = [0, 1, 2, 3, 4, 7, 8, 15, 16];

function editOf(traits: ApiTraits, changer: Callable): ListEdit | undefined {
  const { inputs } = traits.dataflow(changer);
  const place = isPosition(changer, inputs[0]) ? 'given' : endOf(traits, changer);
  const adds = elementOf(traits, changer) !== undefined && !traits.does(changer, 'overwrites');
  const takes = traits.does(changer, 'removes', 'pops');
  const isPlain =
    inputs.length === Number(place === 'given') ||
    (place === 'given' && inputs.length === 2 && namedOnly('extent', inputs[1]?.name ?? ''));
  return place && !traits.isQuery(changer) && (adds || (takes && isPlain)) ? { adds, place } : undefined;
}

function isIndexer(traits: ApiTraits, observerCall: Callable): boolean {
  const { inputs, outputs } = traits.dataflow(observerCall);
  const isByPosition = inputs.length === 1 && isPosition(observerCall, inputs[0]) && outputs.length === 1;
  return isFinder(traits, observerCall) && isByPosition && !traits.isUnspecified(observerCall);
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
    const said = unless(
      implied(changer, indexer),
      caveat([changer], 'reordering') ?? caveat([indexer], 'countsBackwards'),
    );
    const support = traits.does(changer, 'reorders')
      ? doubted(said, `the name of ${changer.name} suggests that it reorders`)
      : said;
    return {
      statement: `${changer.name} keeps the other elements in their order, as ${indexer.name} shows them`,
      support: edit.adds ? storageOf(traits, changer, indexer, support).support : support,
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
        const end = edit.place === 'front' ? number(0) : refTo({ step: counted.id });
        const now = test.observe(indexer, test.subject, [{ arg: end }]);
        const found = test.output(now);
        // A copy of an object, or a reference to it, is another object.
        const isItself = added.slot.kind !== 'object' || !traits.does(changer, 'reference', 'copies');
        if (areAlike(found.slot, added.slot) && isItself) checkSame(test, 'added', found, added, test.succeeded(now));
      },
    };
  },
};
