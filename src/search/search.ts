import type { Hints } from '../contracts/usage.js';
import { acne, Energy, type EnergySettings } from '../program/energy.js';
import { withCleanup } from '../program/lifetimes.js';
import type { Model } from '../program/model.js';
import { settle } from '../program/observation.js';
import { firstMisuse } from '../program/validate.js';
import type { RuleChoices } from '../relations/rules.js';
import type { Harness } from '../runner/harness.js';
import { Runner } from '../runner/runner.js';
import { Docket } from './attack/docket.js';
import { Ledger } from './attack/ledger.js';
import { Watch } from './attack/watch.js';
import { Corpus } from './corpus.js';
import { countEnding, type Endings, entriesOf, risksOf } from './endings.js';
import { Pool } from './pool.js';
import { type Delta, findFrom, type Slice } from './slice.js';
import { Student, WAVE } from './study/student.js';

export interface SearchPlan extends EnergySettings {
  readonly harness: Harness;
  readonly hints: Hints;
  readonly seed: number;
  readonly jobs: number;
  readonly mix: number;
  readonly choices: RuleChoices;
  /** False leaves relations untested. */
  readonly attacks: boolean;
  readonly budget: { readonly runs: number } | { readonly seconds: number };
  readonly signal?: AbortSignal;
  readonly onProgress?: (state: Searched) => void;
}

export interface Searched {
  readonly model: Model;
  readonly corpus: Corpus;
  readonly run: number;
  readonly endings: Endings;
  readonly ledger: Ledger;
  readonly timeline: readonly Moment[];
}

export interface Moment {
  readonly seconds: number;
  readonly sequences: number;
  readonly edges: number;
}

/** With a budget of runs, a slice sees all but this many before it, however many workers there are. */
const REPEATABLE_LAG = 8;
/** After these many slices, the corpus shows functions at work that the first experiments could not. */
const STUDY_AFTER = [8, 32, 128];

const STUDY_SHARE = 0.4;
/** The share of a slice that tests relations: while coverage grows, and after this many slices in which it did not. */
const ATTACK = { growing: 0.15, level: 0.45, after: 20 };

const sliceSize = (index: number): number => (index < 16 ? 500 : 2000);

class Search implements Searched {
  corpus = new Corpus();
  run = 0;
  readonly endings: Endings = new Map();
  readonly ledger = new Ledger();
  readonly timeline: Moment[] = [];
  private readonly start = Date.now();
  private barren = 0;
  private readonly energy: Energy;
  private readonly deadline: number | undefined;
  private ordered = 0;

  constructor(
    public model: Model,
    private readonly plan: SearchPlan,
    private readonly runners: readonly [Runner, ...Runner[]],
  ) {
    this.energy = new Energy(model.callables.filter(({ operation }) => operation.kind === 'call').length, plan.ngram);
    this.deadline = 'seconds' in plan.budget ? Date.now() + plan.budget.seconds * 1000 : undefined;
  }

  private isOver(): boolean {
    return this.plan.signal?.aborted === true || Date.now() >= (this.deadline ?? Number.POSITIVE_INFINITY);
  }

  private slice(index: number): Slice | undefined {
    const { budget, seed, mix, ngram } = this.plan;
    const count = Math.min(
      sliceSize(index),
      ('runs' in budget ? budget.runs : Number.POSITIVE_INFINITY) - this.ordered,
    );
    if (count <= 0 || this.isOver()) return undefined;
    this.ordered += count;
    return {
      seed,
      index,
      count,
      mix,
      ngram,
      attack: this.plan.attacks
        ? ATTACK.growing + (ATTACK.level - ATTACK.growing) * Math.min(1, this.barren / ATTACK.after)
        : 0,
      tallies: structuredClone(this.ledger.tallies),
      deadline: this.deadline,
      chances: acne(this.energy.values, this.plan),
      risks: risksOf(this.endings),
      ...this.corpus.state(),
    };
  }

