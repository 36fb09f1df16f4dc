// For each rule, the bases on which its tests met something new, to mutate further. This is to a rule what the corpus
// is to the suite, but it also rewards comparisons that come out equal or near (see runtime/states.c). No base becomes a
// test.

/** As in runtime/states.c. */
const STATES = 1 << 16;
/** About how many rules a slice gets the pools of, and how many bases of each: the latest, and others in turn. */
const SENT = { pools: 24, latest: 8, others: 16 };
/** The most bases of one rule and of all. The oldest go first, since what they met is the easiest to meet again. */
const MOST_KEPT = { each: 200, all: 20_000 };
/** The most calls of the corpus that one rule is known to have had. */
const MOST_GIVEN = 2000;
/** The bounds of a rule's richness, and how many central bases give it 1. Those of its last turn count as `recent` each. */
const RICHNESS = { least: 0.5, most: 2.5, usual: 30, recent: 6 };

export interface KeptBase {
  /** Its steps, as JSON. */
  readonly json: string;
  readonly anchor: number;
  /** What its test costs to make and to run, in steps. */
  readonly burden: number;
  /** Integers that its test gave, in decimal. */
  readonly results: readonly string[];
  /** The states that it was the first to meet. */
  readonly states: Uint16Array;
  /** One of those was met in a function of the rule, and not only in the history. */
  readonly isCentral: boolean;
}

export interface BasePool {
  /** A bit for each state that the rule's tests have met. */
  readonly known: Uint8Array;
  readonly bases: readonly KeptBase[];
}

/** A slice favours one group of rules, and gets only their pools. */
export interface PoolGroup {
  readonly groups: number;
  readonly turn: number;
  /** By the rule's key. */
  readonly pools: ReadonlyMap<string, BasePool>;
  /** The ids of the calls in the corpus that each has been tested on. See corpus-calls.ts. */
  readonly given: ReadonlyMap<string, readonly number[]>;
  /** Of the other rules too: high if its functions have many states, and its tests still meet new ones. */
  readonly richness: ReadonlyMap<string, number>;
}

export function hashOf(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) >>> 0;
  return hash;
}

export const isInGroup = ({ groups, turn }: Pick<PoolGroup, 'groups' | 'turn'>, key: string): boolean =>
  (hashOf(key) % 65_521) % groups === turn % groups;

export const noStates = (): Uint8Array => new Uint8Array(STATES / 8);

export const knows = (known: Uint8Array, state: number): boolean =>
  ((known[state >> 3] ?? 0) & (1 << (state & 7))) !== 0;

export function learn(known: Uint8Array, states: Uint16Array): void {
  for (const state of states) known[state >> 3] = (known[state >> 3] ?? 0) | (1 << (state & 7));
}

/** How many central bases a rule has found: in all, and in its last turns. */
interface Finds {
  readonly all: number;
  readonly recent: number;
}

const richnessOf = ({ all, recent }: Finds): number =>
  Math.min(RICHNESS.most, Math.max(RICHNESS.least, Math.sqrt((all + RICHNESS.recent * recent) / RICHNESS.usual)));

export class BasePools {
  private readonly finds = new Map<string, Finds>();
  private readonly given = new Map<string, readonly number[]>();
  private readonly pools = new Map<string, { known: Uint8Array; bases: KeptBase[] }>();
  private turn = 0;

  merge(found: ReadonlyMap<string, readonly KeptBase[]>, given: PoolGroup['given'] = new Map()): void {
    for (const [key, ids] of given)
      this.given.set(key, [...new Set([...(this.given.get(key) ?? []), ...ids])].slice(-MOST_GIVEN));
    const most = Math.min(MOST_KEPT.each, Math.max(SENT.latest, Math.floor(MOST_KEPT.all / (1 + this.pools.size))));
    for (const [key, bases] of found) {
      const { known, bases: old } = this.pools.get(key) ?? { known: noStates(), bases: [] };
      const all = [...old];
      for (const base of bases) {
        if (base.states.some((state) => !knows(known, state))) all.push(base);
        learn(known, base.states);
      }
      const central = all.slice(old.length).filter(({ isCentral }) => isCentral).length;
      const finds = this.finds.get(key) ?? { all: 0, recent: 0 };
      // A rule that has yet to apply has shown nothing of its functions.
      if (all.length > 0) this.finds.set(key, { all: finds.all + central, recent: (finds.recent + central) / 2 });
      // Those that are not central get half of the room at most.
      const dropped = new Set(all.filter(({ isCentral }) => !isCentral).slice(0, -most >> 1));
      this.pools.set(key, { known, bases: all.filter((base) => !dropped.has(base)).slice(-most) });
    }
  }

  nextGroup(): PoolGroup {
    const group = { groups: Math.max(1, Math.ceil(this.pools.size / SENT.pools)), turn: this.turn++ };
    const round = Math.floor(group.turn / group.groups);
    const sent = ({ known, bases }: BasePool): BasePool => {
      const older = bases.length - SENT.latest;
      const stride = Math.ceil(older / SENT.others);
      return { known: known.slice(), bases: bases.filter((_, at) => at >= older || (at + round) % stride === 0) };
    };
    const chosen = [...this.pools].filter(([key]) => isInGroup(group, key));
    return {
      ...group,
      pools: new Map(chosen.map(([key, pool]) => [key, sent(pool)])),
      given: new Map([...this.given].filter(([key]) => isInGroup(group, key))),
      richness: new Map([...this.finds].map(([key, finds]) => [key, richnessOf(finds)])),
    };
  }
}
