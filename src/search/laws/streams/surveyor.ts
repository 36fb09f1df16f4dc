// Tries a supposed law of streams on varied cases, and keeps the laws that are found.
import { saying } from '../../../contracts/docs/phrases.js';
import type { Callable } from '../../../program/api-spec.js';
import type { FoundLaw } from '../../../program/contract.js';
import { firstOfEach, groupBy, sum } from '../../../program/lists.js';
import { isPipeOperation } from '../../../program/pipes.js';
import { type Step } from '../../../program/sequence.js';
import { TWO_FRAMES } from '../../../relations/kinds/stream-round-trip.js';
import { type BaseSequence, type RelationTest } from '../../../relations/relation-test.js';
import type { FlowRun } from '../../../relations/streams/flow-run.js';
import { closestTo, type StreamLaw } from '../../../relations/streams/laws.js';
import { MATCHINGS } from '../../../relations/streams/options.js';
import { ESSENTIAL } from '../../../relations/streams/same-runs.js';
import type { ApiTraits } from '../../../relations/traits.js';
import type { Learning } from '../learning.js';
import {
  basesFor,
  dataSizeOf,
  isUnbroken,
  replanned,
  type Sighting,
  sight,
  type Supposal,
  tallyOf,
  varietyOf,
} from './trials.js';

/** How many cases it takes to rule a law out, and to survey one that is left. */
const CASES = { glance: 5, survey: 72 };
/** The share of its cases in which a law must hold: where names or docs speak for it, where not, and to be sure. */
export const SHARE = { hinted: 0.4, plain: 0.85, sure: 0.96 };
/** A check that is not essential may differ by design, so it must hold this often and never break, unless it is all there is or names back it. */
const VIEW = { held: 5, broken: 0.25, rare: 0.15 };
const LEAST = { held: 8, variety: 4 };
/** How many valid settings are kept. */
const MOST_SETTINGS = 16;
export const MOST_PARTNERS = 6;
const [SHORTEST, LONGEST] = [6, 150];

export type LawTest = (test: RelationTest, law: StreamLaw) => readonly FlowRun[];

/** The few that are worth trying together with a function. */
export const partnersOf = <T>(items: readonly T[], to: Callable, op: (item: T) => string): T[] =>
  closestTo(to.name, items, op).slice(0, MOST_PARTNERS);

export class Surveyor {
  readonly laws: FoundLaw[] = [];
  readonly traits: ApiTraits;
  private readonly pools = new Map<string, readonly BaseSequence[]>();
  private readonly refilled = new Set<string>();

  constructor(readonly learning: Learning) {
    this.traits = learning.oracles.traits;
  }

  private pool(op: string): readonly BaseSequence[] {
    const bases = this.pools.get(op) ?? basesFor(this.learning, op, CASES.survey);
    this.pools.set(op, bases);
    return bases;
  }

  shortCases(op: string): BaseSequence[] {
    return this.pool(op)
      .filter((base) => dataSizeOf(base) >= SHORTEST && dataSizeOf(base) <= LONGEST)
      .map((base, index) => replanned(base, { first: 1 + (index % 3), second: 2 + (index % 5), room: 0 }));
  }

  add(relation: string, functions: readonly string[], law: StreamLaw): void {
    this.laws.push({ relation, functions, variant: JSON.stringify(law) });
  }

  /** The share of a few cases that hold, or 0 if that is too small for a law. */
  async glance(bases: readonly BaseSequence[], law: StreamLaw, test: LawTest): Promise<number> {
    const sightings = await sight(this.learning, bases, (own) => test(own, law));
    const { held, share } = tallyOf(sightings, 'output', 'value');
    return held > 1 && share >= SHARE.hinted ? share : 0;
  }

  private settingsIn(sightings: readonly Sighting[]): StreamLaw['settings'] {
    const steps = sightings.flatMap(({ base }) => base.steps).filter(({ op }) => !isPipeOperation(op));
    const numbersOf = ({ op, args }: Step): (number | null)[] =>
      args.map((arg, index) =>
        arg.kind === 'number' &&
        this.traits.spec.get(op).contract.roles[index]?.kind === 'number' &&
        Number.isSafeInteger(arg.value)
          ? arg.value
          : null,
      );
    const groups = groupBy(
      steps.filter((step) => numbersOf(step).filter((each) => each !== null).length > 1),
      ({ op }) => op,
    );
    // Most valid settings are alike, such as those with no flag. The ones with the rarest values are kept.
    const rarest = (lists: (number | null)[][]): (number | null)[][] => {
      const rarity = (list: (number | null)[]): number =>
        sum(list.map((value, at) => 1 / lists.filter((each) => each[at] === value).length));
      return firstOfEach(lists, String)
        .toSorted((a, b) => rarity(b) - rarity(a))
        .slice(0, MOST_SETTINGS);
    };
    return Object.fromEntries([...groups].map(([op, own]) => [op, rarest(own.map(numbersOf))]));
  }

