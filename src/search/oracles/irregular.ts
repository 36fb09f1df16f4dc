// A liberty is something that keeps to the contracts, but that a maintainer might still call misuse. A sequence that takes
// one is irregular. Tests avoid liberties, and triage weighs those that a fault cannot do without.
import { unreadDemands } from '../../contracts/docs/intent.js';
import { quotesOf } from '../../contracts/docs/phrases.js';
import { cite } from '../../contracts/docs/quotes.js';
import { type ApiRecord, pointee } from '../../program/api.js';
import { MEMORY } from '../../program/contract.js';
import { ownName } from '../../program/cpp-name.js';
import { mentions, named } from '../../program/lexicon.js';
import { Lifetimes, type Tracked } from '../../program/lifetimes.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { isSmallValue } from '../../program/operation.js';
import { usesPipes } from '../../program/pipes.js';
import { type Arg, keyOf, refIn, type Step } from '../../program/sequence.js';
import { isFallback } from '../../relations/dataflow.js';
import { foreignHandle, missedKind, wrongKind } from './object-kinds.js';

export interface Liberty {
  readonly name:
    | 'null-argument'
    | 'same-object'
    | 'other-kind'
    | 'hand-filled'
    | 'stale-loan'
    | 'changed-view'
    | 'unchecked'
    | 'internal'
    | 'unread-demand';
  readonly text: string;
  /** The call that takes it. */
  readonly step: Step;
}

const rootOf = (object: Tracked): Tracked => (object.holder ? rootOf(object.holder) : object);
const mayChange = ({ params, contract }: Callable): boolean =>
  !contract.observes &&
  params.some(({ type }, index) => contract.roles[index]?.kind === 'object' && pointee(type)?.isConst === false);

function nullArgument({ name, params, contract }: Callable, { args }: Step): string | undefined {
  const odd = params.find(
    (_, index) =>
      args[index]?.kind === 'null' &&
      contract.roles[index]?.kind !== 'context' &&
      !contract.acceptsNull.includes(index) &&
      !isFallback(params[index]?.name ?? ''),
  );
  return odd && `${name} is passed NULL for ${odd.name}, which the docs do not allow`;
}

function aliasing(callable: Callable, { args }: Step, lifetimes: Lifetimes): string | undefined {
  const isAllowed = quotesOf(callable).some(({ text }) => mentions('aliasing', text));
  const roots = args.flatMap((arg, index) => {
    const [role, object] = [callable.contract.roles[index], lifetimes.find(arg)];
    const ref = object ? rootOf(object).ref : refIn(arg);
    const isMember = role?.kind === 'object' && role.memberOf !== undefined;
    return ref && !isMember && (object || callable.params[index]?.type.kind === 'pointer') ? [keyOf(ref)] : [];
  });
  const mayWrite =
    !callable.contract.observes &&
    callable.params.some(({ type }, index) => refIn(args[index]) && pointee(type)?.isConst === false);
  return mayWrite && !isAllowed && new Set(roots).size < roots.length
    ? `${callable.name} is passed one object, or a part of it, twice`
    : undefined;
}

/** A function that makes one struct from another of its type leaves the first to the caller. */
export function hasMaker(spec: ApiSpec, record: ApiRecord): boolean {
  // An item that a container gives back was the caller's to begin with, unless it is a ticket for one.
  const isItem = isSmallValue(record) && ![record, ...(record.fields ?? [])].some((each) => named('ticket', each.name));
  return spec.callables.some(
    ({ operation, contract: { roles, yields } }) =>
      operation.kind === 'call' &&
      yields.some(({ type }) => type === record.name) &&
      !roles.some((role) => role.kind === 'object' && (role.type === record.name ? role.effect === 'uses' : isItem)),
  );
}

