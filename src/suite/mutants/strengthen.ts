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
import { ApiTraits } from '../../relations/traits.js';
import { Batcher } from '../../exec/harness/batcher.js';
import { catalogueOf } from '../../search/catalogue.js';
import { Generator } from '../../search/generator.js';
import { withObserverCalls } from '../../search/observer-calls.js';
import { switchesIn } from '../../program/mutant.js';
import type { MutantBuild } from './mutant-build.js';

export interface StrengthenPlan {
  readonly mutantBuild: MutantBuild;
  readonly hints: Hints;
  readonly neverPin: ReadonlySet<string>;
  readonly seed: number;
  readonly corpus: readonly (readonly Step[])[];
  /** The most tests to add. */
  readonly room: number;
  readonly isOver: (runs: number) => boolean;
  readonly onProgress: (alive: number, added: number) => void;
}

interface Survivor {
  /** Sequences that reach it. */
  readonly reachedBy: (readonly Step[])[];
  tries: number;
  /** How often a sequence showed it, and still no test of that sequence killed it, since no assertion may pin what changed. */
  unassertable: number;
}

/** Sequences in a round. */
const BATCH = 150;
/** Sequences kept for a survivor, mutants tried with one sequence, and failures to assert before a mutant is given up. */
const MOST = { reachedBy: 6, perSequence: 4, unassertable: 3 };
/** Runs spent on shrinking each sequence. */
const SHRINK_RUNS = 60;
/** The share of proposals that only look for a way to the mutants that nothing reaches. */
const UNAIMED = 0.2;

class SurvivorSearch {
  readonly added: SequenceTest[] = [];
  runs = 0;
  private readonly survivors = new Map<number, Survivor>();
  private readonly generator: Generator;
  private readonly traits: ApiTraits;

  constructor(
    private readonly plan: StrengthenPlan,
    readonly alive: Set<number>,
  ) {
    const random = new Random(plan.seed, 0);
    const { spec } = plan.mutantBuild;
    this.generator = new Generator(catalogueOf(spec), random, {
      hints: plan.hints,
      other: () => random.pick(plan.corpus) ?? [],
    });
    this.traits = new ApiTraits(spec);
  }

  private get open(): number[] {
    return [...this.survivors]
      .filter(([id, { unassertable }]) => this.alive.has(id) && unassertable < MOST.unassertable)
      .map(([id]) => id);
  }

  /** Picks two surviving mutants at random and targets the less tried, so that no mutant starves. */
  private propose(open: readonly number[]): Sequence {
    const { generator } = this;
    const { random } = generator;
    const [survivor] = [0, 1]
      .flatMap(() => this.survivors.get(random.pick(open) ?? 0) ?? [])
      .sort((a, b) => a.tries - b.tries);
    const steps = (random.chance(UNAIMED) ? undefined : random.pick(survivor?.reachedBy ?? [])) ?? generator.other();
    return (random.chance(0.3) ? generator.mutateText(steps) : undefined) ?? generator.mutation(steps);
  }

