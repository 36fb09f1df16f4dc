// Spectrum-based fault localisation: the faulty code runs in every failure, and is the more suspect the fewer of the
// passing runs reach it.
import { sumOf } from '../program/lists.js';
import { edgeOf } from '../program/observation.js';
import { withSources } from '../program/sequence.js';
import type { Neighbourhood, TestedBase } from './neighbours.js';
import type { TriageContext } from './reduce.js';

/** By edge: how suspect it is, from 0 to 1. */
export type Suspects = ReadonlyMap<number, number>;

/** The failures and passes of one rule or promise, and the functions that it is about. */
interface Spectrum {
  readonly around?: Neighbourhood;
  readonly functions: readonly string[];
}

type Edges = ReadonlySet<number>;

const shareWithout = (runs: readonly Edges[], edge: number): number =>
  runs.filter((each) => !each.has(edge)).length / runs.length;

export class FaultLocator {
  private readonly known = new Map<TestedBase, Promise<Edges>>();
  /** Those of all the defects. Code that they often reach is innocent, though it may decide whether one rule fails. */
  private passing: readonly Edges[] = [];

  private constructor(private readonly context: TriageContext) {}

  static async over(context: TriageContext, spectra: readonly Spectrum[]): Promise<FaultLocator> {
    const locator = new FaultLocator(context);
    locator.passing = (await Promise.all(spectra.map((each) => locator.runsOf(each, true)))).flat();
    return locator;
  }

  /** Queries that only show a failure are left out, since unrelated faults share them. */
  private async edgesOf({ steps }: TestedBase, functions: readonly string[]): Promise<Edges> {
    const { traits } = this.context.oracles;
    const acts = steps.filter(({ op }) => functions.includes(op) || !traits.isPureQuery(traits.spec.get(op)));
    const needed = withSources(
      steps,
      acts.map(({ id }) => id),
    );
    const trace = await this.context.trace({ steps: steps.filter(({ id }) => needed.has(id)), cleanup: [] });
    return new Set(trace.features.map(edgeOf));
  }

  private runsOf({ around, functions }: Spectrum, holds: boolean): Promise<Edges[]> {
    const runs = (around ? [around.own, ...around.neighbours] : []).filter((each) => each.holds === holds);
    return Promise.all(
      runs.map((run) => {
        const edges = this.known.get(run) ?? this.edgesOf(run, functions);
        this.known.set(run, edges);
        return edges;
      }),
    );
  }

  async suspectsOf(spectrum: Spectrum): Promise<Suspects> {
    const [failing, passing] = await Promise.all([this.runsOf(spectrum, false), this.runsOf(spectrum, true)]);
    const always = [...(failing[0] ?? [])].filter((edge) => shareWithout(failing, edge) === 0);
    // The square lets a few strong suspects outweigh many weak ones.
    const weighed = always.map(
      (edge) => [edge, (shareWithout(passing, edge) * shareWithout(this.passing, edge)) ** 2] as const,
    );
    return new Map(weighed.filter(([, weight]) => weight > 0));
  }
}

/** The cosine of the two, from 0 to 1. NaN if one has no suspects, as where only a value is wrong and no path differs. */
export const likeness = (a: Suspects, b: Suspects): number =>
  sumOf([...a], ([edge, weight]) => weight * (b.get(edge) ?? 0)) /
  (Math.hypot(...a.values()) * Math.hypot(...b.values()));
