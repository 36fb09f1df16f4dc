// Experiments for where the guessed arguments get nowhere: other callbacks, no options, and items on the heap.
import { pointee } from '../../program/api.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { alternativesFor } from '../../program/callback.js';
import { hasFailed } from '../../program/failure.js';
import { FREE, HEAP_COPY } from '../../program/helpers.js';
import { withCleanup } from '../../program/lifetimes.js';
import { edgeOf, isComplete, resultOf } from '../../program/observation.js';
import { type Arg, NULL, RESULT, type Step, withArg } from '../../program/sequence.js';
import type { Generator } from '../generator.js';
import { unmeasured } from './buffers.js';
import { type Experiment, stepsOf } from './experiment.js';
import { factsOf, whyItStaysOwned } from './intent.js';

/** A sample call, and the steps that go on to use what it made. */
interface Story {
  readonly call: Step;
  readonly steps: readonly Step[];
}

/** Of the stories in which the call succeeds and all steps return: the edges that they reach, and how many are clean. */
interface StoryScore {
  readonly edges: number;
  readonly clean: number;
}

const STORIES = { count: 10, followers: 5 };
/** An alternative must reach this many times as many edges, or nearly as many in far more clean runs. */
const BETTER = { edges: 1.3, nearly: 0.9, clean: 1.5 };

function storiesOf({ callable, returned, failed }: Experiment, generator: Generator): Story[] {
  const { catalogue, random } = generator;
  const users = callable.contract.yields
    .flatMap(({ type, destructor }) => catalogue.consumers(type, destructor))
    .filter(({ contract }) => contract.roles.filter(({ kind }) => kind === 'object').length === 1)
    .filter(({ contract }) => contract.roles.every((role) => role.kind !== 'object' || role.effect === 'uses'));
  return [...returned, ...failed].slice(0, STORIES.count).map((sampleCall) => {
    let steps: readonly Step[] = stepsOf(sampleCall);
    for (let count = 0; count < STORIES.followers; count++) {
      const user = random.pick(users);
      if (user) steps = generator.extension(steps, user);
    }
    return { call: sampleCall.call, steps };
  });
}

async function scoreOf(experiment: Experiment, stories: readonly Story[]): Promise<StoryScore> {
  const tried = await experiment.trace(
    stories.map(({ call, steps }) => ({ call, sequence: withCleanup(experiment.spec, steps) })),
  );
  const good = tried
    .filter(({ call, trace }) => isComplete(trace) && !hasFailed(experiment.callable, resultOf(trace, call.id)))
    .map(({ trace }) => trace);
  return {
    edges: new Set(good.flatMap(({ features }) => features.map(edgeOf))).size,
    clean: good.filter(({ ending }) => ending === 'clean').length,
  };
}

const isBetter = (other: StoryScore, usual: StoryScore): boolean =>
  other.edges > BETTER.edges * usual.edges ||
  (other.edges >= BETTER.nearly * usual.edges && other.clean > BETTER.clean * usual.clean + 1);

function alternativesAt({ callable, spec, returned }: Experiment, index: number): Arg[] {
  const { contract, params } = callable;
  const [role, param] = [contract.roles[index], params[index]];
  if (param?.type.kind !== 'pointer' || param.type.cpp || contract.usuallyNull?.includes(index)) return [];
  const nulls = factsOf(callable, index).nullability === 'never' ? [] : [NULL];
  if (role?.kind === 'callback') {
    const scripts = alternativesFor(param, spec.api).filter((script) => !role.scripts.includes(script));
    return role.scripts[0] === 'jump'
      ? []
      : [...nulls, ...scripts.map((script): Arg => ({ kind: 'callback', script }))];
  }
  const isRefused = returned.every(({ call, trace }) => hasFailed(callable, resultOf(trace, call.id)));
  const isOption = role?.kind === 'object' && role.effect === 'uses' && (index > 0 || contract.yields.length > 0);
  return isOption && isRefused ? nulls : [];
}

/** The guess is still tried now and then, since a bug may be what stops it. Tells whether an alternative was better. */
export async function learnAlternatives(experiment: Experiment, generator: Generator): Promise<boolean> {
  const { contract, params } = experiment.callable;
  const choices = [...params.keys()].flatMap((index) =>
    alternativesAt(experiment, index).map((arg) => ({ index, arg })),
  );
  const stories = choices.length === 0 ? [] : storiesOf(experiment, generator);
  const usual = await scoreOf(experiment, stories);
  for (const { index, arg } of choices) {
    const changed = stories.map(({ call, steps }) => ({
      call,
      steps: steps.map((step) => (step.id === call.id ? withArg(step, index, arg) : step)),
    }));
    const other = await scoreOf(experiment, changed);
    if (!isBetter(other, usual)) continue;
    const role = contract.roles[index];
    const detail = `calls then reached ${other.edges} edges and ${other.clean} ran cleanly, against ${usual.edges} and ${usual.clean}`;
    if (arg.kind === 'callback' && role?.kind === 'callback')
      experiment.conclude(index, 'alternative', `is mostly given the callback "${arg.script}"`, detail, {
        roles: contract.roles.with(index, { ...role, scripts: [arg.script, ...role.scripts], keepsToFirst: true }),
      });
    else
      experiment.conclude(index, 'alternative', 'is mostly passed as NULL', detail, {
        nullable: [...contract.nullable, index],
        usuallyNull: [...(contract.usuallyNull ?? []), index],
      });
    return true;
  }
  return false;
}

/** Items get a type of their own, since a library's own `free` may not take a block from `malloc`. */
export function withHeapItems(spec: ApiSpec): ApiSpec {
  const contract = spec.find(HEAP_COPY)?.contract;
  if (!contract || contract.yields[0]?.type === HEAP_COPY) return spec;
  const item = { position: RESULT, type: HEAP_COPY, ownership: 'owned', destructor: FREE } as const;
  return spec.with({ [HEAP_COPY]: { ...contract, yields: [item] } });
}

/** Bytes must come from the heap if the library frees them after most calls, and nothing says that it will not. */
export async function learnHeapItems(experiment: Experiment): Promise<boolean> {
  const { callable, spec, returned, failed } = experiment;
  const items = unmeasured(callable).filter(
    ([index, { kind }]) =>
      kind === 'bytes' &&
      callable.params.some(({ type }, at) => at === index && !pointee(type)?.isConst) &&
      !whyItStaysOwned(callable, index),
  );
  if (items.length === 0 || !spec.find(HEAP_COPY)) return false;
  const tried = await experiment.run([...returned, ...failed].slice(0, STORIES.count), true);
  const freeing = tried.filter(({ trace }) => trace.ending === 'misuse');
  if (freeing.length * 2 <= tried.length) return false;
  // Of several items, one that is left out shows whether it was the one.
  const freed: number[] = [];
  for (const [index] of items) {
    const others = items.filter(([at]) => at !== index);
    const alone = freeing.map(({ before, call }) => ({
      before,
      call: others.reduce((step, [at]) => withArg(step, at, NULL), call),
    }));
    const without = freeing.map(({ before, call }) => ({
      before,
      call: items.reduce((step, [at]) => withArg(step, at, NULL), call),
    }));
    const count = async (sampleCalls: typeof alone): Promise<number> =>
      (await experiment.run(sampleCalls, true)).filter(({ trace }) => trace.ending === 'misuse').length;
    if ((await count(alone)) > (await count(without))) freed.push(index);
  }
  for (const index of freed)
    experiment.concludeRole(
      index,
      { kind: 'object', type: HEAP_COPY, effect: 'uses' },
      'the library freed it, so it comes from the heap',
    );
  return freed.length > 0;
}
