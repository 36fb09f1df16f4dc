// Finds what a collection takes: how many items, which values, and whether equal keys keep their order. Whatever the
// adder and the readers alone do not bear out is taken to be so by design, and histories avoid it.
import { isTruthType } from '../../../program/failure.js';
import { firstOfEach } from '../../../program/lists.js';
import type { Ref } from '../../../program/sequence.js';
import { type Atom, type Domain, MOST_ROWS, upTo, wholeOf } from '../../../relations/models/contents.js';
import { hasSubject, type Input, isReadOnly, ITEM_WIDTH } from '../../../relations/models/methods.js';
import { OVERFLOWS, type ReferenceModel, type Start, withSettings } from '../../../relations/models/model.js';
import { answersOf } from '../../../relations/models/transcript.js';
import { isFreeNumber, type Study } from './frames.js';
import { History, isRevealing, readersOf, tellsSize } from './history.js';
import { clamped, type ColumnValues, paletteOf } from './palettes.js';
import { comparingsIn, holdsIn, runAll, type Specimen } from './trials.js';

const SMALL_ROOMS = [1n, 2n, 3n, 5n, 8n, 16n, 37n, 200n] as const;
/** Around the words of a bitset. */
const UNIVERSES = [7n, 32n, 64n, 65n, 100n, 130n, 330n, 1000n, 2500n] as const;
const MOST_STARTS = 20;
const SPECIMENS = 10;
const ONE_BY_ONE = 24;

/** Runs `count` histories on a new object each, and reads it at the end. */
function explore(
  { learning, type }: Study,
  model: ReferenceModel,
  count: number,
  write: (history: History, object: Ref, turn: number) => void,
  adapt = (palette: ColumnValues): ColumnValues => palette,
): Promise<Specimen[]> {
  const [{ random }, [start]] = [learning.generator, model.starts];
  const experiments = upTo(count).map((turn) => {
    const palette = adapt(paletteOf(model.layout, start, random, true));
    const history = new History(learning.oracles.traits, model, start, { palette, daring: 0, sizes: [] }, random);
    const object = history.make();
    write(history, object, turn);
    for (const query of model.behaviours.filter(({ meaning, method }) => !meaning.changes && isReadOnly(method)))
      history.call(query, object);
    history.look(object, 14, true);
    return history;
  });
  return runAll(learning, type, experiments);
}

/** A skipped call shows nothing, as when the maker gave no object. */
const misses = (model: ReferenceModel, specimens: readonly Specimen[]): number =>
  specimens.length === 0
    ? Number.POSITIVE_INFINITY
    : specimens.filter((each) => !holdsIn(model, each) || comparingsIn(model, each).length === 0).length;

/** The size at which an object stops growing, if it does. */
async function capacityOf(
  study: Study,
  model: ReferenceModel,
  attempts: readonly number[],
): Promise<number | undefined> {
  const size = model.behaviours.find(tellsSize);
  const [adder] = model.behaviours;
  const columns = model.layout.columns.map(
    (domain): Domain =>
      domain.sort === 'number' ? { ...domain, least: 0n, most: 9999n } : { ...domain, alphabet: ALPHABET },
  );
  const open = { ...model, layout: { ...model.layout, columns } };
  if (!size) return undefined;
  for (const [turn, count] of attempts.entries()) {
    let added = count;
    const { random } = study.learning.generator;
    const palette = paletteOf(model.layout, model.starts[0], random, true);
    const history = new History(
      study.learning.oracles.traits,
      open,
      model.starts[0],
      { palette, daring: 0, sizes: [] },
      random,
    );
    const subject = history.make();
    history.reserved = 4;
    const loop = history.looped(subject, count);
    if (loop) history.write(loop);
    else if (model.layout.isBytes && adder.meaning.slots.length === 1)
      history.write({
        method: adder.method,
        subject,
        args: withSettings(
          adder.settings,
          adder.settings.map(() => 'a'),
        ),
        repeat: { limit: count },
      });
    else {
      const row = (index: number): Atom[] =>
        history.drawer
          .row()
          .map((atom, column) =>
            column > 0 || model.layout.isBytes
              ? atom
              : typeof atom === 'string'
                ? `k${index}`.padEnd(atom.length, 'a')
                : BigInt(index + 1),
          );
      added = upTo(Math.min(count, 60)).filter((index) => history.add(subject, [row(index)])).length;
    }
    history.reserved = 0;
    history.write({ method: size.method, subject, args: withSettings(size.settings, []) });
    const [specimen] = await runAll(study.learning, study.type, [history]);
    const call = specimen?.calls.at(-1);
    const [answer] = call && specimen ? answersOf(call, specimen.trace) : [];
    if (typeof answer === 'bigint')
      return answer > 0n && answer < added ? Number(answer) : turn > 0 ? added : undefined;
  }
  return undefined;
}

