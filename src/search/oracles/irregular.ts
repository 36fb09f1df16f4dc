// A sequence is irregular if it keeps to the contracts, but a maintainer might still call it misuse. What such a
// sequence breaks is at most a doubtful finding.
import { NO_GUARANTEE, quotesOf, saying } from '../../contracts/docs/phrases.js';
import { cite } from '../../contracts/docs/quotes.js';
import * as names from '../../contracts/names.js';
import { pointee } from '../../program/api.js';
import { MEMORY } from '../../program/contract.js';
import { Lifetimes, type Tracked } from '../../program/lifetimes.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { isSmallValue } from '../../program/operation.js';
import { keyOf, refIn, type Step } from '../../program/sequence.js';
import { hasWord, words } from '../../program/words.js';
import { isFallback } from '../../relations/dataflow.js';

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
  const isAllowed = quotesOf(callable).some(({ text }) => /\bmay (be the same|overlap|alias)/i.test(text));
  const roots = args.flatMap((arg, index) => {
    const [role, object] = [callable.contract.roles[index], lifetimes.find(arg)];
    const isMember = role?.kind === 'object' && role.memberOf !== undefined;
    return object && !isMember ? [keyOf(rootOf(object).ref)] : [];
  });
  return mayChange(callable) && !isAllowed && new Set(roots).size < roots.length
    ? `${callable.name} is passed one object, or a part of it, twice`
    : undefined;
}

function uncheckedDemand(callable: Callable): string | undefined {
  const { contract, name } = callable;
  const quote = quotesOf(callable).find(
    (each) =>
      (each.about === 'precondition' || NO_GUARANTEE.test(each.text)) &&
      !contract.limits.some((limit) => limit.quote.text === each.text) &&
      !/\bNULL\b|\b(on|after a) (error|failure)|\border\b/.test(
        each.text.replace(/\b(ascending|sorted) order/, 'sorted'),
      ) &&
      !/must be real|\bholds \w+ bytes|\b(overlap|freed|destroyed)\b/.test(each.text),
  );
  return quote && `${name} has a condition that cannot be checked: ${cite(quote)}`;
}

/** A struct that the library has a function to make may have rules that a hand-filled one breaks. */
function handMade(
  spec: ApiSpec,
  { name, contract }: Callable,
  { args }: Step,
  lifetimes: Lifetimes,
  earlier: readonly Step[],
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
    const hasMaker = spec.callables.some(
      (each) => each.operation.kind === 'call' && each.contract.yields.some(({ type }) => type === object.type),
    );
    const isOutput = /^(out|result|res|r|dst|dest)/.test(spec.get(name).params[index]?.name ?? '');
    return (
      hasMaker &&
      ((isBlank && !isOutput) || writes.some((op) => isSmallValue(record) || spec.get(op).params.length === 2))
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
    if (!source || !object || object.ownership === 'owned' || object.ownership === 'given' || names.adds(source.op))
      return false;
    const owner = rootOf(object);
    return earlier
      .slice(at + 1)
      .some((step) => mayChange(spec.get(step.op)) && step.args.some((each) => lifetimes.find(each) === owner));
  });
  return isStale ? `${op} is passed a borrowed pointer after its owner may have changed` : undefined;
}

const kindsBySpec = new WeakMap<ApiSpec, Map<string, readonly string[]>>();

/** The kinds of one type, by the last words of their makers. Most types have none. */
function kindsOf(spec: ApiSpec, type: string): readonly string[] {
  const known = kindsBySpec.get(spec) ?? new Map<string, readonly string[]>();
  kindsBySpec.set(spec, known);
  if (!known.has(type)) {
    const makers = spec.callables.filter(
      ({ name, contract }) =>
        contract.yields[0]?.type === type &&
        hasWord('create|new|make')(name) &&
        contract.roles.every(({ kind }) => kind !== 'object'),
    );
    const kinds = makers
      .map(({ name }) => words(name).at(-1) ?? '')
      .filter((word) => !/^(create|new|make|with|ex|n|capacity|size|default)$/.test(word));
    known.set(type, makers.filter(({ params }) => params.length === 0).length > 1 ? kinds : []);
  }
  return known.get(type) ?? [];
}

/** What `add_flag_to_table` and `flag_from_table` give is a flag, and what `flag_to_table` gives is a table. */
function kindMadeBy(maker: string): string | undefined {
  const all = words(maker);
  const links = hasWord('add|append|insert|put|push')(maker) ? /^(to|from|in|into)$/ : /^(from|in)$/;
  const link = all.findIndex((word) => links.test(word));
  return link > 0 ? all[link - 1] : all.at(-1);
}

/** Where one type has several kinds, a setter or a parameter that is named for one kind wants that kind. */
function missedKind(
  spec: ApiSpec,
  { name, params, contract }: Callable,
  index: number,
  maker = '',
): string | undefined {
  const role = contract.roles[index];
  const kinds = role?.kind === 'object' ? kindsOf(spec, role.type) : [];
  if (kinds.length === 0) return undefined;
  const isSet = index === 0 && words(name).includes('set');
  const wanted =
    (isSet ? kinds.find((kind) => name.toLowerCase().includes(kind)) : undefined) ??
    kinds.find((kind) => kind === params[index]?.name);
  return kindMadeBy(maker) === wanted ? undefined : wanted;
}

