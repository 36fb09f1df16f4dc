// A relation promises nothing of a value that the library would have refused to make.
import { refIn, type Step } from '../../program/sequence.js';
import type { ApiTraits } from '../../relations/traits.js';
import { type Sign, sign } from '../weigh.js';

/**
 * A struct that was set up by hand, where a function that can fail is there to fill one. If the library has a check of
 * validity, relations ask that instead.
 */
export function handMadeSign(traits: ApiTraits, steps: readonly Step[]): Sign | undefined {
  const { spec } = traits;
  const isFilledBy = ({ op, args }: Step, id: number): boolean =>
    traits.dataflow(spec.get(op)).outputs.some(({ position }) => refIn(args[position])?.step === id);
  for (const { id, op } of steps) {
    const { operation } = spec.get(op);
    if (operation.kind !== 'construct' || traits.validator(operation.record.name)) continue;
    const user = steps.find(
      (step) => spec.get(step.op).operation.kind === 'call' && step.args.some((arg) => refIn(arg)?.step === id),
    );
    const filler = traits.calls.find(
      (each) =>
        each.contract.failure && traits.dataflow(each).outputs.some(({ object }) => object === operation.record.name),
    );
    if (user && filler && !isFilledBy(user, id))
      return sign('hand-made', `${user.op} is given a struct that ${filler.name} might refuse to make`);
  }
  return undefined;
}
