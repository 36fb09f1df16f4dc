// Experiments on who owns what a call gives, and which function releases it.
import { subjectAt, yieldClaim } from '../../contracts/claims.js';
import { destructorCandidates } from '../../contracts/destructors.js';
import * as names from '../../contracts/names.js';
import { pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { MEMORY, type Yield } from '../../program/contract.js';
import { FREE } from '../../program/helpers.js';
import { destruction, Lifetimes } from '../../program/lifetimes.js';
import { resultOf } from '../../program/observation.js';
import { constructorName } from '../../program/operation.js';
import {
  keyOf,
  nextId,
  RESULT,
  type Ref,
  refAt,
  refIn,
  refTo,
  type Sequence,
  withArg,
} from '../../program/sequence.js';
import { type Experiment, type SampleCall, stepsOf } from './experiment.js';
import { effectsOf, hasOwnDocs, mayEndLife } from './intent.js';

interface YieldingCall extends SampleCall {
  readonly ref: Ref;
  /** An earlier handle with the same address. */
  readonly same?: Ref;
}

const MOST_SAMPLE_CALLS = 8;
const MOST_CANDIDATES = 30;
const LEAST_CHAINED = 3;

/** Cleans up everything but the subject, for which `destructor` is called first if it is given. */
function ending(experiment: Experiment, subject: YieldingCall, destructor?: string): Sequence {
  const steps = stepsOf(subject);
  const lifetimes = new Lifetimes(experiment.spec, steps);
  const own =
    destructor === undefined
      ? []
      : [
          destruction(
            experiment.spec.get(destructor),
            subject.ref,
            nextId(steps),
            lifetimes.find(refTo(subject.ref))?.sources,
          ),
        ];
  // An object that comes back out of its holder must not be cleaned up under the name that it went in with.
  const alias = subject.same && lifetimes.find(refTo(subject.same));
  const spared = [lifetimes.find(refTo(subject.ref)), alias?.ownership === 'owned' ? undefined : alias];
  return { steps, cleanup: [...own, ...lifetimes.cleanup(nextId(steps) + 1, spared)] };
}

/** The functions that may release an object of `type`. One whose docs describe something else comes last. */
function releasersOf({ spec, name, callable }: Experiment, type: string): Callable[] {
  const rank = (each: Callable): number =>
    hasOwnDocs(each) && !mayEndLife(each) ? 2 : mayEndLife(each) || effectsOf(each, 0).frees ? 0 : 1;
  const own = destructorCandidates(spec, type, name);
  const { operation, contract } = callable;
  // Where the library has a destructor, or another object may hold this one, a leak is no reason to call `free`.
  const mayBePlain =
    type !== MEMORY &&
    !spec.api.cpp &&
    pointee(operation.result)?.isConst === false &&
    contract.yields.some(
      (made) => made.type === type && made.position === RESULT && (made.destructor ?? FREE) === FREE,
    ) &&
    contract.roles.every(
      ({ kind }, index) => kind !== 'object' || pointee(callable.params[index]?.type ?? operation.result)?.isConst,
    );
  return [
    ...own.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_CANDIDATES),
    ...(mayBePlain ? [spec.find(FREE) ?? []].flat() : []),
  ];
}

/** The likeliest function after which nothing leaks. */
async function findDestructor(
  experiment: Experiment,
  type: string,
  leaky: readonly YieldingCall[],
): Promise<string | undefined> {
  // The object counts as owned meanwhile, or the harness would skip the very destructor that is being tried.
  const yields = experiment.callable.contract.yields.map(
    (made): Yield => (made.type === type ? { ...made, ownership: 'owned' } : made),
  );
  const candidates = leaky.length === 0 ? [] : releasersOf(experiment, type);
  return experiment.supposing({ yields }, async () => {
    for (const { name } of candidates) {
      const tried = await experiment.trace(
        leaky.slice(0, 4).map((subject) => ({ sequence: ending(experiment, subject, name) })),
      );
      if (tried.filter(({ trace }) => trace.ending === 'clean').length * 2 > tried.length) return name;
    }
    return undefined;
  });
}

function conclude(experiment: Experiment, made: Yield, detail: string): void {
  const yields = [
    ...experiment.callable.contract.yields.filter(({ position }) => position !== made.position),
    made,
  ].sort((a, b) => a.position - b.position);
  experiment.conclude(made.position, 'ownership', yieldClaim(made), detail, { yields });
}

