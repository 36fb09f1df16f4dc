import pMap from 'p-map';
import { assignFamilies, withKnownDestructors } from '../../contracts/destructors.js';
import type { Hints } from '../../contracts/usage.js';
import type { Contract } from '../../program/contract.js';
import { withCleanup } from '../../program/lifetimes.js';
import type { Callable, Model } from '../../program/api-spec.js';
import { TROUBLE, type Trace } from '../../program/observation.js';
import { Random } from '../../program/random.js';
import type { Sequence, Step } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import type { Runner } from '../../exec/runner.js';
import { Catalogue, catalogueOf, objectRoles } from '../catalogue.js';
import { Generator } from '../generator.js';
import { studyLengths, studyOpaque, studyPaths, studySizes, studyTermination } from './buffers.js';
import { isGlobal, studyDisruption } from './disruption.js';
import { studyEffects } from './effects.js';
import { Lab, type Specimen, stepsOf, type Tried, unfinished } from './experiment.js';
import { studyNulls, studyRanges } from './limits.js';
import { studyObserving } from './observing.js';
import { studyOptional } from './optional.js';
import { studyOwnership } from './ownership.js';
import { studyState } from './state.js';

export interface Learned {
  readonly model: Model;
  /** A few sequences for each function that was studied, in which its call returned. */
  readonly specimens: readonly (readonly Step[])[];
  /** Experiments that ended inside the call. */
  readonly failures: readonly { readonly sequence: Sequence; readonly trace: Trace }[];
}

/** How many functions are studied side by side. */
export const WAVE = 6;
const FRESH_SPECIMENS = 24;
/** With more functions than this, each gets half as many. */
const LARGE_API = 150;
const FOUND_SPECIMENS = 24;
/** A function whose calls all end badly is given up after this many. */
const HOPELESS = 48;
const BYSTANDERS = 2;

/** Corrects and completes the guessed contracts by experiment, one function at a time. */
export class Student {
  private studies = 0;
  private readonly met = new Set<string>();
  private readonly settled = new Set<string>();
  private readonly probed = new Set<string>();
  private readonly judged = new Set<string>();
  private richest: readonly Tried[] = [];
  private readonly failures = new Map<string, number>();

  constructor(
    private readonly runners: readonly [Runner, ...Runner[]],
    private readonly hints: Hints,
    private readonly seed: number,
    /** These are studied first, with what makes and ends their objects. */
    private readonly favourites: readonly string[] = [],
  ) {}

  private specimens(generator: Generator, name: string, examples: readonly (readonly Step[])[]): Specimen[] {
    const { model } = generator.catalogue;
    const fresh = Array.from(
      { length: generator.catalogue.functions.length > LARGE_API ? FRESH_SPECIMENS / 2 : FRESH_SPECIMENS },
      (_, index) => generator.leadingTo(model.get(name), index % 3) ?? [],
    );
    const found = examples
      .map((steps) => steps.slice(0, steps.findLastIndex(({ op }) => op === name) + 1))
      .filter((steps) => steps.length > 0 && !firstMisuse(model, steps));
    return [...fresh, ...found.slice(-FOUND_SPECIMENS)].flatMap((steps) => {
      const call = steps.at(-1);
      return call && !call.repeat ? [{ before: steps.slice(0, -1), call }] : [];
    });
  }

  private async examine(
    lab: Lab,
    catalogue: Catalogue,
    random: Random,
    examples: readonly (readonly Step[])[],
  ): Promise<void> {
    this.met.add(lab.name);
    // What is learned of buffers and state changes which calls are valid, so the specimens are then made again.
    for (let round = 0; round < 4; round++) {
      const generator = new Generator(round === 0 ? catalogue : catalogueOf(lab.model), random, {
        hints: this.hints,
      });
      await lab.admit(this.specimens(generator, lab.name, examples));
      if (
        !(
          studyPaths(lab) ||
          studyTermination(lab) ||
          (await studyLengths(lab)) ||
          (await studyOpaque(lab)) ||
          (await studySizes(lab)) ||
          (await studyState(lab, generator))
        )
      )
        break;
    }
    if (lab.returned.length === 0) return this.despair(lab);
    await studyEffects(lab);
    const isOwnershipKnown = await studyOwnership(lab);
    await studyNulls(lab);
    if (!this.probed.has(lab.name)) {
      await studyRanges(lab);
      await studyObserving(lab);
    }
    this.probed.add(lab.name);
    // A call may hand one object to another only in states that the search has yet to reach.
    const roles = objectRoles(lab.callable);
    const isByPointer = lab.callable.params.some(
      ({ type }, index) => !type.cpp && lab.callable.contract.roles[index]?.kind === 'object',
    );
    const mayTransfer =
      roles.length > 1 &&
      isByPointer &&
      roles.every(({ effect }) => effect !== 'transfers' && effect !== 'initialises');
    if (isOwnershipKnown && !mayTransfer) this.settled.add(lab.name);
  }

  /** Stops calling a function that never returns. One that crashes may only lack the right arguments, and stays. */
  private despair(lab: Lab): void {
    const [first] = lab.failed;
    if (!first || lab.failed.some(({ trace }) => trace.ending === 'crash') || this.probed.has(lab.name)) return;
    const failures = (this.failures.get(lab.name) ?? 0) + lab.failed.length;
    this.failures.set(lab.name, failures);
    const { ending } = first.trace;
    if (failures >= HOPELESS || lab.callable.params.length === 0)
      lab.conclude('call', 'usable', 'never returns cleanly', `${failures} runs`, {
        unusable: `every call ${TROUBLE[ending]}`,
      });
  }

