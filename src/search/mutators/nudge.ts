// Moves one number of a sequence a little, or next to another that the sequence holds or gave.
import type { IntType } from '../../program/api.js';
import { replaceArg } from '../../program/edit.js';
import { integerOf } from '../../program/integers.js';
import type { Numeral } from '../../program/numeral.js';
import { refIn, type Step } from '../../program/sequence.js';
import { clamped } from '../boundaries.js';
import type { BuilderContext } from '../builder.js';
import { isOpenInteger } from '../numbers.js';

interface NumberPlace {
  readonly step: Step;
  readonly index: number;
  readonly arg: Numeral;
  readonly type: IntType;
  /** A size or a position, of which a large one would only exhaust memory or be refused. */
  readonly isSmall: boolean;
}

const LARGEST_SIZE = 2n ** 17n;

/**
 * `results` are what the steps gave when they ran. The numbers of the step `focus`, and of the last call on each of
 * its objects, are picked more often. No lifetime changes, so this is cheap however long the sequence is. The steps that it gives may break a precondition.
 */
export function nudged(
  { random, catalogue: { spec } }: BuilderContext,
  steps: readonly Step[],
  focus: number,
  results: readonly bigint[],
): readonly Step[] | undefined {
  const places = steps.flatMap((step) => {
    const { contract, params } = spec.get(step.op);
    return step.args.flatMap((arg, index): NumberPlace[] => {
      const [role, type] = [contract.roles[index], params[index]?.type];
      const isOpen = arg.kind === 'number' && role?.kind === 'number' && step.repeat?.counts !== index;
      return isOpen && type && isOpenInteger(role, type)
        ? [{ step, index, arg, type, isSmall: role.style !== 'any' }]
        : [];
    });
  });
  const at = steps.findIndex(({ id }) => id === focus);
  const sources = steps[at]?.args.flatMap((arg) => refIn(arg)?.step ?? []) ?? [];
  const lastOn = (source: number): Step | undefined =>
    places.findLast(
      ({ step }) =>
        (step.id === source || step.args.some((arg) => refIn(arg)?.step === source)) && steps.indexOf(step) < at,
    )?.step;
  const near = [steps[at], ...sources.map(lastOn)];
  const isNear = ({ step }: NumberPlace): boolean => near.includes(step);
  const place = (random.chance(0.6) ? random.pick(places.filter(isNear)) : undefined) ?? random.pick(places);
  if (!place) return undefined;
  const own = integerOf(place.arg);
  const sign = random.pick([-1n, 1n]);
  const beside = (value: bigint): bigint => value + random.pick([-1n, 0n, 0n, 1n]);
  const moves = [
    () => own + sign,
    () => own + sign * BigInt(random.between(2, 8)),
    // Steps of every size let the signal for nearness lead to a constant.
    () => own + (sign << BigInt(random.below(own.toString(2).length + 1))),
    () => own + (sign << BigInt(random.below(place.isSmall ? 10 : 8 * place.type.bytes))),
    () => beside(random.pick(results) ?? -own),
    () => beside(random.pick(results) ?? 2n * own),
    () => beside(integerOf((random.pick(places) ?? place).arg)),
  ] as const;
  const value = random.pick(moves)();
  if (place.isSmall && value > LARGEST_SIZE) return undefined;
  // A key is of use only while its other uses move with it.
  const moved = random.chance(0.2) ? places.filter(({ arg }) => integerOf(arg) === own) : [place];
  return steps.map((step) =>
    moved.reduce(
      (changed, each) =>
        each.step === step ? replaceArg(spec, changed, each.index, clamped(each.type, value), steps) : changed,
      step,
    ),
  );
}
