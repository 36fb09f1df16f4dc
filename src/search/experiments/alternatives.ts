// The experiment that tries other callbacks, and no options, where the guessed ones keep calls from getting anywhere.
import { alternativesFor } from '../../program/callback.js';
import { hasFailed } from '../../program/failure.js';
import { withCleanup } from '../../program/lifetimes.js';
import { edgeOf, isComplete, resultOf } from '../../program/observation.js';
import { type Arg, NULL, type Step, withArg } from '../../program/sequence.js';
import type { Generator } from '../generator.js';
import { type Experiment, stepsOf } from './experiment.js';
import { factsOf } from './intent.js';

/** A sample call, and the steps that go on to use what it made. */
interface Story {
  readonly call: Step;
  readonly steps: readonly Step[];
}

/** Of the stories in which the call succeeds and all steps return: the edges that they reach, and how many are clean. */
interface Progress {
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

async function progressOf(experiment: Experiment, stories: readonly Story[]): Promise<Progress> {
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

const isBetter = (other: Progress, usual: Progress): boolean =>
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
  const usual = await progressOf(experiment, stories);
  for (const { index, arg } of choices) {
    const changed = stories.map(({ call, steps }) => ({
      call,
      steps: steps.map((step) => (step.id === call.id ? withArg(step, index, arg) : step)),
    }));
    const other = await progressOf(experiment, changed);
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
