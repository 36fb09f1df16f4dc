// The first step in finding a model: a way to make an object, a way to add to it, and a way to read it that agree on
// one layout of rows.
import { firstOfEach, sumOf } from '../../../program/lists.js';
import { type Atom, type Domain, type Layout, upTo } from '../../../relations/models/contents.js';
import type { RowMeaning } from '../../../relations/models/meaning.js';
import { hasSubject, type Input, isReadOnly, type PlainFunction } from '../../../relations/models/methods.js';
import { ANY_SITUATION, type Behaviour, type ReferenceModel, type Start } from '../../../relations/models/model.js';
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
const MOST = { makers: 2, adders: 10, rivals: 3, readers: [9, 8, 4] };
const SPECIMENS = 6;
const CALLS = 6;

export const isFreeNumber = (input: Input): boolean => input.sort === 'number' && !input.options?.length;

function startsOf({ methods }: Study): Start[] {
  const isSimple = (method: PlainFunction): boolean =>
    method.made !== undefined &&
    !hasSubject(method) &&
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
  const starts = makers
    .slice(0, makers[0] && burden(makers[0]) === 0 ? 1 : MOST.makers)
    .flatMap(({ callable, inputs }) =>
      ROOMS.map((room) => ({ maker: callable.name, args: inputs.map((input) => argument(input, room)) })),
    );
  return firstOfEach(starts, ({ maker, args }) => `${maker} ${args.join()}`);
}

/** Values that any collection takes. Experiments widen them later. */
const plainDomain = ({ sort }: Input): Domain =>
  sort === 'text' ? { sort, alphabet: 'abc', shortest: 1, longest: 5 } : { sort: 'number', least: 1n, most: 9n };
const LETTERS: Domain = { sort: 'number', least: 97n, most: 122n };

/** Layouts that take the same calls of the adder. Of two that explain as much, the earlier is taken. */
function layoutsOf(inputs: readonly Input[]): Layout[] {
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
  const listed = (['given', 'rising', 'falling'] as const).map((order) => ({ keys: 0, order }));
  return [...keyed, ...listed].map((each) => ({ ...each, columns, isBytes: false }));
}

/** The ways in which one function may fill an object. Those of a group make the same calls. */
function adderGroups(type: string, start: Start, form: HeldForm): ReferenceModel[][] {
  const inputs = form.method.inputs.filter((_, at) => form.settings[at] === null);
  if (inputs.some(({ sort }) => sort !== 'number' && sort !== 'text') || inputs.length > 3) return [];
  const models = (layouts: readonly Layout[], isPlaced: boolean, isSwapped = false): ReferenceModel[] =>
    layouts.flatMap((layout) => {
      const all = guessesFor(layout, form, ({ isPlain, slots }) => isPlain && slots.includes('place') === isPlaced);
      return firstOfEach(
        isSwapped ? all.filter(({ binding: [first = 0, second = 0] }) => first > second) : all,
        ({ meaning }) => meaning.name,
      ).map((guess) => {
        const adder = { ...guess, name: form.method.callable.name, conventions: { [ANY_SITUATION]: { sources: [] } } };
        return { type, layout, keepsTies: true, starts: [start], behaviours: [adder] };
      });
    });
  const bytes: Layout = { columns: [LETTERS], isBytes: true, order: 'given', keys: 0 };
  const plain = inputs.length > 0 ? models(layoutsOf(inputs), false) : [];
  // A priority may come after its item.
  const swapped =
    inputs.length === 2
      ? models(
          layoutsOf(inputs.toReversed()).filter(({ order, keys }) => order !== 'given' && keys === 0),
          false,
          true,
        )
      : [];
  const placed = inputs.length > 1 ? models(layoutsOf(inputs.slice(1)), true) : [];
  return [models([bytes], false), models([bytes], true), plain, swapped, placed].filter(({ length }) => length > 0);
}

/** With nothing yet to read the contents by, a function that takes items out is judged by its answers alone. */
function readingGuesses(layout: Layout, form: HeldForm): Map<Conjecture, RowMeaning> {
  const guesses = guessesFor(layout, form, ({ reads, changes }) => reads && !(changes && reads === 'key'));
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
  return upTo(SPECIMENS).map(() => {
    const palette = paletteOf(model.layout, model.starts[0], random, true);
    const history = new History(traits, model, model.starts[0], { palette, daring: 0, sizes: [] }, random);
    const object = history.make();
    const tried = upTo(CALLS).map((round) => {
      history.grow(object, round === 0 ? random.between(0, 3) : random.between(1, model.layout.isBytes ? 4 : 2));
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
    const behaviours: Behaviour[] = scores.map(({ behaviour }) => behaviour);
    return behaviours.some(isRevealing)
      ? [
          {
            model: { ...model, behaviours: [model.behaviours[0], ...behaviours] },
            points: sumOf(scores, ({ points }) => Math.min(points, 0.97 * SPECIMENS * CALLS) + CALLS),
          },
        ]
      : [];
  });
}

/** A model with its adder and its readers, if the type behaves as any collection does. */
export async function findFrame(study: Study): Promise<ReferenceModel | undefined> {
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
      ({ inputs, outputs }) => outputs.length > 0 && inputs.every(({ sort }) => sort === 'number' || sort === 'text'),
    )
    .sort((a, b) => asks(b) - asks(a));
  const readers = MOST.readers
    .flatMap((most, count) => telling.filter(({ inputs }) => inputs.length === count).slice(0, most))
    .flatMap((method) => formsOf(method).slice(0, 1))
    .flatMap((form) => [
      form,
      ...(form.method.ports.some(({ kind }) => kind === 'room') ? (narrowedForms(form)[0] ?? []) : []),
    ]);
  for (const start of readers.length > 0 ? startsOf(study) : []) {
    const forms = adders.flatMap((method) => formsOf(method).slice(0, 1));
    const narrowed = forms.flatMap((form) => narrowedForms(form).flatMap((each) => each.slice(0, 1)));
    const all = [...forms, ...narrowed].flatMap((form) => adderGroups(study.type, start, form));
    // Adding at the end, a position is always the size. So a key would pass for one, and that is the last resort.
    const isPlaced = ([first]: readonly ReferenceModel[]): boolean =>
      first?.behaviours[0].meaning.slots.includes('place') === true;
    const groups = [
      ...all.filter((each) => !isPlaced(each)).slice(0, MOST.adders),
      ...all.filter(isPlaced).slice(0, MOST.rivals),
    ];
    const frames: Frame[] = [];
    let rivals = 0;
    for (const group of groups)
      if (frames.length === 0 || (!isPlaced(group) && rivals++ < MOST.rivals))
        frames.push(...(await bestOf(study, group, readers)));
    const [best] = frames.sort((a, b) => b.points - a.points);
    if (best) return best.model;
  }
  return undefined;
}
