// history.json: what `bench history` measured, which a later one can be compared with.
import { existsSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { messageOf, UsageError } from '../../system/errors.js';

export const MEASURES = ['regression', 'discovery', 'diff'] as const;
export type HistoryMeasure = (typeof MEASURES)[number];

const measureResult = z.object({ caught: z.boolean(), detail: z.string() });
const bug = z.object({
  regression: measureResult.optional(),
  discovery: measureResult.optional(),
  diff: measureResult.optional(),
  fix: z.string(),
});
const file = z.object({
  format: z.literal(1, 'this release reads format 1'),
  bugs: z.array(bug),
});

export type MeasureResult = z.infer<typeof measureResult>;
export type PastBug = z.infer<typeof bug>;

export function loadBugs(path: string): PastBug[] {
  const next = 'Give the history.json of an earlier `holdfast bench history`.';
  if (!existsSync(path)) throw new UsageError(`--against: there is no file ${path}`, next);
  try {
    return file.parse(JSON.parse(readFileSync(path, 'utf8').replace(/^\uFEFF/, ''))).bugs;
  } catch (error) {
    throw new UsageError(
      `--against: ${path} cannot be read: ${error instanceof z.ZodError ? z.prettifyError(error).replace(/\s+/g, ' ') : messageOf(error)}`,
      next,
    );
  }
}
