// What went wrong and in whose memory, and which of Holdfast's guesses could explain just that.
import { statedSizes } from '../../contracts/docs/sizes.js';
import { quotesOf } from '../../contracts/docs/phrases.js';
import { cite } from '../../contracts/docs/quotes.js';
import { isText, pointee } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import { VOID } from '../../program/c-types.js';
import { lengthPosition } from '../../program/contract.js';
import { ownName } from '../../program/cpp-name.js';
import type { Fault } from '../../program/fault.js';
import { mentions, named } from '../../program/lexicon.js';
import { Lifetimes, type Tracked } from '../../program/lifetimes.js';
import { filterAll, holdsForAny } from '../../program/lists.js';
import {
  type Arg,
  allSteps,
  isBytes,
  keyOf,
  lengthOf,
  NULL,
  refIn,
  type Script,
  type Step,
  withArg,
} from '../../program/sequence.js';
import { mostElements, neededSize, resized, sizeBasis } from '../../program/sizes.js';
import { identifiersIn } from '../../program/words.js';
import { factsOf } from '../../program/operation.js';
import { effectsOf } from '../../search/experiments/intent.js';
import { type Sign, type Signs, sign } from '../weigh.js';
import type { Trigger } from './arguments.js';
import { isFailedAssertion, isPlainValue, type Scene, survives } from './scene.js';

const argumentsOf = ({ sequence, spec }: Scene) =>
  sequence.steps.flatMap((step) => step.args.map((arg, index) => ({ step, arg, index, callable: spec.get(step.op) })));

const STUBS: readonly Script[] = ['zero', 'one', 'jump'];

const guessedSize = ({ name, params }: Callable, index: number): Sign =>
  sign('guessed-size', `the size that ${name} needs for ${params[index]?.name} is a guess`);

/** `const char *` also stands for encoded data, whose first bytes say how many follow. */
function isKnownString(callable: Callable, index: number): boolean {
  const [role, name = ''] = [callable.contract.roles[index], callable.params[index]?.name];
  const isPassedLiterals = role?.kind === 'bytes' && role.samples.length > 0;
  return (
    isPassedLiterals ||
    named('text', name) ||
    named('key', name) ||
    quotesOf(callable).some(({ text }) => mentions('strings', text))
  );
}

/** An overrun of the caller's buffer is the library's fault only if the buffer was as large as it had to be. */
function callersBuffer(scene: Scene, { memory, isWrite }: Fault, triggers: readonly Trigger[]): Sign {
  const given = argumentsOf(scene).find(({ step, index }) => step.id === memory?.ref?.step && index === memory.ref.arg);
  if (!given) return sign('callers-memory', 'it overruns a variable of the witness, which may have to be larger');
  const { callable, index } = given;
  const [param, length] = [callable.params[index], callable.params[lengthPosition(callable.contract, index)]];
  const past = `it ${isWrite ? 'writes' : 'reads'} outside ${param?.name}`;
  const basis = sizeBasis(callable, index);
  const needed = neededSize(scene.spec, given.step, index, scene.sequence.steps);
  const why = statedSizes(scene.spec, callable).find((each) => each.index === index)?.why;
  // The harness has checked a formula whose value only a run tells.
  const isEnough = length !== undefined || (lengthOf(given.arg) ?? 0) >= (needed ?? 1);
  const asked = why?.source === 'docs' ? `the docs ask: ${why.detail}` : why ? 'its declaration asks' : 'it has to be';
  if (basis === 'stated' && isEnough) return sign('past-stated-size', `${past}, which is as large as ${asked}`);
  // If most calls overrun, the length may count something else than Holdfast takes it to.
  const isRare = (scene.counts.clean ?? 0) > (scene.counts.crash ?? 0);
  const told = callable.operation.kind === 'write' ? 'past-field' : 'past-length';
  if (length && isRare) return sign(told, `${past}, whose size it is told in ${length.name}`);
  const isCounted = callable.contract.roles.some(
    (role, other) =>
      role.kind === 'number' &&
      (role.style === 'size' || triggers.some((each) => each.step === given.step && each.index === other)),
  );
  if (param && isText(param.type) && isBytes(given.arg) && !isWrite && isRare && !isCounted)
    return isKnownString(callable, index)
      ? sign('past-terminator', `${past}, which is a terminated string`)
      : sign('maybe-data', `${past}, which may be data of a known form, and not a terminated string`);
  return guessedSize(callable, index);
}

/** An access far past a buffer looks like one to nowhere. More room for each buffer of guessed size tells them apart. */
export async function roomSign(scene: Scene): Promise<Sign | undefined> {
  const { fault } = scene.trace;
  const guessed = argumentsOf(scene).filter(({ arg, index, callable }) => {
    const isString = isBytes(arg) && isText(callable.params[index]?.type ?? VOID);
    return lengthOf(arg) && !isString && ['guessed', 'learned'].includes(sizeBasis(callable, index));
  });
  const [short] = await filterAll(fault?.kind === 'wild' ? guessed : [], ({ step, arg, index }) =>
    survives(scene, withArg(step, index, resized(arg, mostElements(arg)))),
  );
  return short && guessedSize(short.callable, short.index);
}

