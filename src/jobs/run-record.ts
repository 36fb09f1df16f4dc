import { z } from 'zod';
import { GROUNDS } from '../program/ground.js';
import type { ReportData, ReportedFinding } from '../report/data.js';

export interface RecordedFinding extends ReportedFinding {
  /** The rule behind it, by the name that its variants share. */
  readonly rule: string;
  /** The ids of the other rules that it breaks. */
  readonly also: readonly string[];
}

export type Lists = Readonly<Record<'findings' | 'doubtful' | 'known', readonly RecordedFinding[]>>;

/** run.json: what `holdfast report` and `holdfast triage` need of the last run. */
export interface RunRecord extends Omit<ReportData, keyof Lists>, Lists {
  readonly format: 1;
  /** The library's folder, from the output folder. */
  readonly folder: string;
}

const [text, count] = [z.string(), z.number()];
const fraction = z.object({ covered: count, total: count });
const coverage = z.object({ lines: fraction, branches: fraction });
const findings = z.array(
  z.object({
    id: text.regex(/^[a-z0-9][a-z0-9-]*$/),
    kind: z.enum(['contract', 'relation', 'crash', 'hang', 'leak', 'difference']),
    functions: z.array(text),
    also: z.array(text),
    remark: text.optional(),
    ...{
      reason: text,
      expected: text,
      why: text,
      happened: text,
      witness: text,
      source: text,
      command: text,
      rule: text,
    },
  }),
);
const contract = z.object({
  text,
  ground: z.enum([...GROUNDS, 'guessed', 'experiment']),
  evidence: text,
  isBroken: z.boolean(),
});

const tally = z.object({
  proposed: count,
  compiled: count,
  passed: count,
  kept: count,
  compileRate: count.optional(),
  passRate: count.optional(),
});
const measures = tally.extend({
  ...{ model: tally, engine: tally, coverage, errors: z.record(text, count), mended: z.record(text, count) },
  ...{ seconds: count, requests: count, inputTokens: count, outputTokens: count },
});
const attempt = z.object({
  name: text,
  author: text,
  fate: text,
  errors: z.array(text),
  mendedBy: text.optional(),
  reason: text.optional(),
});
const method = measures.extend({
  name: text,
  place: text,
  access: text,
  complexity: count,
  file: text.optional(),
  reason: text.optional(),
  tests: z.array(attempt),
});

export const recordSchema: z.ZodType<RunRecord> = z.object({
  format: z.literal(1),
  ...{
    folder: text,
    library: text,
    seed: count,
    interrupted: z.boolean(),
    sequences: count,
    assertions: count,
    coverage,
  },
  ...{ findings, doubtful: findings, known: findings },
  timeline: z.array(z.object({ seconds: count, sequences: count, edges: count })),
  functions: z.array(
    z.object({
      name: text,
      signature: text,
      place: text,
      calls: count,
      tests: count,
      unreached: text.optional(),
      contracts: z.array(contract),
    }),
  ),
  api: z.object({ functions: count, called: count }).optional(),
  neverRun: z.array(z.object({ name: text, place: text, lines: count, reason: text })).optional(),
  unit: z.object({ total: measures, methods: z.array(method) }).optional(),
  sources: z.array(z.object({ path: text, text, coverage, uncovered: z.array(count) })),
  tests: z.array(z.object({ name: text, file: text, text })),
});
