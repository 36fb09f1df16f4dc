// Aims a search at the mutants that a suite leaves alive, and adds the tests that kill them.
import type { Hints } from '../../contracts/usage.js';
import { draftTests } from '../assert/draft.js';
import { isNoticed } from '../../program/divergence.js';
import { withCleanup } from '../../program/lifetimes.js';
import { settle } from '../../program/observation.js';
import { Random } from '../../program/random.js';
import { renumber, type Sequence, type Step } from '../../program/sequence.js';
import { shrink } from '../../program/shrink.js';
import type { SequenceTest } from '../../program/test-case.js';
import { firstMisuse } from '../../program/validate.js';
import { Survey } from '../../relations/survey.js';
import { Batcher } from '../../exec/batcher.js';
import { catalogueOf } from '../../search/catalogue.js';
import { Generator } from '../../search/generator.js';
import { withLooks } from '../../search/observer-calls.js';
import { type Arena, switchesIn } from './mutant-build.js';

export interface Strengthening {
  readonly arena: Arena;
  readonly hints: Hints;
  readonly neverPin: ReadonlySet<string>;
  readonly seed: number;
  readonly corpus: readonly (readonly Step[])[];
  /** The most tests to add. */
  readonly room: number;
  readonly isOver: (runs: number) => boolean;
  readonly onProgress: (alive: number, added: number) => void;
}

interface Quarry {
  /** Sequences that reach it. */
  readonly footholds: (readonly Step[])[];
  tries: number;
  /** How often it changed only what no test may pin. */
  escapes: number;
}

const BATCH = 150;
const MOST = { footholds: 6, perSequence: 4, escapes: 3 };
/** Runs spent on shrinking each sequence. */
const EFFORT = 60;
/** The share of proposals that only look for a way to the mutants that nothing reaches. */
const ROAMING = 0.2;

class Hunter {
  readonly added: SequenceTest[] = [];
  runs = 0;
  private readonly quarries = new Map<number, Quarry>();
  private readonly generator: Generator;
  private readonly survey: Survey;

  constructor(
    private readonly plan: Strengthening,
    readonly alive: Set<number>,
  ) {
    const random = new Random(plan.seed, 0);
    const { model } = plan.arena;
    this.generator = new Generator(catalogueOf(model), random, {
      hints: plan.hints,
      other: () => random.pick(plan.corpus) ?? [],
    });
    this.survey = new Survey(model);
  }

  private get open(): number[] {
    return [...this.quarries]
      .filter(([id, { escapes }]) => this.alive.has(id) && escapes < MOST.escapes)
      .map(([id]) => id);
  }

  /** Of two, the one that was tried less. */
  private propose(open: readonly number[]): Sequence {
    const { generator } = this;
    const { random } = generator;
    const [quarry] = [0, 1]
      .flatMap(() => this.quarries.get(random.pick(open) ?? 0) ?? [])
      .sort((a, b) => a.tries - b.tries);
    const steps = (random.chance(ROAMING) ? undefined : random.pick(quarry?.footholds ?? [])) ?? generator.other();
    return (random.chance(0.3) ? generator.retext(steps) : undefined) ?? generator.mutation(steps);
  }

  /** For each mutant that one of the sequences tells from the library, that sequence. */
  private async expose(proposals: readonly Sequence[]): Promise<Map<number, readonly Step[]>> {
    const { model, runner } = this.plan.arena;
    const { random } = this.generator;
    const items = proposals.map(({ steps }) => ({
      plain: steps,
      sequence: withLooks(this.generator, this.survey, steps),
    }));
    const bouts = (await runner.traceEach(model, items)).flatMap(({ plain, sequence, trace: usual }) => {
      if (usual.ending !== 'clean' || firstMisuse(model, settle(sequence, usual).steps)) return [];
      const met = switchesIn(usual)
        .filter((id) => this.alive.has(id))
        .map((id) => {
          const quarry = this.quarries.get(id) ?? { footholds: [], tries: 0, escapes: 0 };
          this.quarries.set(id, quarry);
          if (quarry.footholds.length < MOST.footholds) quarry.footholds.push(plain);
          else if (random.chance(0.05)) quarry.footholds[1 + random.below(MOST.footholds - 1)] = plain;
          return { id, quarry };
        });
      const chosen = met
        .filter(({ quarry }) => quarry.escapes < MOST.escapes)
        .sort((a, b) => a.quarry.tries - b.quarry.tries)
        .slice(0, MOST.perSequence);
      for (const { quarry } of chosen) quarry.tries++;
      return chosen.map(({ id }) => ({ usual, sequence: { ...sequence, mutant: id } }));
    });
    this.runs += items.length + bouts.length;
    const traced = bouts.length > 0 ? await runner.traceEach(model, bouts) : [];
    return new Map(
      traced.flatMap(({ sequence, usual, trace }) =>
        isNoticed(model, sequence, usual, trace) ? [[sequence.mutant, settle(sequence, usual).steps]] : [],
      ),
    );
  }

  async round(proposals?: readonly Sequence[]): Promise<void> {
    const { arena, neverPin, room } = this.plan;
    const { model, runner } = arena;
    const { open } = this;
    const exposed = [...(await this.expose(proposals ?? Array.from({ length: BATCH }, () => this.propose(open))))];
    if (exposed.length === 0) return;
    const batcher = new Batcher(runner, model);
    const shrinkFor = ([mutant, steps]: (typeof exposed)[number]): Promise<readonly Step[]> =>
      shrink(
        model,
        steps,
        async (shorter) => {
          const sequence = withCleanup(model, shorter);
          const [usual, mutated] = await Promise.all([batcher.trace(sequence), batcher.trace({ ...sequence, mutant })]);
          return isNoticed(model, sequence, usual, mutated) ? settle(sequence, usual).steps : undefined;
        },
        EFFORT,
      );
    const proposed = (await Promise.all(exposed.map(shrinkFor))).map((steps) => ({
      sequence: withCleanup(model, steps),
    }));
    const settled = (await runner.traceEach(model, proposed, { alone: true })).map(({ sequence, trace }) =>
      renumber(settle(sequence, trace)),
    );
    for (const test of await draftTests(
      model,
      runner,
      settled.filter(({ steps }) => !firstMisuse(model, steps)),
      neverPin,
    )) {
      const { killed } = this.added.length < room ? await arena.fight(test, this.alive) : { killed: [] };
      for (const id of killed) this.alive.delete(id);
      if (killed.length > 0) this.added.push(test);
    }
    for (const quarry of exposed.flatMap(([id]) => this.quarries.get(id) ?? [])) quarry.escapes++;
  }
}

export interface Strengthened {
  readonly added: readonly SequenceTest[];
  /** How many of the mutants were killed without the added tests, and with them. */
  readonly killed: { readonly before: number; readonly after: number };
}

export async function strengthen(
  plan: Strengthening,
  tests: readonly SequenceTest[],
  mutants: readonly number[],
): Promise<Strengthened> {
  const alive = new Set(mutants);
  for (const test of tests) for (const id of (await plan.arena.fight(test, alive)).killed) alive.delete(id);
  const before = mutants.length - alive.size;
  const hunter = new Hunter(plan, alive);
  const waiting = plan.corpus.map((steps) => ({ steps, cleanup: [] }));
  while (alive.size > 0 && hunter.added.length < plan.room && !plan.isOver(hunter.runs)) {
    await hunter.round(waiting.length > 0 ? waiting.splice(0, BATCH) : undefined);
    plan.onProgress(alive.size, hunter.added.length);
  }
  return { added: hunter.added, killed: { before, after: mutants.length - alive.size } };
}
