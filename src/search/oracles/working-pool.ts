// One rule's pool of bases, as a slice uses it and adds to it. See base-pools.ts.
import type { ApiSpec } from '../../program/api-spec.js';
import type { Outcome, Trace } from '../../program/observation.js';
import type { Random } from '../../program/random.js';
import type { Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { BaseSequence } from '../../relations/relation-test.js';
import { type BasePool, type KeptBase, knows, learn, noStates } from './base-pools.js';

/** Whether a step is the last call of a function of the rule, works on an object with a state, or neither. */
export type Bearing = 'central' | 'history' | 'none';

export interface UsefulBase extends Pick<KeptBase, 'anchor' | 'burden' | 'states'> {
  isCentral: boolean;
  readonly steps: readonly Step[];
  results: readonly bigint[];
}

/** A base of a greater burden is passed over in proportion. */
const AFFORDABLE = 40;
const MOST_RESULTS = 12;
/** How often a pick is among the bases that were found last, which are the nearest to what is still to be met. */
const FOLLOW_UP = { chance: 0.4, bases: 4 };

/** The last few integers of a run that are no plain truth values. */
export function resultsIn({ values }: Trace): bigint[] {
  const all = [...values.values()].flatMap((each) =>
    each.kind === 'int' ? [each.value] : each.kind === 'text' ? [BigInt(each.length)] : [],
  );
  return [...new Set(all.filter((each) => each * each > 1n).reverse())].slice(0, MOST_RESULTS);
}

const dullness = (base: KeptBase | UsefulBase | undefined): number => (base?.burden ?? 1) * (base?.isCentral ? 1 : 4);

export class WorkingPool {
  private readonly known: Uint8Array;
  /** Those of earlier slices are parsed when they are first picked. */
  private readonly bases: (KeptBase | UsefulBase)[];
  private readonly added: UsefulBase[] = [];

  constructor(
    private readonly spec: ApiSpec,
    pool?: BasePool,
  ) {
    this.known = pool?.known.slice() ?? noStates();
    this.bases = [...(pool?.bases ?? [])];
  }

  /** Keeps the base if its run met a new state, in a step that has a bearing on the rule. */
  offer(
    { steps, anchor }: BaseSequence,
    { states = new Uint32Array() }: Outcome,
    burden: number,
    bearingOf: (step: number) => Bearing,
  ): UsefulBase | undefined {
    const [met, bearings]: [number[], Bearing[]] = [[], []];
    for (const each of states)
      if (!knows(this.known, each & 0xffff) && (bearings[each >> 16] ??= bearingOf(each >> 16)) !== 'none')
        met.push(each);
    if (met.length === 0) return undefined;
    const isCentral = met.some((each) => bearings[each >> 16] === 'central');
    const base = { steps, anchor, burden, isCentral, states: Uint16Array.from(met), results: [] };
    learn(this.known, base.states);
    this.bases.push(base);
    this.added.push(base);
    return base;
  }

  /** Of two, mostly the lighter or the central one. Undefined if there is none, it costs too much, or the contracts have since ruled it out. */
  pick(random: Random): UsefulBase | undefined {
    const { bases } = this;
    const among = Math.min(bases.length, random.chance(FOLLOW_UP.chance) ? FOLLOW_UP.bases : bases.length);
    const [first, second] = [bases.length - 1 - random.below(among), bases.length - 1 - random.below(among)];
    const [a, b] = [dullness(bases[first]), dullness(bases[second])];
    const at = random.chance(b / (a + b)) ? first : second;
    const base = bases[at];
    if (!base || !random.chance(AFFORDABLE / base.burden)) return undefined;
    if ('steps' in base) return base;
    const steps = JSON.parse(base.json) as Step[];
    const parsed = firstMisuse(this.spec, steps) ? undefined : { ...base, steps, results: base.results.map(BigInt) };
    bases.splice(at, 1, ...(parsed ? [parsed] : []));
    return parsed;
  }

  get found(): KeptBase[] {
    return this.added.map(({ steps, results, ...rest }) => ({
      ...rest,
      json: JSON.stringify(steps),
      results: results.map(String),
    }));
  }
}
