// A reference model as data: how the rows are laid out, how an object is made, and what each function was found to do.
import type { FoundLaw } from '../../program/contract.js';
import { firstOfEach } from '../../program/lists.js';
import type { Rule } from '../relation.js';
import type { ApiTraits } from '../traits.js';
import type { Atom, Layout } from './contents.js';
import type { RowMeaning } from './meaning.js';
import { type PlainFunction, methodOf, shapeOf } from './methods.js';
import type { Given, Request } from './requests.js';
import { AS_ON_TWIN, isKeeping, vocabularyOf } from './vocabulary.js';

export const MODEL = 'model';
/** While a model is being learned, its adder is taken to work in every situation. */
export const ANY_SITUATION = '*';

export const OVERFLOWS = ['refuses', 'cuts', 'drops the first'] as const;
export type Overflow = (typeof OVERFLOWS)[number];

/** One way to make an empty object. */
export interface Start {
  readonly maker: string;
  readonly args: readonly Atom[];
  readonly capacity?: number;
  /** What becomes of items past the capacity. If that is not known, histories stay within it. */
  readonly overflow?: Overflow;
  /** Its keys are below this, as a bitset's are. */
  readonly universe?: bigint;
}

/** What an output shows: a figure of the effect, always one value, or any number with this sign. */
export type Source = { readonly figure: string } | { readonly is: Atom | null } | { readonly sign: -1 | 1 };

/** How a function behaves in one situation. */
export interface Convention {
  /** It changes nothing, whatever its meaning would do. */
  readonly refuses?: boolean;
  /** What it does with too many items, where that is not what the adder does. */
  readonly overflow?: Overflow;
  /** What its first output mostly is, where no source explains that. Any other answer may be a refusal. */
  readonly usual?: Atom | null;
  /** For each output, the sources that explain it equally well. An output with none is not judged. */
  readonly sources: readonly (readonly Source[])[];
}

/** What an input is always given: a number, or the length of the text before it. Null if it is free. */
export type Setting = bigint | 'length' | null;

/** What one function does, with some of its inputs held. */
interface StoredBehaviour {
  readonly name: string;
  readonly shape: string;
  readonly settings: readonly Setting[];
  readonly meaning: string;
  /** For each slot of the meaning, the index of its input. */
  readonly binding: readonly number[];
  /** By situation. A model says nothing of any other. */
  readonly conventions: Readonly<Partial<Record<string, Convention>>>;
  /** Other meanings that explained the experiments as well. A history that one of them explains shows no fault. */
  readonly rivals?: readonly Pick<StoredBehaviour, 'meaning' | 'binding' | 'conventions'>[];
}

/** A fit with what its names stand for. */
export interface Behaviour extends Omit<StoredBehaviour, 'meaning' | 'shape'> {
  readonly method: PlainFunction;
  readonly meaning: RowMeaning;
}

export interface ReferenceModel {
  readonly type: string;
  readonly layout: Layout;
  /** Sorted rows with equal first columns stay in the order in which they came. If not, histories avoid them. */
  readonly keepsTies: boolean;
  /** The first has the most room. */
  readonly starts: readonly [Start, ...Start[]];
  /** The first is the plainest way to add an item. */
  readonly behaviours: readonly [Behaviour, ...Behaviour[]];
}

type StoredModel = Omit<ReferenceModel, 'behaviours'> & { readonly fits: readonly StoredBehaviour[] };

const lengthOfText = (given: Given | undefined): bigint => BigInt(typeof given === 'string' ? given.length : 0);

const hasSettings = ({ settings }: Pick<StoredBehaviour, 'settings'>, { args }: Pick<Request, 'args'>): boolean =>
  settings.every(
    (each, index) => each === null || args[index] === (each === 'length' ? lengthOfText(args[index - 1]) : each),
  );

/** Fills in the inputs that are held. */
export const withSettings = (settings: readonly Setting[], args: readonly Given[]): Given[] =>
  settings.map((each, index) => (each === 'length' ? lengthOfText(args[index - 1]) : (each ?? args[index] ?? 0n)));