/**
 * Takes the result with which an initialiser most often allocates, or else most often returns, as success. Tells
 * whether that is settled.
 */
function learnSuccess(experiment: Experiment): boolean {
  const allocating = experiment.returned.filter(({ trace }) => (trace.growth.get(trace.at) ?? 0) > 0);
  const results = (allocating.length > 0 ? allocating : experiment.returned).flatMap(({ call, trace }) => {
    const result = resultOf(trace, call.id);
    return result?.kind === 'int' ? [Number(result.value)] : [];
  });
  const count = (value: number): number => results.filter((each) => each === value).length;
  const named = experiment.callable.contract.resultNames.find(({ name }) => /(^|_)(OK|SUCCESS)$/i.test(name));
  const succeeds = named?.value ?? results.sort((a, b) => count(b) - count(a))[0];
  if (succeeds === undefined) return true;
  if (!named && allocating.length === 0 && count(succeeds) < MOST_SAMPLE_CALLS) return false;
  experiment.conclude(
    'call',
    'success',
    `has initialised it when it returns ${named?.name ?? succeeds}`,
    `in ${count(succeeds)} of ${experiment.returned.length} runs`,
    { succeeds },
  );
  return true;
}

/** Where the docs say who owns what a call gives, that stands, and the leak or the double free is reported. */
async function disputesDocs(experiment: Experiment, made: Yield, subjects: readonly YieldingCall[]): Promise<boolean> {
  const { name, params, contract } = experiment.callable;
  const said = contract.evidence.find(
    ({ subject, topic, source }) =>
      subject === subjectAt(params, made.position) && topic === 'ownership' && source === 'docs',
  );
  if (!said || (made.ownership !== 'borrowed' && made.destructor === undefined)) return false;
  const failed = (await experiment.run(subjects, true)).filter(({ trace }) => trace.ending !== 'clean');
  if (failed.length === 0) return false;
  experiment.suspect.unshift(...failed);
  const deed =
    made.ownership === 'borrowed'
      ? 'leaves what it gives to the caller to free'
      : 'gives what the library frees itself';
  experiment.conclude('call', 'conflict', `${name} ${deed}, though the docs say ${said.detail}`, undefined, {});
  return true;
}

async function learnYield(experiment: Experiment, made: Yield): Promise<boolean> {
  const isStruct =
    experiment.callable.contract.roles[made.position]?.kind === 'object' ||
    experiment.callable.operation.result.kind === 'record';
  const subjects = experiment.returned.flatMap(({ before, call, trace }): YieldingCall[] => {
    const ref = (isStruct ? refIn(call.args[made.position]) : undefined) ?? refAt(call.id, made.position);
    const seen = trace.values.get(keyOf(ref));
    if (seen?.kind === 'pointer') return [{ before, call, ref, same: seen.same }];
    return isStruct || seen?.kind === 'text' ? [{ before, call, ref }] : [];
  });
  const spread = subjects.filter(
    (_, index) => isStruct || index % Math.ceil(subjects.length / MOST_SAMPLE_CALLS) === 0,
  );
  const left = await experiment.trace(spread.map((subject) => ({ ...subject, sequence: ending(experiment, subject) })));
  const leaky = left.filter(({ trace }) => trace.ending === 'leak' || trace.ending === 'crash');
  const freed = left.filter(({ ref, trace }) => trace.ending === 'clean' && trace.freedAt.has(keyOf(ref)));
  const destructor = await findDestructor(experiment, made.type, leaky);
  const isContrary = made.ownership === 'borrowed' ? destructor !== undefined : freed.length > 0 && leaky.length === 0;
  if (isContrary && (await disputesDocs(experiment, made, spread))) return true;
  if (destructor !== undefined) {
    const isMixed = freed.length > 0;
    conclude(
      experiment,
      { ...made, ownership: isMixed ? 'unknown' : 'owned', destructor },
      isMixed
        ? 'it sometimes leaked, and was sometimes freed with another object'
        : `it leaked without ${destructor}, and not with it`,
    );
    return true;
  }
  if (left.length === 0 || leaky.length > 0 || isStruct) return isStruct && leaky.length === 0 && left.length > 0;
  // A library may hand out objects from a pool of its own, so a constructor's name still counts.
  if (made.ownership === 'owned' && made.type !== MEMORY && freed.length === 0) return true;
  conclude(
    experiment,
    { ...made, ownership: 'borrowed', destructor: undefined },
    freed.length > 0 ? 'it was freed with the objects that it came from' : 'nothing leaked when it was left alone',
  );
  return true;
}

