// Whether the caller could have known: what the calls before the fault showed, and what is known of the function.
import { coversEmpty, isDocumented, unreadDemands } from '../../contracts/docs/intent.js';
import { isProhibition, quotesOf, saying } from '../../contracts/docs/phrases.js';
import { cite } from '../../contracts/docs/quotes.js';
import * as names from '../../contracts/names.js';
import { pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { ownName } from '../../program/cpp-name.js';
import { hasFailed } from '../../program/failure.js';
import { FAIL_ALLOCATION } from '../../program/helpers.js';
import { mentions, named } from '../../program/lexicon.js';
import { isHeldBy, Lifetimes } from '../../program/lifetimes.js';
import { resultOf } from '../../program/observation.js';
import { isBytes, type Step, without } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import { identifiersIn, plural } from '../../program/words.js';
import { factsOf } from '../../program/operation.js';
import { type Sign, type Signs, sign } from '../weigh.js';
import type { Trigger } from './arguments.js';
import { isPastStatedSize, type Scene } from './scene.js';

/** A fault is rare in a function that returned this many times as often. */
const RARE = 20;
/** A function must have failed this often before it is said to fail always. */
const MANIFEST = 8;

export const destroys = ({ contract }: Callable): boolean =>
  contract.roles.some((role) => role.kind === 'object' && role.effect === 'destroys');

const demands = (callable: Callable): boolean => callable.contract.limits.length + unreadDemands(callable).length > 0;

/** The call fails on an object that is new or has been emptied, and works elsewhere. */
function stateSigns({ spec, focus, trace }: Scene): Signs {
  const callable = spec.get(focus.op);
  const couldCheck = trace.ending === 'crash' && callable.contract.roles.some(({ kind }) => kind === 'object');
  // Docs that point to another function may say that it must be asked first.
  const namesOther = quotesOf(callable, 'own').some(({ text }) =>
    identifiersIn(text).some((name) => name !== callable.name && spec.find(name)?.operation.kind === 'call'),
  );
  return [
    sign('needs-state', `${focus.op} seems to need another call to come first`),
    (named('takes', ownName(focus.op)) || /operator ?(\[\]|\*|->)/.test(focus.op)) &&
      sign('takes-from-empty', `${focus.op} is named for taking what may not be there`),
    couldCheck &&
      isDocumented(callable) &&
      !demands(callable) &&
      !namesOther &&
      spec.callables.some(demands) &&
      sign('silent-docs', `the docs state conditions for other functions, and none for ${focus.op}`),
    couldCheck && callable.contract.failure && sign('can-refuse', `${focus.op} could report an error`),
  ];
}

/** An earlier call that takes from an object which nothing has filled may have spoiled it unseen. */
function emptyTakeSign({ spec, sequence }: Scene, before: readonly Step[]): Sign | undefined {
  const take = before.find(({ op }) => named('pops', ownName(op)) && !coversEmpty(spec.get(op)));
  const mayFill = (step: Step): boolean =>
    step.args.some(isBytes) || (before.includes(step) && (step.args.length > 1 || named('stores', ownName(step.op))));
  return take && !sequence.steps.slice(0, sequence.steps.indexOf(take)).some(mayFill)
    ? sign('takes-from-empty', `${take.op} is named for taking what may not be there`)
    : undefined;
}

export async function historySigns(scene: Scene, triggers: readonly Trigger[]): Promise<Signs> {
  const { spec, sequence, focus, trace, counts, context } = scene;
  const [callable, lifetimes] = [spec.get(focus.op), new Lifetimes(spec, sequence.steps)];
  const objects = focus.args.flatMap((arg) => lifetimes.find(arg) ?? []);
  // Shrinking has left only the calls that the fault needs. One that takes nothing can only work on global state.
  const before = sequence.steps.filter(({ id, op, args }) => {
    const { operation, contract } = spec.get(op);
    const isOnIt = args.some((arg) => objects.some((object) => object === lifetimes.find(arg)));
    const isMaker = contract.yields.some(({ position }) =>
      objects.some((each) => each === lifetimes.find(args[position])),
    );
    return id !== focus.id && operation.kind === 'call' && (isOnIt ? !isMaker : contract.yields.length === 0);
  });
  const failed = before.find(({ id, op }) => hasFailed(spec.get(op), resultOf(trace, id)));
  // A call that takes only the object, and even in a new one frees memory and leaves a null pointer, tears it down.
  const tearsDown = (step: Step): boolean =>
    trace.fault?.kind === 'null' &&
    before.length === 1 &&
    step.args.length <= 1 &&
    spec.get(step.op).operation.result.kind === 'void' &&
    (trace.growth.get(sequence.steps.indexOf(step)) ?? 0) < 0 &&
    !(['resets', 'clears', 'tidies', 'pops', 'removes'] as const).some((concept) => named(concept, ownName(step.op))) &&
    !saying([spec.get(step.op)], 'staysValid');
  const precludes = (op: string): boolean =>
    context.oracles.spec
      .get(op)
      .contract.roles.some(
        (role) => role.kind === 'object' && !role.finishes?.when && role.finishes?.precluded.includes(focus.op),
      ) && saying([spec.get(op)], 'finishes') !== undefined;
  const finished = before.find(
    (step) =>
      named('finishes', ownName(step.op)) ||
      names.plainlyDestroys(ownName(step.op)) ||
      precludes(step.op) ||
      tearsDown(step),
  );
  const { clean = 0, [trace.ending]: bad = 0 } = counts;
  const isRare = clean > RARE * (bad + 1);
  const isCleanup = destroys(callable);
  const isByState = triggers.every(({ step, signs }) => step !== focus && signs.length === 0);
  // An object that was emptied again is like a new one, though the call may fail on that in another way.
  const onNew = without(sequence.steps, (step) => before.includes(step)).map(({ id, op, args }) => ({ id, op, args }));
  const failsOnNew =
    onNew.at(-1)?.id === focus.id && (await context.trace({ steps: onNew, cleanup: [] })).ending === trace.ending;
  const isUnderflow = (trace.fault?.memory?.reach ?? 0) < 0 && named('takes', ownName(focus.op));
  const isNew = (failsOnNew || isUnderflow) && triggers.length === 0;
  const isLearned =
    triggers.length === 0 && !focus.repeat && firstMisuse(context.oracles.spec, sequence.steps) !== undefined;
  // A call that takes only plain values, and works for others, overruns a table because of those values.
  const isByValue = objects.length === 0 && focus.args.length > 0 && clean > 0 && trace.fault?.kind === 'overrun';
  const needsState =
    !isByValue &&
    !isCleanup &&
    !isPastStatedSize(scene) &&
    trace.ending !== 'leak' &&
    ((isNew && (clean > 0 || (objects.length === 0 && !isDocumented(callable)))) || isLearned);
  // A struct that was only zeroed is not yet an empty object.
  const isSetUp =
    trace.fault?.kind !== 'null' ||
    objects.every(
      ({ isStruct, calls }) =>
        !isStruct || calls.some((op) => op !== focus.op && spec.get(op).operation.kind === 'call'),
    );
  const empty = isByState && isSetUp && (needsState || trace.fault?.kind === 'division') && coversEmpty(callable);
  const stray = objects.find(
    ({ sources: [source], destructor }) =>
      source &&
      !destructor &&
      !objects.includes(source) &&
      objects.some((other) => other.type === source.type && !isHeldBy(source, other)),
  );
  return [
    stray && sign('other-kind', `what ${stray.calls[0]} gave is passed with another object than it came from`),
    ...(needsState && !empty
      ? stateSigns(scene)
      : [isRare && sign('rare', `${focus.op} returned cleanly ${plural(clean, 'time')} elsewhere`)]),
    emptyTakeSign(scene, before),
    empty && sign('documented-empty', `the docs cover an empty object: ${cite(empty)}`),
    failed && !isCleanup && sign('after-failure', `${failed.op} had reported a failure before`),
    finished && !isCleanup && sign('after-finish', `${finished.op} may have ended what ${focus.op} works on`),
    !failed &&
      !needsState &&
      trace.ending === 'crash' &&
      (focus.repeat !== undefined || before.filter(({ op }) => op === focus.op).length > 1) &&
      sign('worked-before', `the same call of ${focus.op} worked just before`),
    sequence.steps.some(({ op }) => op === FAIL_ALLOCATION) && sign('starved', 'it needs an allocation to fail'),
  ];
}

/** The library calls the virtual methods of an interface that it is given, in an order of its own. */
function isHook({ spec }: Scene, { operation }: Callable): boolean {
  if (operation.kind !== 'call' || !operation.source.isVirtual || operation.result.kind !== 'void') return false;
  const { owner } = operation.source;
  const taken = spec.api.functions.flatMap((each) => (each.owner === owner ? [] : each.params));
  return taken.map(({ type }) => pointee(type)).some((to) => to?.kind === 'record' && to.name === owner && !to.isConst);
}

/** A demand in the docs counts only if it may be about what the fault depends on. */
function demandSigns({ spec, focus }: Scene, triggers: readonly Trigger[]): Signs {
  return [...new Set([focus, ...triggers.map(({ step }) => step)])].flatMap((step) => {
    const callable = spec.get(step.op);
    const matters = (index: number): boolean =>
      triggers.some((each) => each.step === step && each.index === index) ||
      (step === focus && !['number', 'bytes'].includes(callable.contract.roles[index]?.kind ?? ''));
    return unreadDemands(callable)
      .filter(({ params }) => params.length === 0 || params.some(matters))
      .map(({ quote, params }) =>
        sign(
          params.length > 0 ||
            quote.about === 'precondition' ||
            mentions('unchecked', quote.text) ||
            isProhibition(quote)
            ? 'unread-demand'
            : 'vague-demand',
          `the docs of ${step.op} ask something of the caller: ${cite(quote)}`,
        ),
      );
  });
}

/** A call that neither the docs nor the project's own tests make, where they make others, may not be meant for users. */
function offerSigns({ spec, sequence, focus }: Scene): Signs {
  const isCall = ({ operation }: Callable): boolean => operation.kind === 'call';
  const isCalled = ({ operation }: Callable): boolean => Boolean(factsOf(operation)?.callers.outside);
  const calls = spec.callables.filter(isCall);
  const isMostlyDocumented = calls.filter(isDocumented).length * 2 > calls.length;
  const unoffered = [focus, ...sequence.steps.filter(({ op }) => spec.get(op).contract.yields.length === 0)]
    .map(({ op }) => spec.get(op))
    .filter((each) => isCall(each) && !isDocumented(each) && !isCalled(each) && !destroys(each));
  const callable = spec.get(focus.op);
  // Of an earlier call, one of the two signs is enough.
  const helper = unoffered.find(
    (each) => factsOf(each.operation)?.callers.inside && (each === callable || !isMostlyDocumented),
  );
  return [
    isDocumented(callable) && sign('documented', `${focus.op} is documented for callers`),
    isCalled(callable) && sign('project-calls', `the project's own tests or examples call ${focus.op}`),
    isMostlyDocumented &&
      unoffered[0] &&
      sign('undocumented', `${unoffered[0].name} has no docs, unlike most functions`),
    (isMostlyDocumented || calls.some(isCalled)) &&
      helper &&
      sign('helper', `only the library itself is seen to call ${helper.name}`),
  ];
}

export function functionSigns(scene: Scene, triggers: readonly Trigger[]): Signs {
  const { spec, sequence, focus, counts, trace } = scene;
  const callable = spec.get(focus.op);
  return [
    ...demandSigns(scene, triggers),
    (counts[trace.ending] ?? 0) >= MANIFEST &&
      !destroys(callable) &&
      !counts.clean &&
      !counts.leak &&
      trace.fault?.kind !== 'null' &&
      sequence.steps.every(({ op }) => spec.get(op).operation.kind !== 'write') &&
      (trace.ending === 'hang'
        ? sign('never-returns', `${focus.op} never returned, and may be meant to run until it is stopped`)
        : sign('manifest', `${focus.op} failed in the search whatever it was passed`)),
    ...offerSigns(scene),
    isHook(scene, callable) && sign('hook', `${focus.op} is a hook that the library may call only in its own order`),
  ];
}
