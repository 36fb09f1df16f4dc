// Tests a rule or promise on the sequences that differ from its counterexample in one place. Which of them hold shows what the
// failure depends on.
import type { ApiSpec } from '../program/api-spec.js';
import { replaceArg } from '../program/edit.js';
import { endsOf, exactly, integerOf, isInteger } from '../program/integers.js';
import { withCleanup } from '../program/lifetimes.js';
import { firstOfEach } from '../program/lists.js';
import { hasBit, isComplete } from '../program/observation.js';
import { type Arg, number, type Step, text, without } from '../program/sequence.js';
import { firstMisuse } from '../program/validate.js';
import type { BaseSequence } from '../relations/relation-test.js';
import type { Rule } from '../relations/relation.js';
import { derive } from '../relations/rules.js';
import { checkVerdicts } from '../search/oracles/outcome-checker.js';
import type { TriageContext } from './reduce.js';

/** One argument of a base, and what is put in its place. */
export interface ChangedArg {
  readonly step: Step;
  readonly index: number;
  readonly to: Arg;
}

export interface TestedBase {
  readonly base: BaseSequence;
  /** The steps that tested the rule on it. */
  readonly steps: readonly Step[];
  readonly holds: boolean;
}

export interface Neighbour extends TestedBase {
  /** Absent if a call was left out, or the relation made other choices. */
  readonly change?: ChangedArg;
}

/** Of a long history, only so many of the last calls are changed. */
const MOST_STEPS = 12;
const MOST_CONSTANTS = 6;
const OTHER_SALTS = [1, 2, 3, 4];
const MORE_ROOM = 64;

/** The next digit or letter, so that a text keeps its form. */
const shifted = (character: string): string =>
  /[0-8a-yA-Y]/.test(character) ? String.fromCharCode(character.charCodeAt(0) + 1) : character === '9' ? '1' : 'a';

function otherTexts(own: string): string[] {
  const places = [...new Set([0, own.length >> 1, own.length - 1])].filter((at) => own[at] !== undefined);
  return [
    '',
    'hello',
    '12',
    own.slice(0, own.length >> 1),
    own + own.slice(-1),
    ...places.flatMap((at) => ['', shifted(own[at] ?? '')].map((put) => own.slice(0, at) + put + own.slice(at + 1))),
  ];
}

function otherValues(spec: ApiSpec, { op, args }: Step, index: number): Arg[] {
  const { contract, params } = spec.get(op);
  const [arg, role, type] = [args[index], contract.roles[index], params[index]?.type];
  if (arg?.kind === 'text')
    return role?.kind === 'bytes' && role.style !== 'mode' ? otherTexts(arg.text).map(text) : [];
  if (arg?.kind === 'repeat' || arg?.kind === 'noise')
    return [1, arg.size >> 1, arg.size - 1, arg.size + 1].map((size) => ({ ...arg, size }));
  if (arg?.kind === 'space') return [{ ...arg, size: arg.size + MORE_ROOM }];
  if (arg?.kind === 'array') {
    const { items } = arg;
    const plain = items.map((item, at) => (item.kind === 'number' ? number(at + 1) : item));
    const others = [items.slice(1), items.slice(0, -1), items.slice(0, items.length >> 1), items.toReversed(), plain];
    return others.filter(({ length }) => length > 0).map((each) => ({ ...arg, items: each }));
  }
  if (role?.kind !== 'number' || role.style === 'descriptor') return [];
  if (arg?.kind === 'constant') {
    const names = arg.names.length > 1 ? arg.names : role.constants.slice(0, MOST_CONSTANTS).map(({ name }) => name);
    return [...names.map((name): Arg => ({ kind: 'constant', names: [name] })), ...(role.combines ? [number(0)] : [])];
  }
  if (arg?.kind !== 'number') return [];
  if (role.style === 'truth') return [0, 1].map(number);
  if (!isInteger(arg) || type?.kind !== 'int') return [0, 1, -arg.value, 2 * arg.value, arg.value / 3].map(number);
  const [own, [least, most]] = [integerOf(arg), endsOf(type)];
  const sign = own < 0n ? -1n : 1n;
  return [0n, 1n, own - 1n, own + 1n, own / 2n, 2n * own + sign, 7n * sign, 100n * sign]
    .filter((value) => value >= least && value <= most)
    .map(exactly);
}

