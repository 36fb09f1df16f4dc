// Finds by experiment the arguments on which a bad ending depends, and asks whether the library had taken them on.
import { covers, coversAnyAmount } from '../../contracts/docs/intent.js';
import { saying } from '../../contracts/docs/phrases.js';
import { cite } from '../../contracts/docs/quotes.js';
import { rangeOf } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import type { ParamCheck } from '../../program/code-facts.js';
import { lengthPosition } from '../../program/contract.js';
import { replaceArg } from '../../program/edit.js';
import { partsOf } from '../../program/expression.js';
import { namedOnly } from '../../program/lexicon.js';
import { filterAll, holdsForAny } from '../../program/lists.js';
import { isBytes, keyOf, lengthOf, number, refIn, type Step, text, withArg } from '../../program/sequence.js';
import { fitsRole } from '../../program/validate.js';
import { libertiesIn } from '../../search/oracles/irregular.js';
import { factsOf, isSmallValue } from '../../program/operation.js';
import { type Signs, sign, weightOf } from '../weigh.js';
import { isFailedAssertion, isOtherFault, isPastStatedSize, retry, type Scene, survives } from './scene.js';

/** An argument with another value of which the fault goes. */
export interface Trigger {
  readonly step: Step;
  readonly index: number;
  readonly signs: Signs;
}

/** Beyond this, a number is an extreme that few libraries promise to survive. */
export const LARGEST_ORDINARY = 65_536;
const PLAIN_NUMBERS = [0, 1, 2, 8, 64];
/** The last has every printable character, for a fault that comes from a delimiter which is missing. */
const PLAIN_TEXTS = ['hello', '12', '', String.fromCharCode(...Array.from({ length: 95 }, (_, at) => 32 + at))];
const LONG_TEXT = 256;

/** The checks of a number that it has passed. An assertion counts, unless it is the one that failed. */
const guardsOf = (scene: Scene, callable: Callable, index: number): ParamCheck[] =>
  factsOf(callable.operation)?.params[index]?.checks.filter(
    (check) => check.of === 'value' && check.bounds?.length && !isFailedAssertion(scene, check),
  ) ?? [];

/** The other functions that have a parameter of this name and type, if most of them check it. */
function checkingSiblings(scene: Scene, callable: Callable, index: number): Callable[] {
  const { name, type } = callable.params[index] ?? {};
  const placeIn = ({ params }: Callable): number =>
    params.findIndex((each) => each.name === name && each.type.spelling === type?.spelling);
  const siblings = scene.spec.callables.filter(
    (each) => each !== callable && factsOf(each.operation) && placeIn(each) >= 0,
  );
  const checking = siblings.filter((each) => guardsOf(scene, each, placeIn(each)).some(({ kind }) => kind === 'guard'));
  return checking.length > 1 && checking.length * 4 >= siblings.length * 3 ? checking : [];
}

/** Whether the value lies past a limit that a caller may have to keep: all further values fail too, and nearer ones do not. */
async function isBeyond(
  scene: Scene,
  step: Step,
  index: number,
  value: number,
  spared: readonly number[],
): Promise<boolean> {
  const { type } = scene.spec.get(step.op).params[index] ?? {};
  const [least, most] = type?.kind === 'int' ? rangeOf(type) : [-1e9, 1e9];
  const far = value < 0 ? Math.max(least, -(2 ** 31)) : Math.min(most, 2 ** 31 - 1);
  // An earlier call that allocates nothing may have moved a position past the end, which explains only a stray access.
  // Of any other, that it must be given 2 or more only says that the fault needs some room.
  const mayMove =
    ['overrun', 'wild'].includes(scene.trace.fault?.kind ?? '') &&
    scene.spec.get(step.op).contract.yields.length === 0 &&
    (scene.trace.growth.get(scene.sequence.steps.indexOf(step)) ?? 0) <= 0;
  const isNearerSpared = spared.some((other) => other < value && (other > 1 || step === scene.focus || mayMove));
  if (scene.trace.fault?.kind === 'stale' || !(value < 0 || isNearerSpared)) return false;
  // A block that grows with the number was sized by the library, and too small.
  const size = scene.trace.fault?.memory?.size;
  const larger = await retry(scene, withArg(step, index, number(2 * value + 8)));
  const grown = larger.fault?.memory;
  if (size !== undefined && grown?.owner === 'library' && (grown.size ?? 0) > size && (grown.reach ?? 0) > 0)
    return false;
  // Where an earlier call has no guard, it is chance that the furthest value does no harm, as when it wraps round.
  const isUnguarded = mayMove && step !== scene.focus && guardsOf(scene, scene.spec.get(step.op), index).length === 0;
  if (isUnguarded && larger.ending === scene.trace.ending) return true;
  return (await survives(scene, withArg(step, index, number(far)))) === false;
}

