// Finds the meaning of each function: calls it on objects whose contents are known, and reads them again afterwards.
import type { Ref } from '../../../program/sequence.js';
import { type Rows, upTo } from '../../../relations/models/contents.js';
import { hasSubject, isReadOnly } from '../../../relations/models/methods.js';
import type { Behaviour, ReferenceModel, Start } from '../../../relations/models/model.js';
import { isKeeping } from '../../../relations/models/vocabulary.js';
import type { Study } from './frames.js';
import { type HeldForm, formsOf, guessesFor, narrowedForms } from './guesses.js';
import { History } from './history.js';
import type { Conjecture } from './operands.js';
import { paletteOf } from './palettes.js';
import { ranked, type Score } from './scoring.js';
import { type PlannedRun, runAll, Trials } from './trials.js';

/** How many experiments tell the guesses apart, and how many more are made for the best of them. */
const EXPERIMENTS = { blind: 20, aimed: 60, rounds: 2 };
/** A function that cannot change its object is called this often in each of fewer experiments. */
const QUESTIONS = 4;
/** The share of the best guess's points with which another stays in the running. */
const CLOSE = 0.7;

function someStart({ starts, layout }: ReferenceModel, { generator: { random } }: Study['learning']): Start {
  const evicting =
    layout.keys > 0
      ? starts.filter(({ overflow, capacity = 0 }) => overflow === 'drops the first' && capacity > 1 && capacity < 6)
      : [];
  return (random.chance(0.6) && random.pick(evicting)) || (random.chance(0.5) ? starts[0] : random.pick(starts));
}

function experimentWith({ learning }: Study, model: ReferenceModel, guess: Conjecture, isAimed: boolean): PlannedRun {
  const { random } = learning.generator;
  const start = someStart(model, learning);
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
    if (isAimed && random.chance(0.25)) return random.chance(0.75) ? 0 : random.pick([20, 70, 150]);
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
  history.reserved = 0;

  const isQuery = isReadOnly(guess.method) && guess.method.made === undefined;
  const before = new Map(history.objects.map((object): [Ref, Rows] => [object, history.rowsOf(object)]));
  const tried = upTo(isQuery ? QUESTIONS : 1).map((turn) => {
    if (turn > 0 && guess.method.inputs.every(({ sort }) => sort === 'peer'))
      history.grow(random.pick(history.objects) ?? subject, 1);
    return history.trial(guess, subject, true);
  });
  if (isQuery) return { steps: history.steps, tried };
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
          ({ meaning, method }) => !meaning.changes && isReadOnly(method) && method.made === undefined,
        ),
      )
      .slice(0, 2))
      history.call(query, object);
    history.look(object, 14, true, perhaps);
  }
  return { steps: history.steps, tried };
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

async function bestMeaning(
  study: Study,
  model: ReferenceModel,
  form: HeldForm,
  isWanted: (meaning: Conjecture['meaning']) => boolean,
): Promise<Behaviour | undefined> {
  const { random } = study.learning.generator;
  const guesses = guessesFor(model.layout, form, isWanted);
  const share = isReadOnly(form.method) && form.method.made === undefined ? 2 / QUESTIONS : 1;
  const run = (among: readonly Conjecture[], count: number, isAimed: boolean) =>
    runAll(
      study.learning,
      study.type,
      upTo(among.length > 0 ? count * share : 0).flatMap(() =>
        [random.pick(among) ?? []].flat().map((guess) => experimentWith(study, model, guess, isAimed)),
      ),
    );
  const trials = new Trials(model);
  const blind = await run(guesses, EXPERIMENTS.blind, false);
  const scores = ranked(trials, guesses, blind);
  const leaders = scores.filter(({ points }) => points >= CLOSE * (scores[0]?.points ?? 0)).map(({ guess }) => guess);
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
  const [best] = isUseInDoubt(model, final) ? [] : final;
  return best?.isConvincing ? best.behaviour : undefined;
}

async function behavioursOf(study: Study, model: ReferenceModel, form: HeldForm): Promise<Behaviour[]> {
  const fitted = async (each: HeldForm, keeps = false): Promise<Behaviour[]> =>
    [(await bestMeaning(study, model, each, (meaning) => isKeeping(meaning) === keeps)) ?? []].flat();
  for (const group of [[form], ...narrowedForms(form)]) {
    const found: Behaviour[] = [];
    for (const each of group) found.push(...(await fitted(each)));
    if (found.length > 0) return found;
  }
  // Another function's answers are not judged, so it is of use only for what it may do to the object.
  return study.learning.oracles.traits.isQuery(form.method.callable) || form.method.made !== undefined
    ? []
    : fitted(form, true);
}

/** Fits the adder again, and then each other function. Those that cannot change the object come first. */
export async function withMeanings(study: Study, frame: ReferenceModel): Promise<ReferenceModel | undefined> {
  const [first, ...readers] = frame.behaviours;
  const adder = await bestMeaning(
    study,
    frame,
    first,
    ({ slots, changes }) => changes && slots.join() === first.meaning.slots.join(),
  );
  if (!adder || adder.binding.join() !== first.binding.join()) return undefined;
  const methods = study.methods.filter(hasSubject).sort((a, b) => Number(isReadOnly(b)) - Number(isReadOnly(a)));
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
  return { ...frame, behaviours: [adder, ...found] };
}
