// A test that ends with a change to an object notices a fault in that change only if a later call shows it.
import { pointee } from '../../program/api.js';
import { isRigged } from '../../program/helpers.js';
import { Lifetimes, type Tracked, withCleanup } from '../../program/lifetimes.js';
import type { Callable } from '../../program/api-spec.js';
import { settle } from '../../program/observation.js';
import { type Arg, nextId, refIn, refTo, type Sequence, type Step, weightOf, without } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import { words } from '../../program/words.js';
import { ADD, REMOVE, TAKE } from '../../relations/traits.js';
import { Builder, MAX_BODY } from '../../search/builder.js';
import { type Run, unlike, type Amplifier } from './amplifier.js';

interface Change {
  readonly steps: readonly Step[];
  /** The last step that is known to have an effect. */
  readonly last: Step;
  readonly objects: readonly Tracked[];
}

const MOST_CHANGES = 2;
const MOST_QUESTIONS = 24;
/** Questions share a run, and one that goes wrong costs the others. */
const PER_RUN = 4;
const REFILLS = { adders: 2, tries: 3 };
/** The most that a test may grow by. */
const HEAVIEST = 3;

/** The last few calls that may have changed an object, the latest first. */
function changesIn({ spec, oracles }: Amplifier, { sequence: { steps }, trace }: Run): Change[] {
  if (steps.length > MAX_BODY || trace.thrown.length > 0 || isRigged(steps)) return [];
  const lifetimes = new Lifetimes(spec, steps);
  const changes = steps.flatMap((last): Change[] => {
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
  const builder = new Builder(generator, firstId, steps.length + HEAVIEST);
  for (const step of steps) builder.keep(step);
  return builder;
}

/** A call of `asker` on the same objects, and with the same keys. */
function question(stone: Amplifier, { steps, last, objects }: Change, asker: Callable, id: number): Step | undefined {
  const builder = builderAfter(stone, steps, id + 1);
  const others = last.args.flatMap((arg) => builder.lifetimes.find(arg) ?? []);
  const { params, contract } = stone.spec.get(last.op);
  const given = asker.params.map(({ name, type }, index): Arg | undefined => {
    const role = asker.contract.roles[index];
    if (role?.kind === 'object') {
      const isFirst = asker.contract.roles.findIndex((each) => each.kind === 'object' && each.type === role.type);
      const object = [...objects, ...others].find((each) => stone.spec.isA(each.type, role.type));
      return object && isFirst === index && !role.indirect && !role.times ? refTo(object.ref) : undefined;
    }
    const alike = params.flatMap((each, at) =>
      each.type.spelling === type.spelling && contract.roles[at]?.kind === role?.kind ? [at] : [],
    );
    return last.args[alike.find((at) => params[at]?.name === name) ?? alike[0] ?? -1];
  });
  const step = builder.complete(asker, given, Number.POSITIVE_INFINITY, id);
  return builder.steps.length === steps.length + 1 ? step : undefined;
}

/** Those that are named most like the change come first. The change itself comes last, since it may give what was there before. */
function questions(stone: Amplifier, change: Change): Step[][] {
  const { traits, strict } = stone.oracles;
  const askers = change.objects
    .flatMap(({ type, destructor }) => stone.generator.catalogue.consumers(type, destructor))
    .map(({ name }) => strict.get(name))
    .filter((each) => traits.isPureQuery(each) && !traits.isUnspecified(each) && traits.calls.includes(each));
  const first = nextId(change.steps);
  const asked = [...new Set(askers)]
    .sort(byLikenessTo(change.last))
    .slice(0, MOST_QUESTIONS)
    .flatMap((asker, index) => question(stone, change, asker, first + 1 + index) ?? []);
  return [
    ...Array.from({ length: Math.ceil(asked.length / PER_RUN) }, (_, run) =>
      asked.slice(run * PER_RUN, (run + 1) * PER_RUN),
    ),
    ...(words(change.last.op).includes('set') ? [[{ ...change.last, id: first }]] : []),
  ];
}

/** The questions that get another answer if the change is left out. */
async function telling(stone: Amplifier, change: Change, all = questions(stone, change)): Promise<Step[]> {
  const { spec, runner } = stone;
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
    return isSound ? asked.filter((step) => unlike(step, changed, control) > 0) : [];
  });
}

/** Whether some question shows what the last step did. */
export async function endsInChange(stone: Amplifier, run: Run): Promise<boolean> {
  const [change] = changesIn(stone, run);
  return change !== undefined && change.last === run.sequence.steps.at(-1) && (await telling(stone, change)).length > 0;
}

/** The run and then a call of `getter`, if that shows what the last step did. */
export async function readBack(stone: Amplifier, run: Run, getter: Callable): Promise<Run | undefined> {
  const [change] = changesIn(stone, run);
  if (!change || change.last !== run.sequence.steps.at(-1)) return undefined;
  const asked = question(stone, change, getter, nextId(change.steps));
  const isTold = asked && (await telling(stone, change, [[asked]])).length > 0;
  return isTold ? longer(stone, run, [...change.steps, asked]) : undefined;
}

/** What a removal leaves behind shows when the container is filled again. */
function refills(stone: Amplifier, { steps, last, objects: [holder] }: Change): (readonly Step[])[] {
  const { spec, oracles } = stone;
  const adds = (callable: Callable): boolean =>
    oracles.traits.does(callable, ADD) && !oracles.traits.does(callable, /^set$/);
  const grown = (add: (builder: Builder, subject: Tracked | undefined) => unknown): (readonly Step[])[] => {
    const builder = builderAfter(stone, steps);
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
async function longer({ spec, runner }: Amplifier, run: Run, steps: readonly Step[]): Promise<Run | undefined> {
  const proposed = withCleanup(spec, steps);
  if (weightOf(proposed) > weightOf(run.sequence) + HEAVIEST) return undefined;
  const [trace] = await runner.trace(spec, [proposed], { alone: true });
  if (trace?.ending !== 'clean' || trace.thrown.length > 0) return undefined;
  const sequence = settle(proposed, trace);
  return sequence.steps.length === steps.length ? { sequence, trace } : undefined;
}

/** Undefined if no question shows the change. */
async function shown(stone: Amplifier, run: Run, change: Change): Promise<Sequence | undefined> {
  const { spec, oracles } = stone;
  const told = await telling(stone, change);
  if (!told[0]) return undefined;
  const removes = [REMOVE, TAKE].some((verbs) => oracles.traits.does(oracles.strict.get(change.last.op), verbs));
  for (const steps of removes ? refills(stone, change) : []) {
    const refilled = await longer(stone, run, steps);
    const [refill] = refilled ? changesIn(stone, refilled) : [];
    if (refilled && refill && (await telling(stone, refill)).length > 0) return refilled.sequence;
  }
  // The oracle adds the looks that need no argument.
  const asked = change.steps.slice(change.steps.indexOf(change.last) + 1).map(({ op }) => op);
  const isSeen = told.some(({ op }) => spec.get(op).contract.observes || asked.includes(op));
  return ((isSeen ? undefined : await longer(stone, run, [...change.steps, told[0]])) ?? run).sequence;
}

/** Each sequence, with one more call where that shows what its last one did. */
export async function withEffectsShown(stone: Amplifier, runs: readonly Run[]): Promise<Sequence[]> {
  const sequences: Sequence[] = [];
  for (const run of runs) {
    let sequence: Sequence | undefined;
    for (const change of changesIn(stone, run)) sequence ??= await shown(stone, run, change);
    sequences.push(sequence ?? run.sequence);
  }
  return sequences;
}
