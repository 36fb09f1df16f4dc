// Writes a history of calls, and follows it in the model as it grows, so that each call suits what its object holds.
import { firstOfEach } from '../../../program/lists.js';
import { counterFor, isLoopable } from '../../../program/loops.js';
import type { Random } from '../../../program/random.js';
import { keyOf, MAX_STEPS, type Ref, type Step } from '../../../program/sequence.js';
import { identityOf, isIn, type Row, type Rows, upTo, wholeOf } from '../../../relations/models/contents.js';
import type { Upshot } from '../../../relations/models/meaning.js';
import { isReadOnly, methodOf } from '../../../relations/models/methods.js';
import { type Behaviour, type ReferenceModel, type Start, withSettings } from '../../../relations/models/model.js';
import { type Given, madeBy, type Request, RequestWriter } from '../../../relations/models/requests.js';
import {
  type Collection,
  commit,
  effectOf,
  emptyOf,
  expectedOf,
  situationOf,
  type World,
} from '../../../relations/models/simulate.js';
import { adderArgs } from '../../../relations/models/twin.js';
import type { ApiTraits } from '../../../relations/traits.js';
import { type Conjecture, type Manner, OperandDrawer } from './operands.js';

const TRIES = 4;
const MOST_OBJECTS = 4;

const figuresIn = ({ conventions }: Behaviour): string[] =>
  (conventions.some?.sources ?? []).flat().flatMap((source) => ('figure' in source ? source.figure : []));

/** Whether it shows which items there are, and not only a figure about them. */
export function isRevealing(behaviour: Behaviour): boolean {
  const [{ meaning, method }, figures] = [behaviour, figuresIn(behaviour)];
  if (method.cursor) return false;
  if (meaning.reads === 'all' || meaning.reads === 'span') return figures.some((name) => name.startsWith('bytes'));
  return (
    meaning.reads === 'key' ||
    ((meaning.reads === 'place' || meaning.reads === 'handle' || (meaning.reads === 'end' && meaning.changes)) &&
      figures.some((name) => name.startsWith('first')))
  );
}

export const tellsSize = ({ meaning, conventions, method }: Behaviour): boolean =>
  meaning.reads === 'all' &&
  !method.cursor &&
  method.outputs.length === 1 &&
  (conventions.some?.sources[0] ?? []).some((source) => 'figure' in source && source.figure === 'count');

/** The behaviours by which the contents are read: the size, the limit, and those that show the most of the items. */
export function readersOf({ behaviours, layout }: ReferenceModel): Behaviour[] {
  const shown = ({ conventions, meaning }: Behaviour): number =>
    (conventions.some?.sources ?? []).filter((sources) => sources.some((source) => 'figure' in source)).length -
    (meaning.changes ? 9 : 0);
  const revealing = behaviours.filter(isRevealing).sort((a, b) => shown(b) - shown(a));
  const kindOf = ({ meaning }: Behaviour): string =>
    meaning.reads === 'key' || meaning.reads === 'handle' ? 'key' : 'order';
  // Lookups by key do not show the order of the keys.
  const ends = behaviours.filter(
    (each) =>
      layout.keys > 0 &&
      layout.order === 'given' &&
      !each.meaning.changes &&
      !each.method.cursor &&
      each.meaning.slots.length === 0 &&
      figuresIn(each).some((name) => /^(first|last)/.test(name)),
  );
  const limit = behaviours.filter(({ meaning }) => meaning.reads === 'limit' || meaning.reads === 'room').slice(0, 2);
  return [
    ...behaviours.filter(tellsSize).slice(0, 1),
    ...limit,
    ...ends.slice(0, 2),
    ...firstOfEach(revealing, kindOf),
  ];
}

export class History {
  readonly objects: Ref[] = [];
  readonly drawer: OperandDrawer;
  /** Steps that are kept back for what is yet to come. */
  reserved = 0;
  /** Those of the calls on trial, if their guesses are true. */
  readonly situations: string[] = [];
  private readonly writer: RequestWriter;
  private readers?: readonly Behaviour[];
  private readonly world: World = new Map();
  /** Rows that calls have named, and which a lookup should therefore ask about. */
  private readonly named: Row[] = [];