const from = (model: ReferenceModel, start: Start): ReferenceModel => ({ ...model, starts: [start] });

/** The start with its capacity and what happens past it. Undefined if such an object behaves otherwise. */
async function measured(
  study: Study,
  model: ReferenceModel,
  plain: Start,
  attempts: readonly number[],
): Promise<Start | undefined> {
  const { random } = study.learning.generator;
  const capacity = plain.universe === undefined ? await capacityOf(study, from(model, plain), attempts) : undefined;
  const start = { ...plain, capacity };
  const fill = (most: number) => (history: History, object: Ref) => {
    if (most > ONE_BY_ONE) history.grow(object, most - 8);
    const added = most > ONE_BY_ONE ? 12 : most;
    for (let left = random.between(added >> 1, added); left > 0; left--)
      if (model.layout.isBytes) history.grow(object, random.between(1, 3));
      else history.addNew(object);
  };
  // Long texts show up a bound that counts bytes and not items.
  const varied = (palette: ColumnValues): ColumnValues =>
    model.layout.columns.map((domain, column) => {
      const draw = palette[column] ?? (() => 0n);
      if (domain.sort === 'text')
        return () => `${draw()}${draw()}`.padEnd(random.pick([0, domain.longest]), 'c').slice(0, domain.longest);
      return model.layout.isBytes || plain.universe !== undefined
        ? draw
        : () => clamped(BigInt(random.between(1, 40)), domain.least, domain.most);
    });
  if (capacity !== undefined && capacity < 300) {
    const specimens = await explore(
      study,
      from(model, { ...start, overflow: 'drops the first' }),
      SPECIMENS,
      fill(capacity + 6),
      varied,
    );
    const isFull = (each: Start) =>
      specimens.some((specimen) =>
        comparingsIn(from(model, each), specimen).some(({ situation }) => situation.includes('too many')),
      );
    const [best] = OVERFLOWS.map((overflow) => ({ ...start, overflow })).sort(
      (a, b) => misses(from(model, a), specimens) - misses(from(model, b), specimens),
    );
    if (best && isFull(best) && misses(from(model, best), specimens) <= 1) return best;
  }
  return misses(from(model, start), await explore(study, from(model, start), SPECIMENS, fill(10), varied)) === 0
    ? start
    : undefined;
}

/** Whether a set that is made with a number takes the keys below that, and no other. */
async function hasUniverse(study: Study, model: ReferenceModel, start: Start, size: bigint): Promise<boolean> {
  const [domain, ...rest] = model.layout.columns;
  if (domain?.sort !== 'number' || model.layout.keys !== 1) return false;
  const open = from(
    { ...model, layout: { ...model.layout, columns: [{ ...domain, least: 0n, most: size + 64n }, ...rest] } },
    start,
  );
  const keys = [size - 1n, size];
  const [inside, outside] = await explore(study, open, 2, (history, object, turn) =>
    history.add(object, [history.drawer.row().with(0, keys[turn] ?? 0n)]),
  );
  // The harness skips an addition that breaks a precondition.
  const isFound = (specimen: Specimen | undefined): boolean => {
    const all = specimen ? comparingsIn(open, specimen) : [];
    return (
      all.some(({ behaviour }) => behaviour === model.behaviours[0]) &&
      !all.some(({ mismatch, situation }) => mismatch && !situation.startsWith('none'))
    );
  };
  return isFound(inside) && !isFound(outside);
}

/** The roomy start with its bounds. It comes before the values are known, so that their tests keep within it. */
export async function withBounds(study: Study, model: ReferenceModel): Promise<ReferenceModel> {
  const [start] = model.starts;
  const size = start.args.find((arg) => typeof arg === 'bigint' && arg > 16n);
  if (typeof size === 'bigint' && (await hasUniverse(study, model, start, size)))
    return from(model, { ...start, universe: size });
  return from(model, { ...start, capacity: await capacityOf(study, model, [MOST_ROWS + 50, 200, 40, 12]) });
}

