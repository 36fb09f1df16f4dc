// Experiments on the order of calls: which must come before another, and which may not come after one.
import { pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import type { ObjectRole } from '../../program/contract.js';
import { binary, type Expression, literal, NIL, param, partsOf } from '../../program/expression.js';
import { hasFailed, isTruthType } from '../../program/failure.js';
import { Lifetimes } from '../../program/lifetimes.js';
import { isComplete, resultOf, TROUBLE } from '../../program/observation.js';
import { type Arg, nextId, RESULT, type Step, without } from '../../program/sequence.js';
import { Builder, type BuilderContext } from '../builder.js';
import { type Experiment, type SampleCall, stepsOf, type TracedCall } from './experiment.js';
import { factsOf, isNamedOrSaid } from './intent.js';

const MOST_CANDIDATES = 24;
const MOST_FOLLOWERS = 12;
const TRIALS = 3;

/** The functions that take the object and leave it alive. */
const usersOf = ({ catalogue }: BuilderContext, role: ObjectRole): Callable[] =>
  catalogue
    .consumers(role.type, role.family)
    .filter(({ contract }) => contract.roles.every((each) => each.kind !== 'object' || each.effect !== 'destroys'));

/** The steps and then a call of `callable` on `object`. The new steps have ids from `firstId`. */
function followedBy(
  context: BuilderContext,
  steps: readonly Step[],
  callable: Callable,
  object: Arg | undefined,
  firstId = nextId(steps),
): SampleCall | undefined {
  const builder = new Builder(context, firstId);
  for (const step of steps) builder.keep(step);
  const call = builder.call(callable, builder.lifetimes.find(object));
  return call && { before: builder.steps.slice(0, -1), call };
}

/** A call that crashes on every new object, and returns once a certain other call has been made on it, needs that call first. */
export async function learnState(experiment: Experiment, context: BuilderContext): Promise<boolean> {
  const { contract } = experiment.callable;
  const index = contract.roles.findIndex(({ kind }) => kind === 'object');
  const role = contract.roles[index];
  if (role?.kind !== 'object' || role.effect === 'initialises' || role.preparedBy) return false;
  const objectOf = ({ before, call }: SampleCall) => new Lifetimes(experiment.spec, before).find(call.args[index]);
  const isNew = (sampleCall: SampleCall): boolean => objectOf(sampleCall)?.calls.length === 1;
  const crashed = experiment.failed.filter((sampleCall) => sampleCall.trace.ending === 'crash' && isNew(sampleCall));
  if (crashed.length < TRIALS || experiment.returned.some(isNew)) return false;

  const changers = usersOf(context, role).filter(
    ({ name, contract: other }) => name !== experiment.name && !other.observes,
  );
  const trials = changers.slice(0, MOST_CANDIDATES).flatMap((candidate) =>
    crashed.slice(0, TRIALS).flatMap(({ before, call }) => {
      const added = followedBy(context, before, candidate, call.args[index], nextId([...before, call]));
      return added ? [{ before: stepsOf(added), call, name: candidate.name }] : [];
    }),
  );
  const tried = await experiment.run(trials);
  const helps = (name: string): boolean =>
    tried.filter((each) => each.name === name && isComplete(each.trace)).length * 2 > TRIALS;
  const preparedBy = changers.map(({ name }) => name).filter(helps);
  if (preparedBy.length === 0) return false;
  const roles = contract.roles.with(index, { ...role, preparedBy });
  experiment.conclude(
    index,
    'state',
    `must first go through ${preparedBy.join(' or ')}`,
    `the call crashed on a new one in ${crashed.length} of ${crashed.length} runs`,
    { roles },
  );
  return true;
}

/** When a call has failed, in terms of its result alone. */
function failureOf({ contract: { failure }, operation: { result } }: Callable): Expression {
  if (failure && partsOf(failure).every((part) => !('index' in part) || part.index === RESULT)) return failure;
  if (result.kind === 'pointer') return binary(param(RESULT), '==', NIL);
  return binary(param(RESULT), isTruthType(result) ? '==' : '<', literal(0));
}

/** For each of `followers` that breaks down after every one of the sample calls, and not without it, one such run. */
async function breakdowns(
  experiment: Experiment,
  context: BuilderContext,
  index: number,
  sampleCalls: readonly SampleCall[],
  followers: readonly Callable[],
  isTelling: (tried: TracedCall) => boolean,
): Promise<TracedCall[]> {
  const found: TracedCall[] = [];
  let left = followers;
  for (const sampleCall of sampleCalls) {
    const trials = left.flatMap(
      (each) => followedBy(context, stepsOf(sampleCall), each, sampleCall.call.args[index]) ?? [],
    );
    const ran = await experiment.run(trials);
    const failed = ran.filter(({ trace }) => !isComplete(trace));
    experiment.suspect.push(...failed);
    const controls = failed.filter(isTelling).flatMap((tried) => {
      const steps = without(stepsOf(tried), ({ id }) => id === sampleCall.call.id);
      return steps.at(-1) === tried.call ? [{ before: steps.slice(0, -1), call: tried.call, tried }] : [];
    });
    const caused = (await experiment.run(controls)).filter(({ trace }) => isComplete(trace)).map(({ tried }) => tried);
    left = left.filter(({ name }) => !ran.some(({ call, trace }) => call.op === name && isComplete(trace)));
    found.push(...caused);
  }
  return left.flatMap(({ name }) => found.find(({ call }) => call.op === name) ?? []);
}

/**
 * Finds the calls that may not follow one which finishes its object, or which has failed. Any crash counts after a
 * function that is said to finish. After another, only a deliberate one does, since a bug would look the same.
 */
export async function learnFinishing(experiment: Experiment, context: BuilderContext): Promise<void> {
  const { callable, returned } = experiment;
  const { roles, observes } = callable.contract;
  const index = roles.findIndex(({ kind }) => kind === 'object');
  const [role, type] = [roles[index], callable.params[index]?.type];
  if (
    role?.kind !== 'object' ||
    role.effect !== 'uses' ||
    role.survives ||
    observes ||
    !type ||
    pointee(type)?.isConst !== false
  )
    return;
  const isSaid = isNamedOrSaid(callable, 'finishes', 'finishes');
  const users = usersOf(context, role);
  const followers = [callable, ...users.filter(({ name }) => name !== callable.name)].slice(0, MOST_FOLLOWERS);
  const asserting = followers.filter((each) =>
    each.params.some((_, at) =>
      factsOf(each, at).checks.some(({ kind, of }) => kind === 'assertion' && of === 'state'),
    ),
  );
  const isRefused = ({ call, trace }: TracedCall): boolean => hasFailed(callable, resultOf(trace, call.id));
  const cases = [
    {
      sampleCalls: returned.filter((each) => !isRefused(each)),
      suspects: isSaid ? followers : asserting,
      kinds: ['stop'],
    },
    {
      sampleCalls: returned.filter(isRefused),
      suspects: followers,
      kinds: ['stop', 'null'],
      when: failureOf(callable),
    },
  ];
  for (const { sampleCalls, suspects, kinds, when } of cases) {
    const isTelling = ({ trace }: TracedCall): boolean => (isSaid && !when) || kinds.includes(trace.fault?.kind ?? '');
    const broken = await breakdowns(experiment, context, index, sampleCalls.slice(0, TRIALS), suspects, isTelling);
    const [first] = broken;
    if (!first) continue;
    const precluded = broken.map(({ call }) => call.op);
    const object = first.before.findLast(({ op }) => op === callable.name)?.args[index];
    const mended = users
      .filter(({ name }) => !precluded.includes(name))
      .slice(0, MOST_CANDIDATES)
      .flatMap((each) => {
        const added = followedBy(context, first.before, each, object, nextId(stepsOf(first)));
        return added ? [{ before: stepsOf(added), call: first.call, name: each.name }] : [];
      });
    const resets = (await experiment.run(mended)).filter(({ trace }) => isComplete(trace)).map(({ name }) => name);
    const claim = `is not given to ${precluded.join(' or ')} after ${when ? 'a failure' : 'the call'}`;
    return experiment.conclude(
      index,
      'finish',
      resets.length > 0 ? `${claim}, until ${resets.join(' or ')}` : claim,
      `${first.call.op} then ${TROUBLE[first.trace.ending]}`,
      { roles: roles.with(index, { ...role, finishes: { precluded, resets, when } }) },
    );
  }
}
