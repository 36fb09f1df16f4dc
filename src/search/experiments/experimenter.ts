// Corrects and completes the guessed contracts by experiment, one function at a time.
import pMap from 'p-map';
import { withFamilies, withKnownDestructors } from '../../contracts/destructors.js';
import type { Hints } from '../../contracts/usage.js';
import type { Contract } from '../../program/contract.js';
import { withCleanup } from '../../program/lifetimes.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { TROUBLE } from '../../program/observation.js';
import { Random } from '../../program/random.js';
import type { Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { Runner } from '../../exec/harness/runner.js';
import { Catalogue, catalogueOf, objectRoles } from '../catalogue.js';
import { Generator } from '../generator.js';
import { learnAlternatives, learnHeapItems, withHeapItems } from './alternatives.js';
import { learnLengths, learnOpaque, learnPaths, learnTermination } from './buffers.js';
import { isGlobal, learnDisruption } from './disruption.js';
import { learnEffects } from './effects.js';
import { Experiment, hasMade, type SampleCall, stepsOf, type TracedCall, type TracedSequence } from './experiment.js';
import { learnNulls, learnRanges, probePastRanges } from './limits.js';
import { learnObserving } from './observing.js';
import { learnOptional } from './optional.js';
import { learnOwnership } from './ownership.js';
import { learnSizes } from './sizes.js';
import { learnFinishing, learnState } from './state.js';

export interface ExperimentResults {
  readonly spec: ApiSpec;
  /** For each function that was examined, a few sequences in which its call returned. */
  readonly sampleCalls: readonly (readonly Step[])[];
  /** The runs that may show a bug. */
  readonly failures: readonly TracedSequence[];
}

/** How many functions are examined side by side. */
export const WAVE = 6;
const FRESH_SAMPLE_CALLS = 24;
/** With more functions than this, each gets half as many. */
const LARGE_API = 150;
/** If fewer than this reach the call, more are made. */
const FEW_SAMPLE_CALLS = 8;
const FOUND_SAMPLE_CALLS = 24;
/** How often a function's sample calls are made again after something is learned. */
const ROUNDS = 6;
/** A function whose calls all end badly is given up after this many. */
const HOPELESS = 48;
/** How many other sequences are run after a call to see whether it disrupts them. */
const BYSTANDERS = 2;

/** A wave holds functions of one rank, since what a call does to an object shows only once its maker is understood. */
function wavesOf(sorted: readonly Callable[], rank: (callable: Callable) => number): string[][] {
  const waves: string[][] = [];
  for (const [index, callable] of sorted.entries()) {
    const [wave, previous] = [waves.at(-1), sorted[index - 1]];
    if (wave && previous && wave.length < WAVE && rank(previous) === rank(callable)) wave.push(callable.name);
    else waves.push([callable.name]);
  }
  return waves;
}

export class Experimenter {
  /** Counts the random streams. They are negative, so that none is also a slice's. */
  private streams = 0;
  private readonly examined = new Set<string>();
  /** The functions about which no question is open, and which later rounds skip. */
  private readonly settled = new Set<string>();
  private readonly rangesTried = new Set<string>();
  private readonly finishingTried = new Set<string>();
  private readonly disruptionTried = new Set<string>();
  /** Sample calls that made an object. */
  private readonly makings: Step[][] = [];
  private richest: readonly TracedCall[] = [];
  private readonly failures = new Map<string, number>();

  constructor(
    private readonly runners: readonly [Runner, ...Runner[]],
    private readonly hints: Hints,
    private readonly seed: number,
    /** These functions are examined first, with those that make and destroy their objects. */
    private readonly favourites: readonly string[] = [],
  ) {}

  private sampleCalls(generator: Generator, name: string, examples: readonly (readonly Step[])[]): SampleCall[] {
    const { spec } = generator.catalogue;
    const fresh = Array.from(
      { length: generator.catalogue.functions.length > LARGE_API ? FRESH_SAMPLE_CALLS / 2 : FRESH_SAMPLE_CALLS },
      (_, index) => generator.leadingTo(spec.get(name), index % 3) ?? [],
    );
    const found = examples
      .map((steps) => steps.slice(0, steps.findLastIndex(({ op }) => op === name) + 1))
      .filter((steps) => steps.length > 0 && !firstMisuse(spec, steps));
    return [...fresh, ...found.slice(-FOUND_SAMPLE_CALLS)].flatMap((steps) => {
      const call = steps.at(-1);
      return call && !call.repeat ? [{ before: steps.slice(0, -1), call }] : [];
    });
  }

  /** Calls on objects that are known to get made, for where a maker refuses most of what it is given. */
  private onMadeObjects(generator: Generator, callable: Callable): SampleCall[] {
    const { spec } = generator.catalogue;
    const types = objectRoles(callable).map(({ type }) => type);
    const makings = this.makings.filter(
      (steps) =>
        spec.get(steps.at(-1)?.op ?? '').contract.yields.some(({ type }) => types.includes(type)) &&
        !firstMisuse(spec, steps),
    );
    return Array.from({ length: makings.length > 0 ? FRESH_SAMPLE_CALLS : 0 }, (_, index) =>
      generator.extension(makings[index % makings.length] ?? [], callable),
    ).flatMap((steps) => {
      const call = steps.at(-1);
      return call?.op === callable.name ? [{ before: steps.slice(0, -1), call }] : [];
    });
  }

  private async examine(
    experiment: Experiment,
    catalogue: Catalogue,
    random: Random,
    examples: readonly (readonly Step[])[],
  ): Promise<void> {
    this.examined.add(experiment.name);
    // What is learned of buffers and state changes which calls are valid, so the sample calls are then made again.
    for (let round = 0; round < ROUNDS; round++) {
      const generator = new Generator(round === 0 ? catalogue : catalogueOf(experiment.spec), random, {
        hints: this.hints,
      });
      const sampleCalls = this.sampleCalls(generator, experiment.name, examples);
      await experiment.admit(sampleCalls);
      if (experiment.returned.length + experiment.failed.length < FEW_SAMPLE_CALLS)
        await experiment.admit([...sampleCalls, ...this.onMadeObjects(generator, experiment.callable)]);
      if (
        !(
          learnPaths(experiment) ||
          learnTermination(experiment) ||
          (await learnLengths(experiment)) ||
          (await learnOpaque(experiment)) ||
          (await learnSizes(experiment)) ||
          (await learnState(experiment, generator)) ||
          (await learnHeapItems(experiment)) ||
          (await learnAlternatives(experiment, generator))
        )
      )
        break;
    }
    if (experiment.returned.length === 0) return this.barIfHopeless(experiment);
    await learnEffects(experiment, this.hints.sketches);
    const isOwnershipKnown = await learnOwnership(experiment);
    await learnNulls(experiment);
    if (!this.rangesTried.has(experiment.name)) {
      await learnRanges(experiment);
      await learnObserving(experiment);
    }
    this.rangesTried.add(experiment.name);
    const hasDisputedRange = await probePastRanges(experiment);
    // A call may hand one object to another only in states that the search has yet to reach.
    const roles = objectRoles(experiment.callable);
    const isByPointer = experiment.callable.params.some(
      ({ type }, index) => !type.cpp && experiment.callable.contract.roles[index]?.kind === 'object',
    );
    const mayTransfer =
      roles.length > 1 &&
      isByPointer &&
      roles.every(({ effect }) => effect !== 'transfers' && effect !== 'initialises');
    // A formula for a size may yet fail on other inputs.
    const isOpen = mayTransfer || hasDisputedRange || experiment.callable.sizes.size > 0;
    if (isOwnershipKnown && !isOpen) this.settled.add(experiment.name);
  }

  /** Stops calling a function that never returns. One that crashes may only lack the right arguments, and stays. */
  private barIfHopeless(experiment: Experiment): void {
    const [first] = experiment.failed;
    if (
      !first ||
      experiment.failed.some(({ trace }) => trace.ending === 'crash') ||
      this.rangesTried.has(experiment.name)
    )
      return;
    const failures = (this.failures.get(experiment.name) ?? 0) + experiment.failed.length;
    this.failures.set(experiment.name, failures);
    const { ending } = first.trace;
    if (failures >= HOPELESS || experiment.callable.params.length === 0)
      experiment.conclude('call', ending === 'hang' ? 'hang' : 'usable', 'never returns cleanly', `${failures} runs`, {
        unusable: `every call ${TROUBLE[ending]}`,
      });
  }

  private async withOptionalObjects(before: ApiSpec): Promise<ApiSpec> {
    let spec = before;
    const catalogue = new Catalogue(spec);
    const blocked = spec.callables.filter(
      (callable) =>
        !callable.contract.unusable &&
        callable.contract.yields.length > 0 &&
        catalogue.missingType(callable) !== undefined,
    );
    for (const { name } of blocked) {
      const experiment = new Experiment(this.runners[0], spec, name);
      const random = new Random(this.seed, -++this.streams);
      await learnOptional(experiment, catalogue, (widened) =>
        this.sampleCalls(new Generator(widened, random, { hints: this.hints }), name, []),
      );
      spec = experiment.spec;
    }
    return spec;
  }

  private urgent(catalogue: Catalogue): Set<Callable> {
    const found = new Set(this.favourites.flatMap((name) => catalogue.usableNamed(name) ?? []));
    for (const callable of found) {
      for (const maker of objectRoles(callable).flatMap((role) => catalogue.producers(role, true))) found.add(maker);
      for (const { destructor = '' } of callable.contract.yields)
        found.add(catalogue.usableNamed(destructor) ?? callable);
    }
    return found;
  }

  /**
   * Examines a few functions side by side, all from the same spec, so that the number of runners makes no difference.
   */
  private async learnWave(
    catalogue: Catalogue,
    names: readonly string[],
    examples: readonly (readonly Step[])[],
  ): Promise<Experiment[]> {
    const idle = [...this.runners];
    const learnOne = async (name: string): Promise<Experiment> => {
      const random = new Random(this.seed, -++this.streams);
      const runner = idle.pop() ?? this.runners[0];
      const experiment = new Experiment(runner, catalogue.spec, name);
      await this.examine(experiment, catalogue, random, examples);
      idle.push(runner);
      return experiment;
    };
    return pMap(names, learnOne, { concurrency: this.runners.length });
  }

  /**
   * `examples` are the corpus. Each pass goes from the functions that make objects to those that use them, and takes
   * the unexamined ones first.
   */
  async learn(
    before: ApiSpec,
    examples: readonly (readonly Step[])[],
    isOver: () => boolean,
  ): Promise<ExperimentResults> {
    let spec = withHeapItems(before);
    const sampleCalls: Step[][] = [];
    const failures: TracedSequence[] = [];
    const rich: TracedCall[] = [];
    const global: Experiment[] = [];
    const latest = new Map<string, Experiment>();
    for (let pass = examples.length === 0 ? 2 : 1; pass > 0; pass--) {
      if (isOver()) break;
      spec = await this.withOptionalObjects(spec);
      const catalogue = new Catalogue(spec);
      const makes = (callable: Callable): boolean =>
        callable.contract.yields.length > 0 && objectRoles(callable).every(({ effect }) => effect === 'initialises');
      const urgent = this.urgent(catalogue);
      const rank = (callable: Callable): number =>
        (urgent.has(callable) ? -200 : 0) +
        (this.examined.has(callable.name) ? 100 : 0) +
        catalogue.depthOf(callable) * 2 +
        (makes(callable) ? 0 : 1);
      const open = catalogue.functions.filter(({ name }) => !this.settled.has(name)).sort((a, b) => rank(a) - rank(b));
      for (const wave of wavesOf(open, rank)) {
        if (isOver()) break;
        const base = spec;
        const changes: Record<string, Contract> = {};
        for (const experiment of await this.learnWave(catalogueOf(base), wave, examples)) {
          if (experiment.spec !== base) changes[experiment.name] = experiment.callable.contract;
          failures.push(...experiment.suspect);
          latest.set(experiment.name, experiment);
          this.makings.push(
            ...experiment.returned
              .filter((each) => hasMade(experiment.callable, each))
              .slice(0, 4)
              .map(stepsOf),
          );
          const richest = experiment.returned.toSorted((a, b) => b.trace.features.length - a.trace.features.length);
          const usesNoGlobal = (each: TracedCall): boolean =>
            !stepsOf(each).some(({ op }) => isGlobal(base, base.get(op)));
          if (!isGlobal(experiment.spec, experiment.callable)) rich.push(...richest.filter(usesNoGlobal).slice(0, 2));
          else if (!this.disruptionTried.has(experiment.name) && experiment.returned.length > 0)
            global.push(experiment);
          sampleCalls.push(...[...experiment.returned.slice(0, 2), ...richest.slice(0, 1)].map(stepsOf));
        }
        spec = spec.with(changes);
      }
      spec = withFamilies(withKnownDestructors(spec));
    }
    // What may follow a call can be asked only once it is known how to make the other calls.
    const catalogue = catalogueOf(spec);
    for (const { name, returned } of latest.values()) {
      if (isOver() || returned.length === 0 || this.finishingTried.has(name)) continue;
      this.finishingTried.add(name);
      const experiment = new Experiment(this.runners[0], spec, name);
      experiment.returned = returned.filter((each) => !firstMisuse(catalogue.spec, stepsOf(each)));
      const random = new Random(this.seed, -++this.streams);
      await learnFinishing(experiment, new Generator(catalogue, random, { hints: this.hints }));
      failures.push(...experiment.suspect);
      spec = experiment.spec;
    }
    return { spec: await this.withoutDisruption(spec, global, rich), sampleCalls, failures };
  }

  /**
   * Bars the `global` functions that disrupt others. The sequences that have reached the most code are the bystanders.
   */
  private async withoutDisruption(
    before: ApiSpec,
    global: readonly Experiment[],
    rich: readonly TracedCall[],
  ): Promise<ApiSpec> {
    let spec = before;
    this.richest = [...this.richest, ...rich]
      .sort((a, b) => b.trace.features.length - a.trace.features.length)
      .slice(0, 8 * BYSTANDERS);
    const isValid = (steps: readonly Step[]): boolean => !firstMisuse(before, steps);
    const candidates = this.richest
      .map(stepsOf)
      .filter(isValid)
      .map((steps) => ({ sequence: withCleanup(before, steps) }));
    // They run alone, since in their batches they may have been disrupted themselves.
    const alone = global.length > 0 ? await this.runners[0].traceEach(before, candidates, { alone: true }) : [];
    const bystanders = alone
      .filter(({ trace }) => trace.ending === 'clean')
      .sort((a, b) => b.trace.features.length - a.trace.features.length)
      .slice(0, BYSTANDERS)
      .map(({ sequence }) => sequence);
    for (const { name, returned } of global.filter(
      (each) => !this.disruptionTried.has(each.name) && this.disruptionTried.add(each.name),
    )) {
      const experiment = new Experiment(this.runners[0], spec, name);
      experiment.returned = returned.filter((each) => isValid(stepsOf(each)));
      await learnDisruption(experiment, bystanders);
      spec = experiment.spec;
    }
    return spec;
  }
}
