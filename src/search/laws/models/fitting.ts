// Finds the meaning of each function: calls it on objects whose contents are known, and reads them again afterwards.
import { groupBy } from '../../../program/lists.js';
import type { Ref, Step } from '../../../program/sequence.js';
import { type Rows, upTo } from '../../../relations/models/contents.js';
import { hasSubject, isReadOnly, type PlainFunction } from '../../../relations/models/methods.js';
import type { Behaviour, ReferenceModel, Start } from '../../../relations/models/model.js';
import { isKeeping } from '../../../relations/models/vocabulary.js';
import type { Study } from './frames.js';
import { type HeldForm, formsOf, guessesFor, narrowedForms } from './guesses.js';
import { History } from './history.js';
import type { Conjecture } from './operands.js';
import { paletteOf } from './palettes.js';
import { hasFigure, ranked, type Score } from './scoring.js';
import { type PlannedRun, runAll, type Specimen, Trials } from './trials.js';

/** How many experiments tell the guesses apart, and how many more are made for the best of them. */
const EXPERIMENTS = { blind: 20, aimed: 40, rounds: 2 };
/** So many more are written for the best guess. Those are run that meet a situation of which it has too few calls. */
const RARE = { drafts: 120, enough: 6 };
const MOST = { leaders: 10, rivals: 3 };
/** A function that cannot change its object is called this often in each of fewer experiments. */
const QUESTIONS = 4;
/** The share of the best guess's points with which another stays in the running. */
const CLOSE = 0.7;

const isBounded = ({ capacity, universe }: Start): boolean => (capacity ?? universe) !== undefined;

function someStart({ starts, layout }: ReferenceModel, { generator: { random } }: Study['learning']): Start {
  const evicting =
    layout.keys > 0
      ? starts.filter(({ overflow, capacity = 0 }) => overflow === 'drops the first' && capacity > 1 && capacity < 6)
      : [];
  return (random.chance(0.6) && random.pick(evicting)) || (random.chance(0.5) ? starts[0] : random.pick(starts));
}

type DraftedRun = PlannedRun & Pick<History, 'situations'>;

function experimentWith(
  { learning }: Study,
  model: ReferenceModel,
  guess: Conjecture,
  isAimed: boolean,
  isRare = false,
): DraftedRun {
  const { random } = learning.generator;
  const bounded =
    guess.meaning.slots.includes('limit') || (isRare && random.chance(0.8)) ? model.starts.filter(isBounded) : [];
  const start = random.pick(bounded) ?? someStart(model, learning);
  const palette = paletteOf(model.layout, start, random, !isAimed || random.chance(0.6));
  const history = new History(
    learning.oracles.traits,
    model,
    start,
    { palette, daring: isAimed ? 0.25 : 0.05, sizes: [] },
    random,
  );
  const { capacity = Number.POSITIVE_INFINITY } = start;
  const size = (): number => {
    if (capacity < 20 && random.chance(0.6)) return capacity - random.pick([0, 0, 0, 1, 2]);
    if (isRare && capacity < 50) return random.between(0, capacity);
    if (isAimed && random.chance(0.25)) return random.chance(0.75) ? 0 : random.pick(isRare ? [20] : [20, 70, 150]);
    return random.between(1, model.layout.isBytes ? 12 : 6);
  };
  const subject = history.make();
  for (const _ of guess.method.inputs.filter(({ sort }) => sort === 'peer')) history.make();
  history.reserved = 60;
  for (const object of history.objects) {
    // Two objects are seldom equal by chance, or one a part of the other.
    const copied = object !== subject && random.chance(0.3) ? history.rowsOf(subject).slice(0, 8) : [];
    for (const rows of model.layout.isBytes ? [copied] : copied.map((row) => [row]))
      if (rows.length > 0) history.add(object, rows);
    history.grow(object, Math.min(capacity, copied.length > 0 ? random.below(2) : size()));
  }
  const earlier: (Step | undefined)[] = [];
  // Only after a removal is a handle stale, and only after a further addition may it have been given out again.
  if (guess.meaning.slots.includes('handle') && random.chance(0.5)) {
    const remover = random.pick(
      model.behaviours.filter(({ meaning, method }) => meaning.name.startsWith('removes') && !method.cursor),
    );
    if (remover) history.call(remover, subject);
    else earlier.push(history.trial(guess, subject, true));
    history.grow(subject, random.between(1, 3));
  }
  history.reserved = 0;

  const isQuery = isReadOnly(guess.method) && guess.method.made === undefined;
  const before = new Map(history.objects.map((object): [Ref, Rows] => [object, history.rowsOf(object)]));
  const tried = upTo(isQuery ? QUESTIONS : 1).map((turn) => {
    if (turn > 0 && guess.method.inputs.every(({ sort }) => sort === 'peer'))
      history.grow(random.pick(history.objects) ?? subject, 1);
    return history.trial(guess, subject, true);
  });
  const experiment = { steps: history.steps, tried: [...earlier, ...tried], situations: history.situations };
  if (isQuery) return experiment;
  // Which item goes next shows whether the call counted as a use.
  if (start.overflow === 'drops the first' && capacity < 20)
    for (let left = random.between(1, capacity); left > 0; left--) history.addNew(subject);
  const all = [...before.values()].flat();
  for (const object of history.objects.toReversed()) {
    const rows = history.rowsOf(object);
    const perhaps =
      model.layout.keys > 0
        ? [...new Set([...rows, ...all])]
        : (before.get(object)?.length ?? 0) > rows.length
          ? before.get(object)
          : rows;
    for (const query of random
      .shuffled(
        model.behaviours.filter(
          ({ meaning, method }) =>
            !meaning.changes && isReadOnly(method) && method.made === undefined && !method.cursor,
        ),
      )
      .slice(0, 2))
      history.call(query, object);
    history.look(object, 14, true, perhaps);
  }
  return experiment;
}

