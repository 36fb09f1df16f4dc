// Finds by experiment the arguments on which a bad ending depends, and asks whether the library had taken them on.
import { covers, coversAnyAmount } from '../../contracts/docs/intent.js';
import { cite } from '../../contracts/docs/quotes.js';
import { rangeOf } from '../../program/api.js';
import type { Callable } from '../../program/api-spec.js';
import type { ParamCheck } from '../../program/code-facts.js';
import { replaceArg } from '../../program/edit.js';
import { namedOnly } from '../../program/lexicon.js';
import { filterAll, holdsForAny } from '../../program/lists.js';
import { isBytes, keyOf, lengthOf, number, refIn, type Step, text, withArg } from '../../program/sequence.js';
import { fitsRole } from '../../program/validate.js';
import { type Signs, sign } from '../weigh.js';
import { codeOf, type Scene, survives } from './scene.js';

/** An argument with another value of which the fault goes. */
export interface Trigger {
  readonly step: Step;
  readonly index: number;
  readonly signs: Signs;
}

/** Beyond this, a number is an extreme that few libraries promise to survive. */
export const LARGEST_ORDINARY = 65_536;
const PLAIN_NUMBERS = [0, 1, 2, 8, 64];
const PLAIN_TEXTS = ['hello', '12', ''];
const LONG_TEXT = 256;

const guardsOf = (callable: Callable, index: number): ParamCheck[] =>
  codeOf(callable)?.params[index]?.checks.filter(({ kind, of }) => kind === 'guard' && of === 'value') ?? [];

/** The other functions that have a parameter of this name and type, if most of them check it. */
function checkingSiblings({ spec }: Scene, callable: Callable, index: number): Callable[] {
  const { name, type } = callable.params[index] ?? {};
  const placeIn = ({ params }: Callable): number =>
    params.findIndex((each) => each.name === name && each.type.spelling === type?.spelling);
  const siblings = spec.callables.filter((each) => each !== callable && codeOf(each) && placeIn(each) >= 0);
  const checking = siblings.filter((each) => guardsOf(each, placeIn(each)).some(({ bounds }) => bounds?.length));
  return checking.length > 1 && checking.length * 4 >= siblings.length * 3 ? checking : [];
}

async function numberSigns(scene: Scene, step: Step, index: number, value: number): Promise<Signs | undefined> {
  const callable = scene.spec.get(step.op);
  const [role, param] = [callable.contract.roles[index], callable.params[index]];
  if (role?.kind !== 'number' || role.style === 'truth' || !param) return undefined;
  const [least, most] = param.type.kind === 'int' ? rangeOf(param.type) : [-1e9, 1e9];
  const survivesWith = (other: number): Promise<boolean | undefined> =>
    survives(scene, withArg(step, index, number(other)));
  const spared = await filterAll(PLAIN_NUMBERS, async (other) => other !== value && survivesWith(other));
  if (spared.length === 0) return undefined;
  const [side, far] = value < 0 ? (['below', least] as const) : (['above', most] as const);
  // Past a limit, every further value fails too.
  const isPastLimit =
    spared.some((other) => value < 0 || other < value) &&
    (await survivesWith(Math.max(-(2 ** 31), Math.min(far, 2 ** 31 - 1)))) === false;
  const given = `${value} for ${param.name} of ${callable.name}`;
  const extreme = !(Math.abs(value) <= LARGEST_ORDINARY) && sign('extreme', `it needs an extreme value, ${given}`);
  const quote = covers(callable, index, value);
  if (quote) return [sign('documented-value', `the docs cover ${given}: ${cite(quote)}`)];
  const guards = guardsOf(callable, index);
  const guard = guards.find(({ bounds }) => bounds?.includes(side)) ?? guards.find(({ bounds }) => bounds?.length);
  const passed = guard && `${given} passes the check \`${guard.text}\` (${guard.file}:${guard.line})`;
  const isFocus = step.id === scene.focus.id;
  if (passed && (isFocus || isPastLimit))
    return [extreme, sign(!isPastLimit || guard.bounds?.includes(side) ? 'passed-checks' : 'partly-checked', passed)];
  const datum =
    (role.style === 'character' || namedOnly('datum', param.name)) &&
    sign('datum', `${param.name} seems to be data, which may have any value`);
  if (!isPastLimit && value >= 0)
    return value === 0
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
  if (arg?.kind === 'constant')
    return role?.kind === 'number' && role.fields && arg.names.length > 1
      ? [sign('joined-constants', `nothing says that ${callable.name} takes ${arg.names.join(' | ')}`)]
      : undefined;
  if (arg && isBytes(arg)) {
    const others = PLAIN_TEXTS.map(text).filter((other) => fitsRole(callable, index, other));
    if (!(await holdsForAny(others, (other) => survives(scene, replaceArg(spec, step, index, other)))))
      return undefined;
    const isUsual = (counts.clean ?? 0) > (counts[trace.ending] ?? 0);
    return [isUsual && sign('input-triggered', `it depends on the bytes in ${name} of ${callable.name}`)];
  }
  const seen = trace.values.get(keyOf(refIn(arg) ?? { step: -1 }));
  const value = arg?.kind === 'number' ? arg.value : seen?.kind === 'int' ? Number(seen.value) : undefined;
  return value === undefined ? undefined : numberSigns(scene, step, index, value);
}

export async function triggersOf(scene: Scene): Promise<Trigger[]> {
  const tried = scene.sequence.steps.flatMap((step) =>
    step.args.map(async (_, index): Promise<Trigger[]> => {
      const signs = await argumentSigns(scene, step, index);
      return signs ? [{ step, index, signs }] : [];
    }),
  );
  return (await Promise.all(tried)).flat();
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