async function numberSigns(scene: Scene, step: Step, index: number, value: number): Promise<Signs | undefined> {
  const callable = scene.spec.get(step.op);
  const [role, param] = [callable.contract.roles[index], callable.params[index]];
  if (role?.kind !== 'number' || role.style === 'truth' || role.style === 'descriptor' || !param) return undefined;
  // A number from which the buffer's size is stated to follow is like its length.
  const size =
    isPastStatedSize(scene) &&
    step.id === scene.focus.id &&
    callable.sizes.get(scene.trace.fault?.memory?.ref?.arg ?? -1);
  if (size && partsOf(size).some((part) => 'index' in part && part.index === index)) return undefined;
  const spared = await filterAll(
    PLAIN_NUMBERS,
    async (other) => other !== value && survives(scene, withArg(step, index, number(other))),
  );
  // One position may fail with any value, if its container is empty or another position is out too.
  const { safeRanges = [] } = scene.context.oracles.spec.get(step.op).contract;
  const isLimited =
    safeRanges.some((range) => partsOf(range).some((part) => part.kind === 'param' && part.index === index)) ||
    (role.style === 'index' && guardsOf(scene, callable, index).length === 0 && !covers(callable, index, value));
  const isFocus = step.id === scene.focus.id;
  const isPosition =
    isLimited && (value !== 0 || (isFocus && role.style === 'index')) && (isFocus || role.style === 'index');
  // A negative number, or a large one in an earlier call, may do harm unseen. No other value of it alone then ends cleanly.
  const isOdd = value < 0 || (!isFocus && value > Math.max(...PLAIN_NUMBERS) && callable.contract.yields.length === 0);
  const isHarmful = isOdd && isOtherFault(scene, await retry(scene, withArg(step, index, number(1))));
  if (spared.length === 0 && !isPosition && !isHarmful) return undefined;
  const isPastLimit = spared.length === 0 || (await isBeyond(scene, step, index, value, spared));
  if (!isFocus && !isPastLimit && value > 0 && value <= LARGEST_ORDINARY) return [];
  const side = value < 0 ? 'below' : 'above';
  const given = `${value} for ${param.name} of ${callable.name}`;
  const extreme = !(Math.abs(value) <= LARGEST_ORDINARY) && sign('extreme', `it needs an extreme value, ${given}`);
  // It is for the function that is given a struct to say what its fields may hold.
  const quote =
    callable.operation.kind === 'write'
      ? saying([scene.spec.get(scene.focus.op)], 'anyValue')
      : covers(callable, index, value);
  if (quote)
    return [
      sign(
        'documented-value',
        `${callable.name} is given ${value} for ${param.name}, which the docs cover: ${cite(quote)}`,
      ),
    ];
  const isStopped = scene.trace.fault?.kind === 'stop';
  // A condition that is meant to bound this side, and lets every further value through, guards something else.
  const guard = guardsOf(scene, callable, index).find(
    ({ kind, bounds }) =>
      !isPastLimit ||
      (kind === 'assertion' ? isStopped : spared.length > 0 && (isFocus || value > 0) && !bounds?.includes(side)),
  );
  const passed = guard && `${given} passes the check \`${guard.text}\` (${guard.file}:${guard.line})`;
  if (passed) return [extreme, sign(isPastLimit && !isStopped ? 'partly-checked' : 'passed-checks', passed)];
  const datum =
    (role.style === 'character' || namedOnly('datum', param.name)) &&
    sign('datum', `${param.name} seems to be data, which may have any value`);
  if (!isPastLimit && value >= 0)
    return value === 0 && scene.trace.fault?.kind !== 'stale'
      ? [datum || sign('zero', `it needs ${given}, and nothing says that this is allowed`)]
      : [extreme, isFocus && sign('inner-value', `it fails with ${given}, and not with far larger values`)];
  const siblings = checkingSiblings(scene, callable, index).map(({ name }) => name);
  return [
    extreme,
    datum,
    sign('unchecked-number', `it needs ${given}, and neither the docs nor the code say that this is checked`),
    siblings.length > 0 && sign('siblings-check', `${siblings.slice(0, 2).join(' and ')} check ${param.name}`),
  ];
}

