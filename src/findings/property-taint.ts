// Whether an ordinary test would pin what a failed property says is wrong. It would fail once the bug is mended.
import { Lifetimes, withCleanup } from '../program/lifetimes.js';
import { firstOfEach, holdsForAny } from '../program/lists.js';
import { edgeOf } from '../program/observation.js';
import { appliedIn } from '../program/property.js';
import { Random } from '../program/random.js';
import { type Arg, nextId, refIn, refTo, type Step } from '../program/sequence.js';
import { independentParts } from '../program/split.js';
import { firstMisuse } from '../program/validate.js';
import { catalogueOf } from '../search/catalogue.js';
import { Generator } from '../search/generator.js';
import { NO_HINTS } from '../search/oracles/preference.js';
import { proposeFor } from '../search/properties/proposals.js';
import { failureIn } from './properties.js';
import type { Reproducer, TriageContext } from './reduce.js';

/** The most calls of a property that are tried at one place in a test. */
const MOST_CALLS = 6;
/** The calls that show which code a property runs when it holds, and how many of them must hold for that. */
const CONTROLS = { tried: 120, least: 10 };

/** Calls of the property after `before`. Its other arguments are those of `step`, or those that it failed with. */
function callsAfter(
  { oracles: { intended } }: TriageContext,
  focus: Step,
  before: readonly Step[],
  step: Step,
): Step[][] {
  const [{ params, contract }, given] = [intended.get(focus.op), intended.get(step.op).params];
  const { objects } = new Lifetimes(intended, before);
  const choicesAt = (index: number): Arg[] => {
    const [role, own] = [contract.roles[index], focus.args.slice(index, index + 1)];
    if (role?.kind === 'object')
      return objects
        .filter(({ state, type }) => state === 'live' && intended.isA(type, role.type))
        .map(({ ref }) => refTo(ref))
        .reverse();
    const alike = step.args.filter((_, place) => given[place]?.type.spelling === params[index]?.type.spelling);
    return [...alike, ...own].filter((arg) => !refIn(arg));
  };
  const lists = params.reduce<Arg[][]>(
    (made, _, index) => made.flatMap((args) => choicesAt(index).map((arg) => [...args, arg])).slice(0, MOST_CALLS ** 2),
    [[]],
  );
  // A call that takes nothing from these steps says nothing about them.
  return firstOfEach(lists, (args) => JSON.stringify(args))
    .filter((args) => args.some((arg) => refIn(arg) !== undefined || step.args.includes(arg)))
    .map((args) => [...before, { id: nextId(before), op: focus.op, args }])
    .filter((trial) => !firstMisuse(intended, trial))
    .slice(0, MOST_CALLS);
}

/** The edges that the failing run reached, and no run in which the property held. */
async function edgesOfFailure(context: TriageContext, { sequence, focus }: Reproducer): Promise<Set<number>> {
  const { intended } = context.oracles;
  const generator = new Generator(catalogueOf(intended), new Random(1, 1), { hints: NO_HINTS });
  const controls = Array.from({ length: CONTROLS.tried }, (_, turn) =>
    turn % 2 === 0 ? generator.mutation(sequence.steps) : proposeFor(generator, intended.get(focus.op)),
  )
    .flatMap((each) => (each?.steps.at(-1)?.op === focus.op ? independentParts(intended, each.steps).slice(-1) : []))
    .filter((steps) => !firstMisuse(intended, steps));
  const traces = await Promise.all(controls.map((steps) => context.trace(withCleanup(intended, steps))));
  const held = traces.filter(
    (trace, index) => trace.ending === 'clean' && appliedIn(intended, controls[index] ?? [], trace).length > 0,
  );
  const sound = new Set(held.flatMap(({ features }) => features.map(edgeOf)));
  const { features } = await context.trace(sequence);
  return new Set(held.length < CONTROLS.least ? [] : features.map(edgeOf).filter((edge) => !sound.has(edge)));
}

const knownEdges = new WeakMap<Reproducer, Promise<Set<number>>>();

/**
 * The property fails on what the steps make or are given. Or they run code that it runs only when it fails, which is all
 * that tells for a property that makes its own objects.
 */
export async function pinsFailure(
  context: TriageContext,
  reproducer: Reproducer,
  steps: readonly Step[],
): Promise<boolean> {
  const suspect = knownEdges.get(reproducer) ?? edgesOfFailure(context, reproducer);
  knownEdges.set(reproducer, suspect);
  const [edges, { features }] = await Promise.all([suspect, context.trace({ steps, cleanup: [] })]);
  if (features.some((feature) => edges.has(edgeOf(feature)))) return true;
  // Steps that share no code with the property have nothing to do with it, whatever values they pass.
  const own = new Set((await context.trace(reproducer.sequence)).features.map(edgeOf));
  if (!features.some((feature) => own.has(edgeOf(feature)))) return false;
  const trials = steps.flatMap((step, at) =>
    [at, at + 1].flatMap((end) => callsAfter(context, reproducer.focus, steps.slice(0, end), step)),
  );
  return holdsForAny(trials, (trial) => failureIn(context, trial));
}
