// The schemas that check slices and their results when they come out of a queue.
import { z } from 'zod';
import { claimSchema } from '../../program/contract-schema.js';
import { ENDINGS } from '../../program/observation.js';
import { argSchema, real, stepsSchema } from '../../program/stored-steps.js';
import { payloadId } from '../../distributed/wire.js';
import type { Violation } from '../oracles/violation-log.js';
import type { SearchConstants, SliceResult, Slice } from '../slice.js';
import { STRATEGIES } from '../strategies.js';

const [text, count, amount] = [z.string(), z.int().min(0), z.number().min(0)];
export const textsSchema = z.array(text);
const texts = textsSchema;

export const tallySchema = z.object({ held: count, broken: count, excused: count });
export const violationSchema: z.ZodType<Violation> = z.object({
  kind: z.enum(['contract', 'relation', 'difference', 'mending', 'crash', 'hang', 'leak']),
  ...{ key: text, label: text, isRegular: z.boolean(), steps: stepsSchema, anchor: z.int(), salt: z.int() },
});

const basesSchema = z.array(
  z.object({
    ...{ json: text, anchor: z.int(), burden: amount, isCentral: z.boolean(), states: z.instanceof(Uint16Array) },
    results: z.array(text.regex(/^-?\d{1,20}$/)),
  }),
);

const givenSchema = z.map(text, z.array(count));

export const constantsSchema: z.ZodType<SearchConstants> = z.object({
  hints: z.object({
    ...{ texts, files: texts, tokens: texts, keywords: texts, scripts: z.array(texts), numbers: z.array(real) },
    examples: texts.optional(),
    sketches: z.array(z.array(z.object({ ops: texts, args: z.array(text.or(argSchema)), target: text.optional() }))),
    follows: z.record(text, texts),
  }),
  choices: z.object({ declared: z.array(z.object({ relation: text, functions: texts })), dropped: texts }),
  aim: z
    .object({
      nearness: z.instanceof(Uint8Array),
      regions: z.instanceof(Uint16Array),
      favourites: texts,
      entries: texts,
    })
    .optional(),
});

/**
 * A slice whose large parts are the ids of payloads, which go to each worker once. Its deadline is by the server's
 * clock.
 */
export interface QueuedSlice {
  readonly constants: string;
  readonly contracts: string;
  /** Payloads that, joined, are one list of texts. `corpus` and `dictionary` are indexes into that list. */
  readonly journal: readonly string[];
  readonly corpus: readonly number[];
  readonly dictionary: readonly number[];
  readonly slice: Omit<Slice, 'corpus' | 'dictionary'>;
}
export const queuedSliceSchema: z.ZodType<QueuedSlice> = z.object({
  ...{
    constants: payloadId,
    contracts: payloadId,
    journal: z.array(payloadId),
    corpus: z.array(count),
    dictionary: z.array(count),
  },
  slice: z.object({
    ...{ seed: count, index: count, count: count.max(100_000), deadline: z.number().optional(), ngram: count.max(4) },
    ...{
      mix: amount,
      relationShare: amount.max(1),
      shares: z.array(amount),
      chances: z.array(real),
      weights: z.array(real),
    },
    ...{
      tallies: z.map(text, tallySchema),
      risks: z.map(text, amount),
      hanging: texts,
      group: z
        .object({
          ...{ groups: count.min(1), turn: count },
          pools: z.map(text, z.object({ known: z.instanceof(Uint8Array), bases: basesSchema })),
          ...{ given: givenSchema, richness: z.map(text, amount) },
        })
        .optional(),
      firstWithProperty: count.optional(),
      known: z.instanceof(Uint8Array),
    },
  }),
});

export const sliceResultSchema: z.ZodType<SliceResult> = z.object({
  run: count,
  ms: amount,
  candidates: z.array(
    z.object({
      sequence: z.object({
        steps: stepsSchema,
        cleanup: stepsSchema,
        checks: z.array(claimSchema.extend({ step: count, label: text })).optional(),
      }),
      ...{ features: z.instanceof(Uint32Array), cost: amount, hasPrinted: z.boolean(), outputs: texts },
    }),
  ),
  bases: z.map(text, basesSchema).optional(),
  given: givenSchema.optional(),
  grams: z.instanceof(Float64Array),
  endings: z.map(text, z.partialRecord(z.enum(ENDINGS), count)),
  logEntries: z.object({ tallies: z.map(text, tallySchema), violations: z.array(violationSchema) }),
  yields: z.record(z.enum(STRATEGIES), z.object({ gain: amount, cost: amount })),
});
