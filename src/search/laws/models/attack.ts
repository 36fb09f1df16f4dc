// The long histories that test a function against its model. Each uses only some of the functions and a few values, as
// in swarm testing, so that none of them keeps undoing what the others build up.
import type { Random } from '../../../program/random.js';
import { MAX_STEPS, type Ref, type Step } from '../../../program/sequence.js';
import { MOST_ROWS } from '../../../relations/models/contents.js';
import { type Behaviour, modelWith, type ReferenceModel } from '../../../relations/models/model.js';
import { AS_ON_TWIN, isKeeping } from '../../../relations/models/vocabulary.js';
import type { Rule } from '../../../relations/relation.js';
import type { ApiTraits } from '../../../relations/traits.js';
import type { Generator } from '../../generator.js';
import type { OracleSet } from '../../oracles/oracle-set.js';
import { History } from './history.js';
import { paletteOf } from './palettes.js';

const USUAL_SIZES = [8, 16, 16, 32, 32, 64, 128] as const;
const LENGTHS = [3, 6, 10, 16, 24, 40] as const;
/** The steps that are kept for the last call and the last look. A twin needs more. */
const CLOSING = 24;
/** Enough to take an object below the size at which it shrinks. */
const MOST_ROUNDS = 300;

const peersOf = ({ method }: Behaviour): number => method.inputs.filter(({ sort }) => sort === 'peer').length;

/** Two functions that each leave the contents alone may change them together, as a timeout and a clock do. */
function swarmFor({ behaviours }: ReferenceModel, target: Behaviour, random: Random): Behaviour[] {
  const share = random.pick([0.15, 0.3, 0.6]);
  const some = random.shuffled(behaviours).filter(({ meaning }) => random.chance(meaning.changes ? share : 0.35));
  const all = [target, behaviours[0], ...some];
  const keeper = all.find(({ meaning }) => isKeeping(meaning));
  return all.filter((each) => each === keeper || !isKeeping(each.meaning));
}

function fill(history: History, object: Ref, sizes: readonly number[], random: Random): void {
  const size = random.chance(0.45) ? random.pick(sizes) : undefined;
  const { capacity = MOST_ROWS } = history.collectionOf(object).start;
  if (capacity < MOST_ROWS && random.chance(0.3)) return history.grow(object, capacity - random.below(3));
  const count = size === undefined ? random.below(7) : size + random.pick([-2, -1, 0, 1, 2, random.below(size)]);
  history.grow(object, Math.min(count, capacity));
}

export function historyFor(
  traits: ApiTraits,
  model: ReferenceModel,
  target: Behaviour,
  random: Random,
  numbers: readonly number[],
): readonly Step[] {
  const start = random.chance(0.35) ? model.starts[0] : random.pick(model.starts);
  const constants = numbers.filter((each) => each > 4 && each < MOST_ROWS - 8);
  const sizes = [random.pick(USUAL_SIZES), (random.chance(0.5) && random.pick(constants)) || random.pick(USUAL_SIZES)];
  const palette = paletteOf(model.layout, start, random, random.chance(0.1));
  const history = new History(traits, model, start, { palette, daring: 0.06, sizes }, random);
  const swarm = swarmFor(model, target, random);
  const { objects } = history;
  history.reserved = target.meaning === AS_ON_TWIN ? MAX_STEPS / 2 : CLOSING;
  for (let left = Math.max(...swarm.map(peersOf)); left >= 0; left--) history.make();
  for (const object of random.shuffled(objects)) fill(history, object, sizes, random);

  const subject = (): Ref => (random.chance(0.6) ? objects[0] : random.pick(objects)) ?? history.make();
  let favourite = target;
  for (let left = random.pick(LENGTHS); left > 0 && history.stepsLeft > 0; left--) {
    if (random.chance(0.1)) favourite = random.pick(swarm) ?? target;
    const [next, object] = [
      random.chance(0.4) ? favourite : random.chance(0.25) ? target : (random.pick(swarm) ?? target),
      subject(),
    ];
    const { length } = history.rowsOf(object);
    if (next.meaning.changes && length > 8 && random.chance(0.06))
      history.repeat(next, object, random.between(2, Math.min(length, MOST_ROUNDS)));
    else if (length === 0 && random.chance(0.5)) fill(history, object, sizes, random);
    else if (history.call(next, object) && next.meaning.changes && random.chance(0.25)) history.look(object, 3, false);
  }

  history.reserved = 0;
  const last = subject();
  history.call(target, last);
  for (const query of swarm.filter(({ meaning }) => !meaning.changes).slice(0, 4)) history.call(query, last);
  for (const object of new Set([last, ...objects.toReversed()])) history.look(object, object === last ? 16 : 6, true);
  return history.steps;
}

export function modelHistory(
  { members: [name] }: Rule,
  { traits }: OracleSet,
  { random, hints }: Generator,
): readonly Step[] {
  const model = modelWith(traits, name);
  const target = random.pick(model?.behaviours.filter((each) => each.name === name) ?? []);
  return model && target ? historyFor(traits, model, target, random, hints.numbers) : [];
}