  constructor(
    private readonly traits: ApiTraits,
    private readonly model: ReferenceModel,
    readonly start: Start,
    manner: Manner,
    private readonly random: Random,
  ) {
    this.writer = new RequestWriter(traits.spec);
    this.drawer = new OperandDrawer(model.layout, manner, random);
  }

  get steps(): readonly Step[] {
    return this.writer.steps;
  }

  get stepsLeft(): number {
    return MAX_STEPS - this.reserved - this.writer.cost;
  }

  collectionOf(object: Ref): Collection {
    return this.world.get(keyOf(object)) ?? { rows: [], start: this.start };
  }

  rowsOf(object: Ref): Rows {
    return this.collectionOf(object).rows;
  }

  /** Two objects with universes often get different ones. */
  make(): Ref {
    const { traits, random, model } = this;
    const isOther = this.objects.length > 0 && this.start.universe !== undefined && random.chance(0.4);
    const start = isOther ? random.pick(model.starts) : this.start;
    const method = methodOf(traits, this.model.type, traits.spec.get(start.maker));
    const object = method ? madeBy(method, this.writer.write({ method, args: start.args })) : { step: -1 };
    this.world.set(keyOf(object), emptyOf(model, start));
    this.objects.push(object);
    return object;
  }

  /** Writes the call if it is valid and there is room. Without an effect, the model stays as it is. */
  write(request: Request, effect?: Upshot): Step | undefined {
    const { writer, world } = this;
    const isOutOfRange = request.method.inputs.some((input, at) => {
      const arg = request.args[at];
      return input.sort === 'number' && typeof arg === 'bigint' && (arg < input.least || arg > input.most);
    });
    if (isOutOfRange) return undefined;
    let step: Step | undefined;
    const isKept = writer.tentatively(() => {
      step = writer.write(request);
      return this.stepsLeft >= 0 && this.traits.spec.satisfies(step);
    });
    if (!isKept || !step || !effect) return isKept ? step : undefined;
    commit(world, request, effect, step);
    if (request.method.cursor) return step;
    if (request.method.made !== undefined) this.objects.push(madeBy(request.method, step));
    if (effect.rows) this.named.push(...(effect.picked ?? []).slice(0, 1), ...(effect.picked ?? []).slice(1).slice(-1));
    return step;
  }

  /** Writes the call only in a situation that the model knows. */
  private known(behaviour: Behaviour, request: Request): Step | undefined {
    const expected = expectedOf(this.model, behaviour, request, this.world);
    return expected && this.write(request, expected.effect);
  }

  private requestFor(guess: Conjecture, subject: Ref): Request {
    const { random, objects } = this;
    const others = random.shuffled(objects.filter((each) => each !== subject));
    const peer = (): Ref => (isReadOnly(guess.method) && random.chance(0.05) ? subject : (others.pop() ?? subject));
    return { method: guess.method, subject, args: this.drawer.draw(guess, this.collectionOf(subject), peer) };
  }

  private hasPeersFor({ method }: Conjecture): boolean {
    return method.inputs.filter(({ sort }) => sort === 'peer').length < this.objects.length;
  }

  /** Takes a cursor over at most so many items. Each round calls all of the cursor's functions, and last the one that moves it. */
  private walk(subject: Ref, most: number, opener?: Behaviour): Step | undefined {
    const { behaviours } = this.model;
    const opens = opener ?? this.random.pick(behaviours.filter(({ method }) => method.cursor === 'opens'));
    const opening = opens && this.single(opens, subject);
    if (!opening) return undefined;
    const [cursor, uses] = [madeBy(opens.method, opening), behaviours.filter(({ method }) => method.cursor === 'uses')];
    for (let left = Math.min(most, this.rowsOf(cursor).length + 1); left > 0; left--)
      for (const each of uses) this.single(each, cursor);
    return opening;
  }

