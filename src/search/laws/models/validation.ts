// Meanings are fitted on objects that have only been added to. This drops those that do not outlast other changes by
// design, such as a count of all items ever added, which passes for the size until something is removed.
import { firstOfEach, groupBy } from '../../../program/lists.js';
import { upTo } from '../../../relations/models/contents.js';
import { isReadOnly } from '../../../relations/models/methods.js';
import type { Behaviour, ReferenceModel } from '../../../relations/models/model.js';
import type { Comparing } from '../../../relations/models/replay.js';
import { isKeeping } from '../../../relations/models/vocabulary.js';
import type { Study } from './frames.js';
import { History, isRevealing, readersOf } from './history.js';
import { paletteOf } from './palettes.js';
import { isPredicate } from './scoring.js';
import { comparingsIn, type PlannedRun, runAll } from './trials.js';

const EXPERIMENTS = 14;
/** The share of its short histories that a function may spoil and still be taken to have a bug. */
const MOST_SPOILED = { changer: 0.5, keeper: 0.2, query: 0.55 };

/** A lone truth that is wrong even once may be about something else, such as whether the object is modified. */
const isFlimsy = (query: Behaviour): boolean =>
  query.method.inputs.length === 0 && isPredicate(query) && query.method.made === undefined;

/** `earlier` is another change to make first. */
function experimentWith(
  { learning }: Study,
  model: ReferenceModel,
  changer: Behaviour,
  earlier?: Behaviour,
): PlannedRun {
  const { random } = learning.generator;
  const start = random.chance(0.5) ? model.starts[0] : random.pick(model.starts);
  const palette = paletteOf(model.layout, start, random, true);
  const history = new History(learning.oracles.traits, model, start, { palette, daring: 0.15, sizes: [] }, random);
  const subject = history.make();
  const peers = [changer, earlier].map((each) => each?.method.inputs.filter(({ sort }) => sort === 'peer').length ?? 0);
  for (let left = Math.max(...peers); left > 0; left--) history.make();
  for (const object of history.objects) history.grow(object, random.between(1, 6));
  if (earlier) history.call(earlier, subject);
  for (let left = random.pick([1, 1, 2, 5]); left > 0; left--) history.call(changer, subject);
  if (random.chance(0.4)) history.grow(subject, random.between(1, 4));
  history.reserved = 30;
  const queries = random.shuffled(model.behaviours.filter(({ meaning }) => !meaning.changes));
  for (const query of [...queries, ...queries.filter(({ method }) => !isReadOnly(method))])
    history.call(query, subject);
  history.reserved = 0;
  history.look(subject, 10, true);
  return history;
}

/**
 * No library has two functions for one figure. If two seem so, the one with the longer name differs in rare states, as
 * the length of a ring's first block does from its size.
 */
function withoutDoubles({ learning, type }: Study, behaviours: readonly Behaviour[]): Behaviour[] {
  const size = learning.oracles.traits.size(type)?.name;
  const figureOf = ({ name, method, meaning, conventions }: Behaviour): string => {
    const [source] = Object.values(conventions)
      .flatMap((each) => each?.sources[0] ?? [])
      .filter((each) => 'figure' in each);
    const isFigure =
      source && !meaning.changes && !method.cursor && method.inputs.length === 0 && method.outputs.length === 1;
    return isFigure ? `${meaning.name} ${source.figure}` : name;
  };
  const plainest = behaviours.toSorted(
    (a, b) => Number(b.name === size) - Number(a.name === size) || a.name.length - b.name.length,
  );
  const kept = new Set(firstOfEach(plainest, figureOf).map(({ name }) => name));
  return behaviours.filter(({ name }) => kept.has(name));
}

export async function validated(study: Study, model: ReferenceModel): Promise<ReferenceModel | undefined> {
  const { random } = study.learning.generator;
  const [[adder], { traits }] = [model.behaviours, study.learning.oracles];
  const core = new Set([
    adder,
    ...readersOf(model).filter(isRevealing),
    ...model.behaviours.filter(({ method }) => method.cursor),
  ]);
  const dropped = new Set<Behaviour>();
  const seen: Comparing[][] = [];
  // A function that is not const may change something that no reader shows, as `pause` does, and pass for a query.
  const keeps = (each: Behaviour): boolean =>
    isKeeping(each.meaning) ||
    (!each.meaning.changes && !isReadOnly(each.method) && !core.has(each) && !traits.isQuery(each.method.callable));
  const changers = model.behaviours.filter(
    (each) => (each.meaning.changes || keeps(each)) && each !== adder && !each.method.cursor,
  );
  // The second round finds such as `undo`, which passes for a removal as long as it follows only additions.
  for (const isMixed of [false, true])
    for (const changer of changers.filter((each) => !dropped.has(each))) {
      const others = changers.filter((each) => each !== changer && !dropped.has(each) && !keeps(each));
      const experiments = upTo(isMixed && others.length === 0 ? 0 : EXPERIMENTS).map(() =>
        experimentWith(study, model, changer, isMixed ? random.pick(others) : undefined),
      );
      const histories = (await runAll(study.learning, study.type, experiments))
        .map((each) => comparingsIn(model, each))
        .filter((all) => all.some(({ behaviour }) => behaviour === changer));
      const isKeeper = keeps(changer);
      const isOwn = ({ behaviour, mismatch }: Comparing): boolean =>
        mismatch !== undefined &&
        (behaviour === changer || core.has(behaviour) || (isKeeper && !dropped.has(behaviour) && !isFlimsy(behaviour)));
      const sound = histories.filter((all) => !all.some(isOwn));
      const isSpoiling =
        histories.length - sound.length > MOST_SPOILED[isKeeper ? 'keeper' : 'changer'] * histories.length;
      if (isSpoiling && !core.has(changer)) dropped.add(changer);
      else if (!isMixed) seen.push(...histories);
      for (const [query, all] of groupBy(
        dropped.has(changer) || isMixed ? [] : sound.flat(),
        ({ behaviour }) => behaviour,
      )) {
        const wrong = all.filter(({ mismatch }) => mismatch);
        if (wrong.length > (isFlimsy(query) ? 0 : Math.max(2, MOST_SPOILED.query * all.length))) dropped.add(query);
      }
    }
  const edges = seen
    .flatMap((all) => all.find(({ mismatch }) => mismatch) ?? [])
    .filter(({ situation }) => situation.includes(','));
  // An edge case that held only on fresh memory, or only by chance, is left open.
  const pruned = (behaviour: Behaviour): Behaviour => {
    const own = groupBy(
      edges.filter((each) => each.behaviour === behaviour),
      ({ situation }) => situation,
    );
    const conventions = Object.entries(behaviour.conventions).filter(
      ([situation]) => (own.get(situation)?.length ?? 0) < 2,
    );
    return { ...behaviour, conventions: Object.fromEntries(conventions) };
  };
  const others = withoutDoubles(
    study,
    model.behaviours.slice(1).filter((each) => !dropped.has(each)),
  );
  return others.some(isRevealing) ? { ...model, behaviours: [pruned(adder), ...others.map(pruned)] } : undefined;
}
