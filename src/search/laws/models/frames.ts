// The first step in finding a model: a way to make an object, a way to add to it, and a way to read it that agree on
// one layout of rows.
import { firstOfEach, groupBy, sumOf } from '../../../program/lists.js';
import { type Atom, atomOf, type Domain, type Layout, upTo } from '../../../relations/models/contents.js';
import type { RowMeaning } from '../../../relations/models/meaning.js';
import {
  hasSubject,
  type Input,
  ITEM_WIDTH,
  isReadOnly,
  type PlainFunction,
} from '../../../relations/models/methods.js';
import { ANY_SITUATION, type Behaviour, type ReferenceModel, type Start } from '../../../relations/models/model.js';
import { KEY_RANGES } from '../../../relations/models/runs.js';
import { operandOf, RequestWriter } from '../../../relations/models/requests.js';
import type { Learning } from '../learning.js';
import { type HeldForm, formsOf, guessesFor, narrowedForms } from './guesses.js';
import { History, isRevealing } from './history.js';
import type { Conjecture } from './operands.js';
import { paletteOf } from './palettes.js';
import { ranked } from './scoring.js';
import { type PlannedRun, runAll, type Specimen, Trials } from './trials.js';

/** What the learning of one type's model works with. */
export interface Study {
  readonly learning: Learning;
  readonly type: string;
  readonly methods: readonly PlainFunction[];
}

/** What a maker's numbers are given: enough that no capacity is reached, or else none, in case it is a first size. */
const ROOMS = [4096n, 64n, 0n] as const;
/** `rivals` are the ways of adding that are still tried once one has given a model. `readers` go by their number of inputs. */
const MOST = { makers: 2, adders: 10, rivals: 3, starts: 4, readers: [9, 8, 4] };
const SPECIMENS = 6;
const CALLS = 6;
const FLAWLESS = 0.92;

export const isFreeNumber = (input: Input): boolean => input.sort === 'number' && !input.options?.length;

/** The first few ways to make an object that succeed. */
async function startsOf({ methods, learning, type }: Study): Promise<Start[]> {
  const isSimple = (method: PlainFunction): boolean =>
    method.made !== undefined &&
    !hasSubject(method) &&
    !method.cursor &&
    method.inputs.every(({ sort }) => sort === 'number' || sort === 'text');
  // A zeroed struct may be an object with no room at all.
  const burden = ({ inputs, callable }: PlainFunction): number =>
    callable.operation.kind === 'construct' ? 9 : sumOf(inputs, ({ sort }) => (sort === 'text' ? 3 : 1));
  const makers = methods.filter(isSimple).sort((a, b) => burden(a) - burden(b));
  const argument = (input: Input, room: bigint): Atom =>
    input.sort !== 'number'
      ? ''
      : input.options?.length
        ? input.most === 1n
          ? 0n
          : (input.options[0] ?? 0n)
        : room < input.most
          ? room
          : input.most;
  // Beside the room, a number may be flags or the size of an item.
  const argumentsFor = (inputs: readonly Input[]): Atom[][] => {
    const free = inputs.flatMap((input, at) => (isFreeNumber(input) ? [at] : []));
    const mixed = (room: bigint, rest: bigint): Atom[][] =>
      free.map((own) => inputs.map((input, at) => argument(input, at === own ? room : rest)));
    const alike = (room: bigint): Atom[] => inputs.map((input) => argument(input, room));
    const sized = hasItems ? [...mixed(ROOMS[0], BigInt(ITEM_WIDTH)).reverse(), alike(BigInt(ITEM_WIDTH))] : [];
    return [...sized, ...ROOMS.flatMap((room) => [alike(room), ...mixed(room, 0n)])];
  };
  const hasItems = methods.some(({ inputs }) => inputs.some((input) => input.sort === 'text' && input.width));
  const all = makers
    .slice(0, makers[0] && burden(makers[0]) === 0 ? 1 : MOST.makers)
    .flatMap((method) => firstOfEach(argumentsFor(method.inputs), String).map((args) => ({ method, args })));
  const writers = all.map((request) => {
    const writer = new RequestWriter(learning.oracles.traits.spec);
    writer.write(request);
    return writer;
  });
  const working = (await runAll(learning, type, writers)).flatMap(({ calls, trace }) =>
    trace.ending === 'clean' && trace.skipped.length + trace.thrown.length === 0 ? calls : [],
  );
  return [...groupBy(working, ({ method }) => method).values()]
    .flatMap((own) => own.slice(0, MOST.starts))
    .map(({ method, args }) => ({ maker: method.callable.name, args: args.map((arg) => atomOf(operandOf(arg))) }));
}

/** Values that any collection takes. Experiments widen them later. */
const plainDomain = (input: Input): Domain =>
  input.sort === 'text'
    ? { sort: 'text', alphabet: 'abc', shortest: input.width ?? 1, longest: input.width ?? 5 }
    : { sort: 'number', least: 1n, most: 9n };
