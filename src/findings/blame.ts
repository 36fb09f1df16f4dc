// Whose fault a crash, a hang or a leak is. In C it is usually the caller's, so every doubt counts.
import { DEMAND, quotesOf } from '../contracts/docs/phrases.js';
import { cite } from '../contracts/docs/quotes.js';
import * as names from '../contracts/names.js';
import { type ApiFunction, isText, pointee, sizeOf } from '../program/api.js';
import { VOID } from '../program/c-types.js';
import { ownName, plainName } from '../program/cpp-name.js';
import { Lifetimes, withCleanup } from '../program/lifetimes.js';
import type { Callable, ApiSpec } from '../program/api-spec.js';
import { reportsError, resultOf } from '../program/observation.js';
import { allSteps, isBytes, keyOf, lengthOf, NULL, number, refIn, type Step, withArg } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import { identifiersIn } from '../program/words.js';
import type { Violation } from '../search/oracles/violation-log.js';
import type { Endings } from '../search/endings.js';
import type { TriageContext, Reproducer } from './reduce.js';

/** Beyond this, a number is an extreme that few libraries promise to survive. */
export const LARGEST_ORDINARY = 65_536;

export const isMuchWork = ({ repeat, args }: Step): boolean =>
  repeat !== undefined || args.some((arg) => isBytes(arg) && (lengthOf(arg) ?? 0) > 256);

export const isUncheckedOperator = (name: string): boolean => /operator ?(\[\]|\*\(\))/.test(`${name}()`);

export function guesswork(spec: ApiSpec, step: Step): string | undefined {
  const { name, params, contract, operation } = spec.get(step.op);
  if (operation.kind === 'write' || operation.kind === 'construct')
    return operation.kind === 'write' || !spec.initialised.has(operation.record.name)
      ? `${operation.record.spelling} is filled in by hand`
      : undefined;
  const reasons = params.map((param, index) => {
    const [role, arg] = [contract.roles[index], step.args[index]];
    const isMeasured = contract.roles.some((each) => each.kind === 'length' && each.of === index);
    const isString = isText(param.type) && pointee(param.type)?.isConst === true;
    const hasLength = param.type.kind === 'pointer' && param.type.length !== undefined;
    if (role?.kind === 'object' && role.times) return `the size that ${name} needs for ${param.name} is a guess`;
    if (/argv/i.test(param.name)) return `${param.name} may have to be as main is given it`;
    if (arg?.kind === 'callback') return `the callback ${param.name} is a stub`;
    if (role?.kind === 'context' && !contract.acceptsNull.includes(index))
      return `${name} is passed NULL for ${param.name}`;
    const isCounted = contract.roles.some(
      (each) =>
        (each.kind === 'number' && each.style === 'size') ||
        (each.kind === 'length' && contract.roles[each.of]?.kind === 'array'),
    );
    if (role?.kind === 'cell' && isCounted && param.name.endsWith('s'))
      return `${param.name} of ${name} may be an array`;
    const isGuessed = role?.kind === 'output' || role?.kind === 'array' || (role?.kind === 'bytes' && !isString);
    return isGuessed && !isMeasured && !hasLength && arg?.kind !== 'null'
      ? `the size that ${name} needs for ${param.name} is a guess`
      : undefined;
  });
  return operation.kind === 'call' ? reasons.find(Boolean) : undefined;
}

/** Experiments tell who owns what only roughly. */
export function sharedOwnership(spec: ApiSpec, steps: readonly Step[], kind: Violation['kind']): string | undefined {
  const lifetimes = new Lifetimes(spec, steps);
  const objectsOf = ({ args }: Step): number => args.filter((arg) => lifetimes.find(arg)).length;
  const joins = steps.find((step) => {
    const { params, contract, name } = spec.get(step.op);
    const readsOthers =
      params.filter(({ type }, index) => contract.roles[index]?.kind === 'object' && pointee(type)?.isConst === false)
        .length <= 1;
    return (
      objectsOf(step) > 1 &&
      !names.copies(name) &&
      !(readsOthers && contract.docs.some(({ scope }) => scope === 'own') && !names.adds(name))
    );
  });
  if (joins) return `${joins.op} may tie one object's life to another's`;
  // A C++ value may be a view, an iterator or a handle.
  const derived = lifetimes.objects.find(
    ({ isAutomatic, sources, calls }) =>
      isAutomatic && sources.length > 0 && kind !== 'leak' && !/^(copy|move)$/.test(ownName(calls[0] ?? '')),
  );
  if (derived) return `what ${derived.calls[0]} gives may refer to what it was made from`;
  const isUsed = (object: (typeof lifetimes.objects)[number]): boolean =>
    steps.some(({ args }) => args.some((arg) => lifetimes.find(arg) === object));
  const vague = lifetimes.objects.find((object) =>
    object.ownership === 'owned'
      ? kind === 'leak' && !object.destructor
      : kind === 'leak'
        ? object.ownership !== 'borrowed' || !object.isConst
        : isUsed(object),
  );
  return vague && `it is not certain how long what ${vague.calls[0]} gives lives, or who releases it`;
}

