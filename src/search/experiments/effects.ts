// Experiments on what a call does to the objects that it is given: uses, destroys, takes over or retains.
import type { Sketch } from '../../contracts/sketches.js';
import { rangeOf } from '../../program/api.js';
import type { ObjectRole } from '../../program/contract.js';
import { replaceArg } from '../../program/edit.js';
import { hasFailed } from '../../program/failure.js';
import { destruction, Lifetimes, type Tracked, withCleanup } from '../../program/lifetimes.js';
import { isComplete, reportsError, resultOf } from '../../program/observation.js';
import { keyOf, nextId, number, RESULT, refIn, refTo } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import { type Experiment, type SampleCall, stepsOf, type TracedCall } from './experiment.js';
import { effectsOf, hasOwnDocs, isNamedOrSaid, whyItStaysOwned, whyItSurvives } from './intent.js';

const MOST_RETAINING = 3;
const ODD_NUMBERS = [-1, 0, 1, 4096];

/** The object at `index`, if the caller owns it and no earlier call can have linked it to another. */
function untied(experiment: Experiment, { before, call }: SampleCall, index: number): Tracked | undefined {
  const lifetimes = new Lifetimes(experiment.spec, before);
  const object = lifetimes.find(call.args[index]);
  const isTied = before.some(
    ({ args }) =>
      args.some((arg) => lifetimes.find(arg) === object) && args.filter((arg) => lifetimes.find(arg)).length > 1,
  );
  return object?.ownership === 'owned' && object.after.length === 0 && !isTied ? object : undefined;
}

/** The position whose destruction frees the object at `index`, which shows that the call handed it over. */
async function holderOf(experiment: Experiment, index: number): Promise<number | undefined> {
  const trials = experiment.returned.flatMap((sampleCall) => {
    const object = untied(experiment, sampleCall, index);
    const steps = stepsOf(sampleCall);
    const lifetimes = new Lifetimes(experiment.spec, steps);
    const candidates = [RESULT, ...sampleCall.call.args.keys()].filter((position) => position !== index);
    return candidates.flatMap((position) => {
      const holder = lifetimes.find(
        position === RESULT ? refTo({ step: sampleCall.call.id }) : sampleCall.call.args[position],
      );
      if (
        !object ||
        object.isStruct ||
        holder?.ownership !== 'owned' ||
        holder.destructor === undefined ||
        keyOf(holder.ref) === keyOf(object.ref)
      )
        return [];
      return [
        {
          position,
          object,
          holder,
          sequence: {
            steps,
            cleanup: [destruction(experiment.spec.get(holder.destructor), holder.ref, nextId(steps), holder.sources)],
          },
        },
      ];
    });
  });
  const freed = (await experiment.trace(trials.slice(0, 40))).filter(({ object, holder, sequence, trace }) => {
    const made = trace.values.get(keyOf(holder.ref));
    const isSame = made?.kind === 'pointer' && made.same !== undefined;
    return !isSame && trace.freedAt.get(keyOf(object.ref)) === sequence.steps.length;
  });
  if (freed.length === 0 || freed[0]?.position === RESULT) return freed[0]?.position;
  // A control run without the call, since a holder may free what it made in any case.
  const controls = freed
    .filter(({ position }) => position !== RESULT)
    .map((each) => ({ ...each, sequence: { ...each.sequence, steps: each.sequence.steps.slice(0, -1) } }));
  return (await experiment.trace(controls)).find(({ object, trace }) => !trace.freedAt.has(keyOf(object.ref)))
    ?.position;
}

function isFreedBy({ call, trace }: TracedCall, index: number): boolean {
  const ref = refIn(call.args[index]);
  return ref !== undefined && trace.freedAt.get(keyOf(ref)) === trace.at;
}

