// Finds how a collection is walked with a cursor. A cursor is modelled as a copy of some of the rows, from which each
// step takes the first. Where the items come in no known order, only the number of steps is judged.
import { groupBy, sumOf } from '../../../program/lists.js';
import { type Layout, upTo } from '../../../relations/models/contents.js';
import { isReadOnly, type PlainFunction } from '../../../relations/models/methods.js';
import { ANY_SITUATION, type Behaviour, type ReferenceModel } from '../../../relations/models/model.js';
import { madeBy } from '../../../relations/models/requests.js';
import { vocabularyOf } from '../../../relations/models/vocabulary.js';
import type { Study } from './frames.js';
import { formsOf, guessesFor } from './guesses.js';
import { History, readersOf } from './history.js';
import type { Conjecture } from './operands.js';
import { paletteOf } from './palettes.js';
import { ranked } from './scoring.js';
import { comparingsIn, type PlannedRun, runAll, type Specimen, Trials } from './trials.js';

const WALKS = 24;
const MOST = { openers: 3, steppers: 2, items: 12 };

const assumed = (guess: Conjecture): Behaviour => ({
  ...guess,
  name: guess.method.callable.name,
  conventions: { [ANY_SITUATION]: { sources: [] } },
});

const withMore = (model: ReferenceModel, more: readonly Behaviour[]): ReferenceModel => ({
  ...model,
  behaviours: [...model.behaviours, ...more],
});

/** What the functions of a cursor would mean if `stepper` moves it. That one comes last. */
function usesOf(layout: Layout, methods: readonly PlainFunction[], stepper: PlainFunction): Conjecture[] {
  return [...methods.filter((each) => each !== stepper), stepper].flatMap((method) => {
    const meaning = vocabularyOf(layout).meanings.get(`${method === stepper ? 'removes' : 'tells of'} the first item`);
    return meaning ? [{ method, meaning, settings: [], binding: [] }] : [];
  });
}

function walkWith(
  { learning }: Study,
  model: ReferenceModel,
  opener: Conjecture,
  uses: readonly Conjecture[],
): PlannedRun {
  const [{ random }, [start]] = [learning.generator, model.starts];
  // The order of a hash table can pass for a sorted one while the keys are small.
  const palette = paletteOf(model.layout, start, random, random.chance(0.4));
  const history = new History(learning.oracles.traits, model, start, { palette, daring: 0, sizes: [] }, random);
  const object = history.make();
  history.grow(object, random.chance(0.15) ? 0 : random.between(1, Math.min(MOST.items, start.capacity ?? MOST.items)));
  const opening = history.trial(opener, object, true);
  if (!opening) return history;
  for (let left = Math.min(MOST.items, history.rowsOf(object).length); left >= 0; left--)
    for (const { method } of uses) history.write({ method, subject: madeBy(opener.method, opening), args: [] });
  return history;
}

/** The model with a cursor that is opened so, and how much that explains. */
function walked(
  model: ReferenceModel,
  opener: Conjecture,
  uses: readonly Conjecture[],
  specimens: readonly Specimen[],
) {
  const scores = uses.map((use) => {
    const trials = new Trials(withMore(model, [opener, ...uses.filter((each) => each !== use)].map(assumed)));
    const own = specimens.map((each) => ({
      ...each,
      tried: new Set(each.calls.filter(({ method }) => method === use.method).map(({ step }) => step)),
    }));
    // Nothing else reads a cursor, so its functions are judged by their answers alone.
    const [score] = ranked(trials, [{ ...use, meaning: { ...use.meaning, changes: false } }], own);
    return score?.isConvincing ? { ...score, behaviour: { ...score.behaviour, meaning: use.meaning } } : undefined;
  });
  const fitted = uses.flatMap((use, at): Behaviour[] => {
    const mute = { ...assumed(use), conventions: { some: { sources: [] } } };
    return [scores[at]?.behaviour ?? (use.meaning.changes ? mute : [])].flat();
  });
  const open = withMore(model, [assumed(opener), ...fitted]);
  const walks = specimens.map((each) => comparingsIn(open, each).filter(({ call }) => call.method.cursor));
  const held = [...groupBy(walks, ([first]) => first?.situation)].flatMap(([situation, own]) =>
    situation && own.length > 1 && own.flat().every(({ mismatch }) => !mismatch) ? [situation] : [],
  );
  const conventions = Object.fromEntries(held.map((situation) => [situation, { sources: [] }]));
  const isWhole = held.some((situation) => situation !== 'none' && !situation.includes(','));
  return {
    model: withMore(model, [{ ...assumed(opener), conventions }, ...fitted]),
    points: isWhole ? sumOf(scores, (score) => score?.points ?? 0) : 0,
  };
}

export async function withCursors(study: Study, model: ReferenceModel): Promise<ReferenceModel> {
  const { layout } = model;
  const methods = study.methods.filter(({ cursor, inputs }) => cursor === 'uses' && inputs.length === 0);
  // A cursor may be the first thing to show in which order a map keeps its keys.
  const isOrderOpen =
    layout.keys > 0 && readersOf(model).every(({ meaning }) => meaning.reads !== 'place' && meaning.reads !== 'end');
  const orders = new Set([layout.order, ...(isOrderOpen ? (['given', 'rising'] as const) : [])]);
  const models = [...orders].map((order): ReferenceModel => {
    const own = { ...layout, order };
    const renewed = (each: Behaviour): Behaviour => ({
      ...each,
      meaning: vocabularyOf(own).meanings.get(each.meaning.name) ?? each.meaning,
    });
    const [adder, ...others] = model.behaviours;
    return { ...model, layout: own, behaviours: [renewed(adder), ...others.map(renewed)] };
  });
  const forms = study.methods
    .filter(({ cursor }) => cursor === 'opens')
    .flatMap((method) => formsOf(method).slice(0, 1));
  for (const form of forms.sort((a, b) => a.method.inputs.length - b.method.inputs.length).slice(0, MOST.openers))
    for (const stepper of methods.filter((each) => !isReadOnly(each)).slice(0, MOST.steppers)) {
      const openersFor = (own: Layout): Conjecture[] =>
        guessesFor(own, form, ({ name, slots, isOnCopy }) =>
          isOnCopy ? slots.length === 0 : /^tells of (all|the) items/.test(name),
        );
      const [uses, { random }] = [usesOf(layout, methods, stepper), study.learning.generator];
      const run = (openers: readonly Conjecture[]): Promise<Specimen[]> => {
        const drawn = upTo(WALKS).flatMap(() => random.pick(openers) ?? []);
        return runAll(
          study.learning,
          study.type,
          drawn.map((opener) => walkWith(study, model, opener, uses)),
        );
      };
      const blind = await run(openersFor(layout));
      const [best] = models
        .flatMap((base) =>
          openersFor(base.layout).map((opener) => ({ base, opener, ...walked(base, opener, uses, blind) })),
        )
        .sort((a, b) => b.points - a.points);
      if (!best || best.points === 0) continue;
      const final = walked(best.base, best.opener, uses, [...blind, ...(await run([best.opener]))]);
      if (final.points > 0) return final.model;
    }
  return model;
}
