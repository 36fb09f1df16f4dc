import { yieldClaim } from '../../contracts/claims.js';
import { destructorCandidates } from '../../contracts/destructors.js';
import { MEMORY, type Yield } from '../../program/contract.js';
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
import { type Lab, type Specimen, stepsOf } from './experiment.js';

interface Subject extends Specimen {
  readonly ref: Ref;
  /** An earlier handle with the same address. */
  readonly same?: Ref;
}

const MOST_SPECIMENS = 8;
const LEAST_CHAINED = 3;

/** Cleans up everything but the subject, for which `destructor` is called first if it is given. */
function ending(lab: Lab, subject: Subject, destructor?: string): Sequence {
  const steps = stepsOf(subject);
  const lifetimes = new Lifetimes(lab.model, steps);
  const own =
    destructor === undefined
      ? []
      : [
          destruction(
            lab.model.get(destructor),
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

/** The likeliest function after which nothing leaks. */
async function findDestructor(lab: Lab, type: string, leaky: readonly Subject[]): Promise<string | undefined> {
  // An unknown owner would make the harness skip the very call that is on trial.
  const { model } = lab;
  const { contract } = lab.callable;
  lab.model = model.with({
    [lab.name]: {
      ...contract,
      yields: contract.yields.map((made) => (made.type === type ? { ...made, ownership: 'owned' } : made)),
    },
  });
  try {
    for (const { name } of leaky.length === 0 ? [] : destructorCandidates(model, type, lab.name).slice(0, 30)) {
      const tried = await lab.trace(leaky.slice(0, 4).map((subject) => ({ sequence: ending(lab, subject, name) })));
      if (tried.filter(({ trace }) => trace.ending === 'clean').length * 2 > tried.length) return name;
    }
    return undefined;
  } finally {
    lab.model = model;
  }
}

function conclude(lab: Lab, made: Yield, detail: string): void {
  const yields = [...lab.callable.contract.yields.filter(({ position }) => position !== made.position), made].sort(
    (a, b) => a.position - b.position,
  );
  lab.conclude(made.position, 'ownership', yieldClaim(made), detail, { yields });
}

/** The result with which the call most often allocates, or else most often returns. Returns whether that is settled. */
function studySuccess(lab: Lab): boolean {
  const allocating = lab.returned.filter(({ trace }) => (trace.growth.get(trace.at) ?? 0) > 0);
  const results = (allocating.length > 0 ? allocating : lab.returned).flatMap(({ call, trace }) => {
    const result = resultOf(trace, call.id);
    return result?.kind === 'int' ? [Number(result.value)] : [];
  });
  const count = (value: number): number => results.filter((each) => each === value).length;
  const named = lab.callable.contract.resultNames.find(({ name }) => /(^|_)(OK|SUCCESS)$/i.test(name));
  const succeeds = named?.value ?? results.sort((a, b) => count(b) - count(a))[0];
  if (succeeds === undefined) return true;
  if (!named && allocating.length === 0 && count(succeeds) < MOST_SPECIMENS) return false;
  lab.conclude(
    'call',
    'success',
    `has initialised it when it returns ${named?.name ?? succeeds}`,
    `in ${count(succeeds)} of ${lab.returned.length} runs`,
    { succeeds },
  );
  return true;
}

async function studyYield(lab: Lab, made: Yield): Promise<boolean> {
  const isStruct =
    lab.callable.contract.roles[made.position]?.kind === 'object' || lab.callable.operation.result.kind === 'record';
  const subjects = lab.returned.flatMap(({ before, call, trace }): Subject[] => {
    const ref = (isStruct ? refIn(call.args[made.position]) : undefined) ?? refAt(call.id, made.position);
    const seen = trace.values.get(keyOf(ref));
    if (seen?.kind === 'pointer') return [{ before, call, ref, same: seen.same }];
    return isStruct || seen?.kind === 'text' ? [{ before, call, ref }] : [];
  });
  const spread = subjects.filter((_, index) => isStruct || index % Math.ceil(subjects.length / MOST_SPECIMENS) === 0);
  const left = await lab.trace(spread.map((subject) => ({ ...subject, sequence: ending(lab, subject) })));
  const leaky = left.filter(({ trace }) => trace.ending === 'leak' || trace.ending === 'crash');
  const destructor = await findDestructor(lab, made.type, leaky);
  const freed = left.filter(({ ref, trace }) => trace.ending === 'clean' && trace.freedAt.has(keyOf(ref)));
  if (destructor !== undefined) {
    const isMixed = freed.length > 0;
    conclude(
      lab,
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
    lab,
    { ...made, ownership: 'borrowed', destructor: undefined },
    freed.length > 0 ? 'it was freed with the objects that it came from' : 'nothing leaked when it was left alone',
  );
  return true;
}

/** A call initialises a struct if it fills a blank one with memory to release, and a second call loses the first one's. */
async function studyInitialising(lab: Lab): Promise<void> {
  for (const [index, role] of lab.callable.contract.roles.entries()) {
    const type = lab.callable.params[index]?.type;
    const blank =
      role.kind === 'object' && role.effect === 'uses' ? lab.model.find(constructorName(role.type)) : undefined;
    if (role.kind !== 'object' || !blank || blank.contract.unusable || type?.kind !== 'pointer' || type.to.isConst)
      continue;
    const subjects = lab.returned.slice(0, 12).map(({ before, call }): Subject => {
      const id = nextId([...before, call]);
      return {
        before: [...before, { id, op: blank.name, args: [] }],
        call: withArg(call, index, refTo({ step: id })),
        ref: { step: id },
      };
    });
    const leaky = (await lab.trace(subjects.map((subject) => ({ ...subject, sequence: ending(lab, subject) })))).filter(
      ({ trace }) => trace.ending === 'leak',
    );
    const destructor = await findDestructor(lab, role.type, leaky);
    const twice = leaky.map((subject) => ({
      ...subject,
      before: stepsOf(subject),
      call: { ...subject.call, id: nextId(stepsOf(subject)) },
    }));
    if (
      destructor === undefined ||
      (await lab.trace(twice.map((subject) => ({ sequence: ending(lab, subject, destructor) })))).every(
        ({ trace }) => trace.ending === 'clean',
      )
    )
      continue;
    lab.concludeRole(
      index,
      { ...role, effect: 'initialises' },
      'it filled a blank struct, and leaked when given a filled one',
    );
    conclude(
      lab,
      { position: index, type: role.type, ownership: 'owned', destructor },
      `it leaked without ${destructor}, and not with it`,
    );
    await lab.admit(subjects);
  }
}

/** A method that always gives back `*this`, so that calls can be chained, makes no second object. */
function studyChaining(lab: Lab): void {
  const { operation, contract, params } = lab.callable;
  const { cpp } = operation.result;
  if (operation.form !== 'method' || cpp?.passing !== 'reference' || cpp.spelling !== params[0]?.type.cpp?.spelling)
    return;
  const given = lab.returned.flatMap(({ call, trace }) => {
    const identity = (ref: Ref | undefined): number | undefined => {
      const seen = ref && trace.values.get(keyOf(ref));
      return ref && seen?.kind === 'pointer' ? keyOf(seen.same ?? ref) : undefined;
    };
    const result = identity({ step: call.id });
    return result === undefined ? [] : [result === identity(refIn(call.args[0]))];
  });
  if (given.length < LEAST_CHAINED || given.includes(false)) return;
  lab.conclude(RESULT, 'ownership', 'is the object itself', `in ${given.length} of ${given.length} runs`, {
    yields: contract.yields.filter(({ position }) => position !== RESULT),
  });
}

/** Who owns what a call gives. Returns whether every question was answered. */
export async function studyOwnership(lab: Lab): Promise<boolean> {
  studyChaining(lab);
  await studyInitialising(lab);
  const initialises = lab.callable.contract.roles.some(
    (role) => role.kind === 'object' && role.effect === 'initialises',
  );
  let isSettled = !initialises || studySuccess(lab);
  // C++ says in the type who owns a value or a reference.
  const open = lab.callable.contract.yields.filter(
    ({ position }) => position !== RESULT || !lab.callable.operation.result.cpp,
  );
  for (const made of open) if (!(await studyYield(lab, made))) isSettled = false;
  return isSettled;
}
