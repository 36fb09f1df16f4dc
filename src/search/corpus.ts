import { edgeOf } from '../program/observation.js';
import { weightOf } from '../program/sequence.js';
import { type Aim, nearnessOf, steered } from './aim/aim.js';
import type { CorpusCandidate, Slice } from './slice.js';
import { BASE_COST } from './strategies.js';

export interface CorpusEntry extends CorpusCandidate {
  readonly json: string;
  /** Of reading it and of running it. */
  readonly burden: number;
  readonly nearness: number;
}

const MOST_OUTPUTS = 400;
/** In steps. A test that has the library print to the terminal runs code of which it sees nothing. */
export const PRINTING = 5;

const burdenOf = ({ sequence, hasPrinted, cost }: CorpusCandidate): number =>
  (2 + weightOf(sequence) + (hasPrinted ? PRINTING : 0)) * Math.sqrt(1 + cost / BASE_COST);

/** The sequences worth mutating: for every feature, the lightest one that has it. */
export class Corpus {
  private readonly champions = new Map<number, CorpusEntry>();
  private readonly counts = new Map<number, number>();
  private readonly edges = new Set<number>();
  private readonly outputs = new Set<string>();
  private all: CorpusEntry[] = [];

  constructor(private readonly aim?: Aim) {}

  get entries(): readonly CorpusEntry[] {
    return this.all;
  }

  get edgeCount(): number {
    return this.edges.size;
  }

  reaches(edge: number): boolean {
    return this.edges.has(edge);
  }

  /** The features that are new, or that it has more lightly. */
  private wonBy(find: CorpusCandidate): Uint32Array {
    const burden = burdenOf(find);
    return find.features.filter(
      (feature) => (this.champions.get(feature)?.burden ?? Number.POSITIVE_INFINITY) > burden,
    );
  }

  wants(find: CorpusCandidate): boolean {
    return this.wonBy(find).length > 0;
  }

  /** Keeps the find if it is wanted. */
  add(find: CorpusCandidate): void {
    const won = this.wonBy(find);
    if (won.length === 0) return;
    const entry = {
      ...find,
      json: JSON.stringify(find.sequence.steps),
      nearness: this.aim ? nearnessOf(this.aim, find.features) : 0,
      burden: burdenOf(find),
    };
    const edges = this.edges.size;
    for (const feature of won) {
      this.champions.set(feature, entry);
      this.edges.add(edgeOf(feature));
    }
    for (const feature of find.features) this.counts.set(edgeOf(feature), (this.counts.get(edgeOf(feature)) ?? 0) + 1);
    this.all.push(entry);
    if (this.edges.size === edges) return;
    for (const output of find.outputs) this.outputs.add(output);
    for (const oldest of [...this.outputs].slice(0, -MOST_OUTPUTS)) this.outputs.delete(oldest);
  }

  /** What a slice needs. An entry is picked more often for rare edges, and less often for being long or slow. With `seeksQuiet`, what only printing sequences reach counts as new. */
  state(seeksQuiet = false): Pick<Slice, 'corpus' | 'weights' | 'known' | 'dictionary'> {
    const rarity = new Map<CorpusEntry, number>();
    const known = new Uint8Array(1 + [...this.edges].reduce((most, edge) => Math.max(most, edge), 0));
    for (const [feature, entry] of this.champions) {
      const edge = edgeOf(feature);
      if (!seeksQuiet || !entry.hasPrinted) known[edge] = (known[edge] ?? 0) | (1 << (feature & 7));
      rarity.set(entry, (rarity.get(entry) ?? 0) + 1 / (this.counts.get(edge) ?? 1));
    }
    this.all = this.all.filter((entry) => rarity.has(entry));
    const weights = this.all.map(
      (entry) => Math.sqrt(rarity.get(entry) ?? 0) / entry.burden / Math.sqrt(1 + entry.cost / BASE_COST),
    );
    return {
      known,
      corpus: this.all.map(({ json }) => json),
      weights: this.aim
        ? steered(
            weights,
            this.all.map(({ nearness }) => nearness),
          )
        : weights,
      dictionary: [...this.outputs],
    };
  }
}
