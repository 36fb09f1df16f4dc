// What went wrong and in whose memory, and which of Holdfast's guesses could explain just that.
import { documentedSizes } from '../../contracts/docs/sizes.js';
import { quotesOf } from '../../contracts/docs/phrases.js';
import { cite } from '../../contracts/docs/quotes.js';
import { isText, pointee } from '../../program/api.js';
import { lengthPosition } from '../../program/contract.js';
import type { Fault } from '../../program/fault.js';
import { mentions, named } from '../../program/lexicon.js';
import { Lifetimes, type Tracked } from '../../program/lifetimes.js';
import { holdsForAny } from '../../program/lists.js';
import { type Arg, allSteps, isBytes, lengthOf, NULL, type Step, withArg } from '../../program/sequence.js';
import { neededSize, sizeBasis } from '../../program/sizes.js';
import { factsOf } from '../../program/operation.js';
import { effectsOf } from '../../search/experiments/intent.js';
import { type Sign, type Signs, sign } from '../weigh.js';
import type { Trigger } from './arguments.js';
import { isFailedAssertion, isPlainValue, type Scene, survives } from './scene.js';

const argumentsOf = ({ sequence, spec }: Scene) =>
  sequence.steps.flatMap((step) => step.args.map((arg, index) => ({ step, arg, index, callable: spec.get(step.op) })));

/** An overrun of the caller's buffer is the library's fault only if the buffer was as large as it had to be. */
function callersBuffer(scene: Scene, { memory, isWrite }: Fault, triggers: readonly Trigger[]): Sign {
  const given = argumentsOf(scene).find(({ step, index }) => step.id === memory?.ref?.step && index === memory.ref.arg);
  if (!given) return sign('callers-memory', 'it overruns a variable of the witness, which may have to be larger');
  const { callable, index } = given;
  const [param, length] = [callable.params[index], callable.params[lengthPosition(callable.contract, index)]];
  const past = `it ${isWrite ? 'writes' : 'reads'} outside ${param?.name}`;
  const basis = sizeBasis(callable, index);
  const needed = neededSize(scene.spec, given.step, index, scene.sequence.steps);
  const quote = documentedSizes(callable, scene.spec).find((each) => each.param === index)?.quote;
  const isEnough =
    length !== undefined || (lengthOf(given.arg) ?? 0) >= (needed ?? (quote ? Number.POSITIVE_INFINITY : 1));
  if (basis === 'stated' && isEnough)
    return sign(
      'past-stated-size',
      `${past}, which is as large as ${quote ? `the docs ask: ${cite(quote)}` : 'it has to be'}`,
    );
  // If most calls overrun, the length may count something else than Holdfast takes it to.
  const isRare = (scene.counts.clean ?? 0) > (scene.counts.crash ?? 0);
  if (length && isRare) return sign('past-length', `${past}, whose size it is told in ${length.name}`);
  const isCounted = triggers.some(
    ({ step, index: other }) => step === given.step && step.args[other]?.kind === 'number',
  );
  if (param && isText(param.type) && isBytes(given.arg) && !isWrite && isRare && !isCounted)
    return sign('past-terminator', `${past}, which is a terminated string`);
  return sign('guessed-size', `the size that ${callable.name} needs for ${param?.name} is a guess`);
}

/** A stub matters only if it was called, and then not if the fault outlasts every other stub. */
export async function callbackSign(scene: Scene): Promise<Sign | undefined> {
  for (const { step, arg, index, callable } of scene.trace.callbackCalls > 0 ? argumentsOf(scene) : []) {
    const role = callable.contract.roles[index];
    if (arg.kind !== 'callback' || role?.kind !== 'callback') continue;
    const others = role.scripts.filter((each) => each !== arg.script).map((script): Arg => ({ ...arg, script }));
    const isNeeded =
      scene.trace.ending !== 'crash' ||
      scene.trace.fault?.kind === 'null' ||
      (await holdsForAny(others, (other) => survives(scene, withArg(step, index, other))));
    if (
      isNeeded &&
      !(callable.contract.nullable.includes(index) && (await survives(scene, withArg(step, index, NULL))) === false)
    )
      return sign('stub-callback', `the callback ${callable.params[index]?.name} is a stub`);
  }
  return undefined;
}

/** A pointer or a field that Holdfast left empty or made up, and that the library reads. */
function blankSign(scene: Scene): Sign | undefined {
  const lifetimes = new Lifetimes(scene.spec, scene.sequence.steps);
  for (const { arg, index, callable } of argumentsOf(scene)) {
    const [role, param, object] = [callable.contract.roles[index], callable.params[index], lifetimes.find(arg)];
    if (callable.operation.kind !== 'call' || effectsOf(callable, index).reads === false) continue;
    const isEmpty =
      role?.kind === 'context'
        ? !callable.contract.acceptsNull.includes(index) &&
          !callable.contract.roles.some(({ kind }) => kind === 'callback')
        : object
          ? object.isStruct &&
            !scene.spec.initialised.has(object.type) &&
            !object.isAutomatic &&
            object.sources.length === 0 &&
            (scene.trace.fault?.kind === 'division' || !isPlainValue(scene.spec, object.type))
          : role?.kind === 'bytes' && role.style === 'text' && param && pointee(param.type)?.kind === 'void';
    if (isEmpty) return sign('blank-field', `what ${param?.name} of ${callable.name} must hold is a guess`);
  }
  return undefined;
}

