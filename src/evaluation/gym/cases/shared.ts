// A stored project as workers get it, and the parts of a case that go through a queue.
import { join } from 'node:path';
import { z } from 'zod';
import { contentId } from '../../../program/content-id.js';
import { hashTree, listTree } from '../../../build/tree.js';
import { usedPart, within } from '../../../build/used-part.js';
import { innerPath, sendSnapshot } from '../../../distributed/snapshot.js';
import { payloadId } from '../../../distributed/wire.js';
import type { Queue, WorkerContext } from '../../../distributed/tasks.js';
import { cached, withScratch } from '../../../system/cache.js';
import { openMachine } from '../../../system/machine.js';
import { type Uses, usesOf } from '../../../system/watch.js';
import { ROOT } from '../adapters/adapter.js';
import { ADAPTER_FILE } from '../adapters/file.js';
import { testSchema } from './case.js';
import { adapterFor, type Opened, openStored } from './project.js';

export const projectSchema = z.object({
  snapshot: payloadId,
  name: z.string().regex(/^\w[\w.+-]*$/),
  options: z.array(z.string()).readonly(),
});
export type SharedProject = z.infer<typeof projectSchema>;

export const filesSchema = z.map(innerPath, z.string()).readonly();
export const testsSchema = z.array(testSchema).readonly();

/** Builds the project and runs its tests once more, apart from the cache, to see which of its files they use. */
function rehearse({ machine, subject, home }: Opened): Promise<Uses> {
  return cached(`${home}-uses`, () =>
    withScratch((scratch) =>
      usesOf(machine, ROOT, async (watched) =>
        (await adapterFor({ subject, machine: watched, home: join(scratch, 'project') })).survey(),
      ),
    ),
  );
}

/** `withheld` are the files that stay here. */
export async function sendStored(
  queue: Queue,
  opened: Opened,
): Promise<{ project: SharedProject; withheld: string[] }> {
  const [{ adapter, subject }, { read, seen }] = [opened, await rehearse(opened)];
  // The gym itself rewrites the production code, and hides the tests that no build knows of.
  const own = [ADAPTER_FILE, ...adapter.production, ...adapter.unsurveyed([]).flatMap(({ files }) => files)];
  const uses = { read: [...read, ...own], seen: [...seen, ...(adapter.numbered ?? [])] };
  const part = within(listTree(subject.root), usedPart(subject.root, uses));
  const [sent, blanks] = [new Set(part.files), new Set(part.blanks)];
  return {
    project: { name: subject.name, options: subject.options, snapshot: sendSnapshot(queue, part) },
    withheld: subject.files.filter((file) => !sent.has(file) || blanks.has(file)),
  };
}

/** Its id comes from what arrived, so that no project can take another's place in the cache. */
export async function receiveStored(place: WorkerContext, { snapshot, name, options }: SharedProject): Promise<Opened> {
  const tree = listTree(await place.folder(snapshot));
  const id = `${name}-${contentId([hashTree(tree), options])}`;
  return openStored(await openMachine(place.jobs, 'bubblewrap'), {
    id,
    name,
    options,
    root: tree.root,
    files: tree.files,
  });
}
