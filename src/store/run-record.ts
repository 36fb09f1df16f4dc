// run.json: the figures of the last `run` or `unit`, from which report.html is drawn.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { GROUNDS } from '../program/ground.js';
import { UsageError } from '../system/errors.js';
import { save } from './folder.js';
import { readStored } from './json.js';

const [text, count] = [z.string(), z.number()];
const listOf = <T extends z.ZodType>(item: T): z.ZodReadonly<z.ZodArray<T>> => z.array(item).readonly();
const fraction = z.object({ covered: count, total: count });
const coverage = z.object({ lines: fraction, branches: fraction });

const contract = z.object({
  /** Such as `requires room >= 1`, `ensures result != NULL` or `jar is taken over by shelf`. */
  text,
  /** `guessed` comes from a name or a type, and `experiment` from trying. Both say how to call the function. */
  ground: z.enum([...GROUNDS, 'guessed', 'experiment']),
  evidence: text,
  isBroken: z.boolean(),
});
export type ReportedContract = z.infer<typeof contract>;

const apiFunction = z.object({
  name: text,
  signature: text,
  /** `file:line` of its declaration. */
  place: text,
  /** Its clean calls during the search. */
  calls: count,
  /** The written tests that call it. */
  tests: count,
  /** Why no test calls it. */
  unreached: text.optional(),
  contracts: listOf(contract),
});
export type ReportedFunction = z.infer<typeof apiFunction>;

/** `path` is from the library's root. `uncovered` holds the lines, from 1, whose code the suite never runs. */
const source = z.object({ path: text, text, coverage, uncovered: listOf(count) });
export type ReportedSource = z.infer<typeof source>;

/** A function with a body that no test runs. `place` is the `file:line` of its definition. */
const neverRun = z.object({ name: text, place: text, lines: count, reason: text });
export type NeverRun = z.infer<typeof neverRun>;

/** One of the user's properties. It applies in a call that reaches an `assert`. */
const property = z.object({
  ...{ name: text, place: text, status: z.enum(['held', 'failed', 'never applied']) },
  ...{ calls: count, applied: count, tests: count },
  /** Why it never applied or has no test, and how calls of it went wrong. */
  reason: text.optional(),
});
export type ReportedProperty = z.infer<typeof property>;

/** How far one author's unit tests got. The rates are shares of those proposed, and absent if there were none. */
const tally = z.object({
  ...{ proposed: count, compiled: count, passed: count, kept: count },
  ...{ compileRate: count.optional(), passRate: count.optional() },
});

/** The measures of the CITYWALK paper, for one focal method or for all. */
const measures = tally.extend({
  ...{ model: tally, engine: tally, coverage },
  /** The tests that met each kind of error. */
  errors: z.record(text, count),
  /** The tests that each fixing phase made to build. */
  mended: z.record(text, count),
  ...{ seconds: count, requests: count, inputTokens: count, outputTokens: count },
});
export type Measures = z.infer<typeof measures>;

const attempt = z.object({
  ...{ name: text, author: text, fate: text, errors: listOf(text) },
  ...{ mendedBy: text.optional(), reason: text.optional() },
});
const method = measures.extend({
  ...{ name: text, place: text, access: text, complexity: count },
  /** The file of its own tests. */
  file: text.optional(),
  /** Why no test runs it. */
  reason: text.optional(),
  /** Those that were kept, and all of the model's. */
  tests: listOf(attempt),
});
export type MethodMeasures = z.infer<typeof method>;

const unit = z.object({ total: measures, methods: listOf(method) });
export type UnitMeasures = z.infer<typeof unit>;

const recordSchema = z.object({
  format: z.literal(1),
  /** The library's folder, from the output folder. */
  folder: text,
  ...{ library: text, seed: count, interrupted: z.boolean(), sequences: count, assertions: count, coverage },
  /** The search's progress: the edges of the library's code that valid sequences had reached at each moment. */
  timeline: listOf(z.object({ seconds: count, sequences: count, edges: count })),
  /** One for each form in which a function can be called, or for the function if it has none. */
  functions: listOf(apiFunction),
  /** The public functions, and those that a test calls. Without it, each of `functions` is one. */
  api: z.object({ functions: count, called: count }).optional(),
  neverRun: listOf(neverRun).optional(),
  properties: listOf(property).optional(),
  /** Of `holdfast unit`, in place of the functions. */
  unit: unit.optional(),
  sources: listOf(source),
  /** In the suite's order. `text` is the test's C function. */
  tests: listOf(z.object({ name: text, file: text, text })),
});
export type RunRecord = z.infer<typeof recordSchema>;

export const hasRunRecord = (out: string): boolean => existsSync(join(out, 'run.json'));

export function loadRunRecord(out: string): RunRecord {
  const next = 'Run `holdfast run` first, or name its output folder with --out.';
  if (!hasRunRecord(out)) throw new UsageError(`There is no finished run in ${out}`, next);
  return readStored(join(out, 'run.json'), recordSchema, 'Delete it, and run `holdfast run` again.');
}

export const saveRunRecord = (out: string, record: RunRecord): Promise<void> =>
  save(out, 'run.json', JSON.stringify(record));