/** A NULL that the contracts accept is on firmer ground if the docs allow it than if the code only seems to expect it. */
function nullSign(scene: Scene): Sign | undefined {
  const given = argumentsOf(scene).find(
    ({ arg, index, callable }) => arg.kind === 'null' && callable.contract.acceptsNull.includes(index),
  );
  if (!given) return undefined;
  const { name, params, contract } = given.callable;
  const subject = params[given.index]?.name;
  const isSeen = contract.evidence.some((each) => each.subject === subject && each.topic === 'null crash');
  return isSeen
    ? sign('null-checked-elsewhere', `only a check on another path suggests that ${subject} of ${name} may be NULL`)
    : sign('null-allowed', `${subject} of ${name} is allowed to be NULL`);
}

/** Experiments tell only roughly how one object's life depends on another's. */
export function sharedLife({ spec, sequence, trace, focus }: Scene): Sign | undefined {
  const lifetimes = new Lifetimes(spec, sequence.steps);
  const mayPoint = ({ type }: Tracked): boolean => !isPlainValue(spec, type);
  const ties = ({ id, op, args }: Step): boolean => {
    const given = new Set(args.flatMap((arg) => lifetimes.find(arg) ?? []).filter(mayPoint));
    const isUsed = (key: number): boolean =>
      sequence.steps.some((step) => step.args.some((arg) => lifetimes.find(arg)?.ref.step === key));
    const made = lifetimes.objects.filter(({ ref }) => ref.step === id && isUsed(id)).filter(mayPoint);
    if (trace.ending === 'leak' && id === focus.id) return false;
    // A run that does not end is explained only by a cycle, which takes two objects of one type.
    const isEndless = trace.ending === 'hang' || trace.fault?.kind === 'exhaustion';
    if (isEndless && new Set([...given, ...made].map(({ type }) => type)).size === given.size + made.length)
      return false;
    return given.size > 0 && given.size + made.length > 1 && !named('copies', op);
  };
  const tying = sequence.steps.find(ties);
  return tying && sign('shared-life', `${tying.op} may tie one object's life to another's`);
}

/** A call that was seen to free, keep or lose an object against what is said of it. */
export function conflictSign({ spec, sequence, trace }: Scene, freeing?: Step): Sign | undefined {
  const conflict = sequence.steps
    .flatMap(({ op }) => spec.get(op).contract.evidence)
    .find(({ topic }) => topic === 'conflict');
  const [reason] = freeing
    ? spec.get(freeing.op).contract.roles.flatMap((role) => (role.kind === 'object' && role.survives) || [])
    : [];
  const isHandle = reason !== undefined && trace.fault?.memory?.ref !== undefined;
  const claim = conflict?.claim ?? (isHandle ? `${freeing?.op} frees its object, though ${reason}` : undefined);
  return claim === undefined ? undefined : sign('conflict', claim);
}

/** An `assert` on what the caller passes or can see is a precondition. One on hidden state is not. */
function stopSigns(scene: Scene, { assertion }: Fault, triggers: readonly Trigger[]): Signs {
  const { spec, focus } = scene;
  const callable = spec.get(focus.op);
  const quote = quotesOf(callable).find(({ text }) => mentions('stops', text));
  if (quote || named('stops', focus.op))
    return [sign('documented-stop', `it is meant to stop the program${quote ? `: ${cite(quote)}` : ''}`)];
  if (!assertion) return [sign('stopped', 'the library itself stops the program')];
  const checks = factsOf(callable.operation)?.params.flatMap((param) => param.checks) ?? [];
  const own = checks.filter((check) => isFailedAssertion(scene, check));
  const fails = `the assertion \`${assertion.text}\` fails`;
  if (own.some(({ of }) => of !== 'state')) return [sign('asserts-argument', `${fails}, which is about an argument`)];
  // A caller can hardly know of a condition that takes a particular argument or a long history to break.
  const isDeep =
    triggers.some(({ step }) => step === focus) ||
    scene.sequence.steps.filter(({ op }) => spec.get(op).contract.yields.length === 0).length > 2;
  return own.some(({ precondition }) => precondition !== undefined || !isDeep)
    ? [sign('asserts-state', `${fails}, which may be a precondition`)]
    : [sign('asserts-inside', `${fails} in ${assertion.within}`)];
}

export function faultSigns(scene: Scene, triggers: readonly Trigger[]): Signs {
  const { trace, sequence } = scene;
  const { fault } = trace;
  const isCallers = fault?.memory?.owner === 'caller';
  switch (fault?.kind) {
    case 'overrun':
      return [
        isCallers ? callersBuffer(scene, fault, triggers) : sign('own-memory', "it overruns the library's own memory"),
      ];
    case 'wild':
    case 'unset':
      return [sign('own-memory', 'it follows a pointer to memory that is not there'), blankSign(scene)];
    case 'null':
      return [sign('own-null', 'it follows a null pointer'), blankSign(scene), nullSign(scene)];
    case 'division':
      return [sign('own-division', 'it divides by zero, or overflows in a division'), blankSign(scene)];
    case 'stale':
    case 'bad free': {
      if (isCallers) return [sign('callers-memory', "the library keeps or frees a variable of the witness's")];
      const freeing = allSteps(sequence)[fault.memory?.freedAt ?? -1];
      const what = freeing
        ? `it uses memory that ${freeing.op} has freed`
        : 'it frees or uses memory that is not its own';
      return [conflictSign(scene, freeing) ?? sharedLife(scene), sign('own-memory', what)];
    }
    case 'arithmetic':
      return [sign('arithmetic', 'it is undefined behaviour that compilers tend to leave harmless'), blankSign(scene)];
    case 'exhaustion':
      return [sign('exhaustion', 'it runs out of stack or memory'), sharedLife(scene)];
    case 'stop':
      return [...stopSigns(scene, fault, triggers), blankSign(scene)];
    default:
      return [blankSign(scene), sharedLife(scene)];
  }
}