  /** Runs the proposals with and without the mutants that they reach. Gives a sequence for each mutant that changed a result. */
  private async expose(proposals: readonly Sequence[]): Promise<Map<number, readonly Step[]>> {
    const { spec, runner } = this.plan.mutantBuild;
    const { random } = this.generator;
    const items = proposals.map(({ steps }) => ({
      plain: steps,
      sequence: withObserverCalls(this.generator, this.traits, steps),
    }));
    const mutated = (await runner.traceEach(spec, items)).flatMap(({ plain, sequence, trace: usual }) => {
      if (usual.ending !== 'clean' || firstMisuse(spec, settle(sequence, usual).steps)) return [];
      const met = switchesIn(usual)
        .filter((id) => this.alive.has(id))
        .map((id) => {
          const survivor = this.survivors.get(id) ?? { reachedBy: [], tries: 0, unassertable: 0 };
          this.survivors.set(id, survivor);
          if (survivor.reachedBy.length < MOST.reachedBy) survivor.reachedBy.push(plain);
          else if (random.chance(0.05)) survivor.reachedBy[1 + random.below(MOST.reachedBy - 1)] = plain;
          return { id, survivor };
        });
      const chosen = met
        .filter(({ survivor }) => survivor.unassertable < MOST.unassertable)
        .sort((a, b) => a.survivor.tries - b.survivor.tries)
        .slice(0, MOST.perSequence);
      for (const { survivor } of chosen) survivor.tries++;
      return chosen.map(({ id }) => ({ usual, sequence: { ...sequence, mutant: id } }));
    });
    this.runs += items.length + mutated.length;
    const traced = mutated.length > 0 ? await runner.traceEach(spec, mutated) : [];
    return new Map(
      traced.flatMap(({ sequence, usual, trace }) =>
        isNoticed(spec, sequence, usual, trace) ? [[sequence.mutant, settle(sequence, usual).steps]] : [],
      ),
    );
  }

  async round(proposals?: readonly Sequence[]): Promise<void> {
    const { mutantBuild, neverPin, room } = this.plan;
    const { spec, runner } = mutantBuild;
    const { open } = this;
    const exposed = [...(await this.expose(proposals ?? Array.from({ length: BATCH }, () => this.propose(open))))];
    if (exposed.length === 0) return;
    const batcher = new Batcher(runner, spec);
    const shrinkFor = ([mutant, steps]: (typeof exposed)[number]): Promise<readonly Step[]> =>
      shrink(
        spec,
        steps,
        async (shorter) => {
          const sequence = withCleanup(spec, shorter);
          const [usual, mutated] = await Promise.all([batcher.trace(sequence), batcher.trace({ ...sequence, mutant })]);
          return isNoticed(spec, sequence, usual, mutated) ? settle(sequence, usual).steps : undefined;
        },
        SHRINK_RUNS,
      );
    const proposed = (await Promise.all(exposed.map(shrinkFor))).map((steps) => ({
      sequence: withCleanup(spec, steps),
    }));
    const settled = (await runner.traceEach(spec, proposed, { alone: true })).map(({ sequence, trace }) =>
      renumber(settle(sequence, trace)),
    );
    for (const test of await draftTests(
      spec,
      runner,
      settled.filter(({ steps }) => !firstMisuse(spec, steps)),
      neverPin,
    )) {
      const { killed } = this.added.length < room ? await mutantBuild.runAgainst(test, this.alive) : { killed: [] };
      for (const id of killed) this.alive.delete(id);
      if (killed.length > 0) this.added.push(test);
    }
    for (const survivor of exposed.flatMap(([id]) => this.survivors.get(id) ?? [])) survivor.unassertable++;
  }
}

export interface Strengthened {
  readonly added: readonly SequenceTest[];
  /** How many of the mutants were killed without the added tests, and with them. */
  readonly killed: { readonly before: number; readonly after: number };
}

export async function strengthen(
  plan: StrengthenPlan,
  tests: readonly SequenceTest[],
  mutants: readonly number[],
): Promise<Strengthened> {
  const alive = new Set(mutants);
  for (const test of tests) for (const id of (await plan.mutantBuild.runAgainst(test, alive)).killed) alive.delete(id);
  const before = mutants.length - alive.size;
  const survivorSearch = new SurvivorSearch(plan, alive);
  const waiting = plan.corpus.map((steps) => ({ steps, cleanup: [] }));
  while (alive.size > 0 && survivorSearch.added.length < plan.room && !plan.isOver(survivorSearch.runs)) {
    await survivorSearch.round(waiting.length > 0 ? waiting.splice(0, BATCH) : undefined);
    plan.onProgress(alive.size, survivorSearch.added.length);
  }
  return { added: survivorSearch.added, killed: { before, after: mutants.length - alive.size } };
}