const LETTERS: Domain = { sort: 'number', least: 97n, most: 122n };

/** Layouts that take the same calls of the adder. Of two that explain as much, the earlier is taken. */
function layoutsOf(inputs: readonly Input[], hasHandles: boolean): Layout[] {
  const columns = inputs.map(plainDomain);
  const isNumber = columns.length === 1 && columns[0]?.sort === 'number';
  const keyed = [...new Set([Math.max(1, columns.length - 1), 1, columns.length])].flatMap((keys) =>
    (isNumber
      ? (['rising', 'given'] as const)
      : keys === 1
        ? (['given', 'rising'] as const)
        : (['given'] as const)
    ).map((order) => ({ keys, order })),
  );
  const listed = (['given', 'rising', 'falling'] as const).map((order) => ({ keys: 0, order, hasHandles }));
  return [...keyed, ...listed].map((each) => ({ ...each, columns, isBytes: false }));
}

/** The ways in which one function may fill an object. Those of a group make the same calls. */
function adderGroups(type: string, start: Start, form: HeldForm): ReferenceModel[][] {
  const inputs = form.method.inputs.filter((_, at) => form.settings[at] === null);
  if (inputs.some(({ sort }) => sort !== 'number' && sort !== 'text') || inputs.length > 3) return [];
  const hasHandles = form.method.handle !== undefined;
  const models = (layouts: readonly Layout[], isPlaced: boolean, isSwapped = false, range?: string): ReferenceModel[] =>
    layouts.flatMap((layout) => {
      const all = guessesFor(
        layout,
        form,
        ({ isPlain, slots, forRow, name }) =>
          isPlain && slots.includes('place') === isPlaced && (range ? name.includes(range) : !forRow),
      );
      return firstOfEach(
        isSwapped ? all.filter(({ binding: [first = 0, second = 0] }) => first > second) : all,
        ({ meaning }) => meaning.name,
      ).map((guess) => {
        const adder = { ...guess, name: form.method.callable.name, conventions: { [ANY_SITUATION]: { sources: [] } } };
        return { type, layout, keepsTies: true, starts: [start], behaviours: [adder] };
      });
    });
  const bytes: Layout = { columns: [LETTERS], isBytes: true, order: 'given', keys: 0 };
  const plain = inputs.length > 0 ? models(layoutsOf(inputs, hasHandles), false) : [];
  // A priority may come after its item.
  const swapped =
    inputs.length === 2
      ? models(
          layoutsOf(inputs.toReversed(), hasHandles).filter(({ order, keys }) => order !== 'given' && keys === 0),
          false,
          true,
        )
      : [];
  const placed = inputs.length > 1 ? models(layoutsOf(inputs.slice(1), false), true) : [];
  const line: Layout = { columns: inputs.slice(1).map(plainDomain), isBytes: false, order: 'rising', keys: 1 };
  const ranged = inputs.length > 1 ? KEY_RANGES.map(({ name }) => models([line], false, false, name)) : [];
  return [models([bytes], false), models([bytes], true), plain, swapped, placed, ...ranged].filter(
    ({ length }) => length > 0,
  );
}

/** With nothing yet to read the contents by, a function that takes items out is judged by its answers alone. */
function readingGuesses(layout: Layout, form: HeldForm): Map<Conjecture, RowMeaning> {
  const guesses = guessesFor(
    layout,
    form,
    ({ reads, changes }) => reads && reads !== 'limit' && reads !== 'room' && !(changes && reads === 'key'),
  );
  return new Map(guesses.map((guess) => [{ ...guess, meaning: { ...guess.meaning, changes: false } }, guess.meaning]));
}

function experimentsFor(
  { oracles: { traits }, generator: { random } }: Learning,
  group: readonly ReferenceModel[],
  form: HeldForm,
): PlannedRun[] {
  // The last model of a group lets rows repeat, so it never holds fewer than the object does.
  const model = group.at(-1);
  const guesses = firstOfEach(
    group.flatMap(({ layout }) => [...readingGuesses(layout, form).keys()]),
    ({ meaning, binding }) => `${meaning.slots.join()} ${binding.join()}`,
  );
  if (!model || guesses.length === 0) return [];
  return upTo(SPECIMENS).map((specimen) => {
    // A fault that shows once additions and removals mix must not hide the model, so such a reader mostly just drains.
    const drains = specimen % 3 > 0 && form.method.inputs.length === 0 && !isReadOnly(form.method);
    const palette = paletteOf(model.layout, model.starts[0], random, true);
    const history = new History(traits, model, model.starts[0], { palette, daring: 0, sizes: [] }, random);
    const object = history.make();
    const tried = upTo(CALLS).map((round) => {
      if (drains) history.grow(object, round === 0 ? random.between(CALLS - 1, CALLS + 2) : 0);
      else history.grow(object, round === 0 ? random.between(0, 3) : random.between(1, model.layout.isBytes ? 4 : 2));
      const guess = random.pick(guesses);
      return guess && history.trial(guess, object, false);
    });
    return { steps: history.steps, tried };
  });
}

