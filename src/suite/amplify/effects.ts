// A test that ends with a change to an object notices a fault in that change only if a later call shows it.
import { pointee } from '../../program/api.js';
import { isRigged } from '../../program/helpers.js';
import { Lifetimes, type Tracked, withCleanup } from '../../program/lifetimes.js';
import type { Callable } from '../../program/api-spec.js';
import { settle } from '../../program/observation.js';
import { type Arg, nextId, refIn, refTo, type Sequence, type Step, weightOf, without } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import { words } from '../../program/words.js';
import { inGroups } from '../../program/lists.js';
import { Builder, MAX_BODY } from '../../search/builder.js';
import { type SequenceRun, countDifferences, type Amplifier } from './amplifier.js';

interface StateChange {
  readonly steps: readonly Step[];
  /** The last step that is known to have an effect. */
  readonly last: Step;
  readonly objects: readonly Tracked[];
}

const MOST_CHANGES = 2;
const MOST_QUERIES = 24;
/** Queries share a run, and one that goes wrong costs the others. */
const PER_RUN = 4;
const REFILLS = { adders: 2, tries: 3 };
/** The most that a test may grow by. */
const MOST_ADDED_WEIGHT = 3;

/** The last few calls that may have changed an object, the latest first. */
function changesIn({ spec, oracles }: Amplifier, { sequence: { steps }, trace }: SequenceRun): StateChange[] {
  if (steps.length > MAX_BODY || trace.thrown.length > 0 || isRigged(steps)) return [];
  const lifetimes = new Lifetimes(spec, steps);
  const changes = steps.flatMap((last): StateChange[] => {
    const { operation, params } = spec.get(last.op);
    if (operation.kind !== 'call' || oracles.traits.isPureQuery(oracles.strict.get(last.op))) return [];
    const objects = last.args
      .flatMap((arg, index) => {
        const type = params[index]?.type;
        return type && !pointee(type)?.isConst ? (lifetimes.find(arg) ?? []) : [];
      })
      .filter(({ state, ownership, ref }) => state === 'live' && ownership !== 'given' && ref.step !== last.id);
    return objects.length > 0 ? [{ steps, last, objects }] : [];
  });
  return changes.slice(-MOST_CHANGES).reverse();
}

function byLikenessTo({ op }: Step): (a: Callable, b: Callable) => number {
  const likeness = ({ name }: Callable): number =>
    words(name).reduce((sum, word) => sum + (words(op).includes(word) ? 4 : -1), 0) +
    2 * Number(words(name).at(-1) === words(op).at(-1));
  return (a, b) => likeness(b) - likeness(a);
}

function builderAfter({ generator }: Amplifier, steps: readonly Step[], firstId = nextId(steps)): Builder {
  const builder = new Builder(generator, firstId, steps.length + MOST_ADDED_WEIGHT);
  for (const step of steps) builder.keep(step);
  return builder;
}

/** A call of `getter` on the objects that were changed, with the same keys. */
function queryAfter(
  amplifier: Amplifier,
  { steps, last, objects }: StateChange,
  getter: Callable,
  id: number,
): Step | undefined {
  const builder = builderAfter(amplifier, steps, id + 1);
  const others = last.args.flatMap((arg) => builder.lifetimes.find(arg) ?? []);
  const { params, contract } = amplifier.spec.get(last.op);
  const given = getter.params.map(({ name, type }, index): Arg | undefined => {
    const role = getter.contract.roles[index];
    if (role?.kind === 'object') {
      const isFirst = getter.contract.roles.findIndex((each) => each.kind === 'object' && each.type === role.type);
      const object = [...objects, ...others].find((each) => amplifier.spec.isA(each.type, role.type));
      return object && isFirst === index && !role.indirect && !role.times ? refTo(object.ref) : undefined;
    }
    const alike = params.flatMap((each, at) =>
      each.type.spelling === type.spelling && contract.roles[at]?.kind === role?.kind ? [at] : [],
    );
    return last.args[alike.find((at) => params[at]?.name === name) ?? alike[0] ?? -1];
  });
  const step = builder.complete(getter, given, Number.POSITIVE_INFINITY, id);
  return builder.steps.length === steps.length + 1 ? step : undefined;
}

/** Queries in groups that share a run. Those that are named most like the change come first. The change itself comes last, since it may give what was there before. */
function queriesAfter(amplifier: Amplifier, change: StateChange): Step[][] {
  const { traits, strict } = amplifier.oracles;
  const getters = change.objects
    .flatMap(({ type, destructor }) => amplifier.generator.catalogue.consumers(type, destructor))
    .map(({ name }) => strict.get(name))
    .filter((each) => traits.isPureQuery(each) && !traits.isUnspecified(each) && traits.calls.includes(each));
  const first = nextId(change.steps);
  const asked = [...new Set(getters)]
    .sort(byLikenessTo(change.last))
    .slice(0, MOST_QUERIES)
    .flatMap((getter, index) => queryAfter(amplifier, change, getter, first + 1 + index) ?? []);
  return [
    ...inGroups(asked, PER_RUN),
    ...(words(change.last.op).includes('set') ? [[{ ...change.last, id: first }]] : []),
  ];
}

