// Prefers regular arguments wherever some can be made: in the tests of relations, and in the witness of a violation.
import type { ApiSpec } from '../../program/api-spec.js';
import { Lifetimes } from '../../program/lifetimes.js';
import { Random } from '../../program/random.js';
import { MAX_STEPS, nextId, type Step, withArg } from '../../program/sequence.js';
import { Builder, type BuilderContext } from '../builder.js';
import { ByteMaker } from '../bytes.js';
import { type Catalogue, catalogueOf } from '../catalogue.js';
import { isRegularSource, libertiesIn } from './irregular.js';

export const NO_HINTS = {
  texts: [],
  files: [],
  tokens: [],
  keywords: [],
  scripts: [],
  numbers: [],
  follows: {},
  sketches: [],
};
const DRAWS = 4;
const MOST_VARIATIONS = 16;

export function preferenceFor(catalogue: Catalogue): NonNullable<BuilderContext['prefers']> {
  const { spec } = catalogue;
  const choices = new Map<string, boolean>();
  return (callable, index, maker) => {
    const role = callable.contract.roles[index];
    if (role?.kind !== 'object' || isRegularSource(spec, callable, index, maker)) return true;
    const key = `${index} ${callable.name}`;
    const hasChoice =
      choices.get(key) ??
      catalogue.producers(role, false).some(({ name }) => isRegularSource(spec, callable, index, name));
    choices.set(key, hasChoice);
    return !hasChoice;
  };
}

/** The steps with the argument at `index` of `changed` drawn again. If it is an object, all its users get a new one. */
function redrawn(
  context: BuilderContext,
  steps: readonly Step[],
  changed: Step,
  index: number,
  isForAll: boolean,
): Step[] {
  const { spec } = context.catalogue;
  const lifetimes = new Lifetimes(spec, steps);
  const old = isForAll ? lifetimes.find(changed.args[index]) : undefined;
  const builder = new Builder(context, nextId(steps), MAX_STEPS);
  for (const step of steps) {
    const callable = spec.get(step.op);
    const isOld = (position: number): boolean =>
      old ? lifetimes.find(step.args[position]) === old : step === changed && position === index;
    if (step.id === old?.ref.step || (callable.operation.kind === 'write' && isOld(0))) continue;
    const given = step.args.map((arg, position) => {
      const role = callable.contract.roles[position];
      return isOld(position) || (role?.kind === 'length' && isOld(role.of)) ? undefined : arg;
    });
    if (given.includes(undefined)) builder.complete(callable, given, 0, step.id);
    else builder.keep(step);
  }
  return builder.steps;
}

/** Variations of the steps that take fewer liberties, in which a fault that needs none of those would still show. */
export function withFewerLiberties(spec: ApiSpec, steps: readonly Step[]): (readonly Step[])[] {
  const taken = libertiesIn(spec, steps);
  if (taken.length === 0) return [];
  const [catalogue, random] = [catalogueOf(spec), new Random(1, 1)];
  const context = { catalogue, random, bytes: new ByteMaker(random, NO_HINTS, []), prefers: preferenceFor(catalogue) };
  const draws = Array.from({ length: 2 * DRAWS }, (_, turn) =>
    taken.flatMap(({ step }) => step.args.map((_, index) => redrawn(context, steps, step, index, turn % 2 === 1))),
  );
  // A callback that is usually NULL would be drawn as that again.
  const scripted = taken.flatMap(({ step }) =>
    spec
      .get(step.op)
      .contract.roles.flatMap((role, index) =>
        (role.kind === 'callback' && step.args[index]?.kind === 'null' ? role.scripts : []).map((script) =>
          steps.map((each) => (each === step ? withArg(step, index, { kind: 'callback', script }) : each)),
        ),
      ),
  );
  return [...scripted, ...draws.flat()]
    .filter((each) => each.at(-1)?.id === steps.at(-1)?.id && libertiesIn(spec, each).length < taken.length)
    .slice(0, MOST_VARIATIONS);
}