/** A release that reports an error has not released. */
export async function refusedRelease(context: TriageContext, { sequence }: Reproducer): Promise<string | undefined> {
  const trace = await context.trace(sequence);
  const refused = allSteps(sequence).find(({ id, op }) => {
    const destroys = context.oracles.intended
      .get(op)
      .contract.roles.some((role) => role.kind === 'object' && role.effect === 'destroys');
    return destroys && reportsError(resultOf(trace, id));
  });
  return refused && `${refused.op} reports an error, and may have refused to release the object`;
}

/** A call that frees its argument is a destructor that the experiments missed, and any later use is the caller's fault. */
export async function unknownRelease(context: TriageContext, { sequence }: Reproducer): Promise<string | undefined> {
  const steps = sequence.steps.map(({ id, op, args }) => ({ id, op, args }));
  const { freedAt } = await context.trace({ steps, cleanup: [] });
  const releasing = steps.find(({ op, args }, at) =>
    context.oracles.intended.get(op).contract.roles.some((role, index) => {
      const ref = refIn(args[index]);
      return role.kind === 'object' && role.effect === 'uses' && ref && freedAt.get(keyOf(ref)) === at;
    }),
  );
  return releasing && `${releasing.op} releases an object that is used again`;
}

/** What leaks may be what an earlier call handed over, if the witness drops that. */
export function droppedResult(spec: ApiSpec, { sequence, focus }: Reproducer): string | undefined {
  const isUsed = (id: number): boolean =>
    allSteps(sequence).some(({ args }) => args.some((arg) => refIn(arg)?.step === id));
  const dropping = sequence.steps.find(
    ({ id, op }) => id !== focus.id && pointee(spec.get(op).operation.result)?.isConst === false && !isUsed(id),
  );
  return dropping && `what ${dropping.op} gives is never released`;
}

/** A C++ header shows its helpers too. Where a library documents what it offers, one with no word on it may be such a helper. */
function unoffered({ api: { cpp, functions } }: ApiSpec, { name, operation }: Callable): string | undefined {
  const isDocumented = functions.filter(({ doc }) => doc).length * 3 >= functions.length;
  return cpp && isDocumented && operation.kind === 'call' && !operation.source.doc
    ? `${name} is not documented, and may be public only for the library's own use`
    : undefined;
}

/** The library calls the hooks of an interface that it is given, in an order of its own. */
export function hookOf({ api: { functions } }: ApiSpec, { name, operation }: Callable): string | undefined {
  if (operation.kind !== 'call') return undefined;
  const { isVirtual, owner, result } = operation.source;
  const takes = (other: ApiFunction): boolean =>
    other.owner !== owner &&
    other.params.some(({ type }) => {
      const target = pointee(type);
      return target?.kind === 'record' && target.name === owner && !target.isConst;
    });
  return isVirtual && result.kind === 'void' && functions.some(takes)
    ? `${name} is a hook that the library may call only in its own order`
    : undefined;
}

/** A count of numbers may be of frames or pairs. A call that only reads one too many survives the first of these. */
export async function countsGroups(
  context: TriageContext,
  { sequence, focus }: Reproducer,
): Promise<string | undefined> {
  const { intended } = context.oracles;
  const { contract, params } = intended.get(focus.op);
  for (const [index, role] of contract.roles.entries()) {
    const arg = role.kind === 'length' ? focus.args[role.of] : undefined;
    const element = role.kind === 'length' ? pointee(params[role.of]?.type ?? VOID) : undefined;
    if (role.kind !== 'length' || !element || sizeOf(element) < 2 || (arg?.kind !== 'array' && arg?.kind !== 'space'))
      continue;
    const survives = async (size: number): Promise<boolean> => {
      const buffer =
        arg.kind === 'space'
          ? { ...arg, size }
          : { ...arg, items: Array.from({ length: size }, () => arg.items[0] ?? NULL) };
      const call = withArg(withArg(focus, role.of, buffer), index, number(4));
      const steps = sequence.steps.map((step) => (step.id === focus.id ? call : step));
      return !firstMisuse(intended, steps) && (await context.trace(withCleanup(intended, steps))).ending === 'clean';
    };
    if (!(await survives(5)) && (await survives(64)))
      return `${params[index]?.name} of ${focus.op} may count groups of items`;
  }
  return undefined;
}

