// Sequences as files hold them.
import { z } from 'zod';
import { type Arg, MAX_ARGS, MAX_STEPS, type Step } from '../program/sequence.js';

const count = z
  .int()
  .min(0)
  .max(1 << 20);
const ref = z.object({ step: count, arg: count.optional() });
const bytes = z.string().regex(/^[^\u0100-\uffff]*$/);
const kind = <Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.object({ kind: z.literal(name), ...shape });
const arg: z.ZodType<Arg> = z.lazy(() =>
  z.union([
    kind('ref', { ref }),
    kind('number', { value: z.number() }),
    kind('text', { text: bytes }),
    kind('constant', { names: z.array(z.string()) }),
    kind('null', {}),
    kind('space', { size: count }),
    kind('cell', { initial: arg }),
    kind('repeat', { text: bytes.min(1), size: count }),
    kind('noise', { size: count, symbols: count.max(256) }),
    kind('array', { items: z.array(arg) }),
    kind('callback', {
      script: z.enum(['zero', 'one', 'compare', 'allocate', 'reallocate', 'release', 'feed', 'collect', 'jump']),
    }),
    kind('rest', { total: count, ref }),
  ]),
);
const steps = z
  .array(
    z.object({
      id: count,
      op: z.string(),
      args: z.array(arg).max(MAX_ARGS),
      repeat: z.object({ while: z.int(), limit: count.max(0xffff) }).optional(),
    }),
  )
  .max(MAX_STEPS);

/** Those that are well formed, and name no constant but these. */
export function storedSequences(stored: readonly unknown[], constants: ReadonlyMap<string, number>): Step[][] {
  const isKnown = (each: Arg): boolean =>
    each.kind === 'constant'
      ? each.names.every((constant) => constants.has(constant))
      : each.kind === 'cell'
        ? isKnown(each.initial)
        : each.kind !== 'array' || each.items.every(isKnown);
  const sequences = stored.map((each) => steps.safeParse(each).data ?? []);
  return sequences.filter((each) => each.length > 0 && each.every(({ args }) => args.every(isKnown)));
}