/** Adds the starts that give less room, or choose another mode. */
export async function withStarts(study: Study, model: ReferenceModel): Promise<ReferenceModel> {
  const [roomy] = model.starts;
  const makers = study.methods.filter(
    (method) =>
      method.callable.name === roomy.maker ||
      (roomy.args.length === 0 &&
        method.made !== undefined &&
        !hasSubject(method) &&
        !method.cursor &&
        method.inputs.length === 1 &&
        method.ports.every(({ kind }) => kind !== 'room') &&
        method.inputs.every(isFreeNumber)),
  );
  const variants = makers.flatMap(({ callable: { name: maker }, inputs }) => {
    const args = maker === roomy.maker ? roomy.args : [0n];
    // Beside a number that gives room, another is the size of an item or, if it is zero, perhaps flags.
    const isRoom = (input: Input, at: number): boolean =>
      isFreeNumber(input) && (wholeOf(args[at]) > ITEM_WIDTH || args.every((arg) => wholeOf(arg) <= ITEM_WIDTH));
    const mode = inputs.findIndex(
      (input, at) => input.sort === 'number' && (!isFreeNumber(input) || (args[at] === 0n && !isRoom(input, at))),
    );
    const options = inputs[mode]?.sort === 'number' ? (inputs[mode].options ?? [0n, 1n]) : [];
    const modes = mode < 0 ? [args] : options.slice(0, 3).map((option) => args.with(mode, option));
    const sized = (roomy.universe === undefined ? SMALL_ROOMS : UNIVERSES).flatMap((room) =>
      modes.flatMap((each) =>
        inputs.flatMap((input, at) =>
          isRoom(input, at) ? [{ maker, args: each.with(at, room), universe: roomy.universe && room }] : [],
        ),
      ),
    );
    return [
      ...modes.filter(() => maker === roomy.maker).map((each) => ({ maker, args: each, universe: roomy.universe })),
      ...sized.reverse(),
    ];
  });
  const nameOf = ({ maker, args }: Start): string => `${maker} ${args.join()}`;
  const others = firstOfEach(variants, nameOf).filter((each) => nameOf(each) !== nameOf(roomy));
  const first =
    roomy.capacity === undefined ? roomy : ((await measured(study, model, roomy, [roomy.capacity + 9])) ?? roomy);
  const starts: Start[] = [];
  for (const start of others.slice(0, MOST_STARTS)) {
    const found = await measured(study, model, start, [MOST_ROWS + 50, 40]);
    if (found) starts.push(found);
  }
  return { ...model, starts: [{ ...first, capacity: roomy.capacity }, ...starts] };
}

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz0123456789';

/** A wider domain, with the values that put it to the test. Those that are tried `alone` need only come back. */
interface Widening {
  readonly change: (domain: Domain) => Domain;
  readonly values: readonly Atom[];
  readonly alone?: boolean;
}

/** `namesAllOnes` says that a constant has all of 64 bits set. That value then often stands for "none" or "never". */
function wideningsOf(input: Input | undefined, isBytes: boolean, namesAllOnes: boolean): Widening[][] {
  const span = (part: Partial<Record<'least' | 'most', bigint>>, values: bigint[], alone = false): Widening => ({
    change: (domain) => (domain.sort === 'number' ? { ...domain, ...part } : domain),
    values,
    alone,
  });
  if (isBytes)
    return [
      [
        span({ least: 1n }, [1n, 9n, 10n, 13n, 32n, 37n, 65n, 92n]),
        ...(input?.sort === 'text' && input.isCounted ? [span({ least: 0n }, [0n])] : []),
      ],
      [span({ most: 255n }, [127n, 128n, 195n, 255n])],
    ];
  if (input?.sort === 'number') {
    const upwards = [60n, 255n, 100_000n]
      .filter((most) => most < input.most)
      .map((most) => span({ most }, [most, most - 1n, most / 2n, most / 3n, most / 5n]));
    const top = namesAllOnes && input.most === 2n ** 64n - 1n ? input.most - 1n : input.most;
    return [
      [...upwards, span({ most: top }, [top, top - 1n, top / 2n + 2n], true)],
      [
        span({ least: 0n }, [0n]),
        ...(input.least < 0n
          ? [span({ least: input.least }, [-1n, -2n, input.least, input.least + 1n, input.least / 3n], true)]
          : []),
      ],
    ];
  }
  const width = input?.sort === 'text' ? (input.width ?? 0) : 0;
  const text = (change: (domain: Extract<Domain, { sort: 'text' }>) => Domain, ...values: string[]): Widening => ({
    change: (domain) => (domain.sort === 'text' ? change(domain) : domain),
    values: values.map((value) => value.padEnd(width, 'a')),
  });
  const letters = (more: string, ...values: string[]): Widening[] => [
    text((domain) => ({ ...domain, alphabet: domain.alphabet + more }), ...values),
  ];
  const long = (longest: number): Widening =>
    text((domain) => ({ ...domain, longest }), ...['a', 'b'].map((last) => 'a'.repeat(longest - 1) + last));
  return [
    letters(ALPHABET.slice(3), 'k0', '1', '01', 'z9', 'd'),
    letters('AB', 'A', 'a', 'aB', 'ab', 'B', 'b'),
    letters(' -_', 'a b', ' a', 'a ', 'a-b', 'a_b', 'a'),
    letters('\x80\xfe\xff', '\xff', 'a\xff', '\x80', '\xfe', 'a'),
    ...(width ? [] : [[text((domain) => ({ ...domain, shortest: 0 }), '')], [long(15), long(40)]]),
  ];
}