export function demandOf(callable: Callable): string | undefined {
  const quote = quotesOf(callable).find(
    ({ text }) =>
      DEMAND.test(text) &&
      !/\bNULL\b|\b(freed?|released?|overlap|thread)\b/i.test(text) &&
      !callable.contract.limits.some((limit) => limit.quote.text === text),
  );
  return quote && `the docs ask something of the caller: ${cite(quote)}`;
}

/** A number is to blame if the call survives a plainer one, and nothing says that it checks. */
async function oddNumber(
  context: TriageContext,
  { sequence }: Reproducer,
  kind: Violation['kind'],
): Promise<string | undefined> {
  const { intended } = context.oracles;
  for (const step of sequence.steps) {
    const callable = intended.get(step.op);
    for (const [index, arg] of step.args.entries()) {
      const [role, name, value] = [
        callable.contract.roles[index],
        callable.params[index]?.name ?? '',
        intended.valueOf(arg),
      ];
      if (role?.kind !== 'number' || role.style === 'truth') continue;
      if (role.fields && arg.kind === 'constant' && arg.names.length > 1)
        return `nothing says that ${callable.name} takes ${arg.names.join(' | ')}`;
      const said = quotesOf(callable).filter(({ text, about }) => about === name || identifiersIn(text).includes(name));
      const isTested = new RegExp(`\\b(if|unless|when) (the )?${name} (is|exceeds|[<>=])|^\\S+ ${name} is\\b`, 'i');
      const isCovered = said.some(
        ({ text, about }) => isTested.test(text) || (about === name && /\b(any|clamp\w*|past|beyond)\b/i.test(text)),
      );
      const isDatum =
        role.style === 'character' ||
        (role.style === 'any' && /^(value|val|v|x|item|key|element|elem|data|number|sample)$/.test(name));
      const isOrdinary = value !== undefined && Math.abs(value) <= LARGEST_ORDINARY;
      if (isOrdinary && (isDatum || isCovered || (arg.kind === 'constant' && said.length > 0))) continue;
      if (role.style === 'index' || role.style === 'descriptor' || /^(start|offset|off)$/.test(name) || !isOrdinary)
        return `nothing says that ${callable.name} checks ${name}`;
      for (const plain of [1, 2, 8, 0].filter((each) => each !== value)) {
        const steps = sequence.steps.map((each) => (each === step ? withArg(step, index, number(plain)) : each));
        if (!firstMisuse(intended, steps) && (await context.trace(withCleanup(intended, steps))).ending !== kind)
          return `it needs ${value} for ${name} of ${callable.name}, and nothing says that this is allowed`;
      }
    }
  }
  return undefined;
}

/** Why a crash, hang or leak may be the caller's doing, as far as the sequence shows. */
export async function doubtAbout(
  context: TriageContext,
  reproducer: Reproducer,
  kind: Violation['kind'],
  endings: Endings,
): Promise<string | undefined> {
  const { spec, intended } = context.oracles;
  const { sequence, focus } = reproducer;
  const callable = intended.get(focus.op);
  const counts = endings.get(focus.op) ?? {};
  const hasState =
    callable.contract.roles.some((role) => role.kind === 'object') ||
    intended.callables.some(({ name, params }) => params.length === 0 && names.plainlyInitialises(name));
  const isHabitual = hasState && kind !== 'leak' && (counts[kind as 'crash' | 'hang'] ?? 0) >= (counts.clean ?? 0);
  const endsGlobalState = callable.params.length === 0 && names.destroys(ownName(focus.op));
  const coversEmptiness = quotesOf(callable).some(({ text }) =>
    /\b(empty|none|no (elements|items|entries))\b/i.test(text),
  );
  const cannotRefuse =
    !callable.contract.failure &&
    /(^|_|[a-z])(pop|peek|top|front|back|first|last|dequeue|take|min|max|mean)/i.test(plainName(focus.op)) &&
    kind === 'crash';
  if (kind === 'crash' && isUncheckedOperator(focus.op)) return `${focus.op} is not expected to check`;
  return (
    allSteps(sequence)
      .map((step) => (sequence.cleanup.includes(step) ? undefined : guesswork(intended, step)))
      .find(Boolean) ??
    sharedOwnership(intended, sequence.steps, kind) ??
    (kind === 'hang' && sequence.steps.some(isMuchWork)
      ? 'it may only be slow, since it is given much to do'
      : undefined) ??
    (kind === 'leak'
      ? (droppedResult(intended, reproducer) ?? (await refusedRelease(context, reproducer)))
      : (demandOf(callable) ??
        unoffered(intended, callable) ??
        hookOf(intended, callable) ??
        (await unknownRelease(context, reproducer)) ??
        (await countsGroups(context, reproducer)))) ??
    ((firstMisuse(spec, sequence.steps) || isHabitual || cannotRefuse || endsGlobalState) && !coversEmptiness
      ? `${focus.op} seems to need another call to come first`
      : undefined) ??
    (await oddNumber(context, reproducer, kind))
  );
}
