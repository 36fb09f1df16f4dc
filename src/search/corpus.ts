// The sequences that the search keeps and mutates.
import { isUsableText } from '../contracts/samples.js';
import { edgeOf, type Trace } from '../program/observation.js';
import { type Sequence, weightOf } from '../program/sequence.js';
import { type Aim, nearnessOf, steered } from './aim/aim.js';
import { BASE_COST } from './strategies.js';

/** A clean sequence that may have reached something new. */
export interface CorpusCandidate extends Pick<Trace, 'cost' | 'hasPrinted'> {
  readonly sequence: Sequence;
  readonly features: Uint32Array;
  /** Text that the library gave, to be tried as input. */
  readonly outputs: readonly string[];
}

export function candidateFrom(sequence: Sequence, trace: Trace): CorpusCandidate {
  const texts = [...trace.values.values()].flatMap((value) => ('text' in value ? [value.text] : []));
  return {
    sequence,
    features: Uint32Array.from(trace.features),
    cost: trace.cost,
    hasPrinted: trace.hasPrinted,
    outputs: [...texts, trace.collected].filter((text) => text.length > 2 && isUsableText(text)),
  };
}

/** The corpus as a slice gets it. */
export interface CorpusSnapshot {
  /** Each sequence's steps as JSON, since a slice reads few of them and text is cheap to send. */
  readonly corpus: readonly string[];
  /** How often to pick each of them. */
  readonly weights: readonly number[];
  /** By edge: a bit for each hit-count bucket that has been reached. */
  readonly known: Uint8Array;
  /** The latest outputs of the library. */
  readonly dictionary: readonly string[];
}

export interface CorpusEntry extends CorpusCandidate {
  readonly json: string;
  /** What it costs to read and to run. */
  readonly burden: number;
  readonly nearness: number;
}

const MOST_OUTPUTS = 400;
/** The penalty for printing, in steps. A test cannot see what the library writes to the terminal. */
export const PRINTING = 5;

const burdenOf = ({ sequence, hasPrinted, cost }: CorpusCandidate): number =>
  (2 + weightOf(sequence) + (hasPrinted ? PRINTING : 0)) * Math.sqrt(1 + cost / BASE_COST);

/** Keeps, for every coverage feature, the lightest sequence that has it. */
export class Corpus {
  private readonly lightest = new Map<number, CorpusEntry>();
  private readonly entriesPerEdge = new Map<number, number>();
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

  /** The candidate's features that are new, or that only a heavier entry has. */
  private improvedBy(candidate: CorpusCandidate): Uint32Array {
    const burden = burdenOf(candidate);
    return candidate.features.filter(
      (feature) => (this.lightest.get(feature)?.burden ?? Number.POSITIVE_INFINITY) > burden,
    );
  }

  wants(candidate: CorpusCandidate): boolean {
    return this.improvedBy(candidate).length > 0;
  }

  /** Keeps the candidate if it improves on any feature. */
  add(candidate: CorpusCandidate): void {
    const improved = this.improvedBy(candidate);
    if (improved.length === 0) return;
    const entry = {
      ...candidate,
      json: JSON.stringify(candidate.sequence.steps),
      nearness: this.aim ? nearnessOf(this.aim, candidate.features) : 0,
      burden: burdenOf(candidate),
    };
    const edges = this.edges.size;
    for (const feature of improved) {
      this.lightest.set(feature, entry);
      this.edges.add(edgeOf(feature));
    }
    for (const feature of candidate.features)
      this.entriesPerEdge.set(edgeOf(feature), (this.entriesPerEdge.get(edgeOf(feature)) ?? 0) + 1);
    this.all.push(entry);
    if (this.edges.size === edges) return;
    for (const output of candidate.outputs) this.outputs.add(output);
    for (const oldest of [...this.outputs].slice(0, -MOST_OUTPUTS)) this.outputs.delete(oldest);
  }

  /**
   * An entry is picked more often for rare edges, and less often for being long or slow. With `seeksQuiet`, what only
   * printing sequences reach counts as new.
   */
  snapshot(seeksQuiet = false): CorpusSnapshot {
    const rarity = new Map<CorpusEntry, number>();
    const known = new Uint8Array(1 + [...this.edges].reduce((most, edge) => Math.max(most, edge), 0));
    for (const [feature, entry] of this.lightest) {
      const edge = edgeOf(feature);
      if (!seeksQuiet || !entry.hasPrinted) known[edge] = (known[edge] ?? 0) | (1 << (feature & 7));
      rarity.set(entry, (rarity.get(entry) ?? 0) + 1 / (this.entriesPerEdge.get(edge) ?? 1));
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
