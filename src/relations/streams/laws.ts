// What the relations of streams share: the form of what was learned, and how it is supported.
import { saying } from '../../contracts/docs/phrases.js';
import type { Callable } from '../../program/api-spec.js';
import { namedOnly } from '../../program/lexicon.js';
import { words } from '../../program/words.js';
import { doubted, type Relation, type RelationInstance, ruleKey, type Support } from '../relation.js';
import type { ApiTraits } from '../traits.js';
import { endsOf, type Flow, feedsOf, inputsOf, objectsOf, portsOf, UNLIMITED, wholeOf } from './flow.js';
import type { Matching } from './options.js';
import type { FlowSource } from './stream-case.js';

/** The variant of a law of streams, which is stored as JSON. */
export interface StreamLaw {
  readonly flow: Flow;
  readonly source?: FlowSource;
  /** The flow that it is compared with, and how their options correspond. */
  readonly other?: Flow;
  readonly matching?: Matching;
  /** The labels of the checks that were found to hold, besides those that every stream must pass. */
  readonly views?: readonly string[];
  /** It held in nearly all trials, with random bytes among them. */
  readonly isSure?: boolean;
  /** A store only keeps its input. A compressor shortens repeats, and has a choice of how. */
  readonly kind?: 'store' | 'compressor' | 'coder';
  /** By operation: some lists of arguments with which the stream's options were accepted. Null stands for no number. */
  readonly settings?: Readonly<Record<string, readonly (readonly (number | null)[])[]>>;
  /** Which of its forms the relation takes, in that relation's own words. */
  readonly form?: string;
}

/** The likeliest flow through these functions, for a rule that the user declares and no experiment found. */
export function guessFlow(
  traits: ApiTraits,
  feeder: Callable,
  finisher?: Callable,
  starter?: Callable,
): Flow | undefined {
  const [input] = inputsOf(traits, feeder);
  const { subject, type } = objectsOf(traits, feeder);
  if (input === undefined || subject < 0) return input === undefined ? undefined : wholeOf(traits, feeder, input);
  const [reading] = feedsOf(traits, feeder, input);
  if (!reading) return undefined;
  const feed = feeder.operation.result.kind === 'int' ? { ...reading, good: [0, UNLIMITED] as const } : reading;
  const finish = endsOf(traits, feed).find(({ op, flag }) =>
    finisher
      ? op === finisher.name && op !== feeder.name
      : words(flag?.kind === 'constant' ? flag.names.join() : op).some((word) => namedOnly('digests', word)),
  );
  const makers = traits.calls.filter((each) => each.contract.yields.some((made) => made.type === type));
  const start = starter ?? closestTo(feeder.name, makers, ({ name }) => name)[0];
  return { start: start?.name, feed, finish };
}

/** How many words two names share, less a little for each that they do not. */
export function kinship(a: Pick<Callable, 'name'>, b: Pick<Callable, 'name'>): number {
  const stems = ({ name }: Pick<Callable, 'name'>): string[] =>
    words(name).map((word) => word.replace(/(e|er|ed|or)$/, ''));
  const shared = stems(a).filter((stem) => stems(b).includes(stem)).length;
  return shared - (stems(a).length + stems(b).length - 2 * shared) / 10;
}

/** The items in the order of their kinship with a name, the closest first. */
export const closestTo = <T>(name: string, items: readonly T[], nameOf: (item: T) => string): T[] =>
  items.toSorted((a, b) => kinship({ name: nameOf(b) }, { name }) - kinship({ name: nameOf(a) }, { name }));

/** The variant that an experiment found for a relation between these functions. */
export function foundVariant(relation: string, members: readonly Callable[]): string | undefined {
  const key = ruleKey(
    relation,
    members.map(({ name }) => name),
  );
  return members[0]?.contract.laws?.find((law) => ruleKey(law.relation, law.functions) === key)?.variant;
}

interface StreamKind {
  readonly name: string;
  readonly weight?: number;
  /** How many functions it has. */
  readonly members: number;
  readonly guess: (traits: ApiTraits, ...members: Callable[]) => StreamLaw | undefined;
  readonly instantiate: (traits: ApiTraits, law: StreamLaw, ...members: Callable[]) => RelationInstance | undefined;
}

/** A relation whose rules an experiment finds. One that is declared uses what was found of it, or else a guess. */
export function streamRelation({ members: count, guess, instantiate, ...rest }: StreamKind): Relation {
  const instantiateVariant: Relation['instantiateVariant'] = (traits, variant, ...members) => {
    const law = JSON.parse(variant) as StreamLaw;
    const ports = [law.flow, law.other, law.source?.flow].flatMap(portsOf);
    return ports.every(({ op }) => traits.spec.find(op)) ? instantiate(traits, law, ...members) : undefined;
  };
  return {
    ...rest,
    isFitted: true,
    instantiateVariant,
    instantiate(traits, ...members) {
      const found = foundVariant(rest.name, members);
      if (found !== undefined) return instantiateVariant(traits, found, ...members);
      const law = members.length >= count ? guess(traits, ...members) : undefined;
      return law && instantiate(traits, law, ...members);
    },
  };
}

/** Doubts that two runs of a compressor write the same, unless the docs speak of pieces. */
export const unlessCompressing = (support: Support, { kind }: StreamLaw, feeder: Callable): Support =>
  kind === 'compressor' && !saying([feeder], 'sameHoweverCut', 'general')
    ? doubted(support, 'a compressor may write the same data in several ways')
    : support;