  private async withOptionalObjects(before: Model): Promise<Model> {
    let model = before;
    const catalogue = new Catalogue(model);
    const blocked = model.callables.filter(
      (callable) =>
        !callable.contract.unusable &&
        callable.contract.yields.length > 0 &&
        catalogue.missingType(callable) !== undefined,
    );
    for (const { name } of blocked) {
      const lab = new Lab(this.runners[0], model, name);
      const random = new Random(this.seed, -++this.studies);
      await studyOptional(lab, catalogue, (widened) =>
        this.specimens(new Generator(widened, random, { hints: this.hints }), name, []),
      );
      model = lab.model;
    }
    return model;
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

  /** Studies a few functions side by side, each from the same model, so that the number of runners makes no difference. */
  private async studyWave(
    catalogue: Catalogue,
    names: readonly string[],
    examples: readonly (readonly Step[])[],
  ): Promise<Lab[]> {
    const idle = [...this.runners];
    const studyOne = async (name: string): Promise<Lab> => {
      const random = new Random(this.seed, -++this.studies);
      const runner = idle.pop() ?? this.runners[0];
      const lab = new Lab(runner, catalogue.model, name);
      await this.examine(lab, catalogue, random, examples);
      idle.push(runner);
      return lab;
    };
    return pMap(names, studyOne, { concurrency: this.runners.length });
  }

  /** `examples` are the corpus. Each pass goes from the functions that make objects to those that use them, the unstudied first. */
  async study(before: Model, examples: readonly (readonly Step[])[], isOver: () => boolean): Promise<Learned> {
    let model = before;
    const specimens: Step[][] = [];
    const failures: Learned['failures'][number][] = [];
    const rich: Tried[] = [];
    const global: Lab[] = [];
    for (let pass = examples.length === 0 ? 2 : 1; pass > 0; pass--) {
      if (isOver()) break;
      model = await this.withOptionalObjects(model);
      const catalogue = new Catalogue(model);
      const makes = (callable: Callable): boolean =>
        callable.contract.yields.length > 0 && objectRoles(callable).every(({ effect }) => effect === 'initialises');
      const urgent = this.urgent(catalogue);
      const rank = (callable: Callable): number =>
        (urgent.has(callable) ? -200 : 0) +
        (this.met.has(callable.name) ? 100 : 0) +
        catalogue.depthOf(callable) * 2 +
        (makes(callable) ? 0 : 1);
      const open = catalogue.functions.filter(({ name }) => !this.settled.has(name)).sort((a, b) => rank(a) - rank(b));
      for (let start = 0; start < open.length && !isOver(); start += WAVE) {
        const base = model;
        const changes: Record<string, Contract> = {};
        for (const lab of await this.studyWave(
          catalogueOf(base),
          open.slice(start, start + WAVE).map(({ name }) => name),
          examples,
        )) {
          if (lab.model !== base) changes[lab.name] = lab.callable.contract;
          failures.push(...lab.everFailed.map((tried) => ({ sequence: unfinished(tried), trace: tried.trace })));
          const richest = lab.returned.toSorted((a, b) => b.trace.features.length - a.trace.features.length);
          const isCalm = (each: Tried): boolean => !stepsOf(each).some(({ op }) => isGlobal(base, base.get(op)));
          if (!isGlobal(lab.model, lab.callable)) rich.push(...richest.filter(isCalm).slice(0, 2));
          else if (!this.judged.has(lab.name) && lab.returned.length > 0) global.push(lab);
          specimens.push(...[...lab.returned.slice(0, 2), ...richest.slice(0, 1)].map(stepsOf));
        }
        model = model.with(changes);
      }
      model = withKnownDestructors(model);
      model = model.with(assignFamilies(model));
    }
    return { model: await this.withoutDisruption(model, global, rich), specimens, failures };
  }

  /** The sequences that reached the most so far are the bystanders. */
  private async withoutDisruption(before: Model, global: readonly Lab[], rich: readonly Tried[]): Promise<Model> {
    let model = before;
    this.richest = [...this.richest, ...rich]
      .sort((a, b) => b.trace.features.length - a.trace.features.length)
      .slice(0, 8 * BYSTANDERS);
    const isPlain = (steps: readonly Step[]): boolean => !firstMisuse(before, steps);
    const candidates = this.richest
      .map(stepsOf)
      .filter(isPlain)
      .map((steps) => ({ sequence: withCleanup(before, steps) }));
    // In their batches they may have been victims themselves.
    const alone = global.length > 0 ? await this.runners[0].traceEach(before, candidates, { alone: true }) : [];
    const bystanders = alone
      .filter(({ trace }) => trace.ending === 'clean')
      .sort((a, b) => b.trace.features.length - a.trace.features.length)
      .slice(0, BYSTANDERS)
      .map(({ sequence }) => sequence);
    for (const { name, returned } of global.filter(
      (each) => !this.judged.has(each.name) && this.judged.add(each.name),
    )) {
      const lab = new Lab(this.runners[0], model, name);
      lab.returned = returned.filter((each) => isPlain(stepsOf(each)));
      await studyDisruption(lab, bystanders);
      model = lab.model;
    }
    return model;
  }
}