/** Whether a cache's function may or may not count as a use of its key. Only an eviction tells, so it seldom shows. */
function isUseInDoubt({ starts }: ReferenceModel, [best, ...others]: readonly Score[]): boolean {
  const renews = ({ guess }: Score): boolean => guess.meaning.name.endsWith('the newest');
  if (
    !best?.isConvincing ||
    !starts.some(({ overflow, capacity = 0 }) => overflow === 'drops the first' && capacity > 1)
  )
    return false;
  return others.some(
    (each) =>
      renews(each) !== renews(best) &&
      each.points > best.points - 0.5 &&
      each.guess.meaning.name.startsWith(best.guess.meaning.name.split(' ')[0] ?? ''),
  );
}

/** Experiments in the situations that the specimens have too few of, such as a ring that is nearly full. */
function rareExperiments(
  study: Study,
  trials: Trials,
  guess: Conjecture,
  specimens: readonly Specimen[],
): DraftedRun[] {
  const seen = groupBy(
    specimens.flatMap((each) => trials.attempts(each, guess)),
    ({ situation }) => situation,
  );
  const counts = new Map([...seen].map(([situation, { length }]) => [situation, length]));
  const isRare = (situation: string): boolean => (counts.get(situation) ?? 0) < RARE.enough;
  const mayBeRare = [...counts.keys()].some(isRare) || (guess.meaning.changes && trials.model.starts.some(isBounded));
  return upTo(mayBeRare ? RARE.drafts / (isReadOnly(guess.method) ? 2 : 1) : 0).flatMap(() => {
    const experiment = experimentWith(study, trials.model, guess, true, true);
    if (!experiment.situations.some(isRare)) return [];
    for (const situation of experiment.situations) counts.set(situation, (counts.get(situation) ?? 0) + 1);
    return [experiment];
  });
}

/** A rival that judges fewer outputs would excuse a wrong count. */
const figuresJudged = ({ behaviour: { conventions } }: Score): number =>
  Math.max(...Object.values(conventions).map((each) => each?.sources.filter(hasFigure).length ?? 0));

async function bestMeaning(
  study: Study,
  model: ReferenceModel,
  form: HeldForm,
  isWanted: (meaning: Conjecture['meaning']) => boolean,
): Promise<Behaviour | undefined> {
  const { random } = study.learning.generator;
  const guesses = guessesFor(model.layout, form, isWanted);
  const share = isReadOnly(form.method) && form.method.made === undefined ? 2 / QUESTIONS : 1;
  const run = (among: readonly Conjecture[], count: number, isAimed: boolean) => {
    // Each kind of argument gets its turn, however few meanings take it.
    const kinds = [...groupBy(among, ({ meaning }) => meaning.slots.join()).values()];
    const drawn = upTo(count * share).flatMap((turn) => random.pick(kinds[turn % kinds.length] ?? []) ?? []);
    return runAll(
      study.learning,
      study.type,
      drawn.map((guess) => experimentWith(study, model, guess, isAimed)),
    );
  };
  const trials = new Trials(
    model,
    guesses.every(({ meaning }) => meaning.slots.includes('limit')),
  );
  const blind = await run(guesses, EXPERIMENTS.blind, false);
  const scores = ranked(trials, guesses, blind);
  const leaders = scores
    .slice(0, MOST.leaders)
    .filter(({ points }) => points >= CLOSE * (scores[0]?.points ?? 0))
    .map(({ guess }) => guess);
  const aimed = await run(leaders.slice(0, 3), EXPERIMENTS.aimed, true);
  // A change to only a full cache may not have shown before. So the guesses that were not yet apt stay in the running.
  const isOut = (guess: Conjecture): boolean =>
    guess.meaning.changes === leaders[0]?.meaning.changes && !leaders.includes(guess);
  const [running, specimens] = [guesses.filter((each) => !isOut(each)), [...blind, ...aimed]];
  let final = aimed.length > 0 ? ranked(trials, running, specimens) : [];
  for (let left = EXPERIMENTS.rounds; left > 0 && isUseInDoubt(model, final); left--) {
    specimens.push(...(await run(leaders.slice(0, 1), EXPERIMENTS.aimed, true)));
    final = ranked(trials, running, specimens);
  }
  const closest = (all: readonly Score[]): Score[] =>
    all
      .filter(({ points, isConvincing }) => isConvincing && points > (all[0]?.points ?? 0) - 0.5)
      .slice(0, 1 + MOST.rivals);
  const [first] = final;
  if (!first?.isConvincing || isUseInDoubt(model, final)) return undefined;
  const rare = isKeeping(first.guess.meaning) ? [] : rareExperiments(study, trials, first.guess, specimens);
  specimens.push(...(await runAll(study.learning, study.type, rare)));
  const finalists = closest(final).map(({ guess }) => guess);
  const [best, ...others] = closest(rare.length > 0 ? ranked(trials, finalists, specimens) : final);
  const rivals = others
    .filter((each) => best && figuresJudged(each) >= figuresJudged(best))
    .map(({ behaviour: { meaning, binding, conventions } }) => ({
      meaning: meaning.name,
      binding,
      conventions,
    }));
  return best && { ...best.behaviour, rivals };
}