/** The start that a call of a maker is. */
export const startFor = ({ starts }: ReferenceModel, { method, args }: Request): Start | undefined =>
  starts.find((each) => each.maker === method.callable.name && each.args.every((arg, index) => arg === args[index]));

export const behaviourFor = ({ behaviours }: ReferenceModel, request: Request): Behaviour | undefined =>
  behaviours.find((each) => each.method === request.method && hasSettings(each, request));

/** The models that differ from this one by a rival meaning for one of these functions. */
export function rivalsOf(model: ReferenceModel, used: ReadonlySet<Behaviour | undefined>): ReferenceModel[] {
  const [adder, ...others] = model.behaviours;
  return others.flatMap((each, at) =>
    (used.has(each) ? (each.rivals ?? []) : []).flatMap((rival): ReferenceModel[] => {
      const meaning = vocabularyOf(model.layout).meanings.get(rival.meaning);
      return meaning ? [{ ...model, behaviours: [adder, ...others.with(at, { ...each, ...rival, meaning })] }] : [];
    }),
  );
}

/** One law for each function. That of the adder holds the whole model. */
export function lawsOf({ behaviours, ...rest }: ReferenceModel): FoundLaw[] {
  const fits = behaviours.map(
    ({ method, meaning, ...fit }): StoredBehaviour => ({ ...fit, shape: shapeOf(method), meaning: meaning.name }),
  );
  const whole = JSON.stringify({ ...rest, fits } satisfies StoredModel, (_, value: unknown) =>
    typeof value === 'bigint' ? { integer: String(value) } : value,
  );
  return firstOfEach(fits, ({ name }) => name).map(({ name }, index) => ({
    relation: MODEL,
    functions: [name],
    variant: index === 0 ? whole : rest.type,
  }));
}

function revived(traits: ApiTraits, variant: string): ReferenceModel | undefined {
  const { fits, ...rest } = JSON.parse(variant, (_, value: unknown) =>
    typeof value === 'object' && value !== null && 'integer' in value ? BigInt(String(value.integer)) : value,
  ) as StoredModel;
  const methodNamed = (name: string): PlainFunction | undefined => {
    const callable = traits.spec.find(name);
    return callable && methodOf(traits, rest.type, callable);
  };
  const [adder, ...others] = fits.flatMap(({ shape, ...fit }) => {
    const [method, meaning] = [methodNamed(fit.name), vocabularyOf(rest.layout).meanings.get(fit.meaning)];
    return method && meaning && shapeOf(method) === shape ? [{ ...fit, method, meaning }] : [];
  });
  const canStart = rest.starts.every(({ maker, args }) => methodNamed(maker)?.inputs.length === args.length);
  return adder && adder.name === fits[0]?.name && canStart ? { ...rest, behaviours: [adder, ...others] } : undefined;
}

/** The models that the contracts hold. */
export const modelsOf = (traits: ApiTraits): readonly ReferenceModel[] =>
  traits.memoized('models', () =>
    traits.spec.callables
      .flatMap(({ contract }) => contract.laws ?? [])
      .flatMap(
        ({ relation, variant }) => (relation === MODEL && variant?.startsWith('{') && revived(traits, variant)) || [],
      ),
  );

/** The model that says what a function does. */
export const modelWith = (traits: ApiTraits, name: string | undefined): ReferenceModel | undefined =>
  modelsOf(traits).find(({ behaviours }) => behaviours.some((each) => each.name === name));

/** The relations about a collection that say nothing which a model of all their functions does not. */
const COVERED = new Set([
  ...['add-find', 'inverse-pair', 'merge', 'order', 'others-undisturbed', 'peek-take'],
  ...['positions', 'remove-absent', 'replace-keeps', 'success-has-effect'],
]);

export const isCovered = (traits: ApiTraits, { relation, members }: Rule): boolean =>
  COVERED.has(relation) &&
  members.every((name) =>
    modelWith(traits, name)?.behaviours.some(
      (each) => each.name === name && each.meaning !== AS_ON_TWIN && !isKeeping(each.meaning),
    ),
  );
