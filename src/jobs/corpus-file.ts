// corpus.json: the sequences that a run kept, from which a later search can start.
import { join } from 'node:path';
import { z } from 'zod';
import { type Arg, MAX_ARGS, MAX_STEPS, type Step } from '../program/sequence.js';
import type { Library } from '../project/library.js';
import type { Corpus } from '../search/corpus.js';
import { readBytes, writeAtomically } from '../system/files.js';
import type { Progress } from './progress.js';

const FILE = 'corpus.json';
const FORMAT = 1;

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
const file = z.object({ format: z.literal(FORMAT), library: z.string(), sequences: z.array(z.unknown()) });

export function saveCorpus(out: string, { name }: Library, { entries }: Corpus): Promise<void> {
  const sequences = entries.map(({ json }) => json).join(',\n');
  return writeAtomically(
    join(out, FILE),
    `{"format":${FORMAT},"library":${JSON.stringify(name)},"sequences":[\n${sequences}\n]}\n`,
  );
}

/** It only saves time, so one that cannot be read costs a note. `constants` are those that a sequence may name. */
export function loadCorpus(
  out: string,
  { name }: Library,
  constants: ReadonlyMap<string, number>,
  progress: Progress,
): Step[][] {
  const path = join(out, FILE);
  const text = Buffer.from(readBytes(path), 'latin1').toString('utf8');
  if (text === '') return [];
  let content: unknown;
  try {
    content = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  const { data } = file.safeParse(content);
  if (data?.library !== name) {
    progress.note(`Did not use ${path}: it is ${data ? `for ${data.library}` : `damaged, or not in format ${FORMAT}`}`);
    return [];
  }
  const isKnown = (each: Arg): boolean =>
    each.kind === 'constant'
      ? each.names.every((constant) => constants.has(constant))
      : each.kind === 'cell'
        ? isKnown(each.initial)
        : each.kind !== 'array' || each.items.every(isKnown);
  const sequences = data.sequences.flatMap((each) => [steps.safeParse(each).data ?? []]);
  return sequences.filter((each) => each.length > 0 && each.every(({ args }) => args.every(isKnown)));
}