export async function withDomains(study: Study, initial: ReferenceModel): Promise<ReferenceModel> {
  const { random } = study.learning.generator;
  const [{ method, meaning, binding }] = initial.behaviours;
  const [adder, ...readers] = initial.behaviours;
  // A yes or no may have been fitted by chance, so it limits no values where another reader shows the items.
  const showing = readers.filter(
    ({ method }) => method.outputs.length > 1 || !isTruthType(method.callable.operation.result),
  );
  const behaviours = showing.some(isRevealing) ? ([adder, ...showing] as const) : initial.behaviours;
  let model = { ...initial, behaviours };
  for (const column of upTo(model.layout.columns.length))
    for (const chain of wideningsOf(
      method.inputs[binding[meaning.slots.indexOf(model.layout.isBytes ? 'items' : column)] ?? -1],
      model.layout.isBytes,
      [...study.learning.oracles.spec.constants.values()].includes(-1),
    ))
      for (const { change, values, alone } of chain) {
        const columns = model.layout.columns.map((domain, at) => (at === column ? change(domain) : domain));
        // A value that a lookup gives for a missing key may stand for none.
        const absent = model.behaviours.flatMap(({ conventions }) => conventions.none?.sources[0] ?? []);
        const isAbsence = absent.some((source) => 'is' in source && source.is !== null && values.includes(source.is));
        if (meaning.forRow && column > 0 && isAbsence) break;
        const wider = { ...model, layout: { ...model.layout, columns }, keepsTies: false };
        const specimens = await explore(
          study,
          wider,
          alone ? values.length : SPECIMENS,
          (history, object, turn) =>
            alone
              ? history.add(object, [history.drawer.row().with(column, values[turn] ?? 0n)])
              : meaning.forRow
                ? upTo(5).map(() => history.add(object))
                : history.grow(object, 5),
          (palette) =>
            palette.map(
              (draw, at) => () => (at === column && random.chance(0.7) ? (random.pick(values) ?? draw()) : draw()),
            ),
        );
        if (misses(model.layout.order === 'given' ? { ...wider, keepsTies: true } : wider, specimens) > 0) break;
        model = { ...wider, keepsTies: model.keepsTies };
      }
  return { ...model, behaviours: initial.behaviours };
}

/** A heap gives equal keys in no particular order, which shows only once it has been taken from. */
export async function withTies(study: Study, model: ReferenceModel): Promise<ReferenceModel> {
  const { order, keys, columns } = model.layout;
  if (order === 'given' || keys > 0 || columns.length === 1) return model;
  const { random } = study.learning.generator;
  const taker = readersOf(model).find(({ meaning }) => meaning.changes);
  const specimens = await explore(
    study,
    model,
    2 * SPECIMENS,
    (history, object) => {
      history.grow(object, 8);
      if (taker) history.call(taker, object);
      history.grow(object, 3);
    },
    (palette) =>
      palette.map((draw, column) =>
        column === 0
          ? (
              (keyed) => () =>
                random.pick(keyed) ?? draw()
            )([draw(), draw(), draw()])
          : draw,
      ),
  );
  return { ...model, keepsTies: misses(model, specimens) <= 2 };
}
