// run.json, the figures of the last `run` or `unit`, and report.html, which shows them with the open findings.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { GROUNDS } from '../program/ground.js';
import type { ReportData } from '../report/data.js';
import { UsageError } from '../system/errors.js';
import type { Lists } from './finding-record.js';
import { save } from './folder.js';
import { readStored } from './json.js';

export interface RunRecord extends Omit<ReportData, keyof Lists> {
  readonly format: 1;
  /** The library's folder, from the output folder. */
  readonly folder: string;
}

const [text, count] = [z.string(), z.number()];
const fraction = z.object({ covered: count, total: count });
const coverage = z.object({ lines: fraction, branches: fraction });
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

const recordSchema: z.ZodType<RunRecord> = z.object({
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

export const hasRunRecord = (out: string): boolean => existsSync(join(out, 'run.json'));

export function loadRunRecord(out: string): RunRecord {
  const next = 'Run `holdfast run` first, or name its output folder with --out.';
  if (!hasRunRecord(out)) throw new UsageError(`There is no finished run in ${out}`, next);
  return readStored(join(out, 'run.json'), recordSchema, 'Delete it, and run `holdfast run` again.');
}

/** Gives the page's path. */
export async function saveReport(out: string, record: RunRecord, lists: Lists): Promise<string> {
  const { renderReport } = await import('../report/html.js');
  await save(out, 'report.html', await renderReport({ ...record, ...lists }));
  return join(out, 'report.html');
}

export async function saveRun(out: string, record: RunRecord, lists: Lists): Promise<void> {
  await save(out, 'run.json', JSON.stringify(record));
  await saveReport(out, record, lists);
}