async function argumentSigns(scene: Scene, step: Step, index: number): Promise<Signs | undefined> {
  const { spec, trace, counts } = scene;
  const [callable, arg] = [spec.get(step.op), step.args[index]];
  const [role, name] = [callable.contract.roles[index], callable.params[index]?.name];
  if (arg?.kind === 'constant' && role?.kind === 'number' && role.fields && arg.names.length > 1)
    return [sign('joined-constants', `nothing says that ${callable.name} takes ${arg.names.join(' | ')}`)];
  // A member of the parameter's own enum or flags is no liberty. Any other constant is just a number.
  const type = callable.params[index]?.type;
  if (arg?.kind === 'constant' && role?.kind === 'number' && role.style !== 'index' && role.style !== 'size')
    return undefined;
  if (arg?.kind === 'constant' && type?.kind === 'int' && type.group) return undefined;
  if (arg && isBytes(arg)) {
    const others = PLAIN_TEXTS.map(text).filter((other) => fitsRole(callable, index, other));
    if (!(await holdsForAny(others, (other) => survives(scene, replaceArg(spec, step, index, other)))))
      return undefined;
    const isUsual = (counts.clean ?? 0) > (counts[trace.ending] ?? 0);
    // A string that only has to be longer is like a position that nothing checks. No byte of it is to blame.
    const isTooShort =
      lengthPosition(callable.contract, index) < 0 &&
      (await survives(scene, withArg(step, index, text('')))) === false &&
      (await survives(scene, withArg(step, index, text('a'.repeat(LONG_TEXT))))) === true;
    return [
      isUsual && !isTooShort && sign('input-triggered', `it depends on the bytes in ${name} of ${callable.name}`),
    ];
  }
  const seen = trace.values.get(keyOf(refIn(arg) ?? { step: -1 }));
  const value = spec.valueOf(arg) ?? (seen?.kind === 'int' ? Number(seen.value) : undefined);
  return value === undefined ? undefined : numberSigns(scene, step, index, value);
}

export async function triggersOf(scene: Scene): Promise<Trigger[]> {
  const tried = scene.sequence.steps.flatMap((step) =>
    step.args.map(async (_, index): Promise<Trigger[]> => {
      const signs = await argumentSigns(scene, step, index);
      return signs ? [{ step, index, signs }] : [];
    }),
  );
  const triggers = (await Promise.all(tried)).flat();
  // That one argument is allowed does not help if another is not.
  const doubted = triggers.filter(({ signs }) => weightOf(signs) < 0);
  return doubted.length > 0 ? doubted : triggers;
}

/** Shrinking has left only as much input as the fault needs. */
export function amountSigns({ spec, sequence, trace }: Scene): Signs {
  const large = sequence.steps.find(
    ({ repeat, args }) => repeat !== undefined || args.some((arg) => isBytes(arg) && (lengthOf(arg) ?? 0) > LONG_TEXT),
  );
  const quote = large && coversAnyAmount(spec.get(large.op));
  const isTired = trace.ending === 'hang' || trace.fault?.kind === 'exhaustion';
  return [
    large && isTired && sign('much-work', `${large.op} is given much to do`),
    quote && sign('any-amount', `the docs set no limit: ${cite(quote)}`),
  ];
}

/** Such a maker may keep a rule among the fields, as lowest terms, that even ordinary numbers break. */
const isMadeFromNumbers = (spec: Scene['spec'], type: string): boolean =>
  spec.callables.some(
    ({ operation, contract: { roles, yields } }) =>
      operation.kind === 'call' &&
      roles.length > 1 &&
      roles.every(({ kind }) => kind === 'number') &&
      yields.some((made) => made.type === type),
  );

/** The liberties that may explain the fault. A few numbers that were filled in by hand do only if it depends on one. */
export function libertySigns({ spec, sequence, trace, focus }: Scene, triggers: readonly Trigger[]): Signs {
  const writes = sequence.steps.flatMap((step) => {
    const { operation } = spec.get(step.op);
    if (operation.kind !== 'write') return [];
    const own = triggers.filter((each) => each.step === step);
    const origin = sequence.steps.find(({ id }) => id === refIn(step.args[0])?.step);
    // Shrinking would have dropped a write over a value that the library made, had the fault not needed it.
    const overwrites = origin !== undefined && spec.get(origin.op).operation.kind === 'call';
    const matters =
      own.some(({ signs }) => signs.length > 0) || (own.length > 0 && isMadeFromNumbers(spec, operation.record.name));
    return [overwrites || matters || !isSmallValue(operation.record)];
  });
  const isHarmless = writes.length > 0 && !writes.includes(true);
  // An earlier call had a branch for its NULL, and that makes no block too small and frees none.
  const isNullHarmless = trace.fault?.kind === 'overrun' || trace.fault?.kind === 'stale';
  // Whether a demand in the docs matters is settled by the triggers too.
  return libertiesIn(spec, sequence.steps).filter(
    ({ name, step }) =>
      name !== 'unread-demand' &&
      !(name === 'hand-filled' && isHarmless) &&
      !(name === 'null-argument' && isNullHarmless && step !== focus),
  );
}