/** Whether the library only gives a struct its defaults, and otherwise only reads it. Such options are there to be set. */
const holdsOptions = (spec: ApiSpec, type: string): boolean =>
  spec.callables.every(
    ({ operation, params, contract: { roles, yields } }) =>
      operation.kind !== 'call' ||
      (yields.some((made) => made.type === type)
        ? roles.every((role) => role.kind === 'object' && role.type === type)
        : roles.every(
            (role, index) =>
              role.kind !== 'object' ||
              role.type !== type ||
              params.every((param, at) => at !== index || pointee(param.type)?.isConst !== false),
          )),
  );

/** A struct that the library has a function to make may have rules that a hand-filled one breaks. */
function handMade(
  spec: ApiSpec,
  { name, contract, operation, params }: Callable,
  { args }: Step,
  lifetimes: Lifetimes,
  earlier: readonly Step[],
  /** The cases of streams give options only ordinary values. */
  isTame: boolean,
): string | undefined {
  const odd = args.find((arg, index) => {
    const [role, object] = [contract.roles[index], lifetimes.find(arg)];
    const record = spec.api.records.find((each) => each.name === object?.type);
    if (role?.kind !== 'object' || role.effect !== 'uses' || !object?.isStruct || !record) return false;
    const writes = object.calls.filter((op) => spec.get(op).operation.kind === 'write');
    const isBlank =
      !spec.initialised.has(object.type) &&
      spec.get(object.calls[0] ?? '').operation.kind === 'construct' &&
      !earlier.some(
        (step) =>
          spec.get(step.op).operation.kind === 'call' && step.args.some((each) => lifetimes.find(each) === object),
      );
    const effects = operation.kind === 'call' ? operation.source.code?.params[index]?.effects : undefined;
    if (effects?.reads === false) return false;
    const isOutput = named('destination', params[index]?.name ?? '');
    return (
      hasMaker(spec, record) &&
      ((isBlank && !isOutput) ||
        (writes.some((op) => isSmallValue(record) || spec.get(op).params.length === 2) &&
          !(isTame && holdsOptions(spec, record.name))))
    );
  });
  return odd && `${name} is passed a struct whose fields were set by hand`;
}

/** A pointer that was lent may not outlast a change to what it came from. */
function staleLoan(
  spec: ApiSpec,
  { op, args }: Step,
  lifetimes: Lifetimes,
  earlier: readonly Step[],
): string | undefined {
  const isStale = args.some((arg) => {
    const ref = refIn(arg);
    const at = earlier.findIndex(({ id }) => id === ref?.step);
    const [source, object] = [earlier[at], lifetimes.find(arg)];
    if (!source || !object || object.ownership === 'owned' || object.ownership === 'given' || named('adds', source.op))
      return false;
    const owner = rootOf(object);
    return earlier
      .slice(at + 1)
      .some((step) => mayChange(spec.get(step.op)) && step.args.some((each) => lifetimes.find(each) === owner));
  });
  return isStale ? `${op} is passed a borrowed pointer after its owner may have changed` : undefined;
}

/** Whether it takes nothing but one object, and gives what that has come to, as the step of a cursor does. */
const movesOn = ({ contract: { roles }, operation }: Callable): boolean =>
  operation.result.kind !== 'void' && roles.slice(1).every(({ kind }) => kind === 'cell' || kind === 'output');