  call(behaviour: Behaviour, subject: Ref): Step | undefined {
    const { cursor } = behaviour.method;
    return cursor
      ? this.walk(subject, this.random.pick([2, 8, MAX_STEPS]), cursor === 'opens' ? behaviour : undefined)
      : this.single(behaviour, subject);
  }

  private single(behaviour: Behaviour, subject: Ref): Step | undefined {
    const isCrowded =
      behaviour.method.made !== undefined && !behaviour.method.cursor && this.objects.length >= 2 * MOST_OBJECTS;
    for (let left = isCrowded || !this.hasPeersFor(behaviour) ? 0 : TRIES; left > 0; left--) {
      const step = this.known(behaviour, this.requestFor(behaviour, subject));
      if (step) return step;
    }
    return undefined;
  }

  /** Calls a function whose meaning is only guessed, in any situation. With `follows`, the model takes the guess as true. */
  trial(guess: Conjecture, subject: Ref, follows: boolean): Step | undefined {
    for (let left = TRIES; left > 0; left--) {
      const request = this.requestFor(guess, subject);
      const effect = effectOf(this.model, guess, request, this.world);
      const step = effect || left === 1 || !follows ? this.write(request, follows ? effect : undefined) : undefined;
      if (step && effect) this.situations.push(situationOf(effect));
      if (step) return step;
    }
    return undefined;
  }

  add(subject: Ref, rows: Rows = [this.drawer.rowFor(this.collectionOf(subject))]): Step | undefined {
    const [adder] = this.model.behaviours;
    return this.known(adder, {
      method: adder.method,
      subject,
      args: adderArgs(this.model, this.rowsOf(subject).length, rows),
    });
  }

  /** Adds a row whose key is not yet there, if the values allow. */
  addNew(subject: Ref): void {
    const taken = new Set(this.rowsOf(subject).map((row) => identityOf(this.model.layout, row)));
    const rows = upTo(4 * TRIES).map(() => this.drawer.row());
    const row = rows.find((each) => this.model.layout.keys === 0 || !taken.has(identityOf(this.model.layout, each)));
    if (row) this.add(subject, [row]);
  }

  /** The call in a loop, with another key in each round where it takes one and can count them. */
  private inLoop({ meaning, binding }: Behaviour, request: Request, limit: number): Request | undefined {
    const { method, args } = request;
    if (!isLoopable(method.callable) || method.cursor || limit < 2) return undefined;
    const key = meaning.slots.lastIndexOf(0) === 0 ? binding[0] : undefined;
    const counts = method.ports.findIndex(
      (_, index) => key !== undefined && method.ports.slice(0, index + 1).flatMap(({ inputs }) => inputs).length > key,
    );
    const first = counterFor(method.callable, counts);
    if (!first || key === undefined || !isIn(this.model.layout.columns[0], first.kind === 'text' ? first.text : 1n))
      return key !== undefined && this.model.layout.keys > 0 ? undefined : { ...request, repeat: { limit } };
    return { ...request, args: args.with(key, first.kind === 'text' ? first.text : 0n), repeat: { limit, counts } };
  }

  /** The adder in a loop. */
  looped(subject: Ref, limit: number): Request | undefined {
    const [adder] = this.model.behaviours;
    const args = adderArgs(this.model, this.rowsOf(subject).length, [this.drawer.row()]);
    return adder.meaning.inBulk && this.inLoop(adder, { method: adder.method, subject, args }, limit);
  }