/** A call has consumed a struct if cleaning it up afterwards crashes, and leaving it alone leaks nothing. */
async function consumes(experiment: Experiment, index: number): Promise<boolean> {
  const sampleCalls = experiment.returned.filter(
    (sampleCall) => untied(experiment, sampleCall, index)?.destructor !== undefined,
  );
  const crashed = (await experiment.run(sampleCalls, true)).filter(({ trace }) => trace.ending === 'crash');
  const spared = crashed.map((sampleCall) => {
    const steps = stepsOf(sampleCall);
    const lifetimes = new Lifetimes(experiment.spec, steps);
    return {
      sequence: { steps, cleanup: lifetimes.cleanup(nextId(steps), [lifetimes.find(sampleCall.call.args[index])]) },
    };
  });
  return (await experiment.trace(spared)).some(({ trace }) => trace.ending === 'clean');
}

/** A function that is named like a destructor is not one if the object must always still be destroyed afterwards. */
async function merelyUses(experiment: Experiment, index: number, role: ObjectRole): Promise<boolean> {
  if (
    experiment.spec.callables.some(({ contract }) =>
      contract.yields.some(({ destructor }) => destructor === experiment.name),
    )
  )
    return false;
  const asUser = experiment.spec.with({
    [experiment.name]: {
      ...experiment.callable.contract,
      roles: experiment.callable.contract.roles.with(index, { ...role, effect: 'uses' }),
    },
  });
  // One that reports an error may only have refused an object of another kind.
  const leaky = (await experiment.run(experiment.returned, true)).filter(
    ({ call, trace }) => trace.ending === 'leak' && !reportsError(resultOf(trace, call.id)),
  );
  const tried = await experiment.trace(
    leaky.map((sampleCall) => ({ sequence: withCleanup(asUser, stepsOf(sampleCall)) })),
  );
  return tried.length * 2 > experiment.returned.length && tried.every(({ trace }) => trace.ending === 'clean');
}

/** A call takes a reference if it allocates nothing, and the object then leaks unless it is released once more. */
async function retains(experiment: Experiment, index: number, role: ObjectRole): Promise<boolean> {
  const { callable } = experiment;
  // Where the docs describe something else, a count that goes up is a leak.
  if (role.retains || (hasOwnDocs(callable) && !isNamedOrSaid(callable, 'retains', 'retains'))) return false;
  const sampleCalls = experiment.returned
    .filter(
      (each) =>
        (each.trace.growth.get(each.trace.at) ?? 0) === 0 && untied(experiment, each, index)?.isStruct === false,
    )
    .slice(0, MOST_RETAINING);
  const leaky = (await experiment.run(sampleCalls, true)).filter(({ trace }) => trace.ending === 'leak');
  if (leaky.length === 0 || leaky.length < sampleCalls.length) return false;
  const roles = callable.contract.roles.with(index, { ...role, retains: true });
  const tried = await experiment.supposing({ roles }, () => experiment.run(leaky, true));
  return tried.every(({ trace }) => trace.ending === 'clean');
}

/** Adds sample calls that are likely to be refused, since a wrong `free` is often on a path for errors. */
async function provokeErrors(experiment: Experiment): Promise<void> {
  const { callable, spec, returned } = experiment;
  const odd = returned.slice(0, 2).flatMap(({ before, call }) =>
    callable.contract.roles.flatMap((role, index) => {
      const type = callable.params[index]?.type;
      if (role.kind !== 'number' || type?.kind !== 'int' || type.group || role.style === 'descriptor') return [];
      const [least, most] = rangeOf(type);
      const values = ODD_NUMBERS.filter((value) => value >= least && value <= most);
      return values.map((value) => ({ before, call: replaceArg(spec, call, index, number(value), before) }));
    }),
  );
  const tried = await experiment.run(odd.filter((each) => !firstMisuse(spec, stepsOf(each))));
  experiment.returned = [...returned, ...tried.filter(({ trace }) => isComplete(trace))];
}

/** Keeps the object in use after the call, and reports what that leads to. */
async function dispute(
  experiment: Experiment,
  index: number,
  role: ObjectRole,
  deed: string,
  survives: string,
): Promise<void> {
  const roles = experiment.callable.contract.roles.with(index, { ...role, survives });
  experiment.conclude('call', 'conflict', `${experiment.name} ${deed}, though ${survives}`, undefined, { roles });
  experiment.suspect.unshift(
    ...(await experiment.run(experiment.returned, true)).filter(({ trace }) => trace.ending === 'crash'),
  );
}

