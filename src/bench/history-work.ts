// A past bug, as work for a queue.
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { SILENT } from '../jobs/progress.js';
import { sendProject } from '../jobs/sharing.js';
import { innerPath } from '../queue/snapshot.js';
import { parcelId } from '../queue/wire.js';
import { adapted, type Crew, type Queue, type Work } from '../queue/work.js';
import { withScratch } from '../system/cache.js';
import { writeAtomically } from '../system/files.js';
import { MEASURES, type Trials, trialsSchema } from './history-file.js';
import { type Pair, tryBug } from './history-trials.js';

const typed = z.string().optional();
/** No flag that names a model, a sandbox or a command goes through the queue. */
const setupSchema = z.object({
  time: typed,
  runs: typed,
  seed: typed,
  measures: z.array(z.enum(MEASURES)),
  isSought: z.boolean(),
});
const taskSchema = z.object({ fix: parcelId, parent: parcelId });
const resultSchema = z.object({ trials: trialsSchema.nullable(), files: z.map(innerPath, z.instanceof(Uint8Array)) });
type Setup = z.infer<typeof setupSchema>;

export const HISTORY_WORK: Work<Setup, z.infer<typeof taskSchema>, z.infer<typeof resultSchema>> = {
  name: 'past bugs',
  ...{ setup: setupSchema, task: taskSchema, result: resultSchema, isKept: true },
  open: ({ time, runs, seed, measures, isSought }, place) =>
    Promise.resolve({
      run: (task) =>
        withScratch(async (out) => {
          const [fix, parent] = [await place.folder(task.fix), await place.folder(task.parent)];
          const trials = await tryBug(
            { fix, parent, out, flags: { time, runs, seed, jobs: '1' }, progress: SILENT },
            measures,
            isSought,
          );
          const files = readdirSync(out, { recursive: true, encoding: 'utf8' }).filter((file) =>
            lstatSync(join(out, file)).isFile(),
          );
          return { trials, files: new Map(files.map((file) => [file, readFileSync(join(out, file))])) };
        }),
    }),
};

/** What a worker wrote of a bug comes back to that bug's folder. */
export function sharedBugs(queue: Queue, setup: Setup): Crew<Pair, Trials | null> {
  const crew = queue.crew(HISTORY_WORK, setup);
  return adapted(crew, async ({ fix, parent, out }) => {
    const sent: string[] = [];
    const noting = { put: (value: unknown): string => sent[sent.push(queue.put(value)) - 1] ?? '' };
    const { trials, files } = await crew.run({ fix: sendProject(noting, fix), parent: sendProject(noting, parent) });
    for (const id of sent) queue.drop(id);
    for (const measure of setup.measures) await rm(join(out, measure), { recursive: true, force: true });
    for (const [file, bytes] of files) await writeAtomically(join(out, file), Buffer.from(bytes));
    return trials;
  });
}