  /** Adds about so many rows, by a loop, in bulk, or one by one. */
  grow(subject: Ref, count: number): void {
    const { random, model, drawer } = this;
    const [adder] = model.behaviours;
    const goal = this.rowsOf(subject).length + count;
    const missing = (): Rows => upTo(Math.max(0, goal - this.rowsOf(subject).length)).map(() => drawer.row());
    if (model.layout.isBytes) {
      for (const share of random.pick([[1], [0.5, 1], [0.3, 0.5, 1]])) {
        const all = missing();
        const piece = all.slice(0, Math.ceil(share * all.length));
        if (piece.length > 0) this.add(subject, piece);
      }
      return;
    }
    const bulk = model.behaviours.filter(
      ({ method, meaning }) =>
        meaning.changes && method.inputs.length === 1 && method.ports.some(({ kind }) => kind === 'array'),
    );
    const batch = count > 8 && random.chance(0.5) ? random.pick(bulk) : undefined;
    if (batch && this.known(batch, { method: batch.method, subject, args: [missing()] })) return;
    const loop = count > 8 && random.chance(count > 80 ? 0.9 : 0.3) ? this.looped(subject, count) : undefined;
    if (loop && this.known(adder, loop)) return;
    const floor = this.stepsLeft * 0.3;
    if (adder.meaning.forRow)
      for (let left = count; left > 0 && this.stepsLeft > floor; left--)
        if (random.chance(0.3) || !this.single(adder, subject)) this.add(subject);
    for (let left = 2 * count; left > 0 && this.rowsOf(subject).length < goal && this.stepsLeft > floor; left--)
      this.add(subject);
  }

  /** Calls a behaviour again and again, as a queue is emptied. */
  repeat(behaviour: Behaviour, subject: Ref, limit: number): void {
    const loop = this.hasPeersFor(behaviour) && this.inLoop(behaviour, this.requestFor(behaviour, subject), limit);
    if (loop) this.known(behaviour, loop);
  }

  private keysToAsk(rows: Rows, most: number): Row[] {
    const { random } = this;
    const width = this.model.layout.keys || 1;
    const recent = this.named.slice(-4).toReversed();
    const beside = recent.flatMap(([key, ...rest]) =>
      typeof key === 'bigint' ? [-1n, 1n].map((by) => [wholeOf(key) + by, ...rest]) : [],
    );
    const held = rows.length > most ? upTo(most).map(() => random.pick(rows) ?? []) : rows;
    const all = [...recent.slice(0, 2), ...random.shuffled([...held, ...recent, ...beside]), this.drawer.row()];
    return firstOfEach(all, (row) => row.slice(0, width).join()).slice(0, most);
  }

  /** The operands with which a reader shows the most in `most` calls. `rows` are those that may be there. */
  private readings({ meaning }: Behaviour, subject: Ref, rows: Rows, most: number): (readonly Given[])[] {
    const { length } = rows;
    if (meaning.reads === 'handle') {
      const { handles = [], rows: held } = this.collectionOf(subject);
      const live = [...handles.values()].filter(({ row }) => held.includes(row));
      return this.random
        .shuffled(live)
        .slice(0, most)
        .map(({ ref }) => [ref]);
    }
    if (meaning.reads === 'key') return this.keysToAsk(rows, most);
    if (meaning.reads === 'end') return upTo(Math.min(most, length + 1)).map(() => []);
    if (meaning.reads !== 'place') return [meaning.slots.map((slot) => (slot === 'place' ? 0n : BigInt(length)))];
    const places = length <= most ? upTo(length) : [length - 1, ...upTo(most - 1).map(() => this.random.below(length))];
    return places.map((place) => [BigInt(place)]);
  }

  /**
   * Reads the contents. Where they are not known, `perhaps` has the rows that may be there, and calls are made that the
   * model may find out of range. Only a look that `isLast` may take items out.
   */
  look(subject: Ref, most: number, isLast: boolean, perhaps?: Rows): void {
    if (isLast) this.walk(subject, most);
    this.readers ??= readersOf(this.model);
    const readers = this.readers.filter(({ meaning }) => isLast || !meaning.changes);
    for (const reader of readers.sort((a, b) => Number(a.meaning.changes) - Number(b.meaning.changes)))
      for (const operands of this.readings(reader, subject, perhaps ?? this.rowsOf(subject), most)) {
        const args: Given[] = [];
        for (const [index, at] of reader.binding.entries()) args[at] = operands[index] ?? 0n;
        const request = { method: reader.method, subject, args: withSettings(reader.settings, args) };
        if (!this.known(reader, request) && perhaps) this.write(request);
      }
  }
}