/** An object that is made from another, and is no copy of it, may be a view of it. A change to one may spoil the other. */
function changedView(spec: ApiSpec, own: Step, lifetimes: Lifetimes, earlier: readonly Step[]): string | undefined {
  const { args } = own;
  const takes = (given: readonly Arg[], objects: readonly Tracked[]): boolean =>
    given.some((arg) => objects.some((object) => object === lifetimes.find(arg)));
  for (const [at, step] of earlier.entries()) {
    const { name, contract } = spec.get(step.op);
    if (!named('view', ownName(name))) continue;
    const isMade = (index: number): boolean => contract.yields.some(({ position }) => position === index);
    const sources = step.args.flatMap((arg, index) => (isMade(index) ? [] : (lifetimes.find(arg) ?? [])));
    const views = lifetimes.objects.filter(
      (object) =>
        (object.ref.step === step.id &&
          object.ownership !== 'borrowed' &&
          object.type !== MEMORY &&
          !object.isStruct) ||
        step.args.some((arg, index) => isMade(index) && lifetimes.find(arg) === object),
    );
    if (sources.length === 0 || !takes(args, views)) continue;
    const change =
      mayChange(spec.get(own.op)) && !movesOn(spec.get(own.op))
        ? own
        : earlier.slice(at + 1).find((each) => takes(each.args, sources) && mayChange(spec.get(each.op)));
    if (change) return `${change.op} changes an object that ${step.op} has tied to another`;
  }
  return undefined;
}

type StandingLiberty = Omit<Liberty, 'step'>;

function objectionOf(callable: Callable): StandingLiberty | undefined {
  const { name } = callable;
  const withheld = quotesOf(callable).find(({ text }) => mentions('internal', text));
  const demand = unreadDemands(callable).find(
    ({ quote }) => quote.about === 'precondition' || mentions('unchecked', quote.text),
  );
  if (withheld) return { name: 'internal', text: `${name} may not be offered to callers: ${cite(withheld)}` };
  if (named('internal', name)) return { name: 'internal', text: `${name} is named as internal` };
  if (named('unchecked', name)) return { name: 'unchecked', text: `${name} is named as taking its input on trust` };
  if (named('shares', name)) return { name: 'unchecked', text: `${name} may share its input rather than own it` };
  return (
    demand && { name: 'unread-demand', text: `${name} has a condition that cannot be checked: ${cite(demand.quote)}` }
  );
}

const objections = new WeakMap<Callable, StandingLiberty | undefined>();

/** The liberty that every call of a function takes, if there is one. */
export function objectionTo(callable: Callable): StandingLiberty | undefined {
  if (!objections.has(callable))
    objections.set(callable, callable.operation.kind === 'call' ? objectionOf(callable) : undefined);
  return objections.get(callable);
}

/** Whether what `maker` makes is a regular argument at `index`. */
export const isRegularSource = (spec: ApiSpec, callable: Callable, index: number, maker: string): boolean =>
  missedKind(spec, callable, index, maker) === undefined && objectionTo(spec.get(maker)) === undefined;

function* liberties(spec: ApiSpec, steps: readonly Step[]): Generator<Liberty, undefined> {
  const [lifetimes, isTame] = [new Lifetimes(spec), usesPipes(steps)];
  for (const [index, step] of steps.entries()) {
    const [callable, earlier] = [spec.get(step.op), steps.slice(0, index)];
    const taken = (name: Liberty['name'], text: string | undefined): Liberty[] => (text ? [{ name, text, step }] : []);
    if (callable.operation.kind === 'call' || callable.operation.kind === 'property') {
      const objection = objectionTo(callable);
      yield* taken('null-argument', nullArgument(callable, step));
      yield* taken('same-object', aliasing(callable, step, lifetimes));
      if (objection) yield { ...objection, step };
      yield* taken(
        'other-kind',
        wrongKind(spec, callable, step, lifetimes) ?? foreignHandle(spec, callable, step, lifetimes),
      );
      yield* taken('changed-view', changedView(spec, step, lifetimes, earlier));
      yield* taken('hand-filled', handMade(spec, callable, step, lifetimes, earlier, isTame));
      yield* taken('stale-loan', staleLoan(spec, step, lifetimes, earlier));
    }
    lifetimes.apply(step);
  }
}

export const libertiesIn = (spec: ApiSpec, steps: readonly Step[]): Liberty[] => [...liberties(spec, steps)];

/** Why a valid sequence is irregular, if it is. */
export const irregularity = (spec: ApiSpec, steps: readonly Step[]): string | undefined =>
  liberties(spec, steps).next().value?.text;
