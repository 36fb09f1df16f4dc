// Acts out a report: calls the functions that it leads to, in its order and with its values.
import type { ApiSpec } from '../../program/api-spec.js';
import { replaceArg } from '../../program/edit.js';
import type { Random } from '../../program/random.js';
import { type Arg, isBytes, number, type Step, text } from '../../program/sequence.js';
import { firstMisuse } from '../../program/validate.js';
import { Builder } from '../builder.js';
import type { Generator } from '../generator.js';
import { irregularity } from '../oracles/irregular.js';
import type { Account, ToldValue } from './account.js';

export interface Reenactment {
  readonly steps: readonly Step[];
  /** The ids of the steps that take the report's inputs. */
  readonly told: readonly number[];
  /** How much it adds to the report, or takes out of its order. */
  readonly licence: number;
}

/** An argument that is a literal. */
interface LiteralPlace {
  readonly step: Step;
  readonly index: number;
  readonly isText: boolean;
}

const IN_ORDER = 0.65;
/** What taking the values out of their order adds to the licence. Each value that is made up adds 1. */
const DISORDER = 2;

function openingsIn(spec: ApiSpec, steps: readonly Step[]): LiteralPlace[] {
  return steps.flatMap((step) =>
    spec.get(step.op).contract.roles.flatMap((role, index) => {
      const arg = step.args[index];
      const isText = role.kind === 'bytes' && arg !== undefined && isBytes(arg);
      return isText || role.kind === 'number' ? [{ step, index, isText }] : [];
    }),
  );
}

/** The ways to pass a value: as one text, or as its numbers to neighbouring parameters. */
function placesFor(
  value: ToldValue,
  openings: readonly LiteralPlace[],
  taken: ReadonlyMap<LiteralPlace, Arg>,
): [LiteralPlace, Arg][][] {
  const numbers = value.constant ? [{ kind: 'constant', names: [value.constant] } as const] : value.numbers;
  return openings
    .map((first, at): [LiteralPlace, Arg][] => {
      if (first.isText) return value.constant ? [] : [[first, text(value.text)]];
      const run = openings.slice(at, at + numbers.length).filter(({ step, isText }) => step === first.step && !isText);
      return run.length < numbers.length ? [] : run.map((each, index) => [each, numbers[index] ?? number(0)]);
    })
    .filter((places) => places.length > 0 && places.every(([opening]) => !taken.has(opening)));
}

/** Puts the account's values in place of the steps' own. Undefined unless every input finds a place. */
function withValues(spec: ApiSpec, random: Random, draft: readonly Step[], account: Account): Reenactment | undefined {
  const [openings, taken] = [openingsIn(spec, draft), new Map<LiteralPlace, Arg>()];
  const place = (value: ToldValue | undefined): LiteralPlace | undefined => {
    const ways = value ? placesFor(value, openings, taken) : [];
    const way = random.chance(IN_ORDER) ? ways[0] : random.pick(ways);
    for (const [opening, arg] of way ?? []) taken.set(opening, arg);
    return way?.[0]?.[0];
  };
  const inputs = account.inputs.filter(({ isSpelled }) => !isSpelled || random.chance(0.5));
  const firsts = inputs.flatMap((value) => place(value) ?? []);
  if (firsts.length < inputs.length) return undefined;
  const isInOrder = firsts.every(
    (each, at) => at === 0 || openings.indexOf(each) > openings.indexOf(firsts[at - 1] ?? each),
  );
  const licence = openings.length - taken.size + (isInOrder ? 0 : DISORDER);
  while (random.chance(0.25)) place(random.pick([...account.inputs, ...account.others]));
  const steps = draft.map((step) =>
    openings
      .filter((opening) => opening.step === step)
      .reduce((changed, opening) => {
        const isNamed = step.args[opening.index]?.kind === 'constant';
        const plain = opening.isText ? text('a') : isNamed ? undefined : number(random.below(2));
        const arg = taken.get(opening) ?? plain;
        return arg ? replaceArg(spec, changed, opening.index, arg, draft) : changed;
      }, step),
  );
  const isValid = !firstMisuse(spec, steps) && !irregularity(spec, steps);
  return isValid ? { steps, told: firsts.map(({ step }) => step.id), licence } : undefined;
}

/** `functions` are those that the report leads to, the surest first, and `order` those that it names, as it does. */
export function reenact(
  generator: Generator,
  account: Account,
  functions: readonly string[],
  order: readonly string[],
): Reenactment | undefined {
  const { random, catalogue } = generator;
  const builder = new Builder(generator);
  const likely = (): string | undefined =>
    functions[Math.min(random.below(functions.length), random.below(functions.length))];
  const call = (name: string | undefined): void => {
    const callable = catalogue.usableNamed(name ?? '');
    if (callable) builder.call(callable, random.chance(0.8) ? builder.subject() : undefined);
  };
  const untold = (): void => {
    while (random.chance(0.35)) call(random.chance(0.5) ? likely() : generator.nextFunction(builder)?.callable.name);
  };
  const named = order.filter(() => random.chance(0.75));
  for (const name of named.length > 0 ? named : [likely()]) {
    untold();
    call(name);
  }
  if (random.chance(0.3)) call(generator.nextFunction(builder)?.callable.name);
  const isLed = builder.steps.some(({ op }) => functions.includes(op));
  return isLed ? withValues(catalogue.spec, random, builder.steps, account) : undefined;
}
