// Nothing is promised of a value that the library would not have made.
import { filterAll } from '../../program/lists.js';
import { resultOf } from '../../program/observation.js';
import { readerName } from '../../program/operation.js';
import { usesPipes } from '../../program/pipes.js';
import { isBytes, refIn, type Step } from '../../program/sequence.js';
import type { ApiTraits } from '../../relations/traits.js';
import type { TriageContext } from '../reduce.js';
import { type Sign, sign } from '../weigh.js';

/**
 * A struct that was set up by hand, where a function that can fail is there to fill one. If the library has a check of
 * validity, relations ask that instead.
 */
export function handMadeSign(traits: ApiTraits, members: readonly string[], steps: readonly Step[]): Sign | undefined {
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
    const isParsed = user && members.slice(1).includes(user.op) && user.args.some(isBytes) && !usesPipes(steps);
    const later = isParsed ? steps.slice(steps.indexOf(user)) : [];
    // Shrinking would have dropped the write, had the failure not needed a value that the parser does not give.
    if (user && later.some((step) => spec.get(step.op).operation.kind === 'write' && refIn(step.args[0])?.step === id))
      return sign('hand-filled', `what ${user.op} made is then changed by hand`);
    if (user && filler && !isFilledBy(user, id))
      return sign('hand-made', `${user.op} is given a struct that ${filler.name} might refuse to make`);
  }
  return undefined;
}

/** A pointer that the library had set from a text, as in a token or a cursor, goes with the struct's other fields. */
export async function overwriteSign(context: TriageContext, steps: readonly Step[]): Promise<Sign | undefined> {
  const spec = context.oracles.intended;
  const [write] = await filterAll(steps, async (step) => {
    const { operation, params } = spec.get(step.op);
    const [struct, field] = [step.args.slice(0, 1), params[1]];
    if (operation.kind !== 'write' || field?.type.kind !== 'pointer') return false;
    const earlier = steps.slice(0, steps.indexOf(step));
    const uses = earlier.filter(({ args }) => args.some((arg) => refIn(arg)?.step === refIn(struct[0])?.step));
    const reader = spec.find(readerName(operation.record.name, field.name));
    if (!reader || uses.some(({ op }) => op === step.op) || !uses.some(({ args }) => args.some(isBytes))) return false;
    const trace = await context.trace({
      steps: [...earlier, { id: step.id, op: reader.name, args: struct }],
      cleanup: [],
    });
    return resultOf(trace, step.id)?.kind === 'text';
  });
  return write && sign('hand-filled', `${write.op.slice(0, -1)} is set by hand, over what the library had put there`);
}