/** A callback matters only if it was called, and then if it does not do its job, or the fault goes with another. */
export async function callbackSign(scene: Scene): Promise<Sign | undefined> {
  for (const { step, arg, index, callable } of scene.trace.fault?.kind === 'bad free' ? argumentsOf(scene) : [])
    if (arg.kind === 'callback' && arg.script === 'release' && (await survives(scene, withArg(step, index, NULL))))
      return sign('stub-callback', `the callback ${callable.params[index]?.name} frees what it is given, by a guess`);
  for (const { step, arg, index, callable } of scene.trace.callbackCalls > 0 ? argumentsOf(scene) : []) {
    const role = callable.contract.roles[index];
    if (arg.kind !== 'callback' || role?.kind !== 'callback' || !STUBS.includes(arg.script)) continue;
    const others = role.scripts.filter((each) => each !== arg.script).map((script): Arg => ({ ...arg, script }));
    // What a stub fails to release, or to put an end to, no other stub would.
    const isNeeded =
      (scene.trace.ending !== 'crash' &&
        others.every((each) => each.kind === 'callback' && STUBS.includes(each.script))) ||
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
  const [lifetimes, isNullUse] = [new Lifetimes(scene.spec, scene.sequence.steps), scene.trace.fault?.kind === 'null'];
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
          : !isNullUse &&
            role?.kind === 'bytes' &&
            role.style === 'text' &&
            param &&
            pointee(param.type)?.kind === 'void';
    const isUnsetCell = arg.kind === 'cell' && arg.initial.kind === 'null' && effectsOf(callable, index).reads === true;
    if (isEmpty || (isUnsetCell && isNullUse))
      return sign('blank-field', `what ${param?.name} of ${callable.name} must hold is a guess`);
  }
  return undefined;
}

/** A NULL that the contracts accept is on firmer ground if the docs allow it than if the code only seems to expect it. */
function nullSign(scene: Scene): Sign | undefined {
  const given = argumentsOf(scene).findLast(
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

/** The conflict that an experiment saw in one of the `suspects`, where a call frees, keeps or loses an object against what is said. */
export function conflictSign({ spec, trace }: Scene, suspects: readonly Step[]): Sign | undefined {
  const [claim] = suspects.flatMap((step) => {
    const { evidence, roles } = spec.get(step.op).contract;
    const isFreed = (index: number): boolean => trace.freedAt.has(keyOf(refIn(step.args[index]) ?? { step: -1 }));
    const reasons = roles.flatMap((role, index) => (role.kind === 'object' && isFreed(index) && role.survives) || []);
    return (
      evidence.find(({ topic }) => topic === 'conflict')?.claim ??
      reasons.map((reason) => `${step.op} frees its object, though ${reason}`)
    );
  });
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
  const own = (factsOf(callable.operation)?.params ?? []).flatMap(({ checks }, index) =>
    checks.filter((check) => isFailedAssertion(scene, check)).map((check) => ({ ...check, index })),
  );
  const fails = `the assertion \`${assertion.text}\` fails`;
  const isInFocus = ownName(assertion.within) === ownName(focus.op);
  // A macro of the library's may have expanded the text, so that no check has it.
  const spoken = callable.contract.roles.filter((_, index) =>
    own.length > 0
      ? own.some((each) => each.index === index)
      : isInFocus && identifiersIn(assertion.text).includes(callable.params[index]?.name ?? ''),
  );
  // What a function asserts of its input is asked of the caller. What its helpers assert is asked of the function.
  const isOnInput = spoken.some(({ kind }) => kind === 'bytes' || (own.length === 0 && kind !== 'object'));
  if ((isInFocus && isOnInput) || own.some(({ of }) => of !== 'state'))
    return [sign('asserts-argument', `${fails}, which is about an argument`)];
  // With no object, all that a function can assert follows from its arguments.
  const isStateless = isInFocus && callable.contract.roles.every(({ kind }) => kind !== 'object');
  // A caller can hardly know of a condition that takes a particular argument or a long history to break.
  const isDeep =
    triggers.some(({ step }) => step === focus) ||
    scene.sequence.steps.filter(({ op }) => spec.get(op).contract.yields.length === 0).length > 2;
  return isStateless || own.some(({ precondition }) => precondition) || (spoken.length > 0 && !isDeep)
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
      const freeing = allSteps(sequence)[fault.memory?.freedAt ?? -1];
      if (isCallers && !freeing)
        return [sign('callers-memory', "the library keeps or frees a variable of the witness's")];
      const freed = keyOf(fault.memory?.ref ?? { step: -1 });
      const givenIt = sequence.steps.filter(({ args }) =>
        args.some((arg) => keyOf(refIn(arg) ?? { step: -2 }) === freed),
      );
      const suspects = givenIt.filter((step) => step === freeing || step.args.filter((arg) => refIn(arg)).length > 1);
      const what = freeing
        ? `it uses memory that ${freeing.op} has freed`
        : 'it frees or uses memory that is not its own';
      return [conflictSign(scene, suspects) ?? sharedLife(scene), sign('own-memory', what)];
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