function wrongKind(spec: ApiSpec, callable: Callable, { args }: Step, lifetimes: Lifetimes): string | undefined {
  for (const [index, arg] of args.entries()) {
    const object = lifetimes.find(arg);
    const wanted = object && missedKind(spec, callable, index, object.calls[0]);
    if (wanted !== undefined)
      return `${callable.name} is passed something that was not made as the ${wanted} that it asks for`;
  }
  return undefined;
}

const makersBySpec = new WeakMap<ApiSpec, Map<string, readonly string[]>>();

/** The makers of a type that has several destructors, and so stands for unrelated things. */
function otherMakers(spec: ApiSpec, type: string): readonly string[] {
  const known = makersBySpec.get(spec) ?? new Map<string, readonly string[]>();
  makersBySpec.set(spec, known);
  if (!known.has(type)) {
    const makers = spec.callables.filter(({ contract }) => contract.yields.some((made) => made.type === type));
    const destructors = makers.flatMap(({ contract }) =>
      contract.yields.flatMap((made) => (made.type === type && made.destructor) || []),
    );
    known.set(type, new Set(destructors).size > 1 ? makers.map(({ name }) => name) : []);
  }
  return known.get(type) ?? [];
}

/** Experiments may not yet have told the kinds of one handle apart, but names do. */
function foreignHandle(spec: ApiSpec, { name }: Callable, { args }: Step, lifetimes: Lifetimes): string | undefined {
  for (const object of args.flatMap((arg) => lifetimes.find(arg) ?? []).filter(({ isStruct }) => !isStruct)) {
    const [makers, maker = ''] = [otherMakers(spec, object.type), object.calls[0]];
    const isTelling = (word: string): boolean => !makers.every((each) => words(each).includes(word));
    const isAkin = (other: string): boolean =>
      words(other).some((word) => words(name).includes(word) && isTelling(word));
    if (makers.some(isAkin) && !isAkin(maker)) return `${name} is named for another kind of object than ${maker} makes`;
  }
  return undefined;
}

/** An object that is made from another, and is no copy of it, may be a view of it. */
function changedView(
  spec: ApiSpec,
  callable: Callable,
  { args }: Step,
  lifetimes: Lifetimes,
  earlier: readonly Step[],
): string | undefined {
  const view = earlier.find((step) => {
    const { name, contract } = spec.get(step.op);
    const sources = step.args.flatMap((arg, index) =>
      contract.yields.some(({ position }) => position === index) ? [] : (lifetimes.find(arg) ?? []),
    );
    const made = lifetimes.objects.filter(
      ({ ref, ownership, type, isStruct }) =>
        ref.step === step.id && ownership !== 'borrowed' && type !== MEMORY && !isStruct,
    );
    const tied =
      hasWord('ref|view|iter|iterator|slice|wrap|alias|link|cursor')(name) && sources.length > 0
        ? [...sources, ...made]
        : [];
    return args.some((arg) => tied.some((object) => object === lifetimes.find(arg)));
  });
  return view && mayChange(callable)
    ? `${callable.name} changes an object that ${view.op} has tied to another`
    : undefined;
}

const NOT_OFFERED =
  /\b(not (intended |meant )?for (use by (applications|users|callers)|(public|general|external) use)|for (internal|testing) (use|purposes) only|internal use only)\b/i;

function withheld(callable: Callable): string | undefined {
  const quote = saying([callable], NOT_OFFERED);
  return quote && `${callable.name} is not offered to callers: ${cite(quote)}`;
}

const rawInput = ({ name }: Callable): string | undefined =>
  hasWord('raw|verbatim|unchecked|unsafe')(name)
    ? `${name} takes its input on trust`
    : hasWord('reference')(name)
      ? `${name} shares its input rather than owning it`
      : undefined;

const objections = new WeakMap<Callable, string | undefined>();

/** Why every call of a function is irregular, if it is. */
export function objectionTo(callable: Callable): string | undefined {
  if (!objections.has(callable))
    objections.set(
      callable,
      callable.operation.kind === 'call'
        ? (uncheckedDemand(callable) ?? rawInput(callable) ?? withheld(callable))
        : undefined,
    );
  return objections.get(callable);
}

/** Whether what `maker` makes is a regular argument at `index`. */
export const isRegularSource = (spec: ApiSpec, callable: Callable, index: number, maker: string): boolean =>
  missedKind(spec, callable, index, maker) === undefined && objectionTo(spec.get(maker)) === undefined;

/** Why a valid sequence is irregular, if it is. */
export function irregularity(spec: ApiSpec, steps: readonly Step[]): string | undefined {
  const lifetimes = new Lifetimes(spec);
  for (const [index, step] of steps.entries()) {
    const callable = spec.get(step.op);
    const earlier = steps.slice(0, index);
    const reason =
      callable.operation.kind === 'call' &&
      (nullArgument(callable, step) ??
        aliasing(callable, step, lifetimes) ??
        objectionTo(callable) ??
        wrongKind(spec, callable, step, lifetimes) ??
        foreignHandle(spec, callable, step, lifetimes) ??
        changedView(spec, callable, step, lifetimes, earlier) ??
        handMade(spec, callable, step, lifetimes, earlier) ??
        staleLoan(spec, step, lifetimes, earlier));
    if (reason) return reason;
    lifetimes.apply(step);
  }
  return undefined;
}