/** Tests a rule or a promise. Undefined if it says nothing of this base. */
type BaseTest = (base: BaseSequence) => Promise<TestedBase | undefined>;

export const testOfRule =
  (context: TriageContext, rule: Rule): BaseTest =>
  async (base) => {
    const { traits } = context.oracles;
    const derived = derive(traits, rule, base);
    const trace = derived && (await context.trace(derived.sequence));
    if (!derived || !trace || !isComplete(trace) || traits.threwUnsafely(derived.sequence, trace)) return undefined;
    const [judged, { held, broken }] = [derived.judge?.(trace), checkVerdicts(derived.sequence, trace)];
    const holds = broken.length === 0 && !judged?.broken;
    return !holds || judged || held.length > 0 ? { base, steps: derived.sequence.steps, holds } : undefined;
  };

export const testOfPromise =
  (context: TriageContext, key: string): BaseTest =>
  async (base) => {
    const [{ oracles }, { steps }] = [context, base];
    const { verdicts } = await context.trace(withCleanup(oracles.intended, steps));
    const has = (side: 'held' | 'broken'): boolean =>
      verdicts.some((verdict) => {
        const index = oracles.promiseKeys(steps[verdict.at]?.op ?? '').indexOf(key);
        return verdict.of === 'promises' && index >= 0 && hasBit(verdict[side], index);
      });
    return has('held') || has('broken') ? { base, steps, holds: !has('broken') } : undefined;
  };

export function withChange(spec: ApiSpec, base: BaseSequence, { step, index, to }: ChangedArg): BaseSequence {
  const changed = (each: Step): Step => (each.id === step.id ? replaceArg(spec, each, index, to, base.steps) : each);
  return { ...base, steps: base.steps.map(changed) };
}

/** A counterexample among the neighbours to which its rule applies. */
export interface Neighbourhood {
  readonly own: TestedBase;
  readonly neighbours: readonly Neighbour[];
}

export async function neighbourhoodOf(
  context: TriageContext,
  test: BaseTest,
  base: BaseSequence,
): Promise<Neighbourhood | undefined> {
  const spec = context.oracles.intended;
  const testedOn: BaseTest = async (each) => (firstMisuse(spec, each.steps) ? undefined : test(each));
  const own = await test(base);
  if (!own) return undefined;
  const last = base.steps.slice(-MOST_STEPS);
  const changes = last.flatMap((step) =>
    step.args.flatMap((arg, index) =>
      firstOfEach([arg, ...otherValues(spec, step, index)], (each) => JSON.stringify(each))
        .slice(1)
        .map((to): ChangedArg => ({ step, index, to })),
    ),
  );
  // Without its only call, all the code of a function would seem to matter.
  const spare = last.filter((step) => step.repeat ?? base.steps.some((each) => each !== step && each.op === step.op));
  const shorter = spare.map((step) =>
    step.repeat
      ? base.steps.with(base.steps.indexOf(step), { ...step, repeat: { ...step.repeat, limit: 1 } })
      : without(base.steps, (each) => each === step),
  );
  const opsOf = ({ steps }: TestedBase): string => steps.map(({ op }) => op).join();
  const tested = await Promise.all([
    ...changes.map(async (change) => {
      const found = await testedOn(withChange(spec, base, change));
      return found && { ...found, change };
    }),
    ...shorter.map((steps) => testedOn({ ...base, steps })),
    // A salt that picks other calls may only fail to look at what is wrong.
    ...OTHER_SALTS.map(async (turn) => {
      const found = await testedOn({ ...base, salt: base.salt + turn });
      return found && opsOf(found) === opsOf(own) ? found : undefined;
    }),
  ]);
  return { own, neighbours: tested.flatMap((each) => each ?? []) };
}