  private merge({ run, finds, grams, endings, verdicts }: Delta): void {
    const edges = this.corpus.edgeCount;
    this.ledger.merge(verdicts);
    this.run += run;
    this.energy.record(grams);
    // The contracts may have changed since the slice began.
    for (const find of finds) if (!firstMisuse(this.model, find.sequence.steps)) this.corpus.add(find);
    for (const [name, counts] of endings)
      for (const [ending, count] of entriesOf(counts)) countEnding(this.endings, name, ending, count);
    this.barren = this.corpus.edgeCount > edges ? 0 : this.barren + 1;
    this.timeline.push({
      seconds: (Date.now() - this.start) / 1000,
      sequences: this.run,
      edges: this.corpus.edgeCount,
    });
    this.plan.onProgress?.(this);
  }

  /** Learns, checks the corpus again under what was learned, and adds the experiments that were fit. */
  private async study(student: Student): Promise<void> {
    const examples = this.corpus.entries.map(({ sequence }) => sequence.steps);
    // On a large API the experiments could take all the time. What they do not reach waits for their next turn.
    const pause = Date.now() + ((this.deadline ?? Number.POSITIVE_INFINITY) - Date.now()) * STUDY_SHARE;
    const { model, specimens, failures } = await student.study(
      this.model,
      examples,
      () => this.isOver() || Date.now() > pause,
    );
    const [runner] = this.runners;
    const kept = this.corpus.entries.filter(({ sequence }) => !firstMisuse(model, sequence.steps));
    this.model = model;
    // What crashed in an experiment is ruled out from here on, so this is the only chance to report it.
    const watch = new Watch(new Docket(model, this.plan.choices));
    for (const { sequence, trace } of failures) watch.trouble(sequence, trace);
    this.ledger.merge(watch.ledger.entries());
    if (kept.length < examples.length) {
      this.corpus = new Corpus();
      for (const entry of kept) this.corpus.add(entry);
    }
    const valid = specimens
      .filter((steps) => !firstMisuse(model, steps))
      .map((steps) => ({ sequence: withCleanup(model, steps) }));
    for (const { sequence, trace } of await runner.traceEach(model, valid, { alone: true })) {
      const settled = settle(sequence, trace);
      if (trace.ending === 'clean' && settled.steps.length === sequence.steps.length)
        this.corpus.add(findFrom(settled, trace));
    }
    this.plan.onProgress?.(this);
  }

  async perform(pool: Pool): Promise<void> {
    const { budget, jobs, hints, seed } = this.plan;
    const student = new Student(this.runners, hints, seed);
    await this.study(student);
    const lag = 'runs' in budget ? REPEATABLE_LAG : jobs + 1;
    const pending: Promise<Delta>[] = [];
    for (let merged = 0; ; ) {
      while (pending.length < lag) {
        const slice = this.slice(merged + pending.length);
        if (!slice) break;
        const delta = pool.run(slice, this.model.contracts);
        // It is awaited in its turn, and must not count as unhandled before then.
        delta.catch(() => {});
        pending.push(delta);
      }
      const oldest = pending.shift();
      if (!oldest) return;
      this.merge(await oldest);
      if (this.plan.signal?.aborted) return;
      if (STUDY_AFTER.includes(++merged) && !this.isOver()) await this.study(student);
    }
  }
}

/** Learns valid use by experiment, and searches under it until the budget is spent. */
export async function search(model: Model, plan: SearchPlan): Promise<Searched> {
  const { harness, hints, jobs } = plan;
  const runners = [
    new Runner(harness),
    ...Array.from({ length: Math.min(jobs, WAVE) - 1 }, () => new Runner(harness)),
  ] as const;
  const pool = new Pool({ api: model.api, harness, hints, choices: plan.choices }, jobs);
  const state = new Search(model, plan, runners);
  try {
    await state.perform(pool);
  } finally {
    await Promise.all([pool, ...runners].map((each) => each.close()));
  }
  return state;
}
