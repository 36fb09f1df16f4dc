// Generates valid sequences, and mutates them.
import type { Hints } from '../contracts/usage.js';
import type { Callable } from '../program/api-spec.js';
import { type Random, runningTotals } from '../program/random.js';
import { replaceArg } from '../program/edit.js';
import { withCleanup } from '../program/lifetimes.js';
import { MAX_STEPS, nextId, type Sequence, type Step, textsIn } from '../program/sequence.js';
import { Builder, type BuilderContext } from './builder.js';
import { ByteMaker } from './bytes.js';
import type { Catalogue } from './catalogue.js';
import { changeArgument } from './mutators/change-argument.js';
import { failAllocation } from './mutators/fail-allocation.js';
import { runScript } from './mutators/run-script.js';
import { SketchFollower } from './sketch.js';
import { insertCall } from './mutators/insert-call.js';
import type { Mutator, MutatorContext } from './mutators/mutator.js';
import { removeStep } from './mutators/remove-step.js';
import { repeatStep } from './mutators/repeat-step.js';
import { splice } from './mutators/splice.js';
import { swapFunction } from './mutators/swap-function.js';

export const MUTATORS: readonly (readonly [Mutator, weight: number])[] = [
  [changeArgument, 50],
  [insertCall, 24],
  [removeStep, 6],
  [repeatStep, 8],
  [swapFunction, 7],
  [splice, 8],
  [failAllocation, 3],
];
const MUTATOR_TOTALS = runningTotals(MUTATORS.map(([, weight]) => weight));

/** The chance that the next function is one of the favourites. */
const FAVOUR = 0.25;

export interface GeneratorOptions extends Pick<BuilderContext, 'prefers' | 'longest'> {
  readonly hints: Hints;
  /** Text that the library has given as output. */
  readonly dictionary?: readonly string[];
  /** The chance of sampling each of the catalogue's functions. If absent, all have the same. */
  readonly chances?: readonly number[];
  readonly risks?: ReadonlyMap<string, number>;
  readonly interestingShare?: number;
  /** Picks a sequence of the corpus. */
  readonly other?: () => readonly Step[];
  /** Functions to call far more often than the others. */
  readonly favourites?: readonly Callable[];
}

export class Generator implements MutatorContext {
  readonly bytes: ByteMaker;
  readonly hints: Hints;
  readonly risks: GeneratorOptions['risks'];
  readonly prefers: GeneratorOptions['prefers'];
  readonly longest: GeneratorOptions['longest'];
  private readonly cleanups = new Map<readonly Step[], readonly Step[]>();
  private readonly totals: readonly number[];

  constructor(
    readonly catalogue: Catalogue,
    readonly random: Random,
    private readonly supplies: GeneratorOptions,
  ) {
    this.bytes = new ByteMaker(random, supplies.hints, supplies.dictionary ?? [], supplies.interestingShare, () =>
      random.pick(textsIn(this.other())),
    );
    this.hints = supplies.hints;
    this.risks = supplies.risks;
    this.prefers = supplies.prefers;
    this.longest = supplies.longest;
    this.totals = runningTotals(supplies.chances ?? catalogue.functions.map(() => 1));
  }

  other(): readonly Step[] {
    return this.supplies.other?.() ?? [];
  }

  private favourite(): Callable | undefined {
    const { favourites = [] } = this.supplies;
    return favourites.length > 0 && this.random.chance(FAVOUR) ? this.random.pick(favourites) : undefined;
  }

  private sample(): Callable | undefined {
    return this.favourite() ?? this.catalogue.functions[this.random.weighted(this.totals)];
  }

  nextFunction(builder: Builder): ReturnType<MutatorContext['nextFunction']> {
    const { random, catalogue } = this;
    const onto = builder.subject();
    const { follows } = this.supplies.hints;
    const last = builder.steps.at(-1)?.op ?? '';
    const shown =
      random.chance(0.2) && Object.hasOwn(follows, last)
        ? catalogue.usableNamed(random.pick(follows[last] ?? []) ?? '')
        : undefined;
    const related =
      onto && random.chance(0.85) ? random.pick(catalogue.consumers(onto.type, onto.destructor)) : undefined;
    const callable = this.favourite() ?? shown ?? related ?? this.sample();
    return callable && { callable, onto };
  }

  /** As in LISA: four or five functions, sampled by their energy, make one sequence. */
  combination(): Sequence {
    const builder = new Builder(this);
    for (let count = this.random.between(4, 5); count > 0; count--) {
      const callable = this.sample();
      if (callable) builder.call(callable);
    }
    return builder.finish();
  }

  /** A short sequence that ends with `callable`, after `warmUp` other calls on its objects. */
  leadingTo(callable: Callable, warmUp: number): readonly Step[] | undefined {
    const draft = new Builder(this);
    const last = draft.call(callable);
    if (!last || warmUp === 0) return last && draft.steps;
    const builder = new Builder(this, nextId(draft.steps));
    for (const step of draft.steps.slice(0, -1)) builder.keep(step);
    for (let count = warmUp; count > 0; count--) {
      const next = this.nextFunction(builder);
      if (next?.onto) builder.call(next.callable, next.onto);
    }
    return (
      builder.complete(
        callable,
        last.args.map((arg) => (arg.kind === 'ref' && this.random.chance(0.8) ? arg : undefined)),
      ) && builder.steps
    );
  }

  /** Appends a call of `callable` on an object that the steps made. */
  extension(steps: readonly Step[], callable: Callable): readonly Step[] {
    const builder = new Builder(this, nextId(steps));
    for (const step of steps) builder.keep(step);
    builder.call(callable, builder.subject());
    return builder.steps;
  }

  /** Follows the calls of one of the project's own tests. */
  sketch(): Sequence | undefined {
    const sketch = this.random.pick(this.hints.sketches);
    return sketch && new SketchFollower(this).follow(sketch).finish();
  }

  script(steps: readonly Step[]): Sequence {
    return runScript(this, steps).finish();
  }

  /** Changes one string. No object's lifetime changes, so this costs far less than any other mutation. */
  mutateText(steps: readonly Step[]): Sequence | undefined {
    const {
      random,
      catalogue: { spec },
    } = this;
    const places = steps.flatMap((step, at) =>
      spec.get(step.op).contract.roles.flatMap((role, index) => {
        const arg = step.args[index];
        return role.kind === 'bytes' && (role.style === 'text' || role.style === 'data') && arg?.kind === 'text'
          ? [{ step, at, index, role, arg }]
          : [];
      }),
    );
    const place =
      places[
        random.weighted(runningTotals(places.map(({ arg }, order) => (order + 2) * Math.min(40, 2 + arg.text.length))))
      ];
    if (!place) return undefined;
    const changed = replaceArg(
      spec,
      place.step,
      place.index,
      this.bytes.mutate(place.role, place.arg, textsIn(steps)),
      steps,
    );
    const cleanup = this.cleanups.get(steps) ?? withCleanup(spec, steps).cleanup.slice(0, MAX_STEPS - steps.length);
    this.cleanups.set(steps, cleanup);
    return spec.satisfies(changed) ? { steps: steps.with(place.at, changed), cleanup } : undefined;
  }

  mutation(steps: readonly Step[]): Sequence {
    const mutate = (from: readonly Step[]): Builder =>
      (MUTATORS[this.random.weighted(MUTATOR_TOTALS)]?.[0] ?? insertCall)(this, from);
    let builder = mutate(steps);
    while (this.random.chance(0.3)) builder = mutate(builder.steps);
    return builder.finish();
  }
}
