// Sequences as files and messages hold them.
import { z } from 'zod';
import { type Arg, MAX_ARGS, MAX_STEPS, SCRIPTS, type Step } from './sequence.js';

const count = z
  .int()
  .min(0)
  .max(1 << 20);
/** Infinities and NaN included. */
export const real = z.custom<number>((value) => typeof value === 'number', 'expected a number');
export const numeral = {
  value: real,
  exact: z
    .string()
    .regex(/^-?\d{1,20}$/)
    .optional(),
};
export const refSchema = z.object({ step: count, arg: count.optional() });
const bytes = z.string().regex(/^[^\u0100-\uffff]*$/);
export const kind = <Name extends string, Shape extends z.ZodRawShape>(
  name: Name,
  shape: Shape,
): z.ZodObject<{ kind: z.ZodLiteral<Name> } & Shape> => z.object({ kind: z.literal(name), ...shape });
export const argSchema: z.ZodType<Arg> = z.lazy(() =>
  z.discriminatedUnion('kind', [
    kind('ref', { ref: refSchema }),
    kind('number', numeral),
    kind('text', { text: bytes }),
    kind('constant', { names: z.array(z.string()) }),
    kind('null', {}),
    kind('space', { size: count }),
    kind('cell', { initial: argSchema }),
    kind('repeat', { text: bytes.min(1), size: count }),
    kind('noise', { size: count, symbols: count.max(256) }),
    kind('array', { items: z.array(argSchema) }),
    kind('callback', { script: z.enum(SCRIPTS) }),
    kind('rest', { total: count, ref: refSchema }),
  ]),
);
export const stepsSchema: z.ZodType<readonly Step[]> = z
  .array(
    z.object({
      id: count,
      op: z.string(),
      args: z.array(argSchema).max(MAX_ARGS),
      repeat: z.object({ while: z.int().optional(), limit: count.max(0xffff), counts: count.optional() }).optional(),
    }),
  )
  .max(MAX_STEPS);

export function namesOnly(constants: ReadonlyMap<string, number>, steps: readonly Step[]): boolean {
  const isKnown = (each: Arg): boolean =>
    each.kind === 'constant'
      ? each.names.every((constant) => constants.has(constant))
      : each.kind === 'cell'
        ? isKnown(each.initial)
        : each.kind !== 'array' || each.items.every(isKnown);
  return steps.every(({ args }) => args.every(isKnown));
}

/** The stored sequences that are well formed and name only known constants. */
export function storedSequences(stored: readonly unknown[], constants: ReadonlyMap<string, number>): Step[][] {
  const sequences = stored.map((each) => [...(stepsSchema.safeParse(each).data ?? [])]);
  return sequences.filter((each) => each.length > 0 && namesOnly(constants, each));
}