/** The queries that get another answer if the change is left out. */
async function revealingQueries(
  amplifier: Amplifier,
  change: StateChange,
  all = queriesAfter(amplifier, change),
): Promise<Step[]> {
  const { spec, runner } = amplifier;
  const both = [change.steps, without(change.steps, (step) => step === change.last)];
  const groups = all.filter((asked) => both.every((steps) => !firstMisuse(spec, [...steps, ...asked])));
  if (groups.length === 0) return [];
  const traces = await runner.trace(
    spec,
    groups.flatMap((asked) => both.map((steps) => withCleanup(spec, [...steps, ...asked]))),
  );
  return groups.flatMap((asked, index) => {
    const [changed, control] = [traces[2 * index], traces[2 * index + 1]];
    const isSound = changed?.ending === 'clean' && control?.ending === 'clean' && changed.thrown.length === 0;
    return isSound ? asked.filter((step) => countDifferences(step, changed, control) > 0) : [];
  });
}

/** Whether some query shows what the last step did. */
export async function endsInChange(amplifier: Amplifier, run: SequenceRun): Promise<boolean> {
  const [change] = changesIn(amplifier, run);
  return (
    change !== undefined &&
    change.last === run.sequence.steps.at(-1) &&
    (await revealingQueries(amplifier, change)).length > 0
  );
}

/** The run and then a call of `getter`, if that shows what the last step did. */
export async function readBack(
  amplifier: Amplifier,
  run: SequenceRun,
  getter: Callable,
): Promise<SequenceRun | undefined> {
  const [change] = changesIn(amplifier, run);
  if (!change || change.last !== run.sequence.steps.at(-1)) return undefined;
  const asked = queryAfter(amplifier, change, getter, nextId(change.steps));
  const isRevealed = asked && (await revealingQueries(amplifier, change, [[asked]])).length > 0;
  return isRevealed ? extended(amplifier, run, [...change.steps, asked]) : undefined;
}

/** What a removal leaves behind shows when the container is filled again. */
function refills(amplifier: Amplifier, { steps, last, objects: [holder] }: StateChange): (readonly Step[])[] {
  const { spec, oracles } = amplifier;
  const adds = (callable: Callable): boolean =>
    oracles.traits.does(callable, 'stores') && !oracles.traits.does(callable, 'sets');
  const grown = (add: (builder: Builder, subject: Tracked | undefined) => unknown): (readonly Step[])[] => {
    const builder = builderAfter(amplifier, steps);
    return add(builder, holder && builder.lifetimes.find(refTo(holder.ref))) ? [builder.steps] : [];
  };
  const earlier = steps.findLast(
    ({ op, args }) => adds(oracles.strict.get(op)) && refIn(args[0])?.step === holder?.ref.step,
  );
  const adders = oracles.traits.on(holder?.type).filter(adds).sort(byLikenessTo(last)).slice(0, REFILLS.adders);
  return [
    ...grown((builder) => earlier && builder.again(earlier)),
    ...adders.flatMap(({ name }) =>
      Array.from({ length: REFILLS.tries }, () =>
        grown((builder, subject) => builder.call(spec.get(name), subject, 2)),
      ).flat(),
    ),
  ];
}

/** Undefined unless all the steps run, and the test stays short. */
async function extended(
  { spec, runner }: Amplifier,
  run: SequenceRun,
  steps: readonly Step[],
): Promise<SequenceRun | undefined> {
  const proposed = withCleanup(spec, steps);
  if (weightOf(proposed) > weightOf(run.sequence) + MOST_ADDED_WEIGHT) return undefined;
  const [trace] = await runner.trace(spec, [proposed], { alone: true });
  if (trace?.ending !== 'clean' || trace.thrown.length > 0) return undefined;
  const sequence = settle(proposed, trace);
  return sequence.steps.length === steps.length ? { sequence, trace } : undefined;
}

/** Undefined if no query shows the change. */
async function withEffectShown(
  amplifier: Amplifier,
  run: SequenceRun,
  change: StateChange,
): Promise<Sequence | undefined> {
  const { spec, oracles } = amplifier;
  const revealing = await revealingQueries(amplifier, change);
  if (!revealing[0]) return undefined;
  const removes = oracles.traits.does(oracles.strict.get(change.last.op), 'removes', 'handsOver');
  for (const steps of removes ? refills(amplifier, change) : []) {
    const refilled = await extended(amplifier, run, steps);
    const [refill] = refilled ? changesIn(amplifier, refilled) : [];
    if (refilled && refill && (await revealingQueries(amplifier, refill)).length > 0) return refilled.sequence;
  }
  // Observer calls that need no argument are added later, by suite/assert.
  const asked = change.steps.slice(change.steps.indexOf(change.last) + 1).map(({ op }) => op);
  const isSeen = revealing.some(({ op }) => spec.get(op).contract.observes || asked.includes(op));
  return ((isSeen ? undefined : await extended(amplifier, run, [...change.steps, revealing[0]])) ?? run).sequence;
}

/** Each sequence, with one more call where that shows what its last one did. */
export async function withEffectsShown(amplifier: Amplifier, runs: readonly SequenceRun[]): Promise<Sequence[]> {
  const sequences: Sequence[] = [];
  for (const run of runs) {
    let sequence: Sequence | undefined;
    for (const change of changesIn(amplifier, run)) sequence ??= await withEffectShown(amplifier, run, change);
    sequences.push(sequence ?? run.sequence);
  }
  return sequences;
}