async function behavioursOf(study: Study, model: ReferenceModel, form: HeldForm): Promise<Behaviour[]> {
  // A number that is a handle cannot be tried in the same experiments as one that is a value.
  const kindOf = (meaning: Conjecture['meaning']): string =>
    isKeeping(meaning) ? 'keeps' : (meaning.slots.find((slot) => slot === 'limit' || slot === 'handle') ?? 'other');
  const fitted = async (each: HeldForm, kind = 'other'): Promise<Behaviour[]> =>
    [(await bestMeaning(study, model, each, (meaning) => kindOf(meaning) === kind)) ?? []].flat();
  // To lower a limit would pass for a removal.
  const limiting = model.starts.some(isBounded) ? await fitted(form, 'limit') : [];
  if (limiting.length > 0) return limiting;
  for (const group of [[form], ...narrowedForms(form)])
    for (const kind of ['other', 'handle']) {
      const found: Behaviour[] = [];
      for (const each of group) found.push(...(await fitted(each, kind)));
      if (found.length > 0) return found;
    }
  // Another function's answers are not judged, so it is of use only for what it may do to the object.
  return study.learning.oracles.traits.isQuery(form.method.callable) || form.method.made !== undefined
    ? []
    : fitted(form, 'keeps');
}

/** A handle passes for the size or a position until something is removed. */
function withoutFigures(behaviour: Behaviour): Behaviour {
  const conventions = Object.entries(behaviour.conventions).map(([situation, convention]) => {
    const sources = convention?.sources.map((own) => own.filter((source) => !('figure' in source))) ?? [];
    return [situation, { ...convention, sources }] as const;
  });
  return { ...behaviour, conventions: Object.fromEntries(conventions) };
}

/** Fits the adder again, and then each other function. Those that cannot change the object come first, but for those
 * that take a handle, which show little until something can be removed. */
export async function withMeanings(study: Study, frame: ReferenceModel): Promise<ReferenceModel | undefined> {
  const [first, ...readers] = frame.behaviours;
  const adder = await bestMeaning(
    study,
    frame,
    first,
    ({ slots, changes }) => changes && slots.join() === first.meaning.slots.join(),
  );
  if (!adder || adder.binding.join() !== first.binding.join()) return undefined;
  const turnOf = (method: PlainFunction): number =>
    isReadOnly(method) ? 2 * Number(method.inputs.some(({ sort }) => sort === 'handle')) : 1;
  const methods = study.methods.filter(hasSubject).sort((a, b) => turnOf(a) - turnOf(b));
  const found: Behaviour[] = [];
  for (const form of methods.flatMap(formsOf)) {
    if (form.method === adder.method && form.settings.every((each, at) => each === null || each === adder.settings[at]))
      continue;
    const model: ReferenceModel = {
      ...frame,
      behaviours: [adder, ...found, ...readers.filter((each) => !found.some(({ name }) => name === each.name))],
    };
    found.push(...(await behavioursOf(study, model, form)));
  }
  const cursors = readers.filter(({ method }) => method.cursor);
  // A map may keep its keys in the order of adding only until one is removed.
  const showsOrder = cursors.some((each) => each.conventions.some?.sources.slice(1).some(hasFigure));
  const removes = found.some(({ meaning }) => meaning.name.startsWith('removes the item'));
  if (frame.layout.keys > 0 && frame.layout.order === 'given' && showsOrder && !removes)
    return withMeanings(study, {
      ...frame,
      behaviours: [first, ...readers.map((each) => (each.method.cursor ? withoutFigures(each) : each))],
    });
  const takesHandles = found.some(({ meaning }) => meaning.slots.includes('handle'));
  const trimmed = (each: Behaviour): Behaviour => (takesHandles && each.meaning.isPlain ? withoutFigures(each) : each);
  const layout = { ...frame.layout, hasHandles: takesHandles };
  return { ...frame, layout, behaviours: [trimmed(adder), ...found.map(trimmed), ...cursors] };
}