/** A call initialises a struct if it fills a blank one with memory to release, and a second call loses the first one's. */
async function learnInitialising(experiment: Experiment): Promise<void> {
  for (const [index, role] of experiment.callable.contract.roles.entries()) {
    const type = experiment.callable.params[index]?.type;
    const blank =
      role.kind === 'object' && role.effect === 'uses' ? experiment.spec.find(constructorName(role.type)) : undefined;
    if (role.kind !== 'object' || !blank || blank.contract.unusable || type?.kind !== 'pointer' || type.to.isConst)
      continue;
    // Where the struct has an initialiser, a function that reads it and loses what it held has a leak.
    const isUser = effectsOf(experiment.callable, index).reads && !names.creates(experiment.name);
    if (isUser && experiment.spec.initialised.has(role.type)) continue;
    const subjects = experiment.returned.slice(0, 12).map(({ before, call }): YieldingCall => {
      const id = nextId([...before, call]);
      return {
        before: [...before, { id, op: blank.name, args: [] }],
        call: withArg(call, index, refTo({ step: id })),
        ref: { step: id },
      };
    });
    const leaky = (
      await experiment.trace(subjects.map((subject) => ({ ...subject, sequence: ending(experiment, subject) })))
    ).filter(({ trace }) => trace.ending === 'leak');
    const destructor = await findDestructor(experiment, role.type, leaky);
    const twice = leaky.map((subject) => ({
      ...subject,
      before: stepsOf(subject),
      call: { ...subject.call, id: nextId(stepsOf(subject)) },
    }));
    if (
      destructor === undefined ||
      (await experiment.trace(twice.map((subject) => ({ sequence: ending(experiment, subject, destructor) })))).every(
        ({ trace }) => trace.ending === 'clean',
      )
    )
      continue;
    experiment.concludeRole(
      index,
      { ...role, effect: 'initialises' },
      'it filled a blank struct, and leaked when given a filled one',
    );
    conclude(
      experiment,
      { position: index, type: role.type, ownership: 'owned', destructor },
      `it leaked without ${destructor}, and not with it`,
    );
    await experiment.admit(subjects);
  }
}

/** A method that always gives back `*this`, so that calls can be chained, makes no second object. */
function learnChaining(experiment: Experiment): void {
  const { operation, contract, params } = experiment.callable;
  const { cpp } = operation.result;
  if (operation.form !== 'method' || cpp?.passing !== 'reference' || cpp.spelling !== params[0]?.type.cpp?.spelling)
    return;
  const given = experiment.returned.flatMap(({ call, trace }) => {
    const identity = (ref: Ref | undefined): number | undefined => {
      const seen = ref && trace.values.get(keyOf(ref));
      return ref && seen?.kind === 'pointer' ? keyOf(seen.same ?? ref) : undefined;
    };
    const result = identity({ step: call.id });
    return result === undefined ? [] : [result === identity(refIn(call.args[0]))];
  });
  if (given.length < LEAST_CHAINED || given.includes(false)) return;
  experiment.conclude(RESULT, 'ownership', 'is the object itself', `in ${given.length} of ${given.length} runs`, {
    yields: contract.yields.filter(({ position }) => position !== RESULT),
  });
}

/** Tells whether every question was answered. */
export async function learnOwnership(experiment: Experiment): Promise<boolean> {
  learnChaining(experiment);
  await learnInitialising(experiment);
  const initialises = experiment.callable.contract.roles.some(
    (role) => role.kind === 'object' && role.effect === 'initialises',
  );
  let isSettled = !initialises || learnSuccess(experiment);
  // C++ says in the type who owns a value or a reference.
  const open = experiment.callable.contract.yields.filter(
    ({ position }) => position !== RESULT || !experiment.callable.operation.result.cpp,
  );
  for (const made of open) if (!(await learnYield(experiment, made))) isSettled = false;
  return isSettled;
}