/** Why the call is not meant to free the object. The function that its maker is paired with always is. */
function whyNotFreed(
  experiment: Experiment,
  index: number,
  role: ObjectRole,
  sketches: readonly Sketch[],
): string | undefined {
  const { callable, name, returned } = experiment;
  const owned = returned.filter((each) => {
    const object = untied(experiment, each, index);
    return (object?.destructor ?? name) !== name;
  });
  if (role.effect !== 'uses' || role.memberOf !== undefined || owned.length === 0) return undefined;
  const isRefused = ({ call, trace }: TracedCall): boolean => hasFailed(callable, resultOf(trace, call.id));
  const freesOnlyOnFailure = owned.every((each) => !isFreedBy(each, index) || isRefused(each));
  // A release that counts references leaves the object too, but never a new one.
  const isOftenKept = owned.some(
    (each) =>
      !isFreedBy(each, index) &&
      !isRefused(each) &&
      (freesOnlyOnFailure || untied(experiment, each, index)?.calls.length === 1),
  );
  return whyItSurvives(callable, index, sketches, isOftenKept);
}

async function learnEffect(
  experiment: Experiment,
  index: number,
  role: ObjectRole,
  sketches: readonly Sketch[],
): Promise<void> {
  const { callable } = experiment;
  const subject = callable.params[index]?.name;
  if (role.effect === 'uses' && effectsOf(callable, index).frees) await provokeErrors(experiment);
  const holder = await holderOf(experiment, index);
  if (holder !== undefined) {
    const objection = whyItStaysOwned(callable, index);
    if (objection) return dispute(experiment, index, role, `takes over ${subject}`, objection);
    const taken = { ...role, effect: 'transfers', holder, survives: undefined } as const;
    return experiment.concludeRole(index, taken, 'it was freed when its holder was destroyed');
  }
  // A member that is freed along with its container says nothing about the call.
  const isFreed = experiment.returned.some(
    (sampleCall) =>
      isFreedBy(sampleCall, index) && (role.memberOf !== undefined || untied(experiment, sampleCall, index)),
  );
  const survives = role.survives ?? whyNotFreed(experiment, index, role, sketches);
  if (isFreed && survives) return dispute(experiment, index, role, `frees ${subject}`, survives);
  const destroyed = { ...role, effect: 'destroys' } as const;
  if (isFreed) return experiment.concludeRole(index, destroyed, 'its memory was freed during the call');
  if (role.effect !== 'uses') {
    if (!role.indirect && (await merelyUses(experiment, index, role)))
      experiment.concludeRole(index, { ...role, effect: 'uses' }, 'it still had to be destroyed after the call');
  } else if (!role.survives && (await consumes(experiment, index))) {
    if (survives) return dispute(experiment, index, role, `leaves ${subject} unfit to be destroyed`, survives);
    experiment.concludeRole(index, destroyed, 'cleaning it up again crashed, and not doing so leaked nothing');
  } else if (await retains(experiment, index, role))
    experiment.concludeRole(index, { ...role, retains: true }, 'it leaked unless it was released once more');
  // Its code frees the object on some path that only the search may reach.
  else if (survives && effectsOf(callable, index).frees)
    experiment.revise({ ...callable.contract, roles: callable.contract.roles.with(index, { ...role, survives }) });
}

/** Where a call frees or takes what it is not meant to, the contract stays as it is meant, and the conflict is noted. */
export async function learnEffects(experiment: Experiment, sketches: readonly Sketch[]): Promise<void> {
  for (const [index, role] of experiment.callable.contract.roles.entries()) {
    const isOpen = role.kind === 'object' && !role.times && (role.effect === 'uses' || role.effect === 'destroys');
    if (isOpen && !experiment.callable.params[index]?.type.cpp) await learnEffect(experiment, index, role, sketches);
  }
}
