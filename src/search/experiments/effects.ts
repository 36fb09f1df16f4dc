// Experiments on what a call does to the objects that it is given: uses, destroys or takes over.
import type { ObjectRole } from '../../program/contract.js';
import { destruction, Lifetimes, type Tracked, withCleanup } from '../../program/lifetimes.js';
import { reportsError, resultOf } from '../../program/observation.js';
import { keyOf, nextId, RESULT, refIn, refTo } from '../../program/sequence.js';
import { type Experiment, type SampleCall, stepsOf, type TracedCall } from './experiment.js';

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

export async function learnEffects(experiment: Experiment): Promise<void> {
  for (const [index, role] of experiment.callable.contract.roles.entries()) {
    if (
      role.kind !== 'object' ||
      role.times ||
      experiment.callable.params[index]?.type.cpp ||
      role.effect === 'initialises' ||
      role.effect === 'transfers'
    )
      continue;
    const holder = await holderOf(experiment, index);
    // A member that is freed along with its container says nothing about the call.
    const isFreed = experiment.returned.some(
      (sampleCall) =>
        isFreedBy(sampleCall, index) && (role.memberOf !== undefined || untied(experiment, sampleCall, index)),
    );
    if (holder !== undefined)
      experiment.concludeRole(
        index,
        { ...role, effect: 'transfers', holder },
        'it was freed when its holder was destroyed',
      );
    else if (isFreed)
      experiment.concludeRole(index, { ...role, effect: 'destroys' }, 'its memory was freed during the call');
    else if (role.effect === 'uses') {
      if (await consumes(experiment, index))
        experiment.concludeRole(
          index,
          { ...role, effect: 'destroys' },
          'cleaning it up again crashed, and not doing so leaked nothing',
        );
    } else if (!role.indirect && (await merelyUses(experiment, index, role)))
      experiment.concludeRole(index, { ...role, effect: 'uses' }, 'it still had to be destroyed after the call');
  }
}