interface Frame {
  readonly model: ReferenceModel;
  readonly points: number;
}

async function bestOf(study: Study, group: readonly ReferenceModel[], readers: readonly HeldForm[]): Promise<Frame[]> {
  const { learning, type } = study;
  const forms = readers.filter(({ method }) => method !== group[0]?.behaviours[0].method);
  const specimens: Specimen[][] = [];
  for (const form of forms) specimens.push(await runAll(learning, type, experimentsFor(learning, group, form)));
  return group.flatMap((model) => {
    const trials = new Trials(model);
    const scores = forms.flatMap((form, index) => {
      const guesses = readingGuesses(model.layout, form);
      const [best] = ranked(trials, [...guesses.keys()], specimens[index] ?? []);
      const meaning = best && guesses.get(best.guess);
      const isWhole = meaning?.reads !== 'key' || (best?.behaviour.conventions.some && best.behaviour.conventions.none);
      return best?.isConvincing && meaning && isWhole ? [{ ...best, behaviour: { ...best.behaviour, meaning } }] : [];
    });
    const behaviours: Behaviour[] = scores.flatMap(({ behaviour, share }) =>
      share > FLAWLESS || isRevealing(behaviour) ? [behaviour] : [],
    );
    return behaviours.some(isRevealing)
      ? [
          {
            model: { ...model, behaviours: [model.behaviours[0], ...behaviours] },
            // A reader that is often wrong may fit by chance. A list of all that was added can pass for a map of sums.
            points:
              sumOf(scores, ({ share }) => (share > FLAWLESS ? 1 : share / 4)) + Number(model.layout.keys > 0) / 8,
          },
        ]
      : [];
  });
}

/** Models with an adder and its readers, if the type behaves as any collection does. The likeliest comes first. */
export async function* framesOf(study: Study): AsyncGenerator<ReferenceModel> {
  const { traits } = study.learning.oracles;
  const own = study.methods.filter((method) => hasSubject(method) && method.made === undefined);
  const byInputs = (a: PlainFunction, b: PlainFunction): number => a.inputs.length - b.inputs.length;
  const hint = ({ callable }: PlainFunction): number =>
    Number(traits.does(callable, 'takesItems', 'stores')) -
    Number(traits.isQuery(callable) || traits.does(callable, 'removes'));
  const adders = own.filter((method) => !isReadOnly(method)).sort((a, b) => hint(b) - hint(a) || byInputs(a, b));
  const asks = (method: PlainFunction): number =>
    Number(isReadOnly(method) || traits.isQuery(method.callable) || traits.does(method.callable, 'handsOver'));
  const telling = own
    .filter(
      ({ inputs, outputs }) => outputs.length > 0 && inputs.every(({ sort }) => sort !== 'list' && sort !== 'peer'),
    )
    .sort((a, b) => asks(b) - asks(a));
  const readers = MOST.readers
    .flatMap((most, count) => telling.filter(({ inputs }) => inputs.length === count).slice(0, most))
    .flatMap((method) => formsOf(method).slice(0, 1))
    .flatMap((form) => [
      form,
      ...(form.method.ports.some(({ kind }) => kind === 'room') ? (narrowedForms(form)[0] ?? []) : []),
    ]);
  for (const start of readers.length > 0 && adders.length > 0 ? await startsOf(study) : []) {
    const forms = adders.flatMap((method) => formsOf(method).slice(0, 1));
    const narrowed = forms.flatMap((form) => narrowedForms(form).flatMap((each) => each.slice(0, 1)));
    const all = [...forms, ...narrowed].flatMap((form) => adderGroups(study.type, start, form));
    // Adding at the end, a position is always the size. So a key would pass for one, and that is the last resort.
    const tierOf = ([first]: readonly ReferenceModel[]): number => {
      const meaning = first?.behaviours[0].meaning;
      return meaning?.slots.includes('place') ? 2 : Number(meaning?.forRow !== undefined);
    };
    for (const [tier, most] of [MOST.adders, 2 * KEY_RANGES.length, MOST.rivals].entries()) {
      const frames: Frame[] = [];
      let rivals = 0;
      for (const group of all.filter((each) => tierOf(each) === tier).slice(0, most))
        if (frames.length === 0 || (tier < 2 && rivals++ < MOST.rivals))
          frames.push(...(await bestOf(study, group, readers)));
      const [best] = frames.sort((a, b) => b.points - a.points);
      if (best) yield best.model;
    }
  }
}