  /** Tries all of a law's checks on varied cases. Gives the law with those that hold, if the essential ones do. */
  async survey(
    op: string,
    law: StreamLaw,
    test: LawTest,
    isHinted: boolean,
    isLenient = false,
  ): Promise<{ law: StreamLaw; sightings: Sighting[] } | undefined> {
    const supposal: Supposal = (own) => test(own, { ...law, views: ['*'] });
    const sightings = await sight(this.learning, this.pool(op), supposal);
    // Many bases have options that are refused. Others take their place, for the surveys after this one too.
    if (sightings.length >= LEAST.held && sightings.length < CASES.survey * SHARE.plain && !this.refilled.has(op)) {
      sightings.push(...(await sight(this.learning, basesFor(this.learning, op, CASES.survey), supposal)));
      this.pools.set(op, sightings.map(({ base }) => base).slice(0, CASES.survey));
      this.refilled.add(op);
    }
    // A writer that holds back short output agrees with itself in most cases, whatever it would write.
    const gives = sightings.some(({ size }) => size > 0);
    const { share } = tallyOf(
      sightings.filter((each) => !gives || each.size > 0 || !isUnbroken(each)),
      ...ESSENTIAL,
    );
    const held = sightings.filter((each) => each.held.size > 0).length;
    if (held < LEAST.held || share < (isHinted ? SHARE.hinted : SHARE.plain)) return undefined;
    const sound = sightings.filter(isUnbroken);
    const showsNothing = varietyOf(sightings, ({ size, mark }) => `${size} ${mark}`) < LEAST.variety;
    const isStated = saying([this.traits.spec.get(law.flow.feed.op)], 'sameHoweverCut', 'general') !== undefined;
    const { script, drain } = law.flow;
    const givesBlocks = script === 'collect' || drain?.output !== undefined;
    const holds = (label: string): boolean => {
      const tally = tallyOf(sound, label);
      const isRare = tally.broken <= VIEW.rare * varietyOf(sound, (each) => each.held.get(label));
      if (tally.held < VIEW.held) return false;
      if (showsNothing || isLenient || label === TWO_FRAMES) return tally.share >= 1 - VIEW.broken;
      // The docs that say so speak for what the object shows at the end too.
      if (isStated && this.traits.spec.find(label)) return tally.share >= SHARE.hinted;
      // What depends on the cuts by design does so in most cases. But blocks of output may differ only when one is full.
      return tally.broken === 0 || (isRare && label === 'events' && !givesBlocks);
    };
    const views = [...new Set(sound.flatMap((each) => [...each.held.keys()]))].filter(
      (label) => !ESSENTIAL.includes(label) && holds(label),
    );
    const isVaried = (label: string): boolean => varietyOf(sound, (each) => each.held.get(label)) >= LEAST.variety;
    const isDenied = sound.some(({ broken }) =>
      [...broken].some((label) => tallyOf(sound, label).share < 1 - VIEW.broken),
    );
    const isTrivial = showsNothing && (isDenied || ![...views, 'value'].some(isVaried));
    // What is lost by design depends on the bytes, and shows in short cases too.
    const short = sightings.filter(({ base }) => dataSizeOf(base) <= LONGEST);
    const isSure = Math.max(share, tallyOf(short, ...ESSENTIAL).share) >= SHARE.sure;
    return isTrivial ? undefined : { law: { ...law, views, isSure, settings: this.settingsIn(sightings) }, sightings };
  }

  async matchingFor(
    op: string,
    law: StreamLaw,
    test: LawTest,
    bases: readonly BaseSequence[] = this.shortCases(op).slice(0, 2 * CASES.glance),
  ): Promise<StreamLaw | undefined> {
    const ops = [law.flow, law.other].flatMap((flow) => [flow?.start ?? flow?.feed.op ?? []].flat());
    const hasNumbers = ops.some((name) =>
      this.traits.spec.get(name).contract.roles.some(({ kind }) => kind === 'number'),
    );
    let best: { law?: StreamLaw; share: number } = { share: 0 };
    for (const matching of hasNumbers ? MATCHINGS : MATCHINGS.slice(0, 1)) {
      const share = best.share < 1 ? await this.glance(bases, { ...law, matching }, test) : 0;
      if (share > best.share) best = { law: { ...law, matching }, share };
    }
    return best.law;
  }
}
